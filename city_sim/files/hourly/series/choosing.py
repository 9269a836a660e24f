"""Chooses the series to read: the load, and the shares of resources' power that are available."""

import re
from dataclasses import dataclass, field

from city_sim.core.errors import InputError
from city_sim.core.words import listed
from city_sim.files.hourly.conventions import convention_of
from city_sim.files.hourly.headers import (
    LOAD_WORDS,
    MOST_LISTED,
    UNIT_NAMES,
    LoadUnit,
    resource_of,
    split_words,
    unit_in,
    words,
)
from city_sim.files.hourly.request import LOAD, Note, Request
from city_sim.files.hourly.series import long_form
from city_sim.files.hourly.series.load_column import load_column
from city_sim.files.hourly.series.long_form import Picked
from city_sim.files.hourly.series.plant_output import PlantOutput, plant_output
from city_sim.files.hourly.tables.table import TextTable
from city_sim.files.hourly.times.columns import TimeColumns
from city_sim.files.text import folded

_UNIT_COLUMNS = {"unit", "units", "uom", "value_units", "unit_of_measure", "unit_of_measurement"}
_UNIT_IN_PREAMBLE = re.compile(r"(?im)^\W*(?:uom|units?(?: of measure)?)\s*[:,=][\s,]*(.+)$")


@dataclass
class Chosen:
    picked: Picked
    measures: list[str]  # every column of numbers that is not a time
    load: str | None = None
    unit: LoadUnit | None = None
    shares: dict[str, str] = field(default_factory=dict)  # each resource's column
    output: PlantOutput | None = None
    notes: list[Note] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def is_energy(self) -> bool:
        return bool(self.unit and self.unit.is_energy)

    def column_of(self, series: str) -> str:
        if series == LOAD:
            return self.load or ""
        return self.output.column if self.output else self.shares[series]


def choose_series(table: TextTable, times: TimeColumns, request: Request) -> Chosen:
    labels = long_form.label_columns(table, times.all)
    measures = [name for name in table.header if name not in (*times.all, *labels)]
    chosen = Chosen(Picked(table), measures)
    column, wanted = _named(table, times.telling, labels, measures, request)
    if not request.wants_load_alone:
        chosen.shares = _shares(table, [name for name in measures if name != column], request)
    rest = [name for name in measures if not resource_of(name, request.resources)]
    rest = [name for name in rest if table.samples[name] or split_words(name) & LOAD_WORDS]
    output = None if column or chosen.shares else plant_output(table, rest)
    if output and not request.wants_load_alone:
        chosen.output = output
    elif not output:
        chosen.load = column or load_column(table, rest, bool(chosen.shares), request, chosen.notes)
    if measure := chosen.load or next(iter(measures), None):
        chosen.picked = long_form.pick_rows(table, times.telling, labels, wanted, measure, request)
    if chosen.load:
        chosen.unit = _unit(chosen, labels, request)
        chosen.notes += long_form.kind_cautions(chosen.picked.table, labels)
    used = {chosen.load, *chosen.shares.values(), chosen.output and chosen.output.column}
    chosen.unread = [name for name in measures if name not in used and table.samples[name]]
    return chosen


def _named(
    table: TextTable, times: list[str], labels: list[str], measures: list[str], request: Request
) -> tuple[str | None, list[str]]:
    """The column and the rows' labels that the user named, as in "PJM:Demand (MW)"."""
    if (name := request.choices.column) is None:
        return None, []
    if found := _column_named(name, measures, exactly=True):
        return found, []
    if long_form.holds_label(table, labels, name):
        return None, [name]
    column, wanted = None, []
    for part in name.split(":"):
        if long_form.holds_label(table, labels, part):
            wanted.append(part.strip())
        elif column or not (column := _column_named(part, measures, exactly=False)):
            raise long_form.unknown_name(table, times, labels, measures, part.strip())
    return column, wanted


def _column_named(name: str, measures: list[str], exactly: bool) -> str | None:
    """The one column with that name, or with that name and a unit."""

    def bare(text: str) -> list[str]:
        return [word for word in words(text) if not unit_in(word)]

    found = [each for each in measures if folded(each) == folded(name)]
    if not found and not exactly:
        found = [each for each in measures if bare(each) == bare(name) != []]
    return found[0] if len(found) == 1 else None


def _shares(table: TextTable, measures: list[str], request: Request) -> dict[str, str]:
    shares: dict[str, str] = {}
    for column in measures:
        if name := resource_of(column, request.resources):
            if name in shares:
                raise InputError(
                    f'{table.origin}: "{column}" is a second column for {name}. Keep one.'
                )
            shares[name] = column
    return shares


def _unit(chosen: Chosen, labels: list[str], request: Request) -> LoadUnit | None:
    """From the user, the column's name, a column of units, or the preamble."""
    table, option = chosen.picked.table, request.option("unit")
    said = unit_in(chosen.load or "")
    for name in labels:
        if said is None and "_".join(words(name)) in _UNIT_COLUMNS:
            texts = sorted(set(table.column(name)) - {""})
            if len(units := set(map(unit_in, texts))) != 1 or not (said := units.pop()):
                raise InputError(
                    f"{table.origin} is in {listed(texts, MOST_LISTED)}. "
                    f"Electric load is in one of {', '.join(UNIT_NAMES)}."
                )
    if said is None and (found := _UNIT_IN_PREAMBLE.search(table.preamble)):
        said = unit_in(found[1])
    if said is None and (
        found := re.search(rf"{re.escape(chosen.load or '')} in (\w+)", table.preamble)
    ):
        said = unit_in(found[1])
    if said is None and (convention := convention_of(table)):
        said = unit_in(convention.unit)
    if request.choices.unit is None:
        return said
    if not (given := unit_in(request.choices.unit)):
        raise InputError(f'{option}: "{request.choices.unit}" is none of {", ".join(UNIT_NAMES)}.')
    if said and said != given:
        text = f"The file says {said}, but is read in {given}, as {option} says."
        chosen.notes.append(Note(text, is_warning=True))
    return given
