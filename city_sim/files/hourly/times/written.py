"""Reads each row's time as the file writes it, and works out what that time marks."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise

from city_sim.core.errors import InputError
from city_sim.files.hourly.headers import split_words
from city_sim.files.hourly.tables.table import TextTable
from city_sim.files.hourly.times.beside import stamps_from_parts, stamps_in
from city_sim.files.hourly.times.columns import TimeColumns, marks_ends
from city_sim.files.hourly.times.stamps import (
    MIDNIGHT,
    TYPICAL_LEAP_YEAR,
    TYPICAL_YEAR,
    Stamp,
    has_year,
    read_dates,
)
from city_sim.files.hourly.times.zones import HOUR, UTC, Zone, zone_in_header, zone_named

_DAY = timedelta(days=1)
_MOST_WAYS = 3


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

    @cached_property
    def step(self) -> timedelta:
        """The usual time from one row to the next, up to an hour."""
        steps = Counter(later - earlier for earlier, later in pairwise(sorted(set(self.walls))))
        return min(HOUR, steps.most_common(1)[0][0]) if steps else HOUR

    @cached_property
    def row_zones(self) -> dict[str, Zone | None]:
        """By each name that a row gives. None for one that is unknown."""
        return {name: zone_named(name) for name in dict.fromkeys(self.zones) if name}

    @property
    def has_offsets(self) -> bool:
        """Whether each row says how far it is from UTC, as "-05:00" and "CDT" do."""
        zones = self.row_zones.values()
        return all(self.zones) and all(z and (z.is_fixed or z.is_summer is not None) for z in zones)

    @property
    def is_exact(self) -> bool:
        return self.has_offsets or bool(self.zone and self.zone.is_utc)


def written_times(table: TextTable, found: TimeColumns) -> list[Written]:
    """Each way in which the file dates its rows, such as UTC and local time. None if undated."""
    if found.stamps:
        first, *others = [name for name in found.stamps if not marks_ends(name)] or found.stamps
        ways = [_written(table, first, stamps_in(table, first), found)]
        for name in others[: _MOST_WAYS - 1]:
            with suppress(InputError):  # it may be some other time, which not every row has
                ways.append(_written(table, name, stamps_in(table, name), found))
    elif parts := stamps_from_parts(table, found):
        ways = [_written(table, *parts, found)]
    else:
        return []
    return _with_zones_from_preamble(ways, table)


def _written(table: TextTable, column: str, stamps: list[Stamp], found: TimeColumns) -> Written:
    days, is_typical = _days(table, column, [stamp.date for stamp in stamps])
    clocks = [stamp.clock or MIDNIGHT for stamp in stamps]
    walls = [day + clock.since_midnight for day, clock in zip(days, clocks, strict=True)]
    is_end = marks_ends(column)
    if stamps[0].is_start:
        is_end = False
    elif _midnight_closes_days(days, walls):
        is_end = True
        walls = [wall + _DAY * (wall == day) for wall, day in zip(walls, days, strict=True)]
    elif any(clock.ends_day for clock in clocks) and all(clock.since_midnight for clock in clocks):
        is_end = True
    zones, repeats = [clock.zone for clock in clocks], [clock.is_repeat for clock in clocks]
    zone = zone_in_header(column)
    if "zone" in found.parts and not any(zones) and zone is None:
        names = table.column(found.parts["zone"])
        zones = ["" if name.casefold() in ("local", "lst") else name for name in names]
    if "repeat" in found.parts:
        flags = table.column(found.parts["repeat"])
        repeats = [flag[:1].casefold() in ("y", "t", "1") for flag in flags]
    return Written(column, walls, zones, repeats, zone, is_end, is_typical)


def _midnight_closes_days(days: list[datetime], walls: list[datetime]) -> bool:
    """Whether 00:00 follows 23:00 under the same date, and so stands for 24:00."""
    midnights = [row for row in range(1, len(walls)) if walls[row] == days[row]]
    closing = sum(
        walls[row - 1] - walls[row] >= _DAY - HOUR and days[row - 1] == days[row]
        for row in midnights
    )
    return 2 * closing > len(midnights)


def _days(table: TextTable, column: str, texts: list[str]) -> tuple[list[datetime], bool]:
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
            reason = f'"{text}" is not a date from 1900 to 2199' if text else "a date is missing"
            raise table.fault(row, column, reason)
        days.append(day)
    distinct = set(days)
    dates = {(day.month, day.day) for day in distinct} - {(2, 29)}
    if len(distinct) == len(dates) == 365 and len({day.year for day in distinct}) > 2:
        return [day.replace(year=TYPICAL_YEAR) for day in days], True  # months of different years
    return days, is_typical


def _with_zones_from_preamble(ways: list[Written], table: TextTable) -> list[Written]:
    """From "local_time in Europe/Rome" or "Time zone: UTC". Beside local time, the other is UTC."""
    local = [way for way in ways if "local" in split_words(way.column)]
    named = []
    for way in ways:
        said = re.search(
            rf"(?<![\w ]) ?(?:{re.escape(way.column)}|(?:all )?times(?: are)?) in ([\w/+:-]+)"
            r"|(?<![\w ]) ?time ?zone\W{1,4}((?:[a-z][\w/ ]+)?[-+]?[\d:]*)",
            table.preamble,
            re.IGNORECASE,
        )
        zone = way.zone or (zone_named(said[1] or said[2]) if said else None)
        is_other = len(ways) == 2 and len(local) == 1 and way.walls != local[0].walls
        named.append(replace(way, zone=zone or (UTC if is_other and not any(way.zones) else None)))
    return named
