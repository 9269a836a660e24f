"""Reads each row's time as the file writes it, and works out what that time marks."""

import re
from calendar import month_abbr
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from city_sim.core.errors import InputError
from city_sim.files.hourly.headers import split_words
from city_sim.files.hourly.stamps import (
    TYPICAL_LEAP_YEAR,
    TYPICAL_YEAR,
    Clock,
    Stamp,
    from_count,
    has_year,
    read_dates,
    split_stamp,
)
from city_sim.files.hourly.table import Table
from city_sim.files.hourly.time_columns import END_WORDS, START_WORDS, TimeColumns
from city_sim.files.hourly.zones import HOUR, UTC, Zone, zone_in_header, zone_named

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
_MIDNIGHT = Clock(timedelta())
_MONTHS = {name.casefold(): str(at) for at, name in enumerate(month_abbr)}


@dataclass(frozen=True)
class Written:
    """One time for each row, by the clock that the file was written in."""

    column: str
    walls: list[datetime]
    zones: list[str]  # each row's own, or ""
    repeats: list[bool]  # marked as the second showing of an hour
    zone: Zone | None  # of the whole column
    marks_ends: bool | None  # None if the file does not say
    is_typical: bool = False  # of no year in particular

    @property
    def step(self) -> timedelta:
        """The usual time from one row to the next."""
        steps = Counter(later - earlier for earlier, later in pairwise(sorted(set(self.walls))))
        return steps.most_common(1)[0][0] if steps else HOUR


def written_times(table: Table, found: TimeColumns) -> list[Written]:
    """Each way in which the file dates its rows, such as UTC and local time. None if undated."""
    hours = [*found.clocks, *(name for name in found.counts if _is_up_to(table, name, 25))]
    has_days = {"month", "day"} <= found.parts.keys() and _is_up_to(table, found.parts["day"], 31)
    if found.stamps:
        starts = [name for name in found.stamps if not _marks_ends(name)] or found.stamps
        ways = [_stamped(table, name, _stamps(table, name), found) for name in starts[:3]]
    elif found.dates or (has_days and (hours or "interval" in found.parts)):
        column, dates = _dates(table, found)
        if hours:
            column = min(hours, key=lambda name: (bool(_marks_ends(name)), name in found.counts))
        clocks = _clocks(table, column if hours else None, found)
        stamps = [each._replace(date=date) for each, date in zip(clocks, dates, strict=True)]
        ways = [_stamped(table, column, stamps, found, has_minutes="minute" in found.parts)]
    else:
        return []
    return _with_zones_from_preamble(ways, table)


def _is_up_to(table: Table, column: str, most: int) -> bool:
    """Whether it counts within a day or a month, and not on through the year."""
    sample = table.samples[column]
    return 2 * sum(cell.isdecimal() and int(cell) > most for cell in sample) < len(sample)


def _marks_ends(column: str) -> bool | None:
    named = split_words(column)
    if named & START_WORDS:
        return False
    return True if named & END_WORDS or "hourending" in named else None


def _stamps(table: Table, column: str) -> list[Stamp]:
    read, stamps = dict[str, Stamp](), []
    for row, text in enumerate(table.column(column)):
        if text not in read:
            try:
                read[text] = split_stamp(from_count(text) or text)
            except ValueError as error:
                raise table.fault(
                    row, column, str(error) if text else "a time is missing"
                ) from None
        stamps.append(read[text])
    return stamps


def _dates(table: Table, found: TimeColumns) -> tuple[str, list[str]]:
    if found.dates:
        column = min(found.dates, key=lambda name: bool(_marks_ends(name)))
        return column, [stamp.date for stamp in _stamps(table, column)]
    months = [_MONTHS.get(each[:3].casefold(), each) for each in table.column(found.parts["month"])]
    days = table.column(found.parts["day"])
    if "year" in found.parts:
        parts = zip(table.column(found.parts["year"]), months, days, strict=True)
        return found.parts["day"], ["-".join(each) for each in parts]
    return found.parts["day"], ["/".join(each) for each in zip(months, days, strict=True)]


