"""Picks one series from a table that holds several, one under another: areas, meters, kinds."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from operator import itemgetter

from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.words import listed
from city_sim.files.hourly.headers import LOAD_WORDS, METER_WORDS, MOST_LISTED, split_words, words
from city_sim.files.hourly.request import Note, Request
from city_sim.files.hourly.series.totals import total_among
from city_sim.files.hourly.tables.table import TextTable
from city_sim.files.text import folded

_CODE_WORDS = {
    *("id", "code", "number", "meter", "account", "building", "site"),
    *("subba", "zone", "area", "region", "subregion", "node", "location", "ptid"),
}
_NOT_LOAD_WORDS = {
    "forecast",
    "forecasted",
    "gas",
    "water",
    "generation",
    "received",
    "interchange",
}
_REPEATS_IN_ONE_SERIES = 0.01  # of its times: the clocks going back, or a slip


@dataclass
class Picked:
    table: TextTable
    names: list[str] = field(default_factory=list)  # each as: load_area = AECO
    remarks: list[str] = field(default_factory=list)
    parts: list[TextTable] = field(default_factory=list)  # to add up, if the name was a group's


def label_columns(table: TextTable, times: list[str]) -> list[str]:
    """Those that hold names or codes, not measures."""
    return [
        name
        for name in table.header
        if name not in times
        and table.samples[name]
        and (not table.holds_figures(name) or _is_code(table, name))
    ]


def _is_code(table: TextTable, name: str) -> bool:
    sample = table.samples[name]
    are_few = all(map(str.isdecimal, sample)) and 4 * len(set(sample)) <= len(sample)
    return are_few and bool(_CODE_WORDS.intersection(words(name)[-1:]))


def holds_label(table: TextTable, labels: list[str], wanted: str) -> bool:
    return any(folded(wanted) in map(folded, set(table.column(name))) for name in labels)


def pick_rows(
    table: TextTable,
    times: list[str],
    labels: list[str],
    wanted: list[str],
    measure: str,
    request: Request,
) -> Picked:
    """`wanted` are labels that the user named, and `measure` the column of their values."""
    picked, groups = Picked(table), []
    for label in wanted:
        holders = {
            name: values
            for name in labels
            if folded(label) in map(folded, values := set(picked.table.column(name)))
        }
        if not holders:
            raise InputError(f"{table.origin} has no rows that are all of {', '.join(wanted)}.")
        name = max(holders, key=lambda each: len(holders[each]))
        _keep(picked, name, next(each for each in holders[name] if folded(each) == folded(label)))
        groups.append(name)
    while varying := _varying(picked.table, times, labels):
        if kind := _load_kind(varying):
            _keep(picked, *kind)
            continue
        name = max(varying, key=lambda each: (len(varying[each]), -labels.index(each)))
        parts = _split(picked.table, name)
        total = total_among(
            {label: _by_time(each, times, measure) for label, each in parts.items()}
        )
        if total is not None:
            _keep(picked, name, total)
            picked.remarks.append(
                f"{total} is the total. {request.option('column')} may name another {name}: "
                f"{listed([label for label in parts if label != total], MOST_LISTED)}."
            )
        elif _is_a_group(table, groups, name) and not any(
            _varying(each, times, labels) for each in parts.values()
        ):
            picked.parts = list(parts.values())
            picked.remarks.append(
                f"It is the sum of each {name} in it: {listed([*parts], MOST_LISTED)}."
            )
            break
        else:
            example = ":".join([*wanted, next(iter(parts))])
            raise InputError(
                f"{table.origin} holds a series for each {name}: {listed([*parts], 80)}. "
                f'Name one with {request.option("column")}, such as "{example}".'
            )
    return picked


def kind_cautions(table: TextTable, labels: list[str]) -> list[Note]:
    """For rows whose own label says that they are no load."""
    kinds = [name for name in labels if "type" in words(name)]
    return [
        Note(f'Its rows are of "{kind}", and are read as a load.', is_warning=True)
        for name in kinds
        for kind in sorted(set(table.samples[name]))
        if split_words(kind) & _NOT_LOAD_WORDS
    ]


def unknown_name(
    table: TextTable, times: list[str], labels: list[str], measures: list[str], wanted: str
) -> InputError:
    rows = {name: sorted(set(table.column(name))) for name in _varying(table, times, labels)}
    near = did_you_mean(wanted, [*measures, *(each for names in rows.values() for each in names)])
    by_label = "".join(f" By {name}: {listed(names, 80)}." for name, names in rows.items())
    return InputError(
        f'{table.origin} has no series "{wanted}".{near} '
        f"Its columns: {listed(measures, MOST_LISTED)}.{by_label}"
    )


def _keep(picked: Picked, name: str, label: str) -> None:
    at = picked.table.header.index(name)
    picked.table = picked.table.with_rows(row for row in picked.table.rows if row[1][at] == label)
    picked.names.append(f"{name} = {label}")


def _time_keys(table: TextTable, times: list[str]) -> list[object]:
    key = itemgetter(*map(table.header.index, times))
    return [key(cells) for _, cells in table.rows]


def _varying(table: TextTable, times: list[str], labels: list[str]) -> dict[str, set[str]]:
    """The labels that differ between rows of one time, with their values."""
    if not times or not labels:
        return {}
    keys = _time_keys(table, times)
    shared = {key for key, count in Counter(keys).items() if count > 1}
    if len(shared) <= _REPEATS_IN_ONE_SERIES * len(set(keys)):
        return {}
    varying = {}
    for name in labels:
        cells = table.column(name)
        pairs = {pair for pair in zip(keys, cells, strict=True) if pair[0] in shared}
        if 2 * len(pairs) > 3 * len(shared):
            varying[name] = set(cells)
    return varying


def _load_kind(varying: dict[str, set[str]]) -> tuple[str, str] | None:
    """The one kind of row that is a load, as "Demand" is beside "Net generation"."""
    for name, labels in varying.items():
        loads = [label for label in labels if split_words(label) & (LOAD_WORDS | METER_WORDS)]
        actual = [label for label in loads if not split_words(label) & _NOT_LOAD_WORDS]
        if len(actual) == 1:
            return name, actual[0]
        if "D" in labels and labels <= {"D", "DF", "NG", "TI"}:  # EIA-930's codes
            return name, "D"
    return None


def _split(table: TextTable, name: str) -> dict[str, TextTable]:
    rows = defaultdict(list)
    for label, row in zip(table.column(name), table.rows, strict=True):
        rows[label].append(row)
    return {label: table.with_rows(rows[label]) for label in sorted(rows)}


def _by_time(table: TextTable, times: list[str], measure: str) -> dict[object, str]:
    return dict(zip(_time_keys(table, times), table.column(measure), strict=True))


def _is_a_group(table: TextTable, groups: list[str], member: str) -> bool:
    """Whether the user named a zone or region, to just one of which each member belongs."""
    members = table.column(member)
    return any(
        len(set(zip(members, labels := table.column(name), strict=True))) == len(set(members))
        and len(set(labels)) > 1
        for name in groups
    )
