"""Finds the table in a file: below any preamble, above any totals, with a row for each time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from sys import intern

from city_sim.core.errors import InputError
from city_sim.files.hourly.headers import UNIT_NAMES, words
from city_sim.files.text import folded

Row = tuple[int, list[str]]  # its line in the file, and its cells

MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
UNNAMED = "column"
_SAMPLE_ROWS = 200
_FIRST_ROWS_IN_A_RUN = 12
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_FIGURE = re.compile(
    r"[-+−$€£]{0,2}[.,]?\d[\d\s.,'’_]*(e[-+]?\d+)?\s*%?$"  # noqa: RUF001 - Swiss thousands
    rf"|(\w{{3,9}},? )?(\d+[/.:-]\d|\d+[ -]{_MONTH}|{_MONTH} \d)|\d{{8}}T|\d+ ?([ap]\.?m|[abx*]$)",
    re.IGNORECASE,
)
_MISSING = {
    *("", "-", "--", "–", "—", "?", ".", "n/e", "n/a", "#n/a", "na", "nan", "<na>"),
    *("null", "none", "missing", "empty", "no data"),
}
_HOUR_COLUMN = re.compile(
    r"(he|hr?|hour(?: ending)?)?[ _]?(\d{1,2}(?::\d\d){0,2}(?: ?[ap]m)?)", re.IGNORECASE
)
_EXCEL_CLOCK = re.compile(r"^1899-12-3[01] |^1900-01-01 (?=00:00:00$)")
_BARE_UNITS = {"", "%", *(name.casefold() for name in UNIT_NAMES)}


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_figure(cell: str) -> bool:
    """Whether it looks like a number, a date or a time."""
    return bool(_FIGURE.match(cell))


def spread(items: Sequence[Row] | Sequence[str]) -> slice:
    """Picks a sample from end to end. The step is odd, so as not to meet one hour each day."""
    return slice(None, None, len(items) // _SAMPLE_ROWS // 6 * 6 + 1)


@dataclass(frozen=True)
class Table:
    """Cells as stripped text. Every row is as long as the header, whose names all differ."""

    origin: str
    header: list[str]
    rows: list[Row]
    preamble: str = ""
    delimiter: str | None = None  # None in a workbook
    passed_over: tuple[int, ...] = ()  # lines below the header that hold no data
    part_column: str | None = None  # names the sheet or file that each row came from

    def column(self, name: str) -> list[str]:
        at = self.header.index(name)
        return [cells[at] for _, cells in self.rows]

    @cached_property
    def samples(self) -> dict[str, list[str]]:
        """Some of each column's cells, leaving out those that are missing."""
        rows = [cells for _, cells in self.rows[spread(self.rows)]]
        return {
            name: [cells[at] for cells in rows if not is_missing(cells[at])]
            for at, name in enumerate(self.header)
        }

    def holds_figures(self, name: str) -> bool:
        return 2 * sum(map(is_figure, self.samples[name])) > len(self.samples[name])

    def with_rows(self, rows: Iterable[Row]) -> "Table":
        return replace(self, rows=list(rows))

    def fault(self, row: int, column: str, reason: str) -> InputError:
        line, cells = self.rows[row]
        part = f", {self.part_column} {cells[-1]}" if self.part_column else ""
        return InputError(f"{self.origin}{part}: line {line}, {column}: {reason}.")