def _clocks(table: Table, column: str | None, found: TimeColumns) -> list[Stamp]:
    """From the hour, with any minute or numbered interval that stands beside it."""
    stamps = _stamps(table, column) if column else [Stamp("", _MIDNIGHT)] * len(table.rows)
    if "minute" in found.parts:
        extra = [count * MINUTE for count in _counts(table, found.parts["minute"])]
    elif "interval" in found.parts and column not in found.clocks:
        counts = _counts(table, found.parts["interval"])
        if len(set(counts)) == 1:  # a length, not a number
            return stamps
        if column:  # intervals of an hour that is numbered from 0 or from 1
            step = HOUR / max(counts)
            back = min((each.clock or _MIDNIGHT).since_midnight for each in stamps)
        else:
            step, back = HOUR / max(1, round(max(counts) / 24)), timedelta()
        extra = [(count - min(counts[:300])) * step - back for count in counts]
        stamps = [each._replace(is_range=True) for each in stamps]
    else:
        return stamps
    clocks = [each.clock or _MIDNIGHT for each in stamps]
    return [
        each._replace(clock=clock._replace(since_midnight=clock.since_midnight + more))
        for each, clock, more in zip(stamps, clocks, extra, strict=True)
    ]


def _counts(table: Table, column: str) -> list[int]:
    for row, text in enumerate(texts := table.column(column)):
        if not re.fullmatch(r"\d{1,4}", text):
            raise table.fault(row, column, f'"{text}" is not a whole number')
    return [*map(int, texts)]


def _stamped(
    table: Table, column: str, stamps: list[Stamp], found: TimeColumns, has_minutes: bool = False
) -> Written:
    days, is_typical = _days(table, column, [stamp.date for stamp in stamps])
    clocks = [stamp.clock or _MIDNIGHT for stamp in stamps]
    since = [clock.since_midnight for clock in clocks]
    marks_ends = False if stamps[0].is_range else _marks_ends(column)
    # A day that runs to hour 24, and has no hour 0.
    if min(since) > timedelta() and any(c.ends_day for c in clocks) and not stamps[0].is_range:
        marks_ends = True
        if has_minutes and min(since) >= HOUR and max(since) > DAY:  # minutes into hours 1 to 24
            since, marks_ends = [each - HOUR for each in since], False
    zones, repeats = [clock.zone for clock in clocks], [clock.is_repeat for clock in clocks]
    zone = zone_in_header(column)
    if "zone" in found.parts and not any(zones) and zone is None:
        zones = table.column(found.parts["zone"])
    if "repeat" in found.parts:
        repeats = [
            text[:1].casefold() in ("y", "t", "1") for text in table.column(found.parts["repeat"])
        ]
    walls = [day + time for day, time in zip(days, since, strict=True)]
    return Written(column, walls, zones, repeats, zone, marks_ends, is_typical)


def _days(table: Table, column: str, texts: list[str]) -> tuple[list[datetime], bool]:
    """Each row's midnight, and whether they make a typical year."""
    is_typical = not has_year(texts[0])
    if is_typical and {"2/29", "02/29", "29/02"} & set(texts):
        texts = [f"{text}/{TYPICAL_LEAP_YEAR}" for text in texts]
    try:
        read = read_dates(texts)
    except ValueError as error:
        raise InputError(f"{table.origin}: {column}: {error}.") from None
    days = []
    for row, text in enumerate(texts):
        if (day := read[text]) is None:
            raise table.fault(row, column, f'"{text}" is not a date from 1900 to 2199')
        days.append(day)
    distinct = set(days)
    if len(distinct) == 365 == len({(day.month, day.day) for day in distinct} - {(2, 29)}) and (
        len({day.year for day in distinct}) > 2  # months taken from different years
    ):
        return [day.replace(year=TYPICAL_YEAR) for day in days], True
    return days, is_typical


def _with_zones_from_preamble(ways: list[Written], table: Table) -> list[Written]:
    """From "local_time in Europe/Rome" or "Time zone: UTC". Beside local time, the other is UTC."""
    has_local = any("local" in split_words(way.column) for way in ways)
    named = []
    for way in ways:
        said = re.search(
            rf"(?<![\w ])\s*(?:{re.escape(way.column)}|(?:all )?times(?: are)?) in ([\w/+:-]+)"
            r"|(?<![\w ])\s*time ?zone\W{1,4}((?:[a-z][\w/ ]+)?[-+]?[\d:]*)",
            table.preamble,
            re.IGNORECASE,
        )
        zone = way.zone or (zone_named(said[1] or said[2]) if said else None)
        is_other = "local" not in split_words(way.column) and not _marks_ends(way.column)
        if zone is None and has_local and is_other and len(ways) == 2 and not any(way.zones):
            zone = UTC if ways[0].walls != ways[1].walls else None
        named.append(replace(way, zone=zone))
    return named
