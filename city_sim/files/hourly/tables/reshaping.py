"""Brings other arrangements to one table with a row for each time."""

import re
from dataclasses import replace

from city_sim.files.hourly.tables.cells import trimmed
from city_sim.files.hourly.tables.table import TextTable, check_length, distinct_names
from city_sim.files.sheets import Line

_HOUR_COLUMN = re.compile(
    r"(he|hr?|hour(?: ending)?)?[ _]?(\d{1,2}(?::\d\d){0,2}(?: ?[ap]m)?)", re.IGNORECASE
)
_LONE_DATE = re.compile(r"(\d{1,4}([/.-])\d\d?\2\d{1,4})( 00:00:00)?")
_CLOCK_FIRST = re.compile(r"\d\d?:\d\d")
_SPARE_HOUR = "25"  # filled only on the day when the clocks go back


def stacked(tables: dict[str, TextTable], origin: str, kind: str) -> TextTable:
    """One under another, with each one's name in a column named `kind`."""
    first, *others = tables.values()
    if not others:
        return first
    check_length(sum(len(table.rows) for table in tables.values()), origin)
    header = list(dict.fromkeys(name for table in tables.values() for name in table.header))
    rows = []
    for name, table in tables.items():
        places = [table.header.index(each) if each in table.header else None for each in header]
        rows += [
            (line, [*("" if at is None else cells[at] for at in places), name])
            for line, cells in table.rows
        ]
    header = distinct_names([*header, kind])
    return TextTable(origin, header, rows, first.preamble, first.delimiter, part_column=header[-1])


def with_dates_beside_hours(rows: list[Line]) -> list[Line]:
    """Where each day's hours stand under its date, the date is put in front of each."""
    dates = {
        line: found[1]
        for line, cells in rows
        if not any(cells[1:3])
        and (found := _LONE_DATE.fullmatch(cells[0]))
        and len(trimmed(cells)) == 1
    }
    if len(dates) < 2 or 2 * sum(bool(_CLOCK_FIRST.match(row[0])) for _, row in rows) < len(rows):
        return rows
    date, dated = "", []
    for line, cells in rows:
        date = dates.get(line, date)
        if line not in dates:
            dated.append((line, [date if _CLOCK_FIRST.match(cells[0]) else "", *cells]))
    return dated


def with_hours_as_rows(table: TextTable) -> TextTable:
    """A table with a row for each day and a column for each hour is turned."""
    hours = {
        at: found for at, name in enumerate(table.header) if (found := _HOUR_COLUMN.fullmatch(name))
    }
    if len(hours) < 24:
        return table
    check_length(len(table.rows) * len(hours), table.origin)
    # Figures after the hours are the day's sum or peak.
    kept = [
        at
        for at, name in enumerate(table.header)
        if at < min(hours) or (at not in hours and not table.holds_figures(name))
    ]
    rows = [
        (line, [*(cells[each] for each in kept), found[2], cells[at]])
        for line, cells in table.rows
        for at, found in hours.items()
        if found[2] != _SPARE_HOUR or cells[at].strip("0.")
    ]
    ending = any((found[1] or "").casefold() in ("he", "hour ending") for found in hours.values())
    header = [*(table.header[at] for at in kept), "hour ending" if ending else "hour", "value"]
    return replace(table, header=distinct_names(header), rows=rows)