def table_in_text(text: str, origin: str) -> Table:
    lines = text.split("\n", MOST_ROWS)
    if lines[-1].count("\n"):
        raise InputError(f"{origin} is over the limit of {MOST_ROWS:,} lines.")
    comments = [(at, line) for at, line in enumerate(lines, 1) if _is_comment(line)]
    for at, _ in comments:
        lines[at - 1] = ""
    delimiter = _delimiter([line for line in lines if line.strip()])
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    del lines
    try:
        # Most cells of a large file repeat, and then share one string.
        rows = [(reader.line_num, [*map(intern, map(str.strip, row))]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{origin}: line {reader.line_num} is not CSV: {error}.") from None
    for at, line in comments[:MOST_COLUMNS]:  # the last may be the header
        rows.append((at, ["#", *(cell.strip(' "') for cell in line.lstrip('"#').split(delimiter))]))
    return _table(sorted(rows), origin, delimiter)


def table_in_workbook(sheets: dict[str, list[list[str]]], origin: str) -> Table:
    """Sheets of about one length are stacked, with each one's name in a column "sheet"."""
    longest = max(map(len, sheets.values()), default=0)
    if longest > MOST_ROWS:
        raise InputError(f"{origin} is over the limit of {MOST_ROWS:,} lines.")
    tables, faults = {}, [InputError(f"{origin} is empty.")]
    for name, cells in sheets.items():
        rows = [(at, [*map(_from_excel, row)]) for at, row in enumerate(cells, 1)]
        try:
            tables[name] = _table(rows, origin, None)
        except InputError as error:
            faults.insert(0 if len(cells) == longest else len(faults), error)
    if not tables:
        raise faults[0]
    main = max(tables.values(), key=lambda table: len(table.rows))
    tables = {
        name: table
        for name, table in tables.items()
        if table.header == main.header or 2 * len(table.rows) > len(main.rows)
    }
    return stacked(tables, origin, "sheet")


def stacked(tables: dict[str, Table], origin: str, kind: str) -> Table:
    """One under another, with each one's name in a column named `kind`."""
    first, *others = tables.values()
    if not others:
        return first
    if sum(len(table.rows) for table in tables.values()) > MOST_ROWS:
        raise InputError(f"{origin} is over the limit of {MOST_ROWS:,} lines.")
    header = list(dict.fromkeys(name for table in tables.values() for name in table.header))
    rows = []
    for name, table in tables.items():
        places = [table.header.index(each) if each in table.header else None for each in header]
        rows += [
            (line, [*("" if at is None else cells[at] for at in places), name])
            for line, cells in table.rows
        ]
    header = _distinct([*header, kind])
    return Table(origin, header, rows, first.preamble, first.delimiter, part_column=header[-1])


def _is_comment(line: str) -> bool:
    return line.startswith(("#", '"#')) and not line.startswith("#N/A")


def _from_excel(cell: str) -> str:
    """A time of day comes with the first date of Excel's calendar."""
    if found := _EXCEL_CLOCK.match(cell):
        return cell[found.end() :] if cell.startswith("1899") else "24:00"
    return intern(cell.strip())


def _delimiter(lines: list[str]) -> str:
    """The one that most of the lower lines hold. A lone column of decimal commas has none."""
    lower = lines[len(lines) // 2 :]
    sample = lower[spread(lower)]
    unquoted = [re.sub(r'"[^"]*"', '""', line) for line in sample]
    for each in ";\t|":
        # A bar is also met inside names, as in BZN|FR.
        held = sum(line.count(each) > (each == "|") * (line.count(",") // 2) for line in unquoted)
        if 2 * held > len(sample):
            return each
    lone = [re.fullmatch(r"\s*-?[\d.]+(,\d+)?\s*%?\s*", line) is not None for line in sample]
    header = next((line for line in reversed(lines[:-9]) if re.search("[a-df-z]", line, re.I)), "")
    has_comma = any(re.search(r"\d,\d", line) for line in sample)
    return ";" if has_comma and 10 * sum(lone) > 9 * len(lone) and "," not in header else ","


def _table(rows: list[Row], origin: str, delimiter: str | None) -> Table:
    rows = [row for row in rows if any(row[1])]
    if not rows:
        raise InputError(f"{origin} is empty.")
    figures = _figure_columns(rows, origin)
    is_data = [_is_data(cells, figures) for _, cells in rows]
    first = _first_data_row(is_data, origin)
    sample = rows[first:][spread(rows[first:])]
    width = Counter(len(_trimmed(cells)) for _, cells in sample).most_common(1)[0][0]
    header, above = _header([cells for _, cells in rows[:first]], figures, width)
    if len(header) > MOST_COLUMNS:
        raise InputError(f"{origin} is over the limit of {MOST_COLUMNS:,} columns.")
    last = len(rows) - is_data[::-1].index(True)
    body, passed_over, sections = [], [], [header[figures[0]]]
    of_section = []
    for at in range(first, len(rows)):
        line, cells = rows[at]
        if not is_data[at] and (at >= last or _is_aside(cells, figures)):
            passed_over.append(line)
            if cells[0] != "#" and len(_trimmed(cells)) == len(header) > 1 and at < last:
                sections.append(cells[figures[0]])
            continue
        if any(cells[len(header) :]) and delimiter:
            raise InputError(
                f"{origin}: line {line} has {len(_trimmed(cells))} cells, and the header "
                f"{len(header)}. Put quotes round a value that holds {delimiter!r}."
            )
        if len(cells) != len(header):
            cells = (cells + [""] * len(header))[: len(header)]
        body.append((line, cells))
        of_section.append(sections[-1])
    if len({name for name in sections if "time" in words(name)}) > 1:  # as delivered, received
        header = [*header, "section"]
        body = [(at, [*cells, name]) for (at, cells), name in zip(body, of_section, strict=True)]
    preamble = "\n".join(",".join(_trimmed(cells)) for cells in above)
    table = Table(origin, _distinct(header), body, preamble, delimiter, tuple(passed_over))
    return _with_hours_as_rows(table)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]


def _figure_columns(rows: list[Row], origin: str) -> list[int]:
    """The columns in which most of the lower rows hold a figure."""
    rows = [row for row in rows if row[1][0] != "#"]
    lower = rows[len(rows) // 2 :]
    sample = lower[spread(lower)]
    counts = Counter(at for _, cells in sample for at, cell in enumerate(cells) if is_figure(cell))
    if not (found := sorted(at for at, count in counts.items() if 2 * count > len(sample))):
        raise _no_table(origin)
    return found


def _no_table(origin: str) -> InputError:
    return InputError(
        f"{origin} holds no table of numbers. It should be CSV or a workbook, with a row for each "
        "time."
    )


def _is_data(cells: list[str], figures: list[int]) -> bool:
    if len(cells) <= figures[0] or cells[0] == "#":
        return False
    lead, *others = (cells[at] if at < len(cells) else "" for at in figures[:4])
    if not others:
        return is_figure(lead) or (bool(lead) and is_missing(lead))
    return is_figure(lead) and (not others[0] or any(is_figure(c) or is_missing(c) for c in others))


def _first_data_row(is_data: list[bool], origin: str) -> int:
    """A preamble may hold a date or a number, but not many lines of them in a row."""
    for run in (_FIRST_ROWS_IN_A_RUN, 1):
        for at in range(len(is_data)):
            if (
                is_data[at]
                and sum(is_data[at : at + run]) >= run - (run > 1)
                and all(is_data[at : at + 2])
            ):
                return at
    raise _no_table(origin)


def _header(
    above: list[list[str]], figures: list[int], width: int
) -> tuple[list[str], list[list[str]]]:
    """The columns' names, and the lines above them."""
    plain = [at for at, cells in enumerate(above) if cells[0] != "#" and not _is_rule(cells)]
    for at in [*plain[:-4:-1], *range(len(above))[-1:]]:
        names = _trimmed(above[at][above[at][0] == "#" :])
        if len(names) <= figures[-1] or sum(is_figure(names[each]) for each in figures) in (1, 2):
            continue
        if at and all(name.strip("()[]").casefold() in _BARE_UNITS for name in names if name):
            titles = _trimmed(above[at - 1])
            if len(titles) >= len(names) > 1:
                pairs = zip(titles, names + [""] * len(titles), strict=False)
                return [f"{title} {unit}".strip() for title, unit in pairs], above[: at - 1]
        if names[0].casefold().startswith("sep="):
            break
        return names + [""] * (
            max(width, len(above[at]) - (above[at][0] == "#")) - len(names)
        ), above[:at]
    return [""] * max(width, figures[-1] + 1), above


def _is_rule(cells: list[str]) -> bool:
    return not re.search(r"[\w%]", "".join(cells))


def _is_aside(cells: list[str], figures: list[int]) -> bool:
    """A comment, a heading or a subtotal. Any other row is kept, so that its fault is named."""
    if cells[0] == "#" or {"total", "totals", "subtotal"} & set(words(" ".join(cells[:3]))):
        return True
    is_sentence = len(figures) > 1 or len(words(" ".join(cells))) > 2
    return is_sentence and not any(map(is_figure, cells))


def _distinct(names: list[str]) -> list[str]:
    seen, header = Counter[str](), []
    for at, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"{UNNAMED} {at}"
        seen[folded(name)] += 1
        header.append(name if seen[folded(name)] == 1 else f"{name} ({UNNAMED} {at})")
    return header


def _with_hours_as_rows(table: Table) -> Table:
    """A table with a row for each day and a column for each hour is turned."""
    hours = {
        at: found for at, name in enumerate(table.header) if (found := _HOUR_COLUMN.fullmatch(name))
    }
    if len(hours) < 24:
        return table
    kept = [
        at
        for at, name in enumerate(table.header)
        if (at not in hours and not table.holds_figures(name)) or at < min(hours)
    ]
    ending = any((found[1] or "").casefold() in ("he", "hour ending") for found in hours.values())
    rows = [
        (line, [*(cells[each] for each in kept), found[2], cells[at]])
        for line, cells in table.rows
        for at, found in hours.items()
        if found[2] != "25" or cells[at].strip("0.")  # the spare hour of the clocks going back
    ]
    header = [*(table.header[at] for at in kept), "hour ending" if ending else "hour", "value"]
    return replace(table, header=_distinct(header), rows=rows)
