"""Reads a plain CSV file with a row for each hour: the time, the load, and shares by resource."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import add
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.core.tables import Floats
from city_sim.dispatch import columns
from city_sim.dispatch.resources import STANDARD_RESOURCES, WEATHER_DRIVEN
from city_sim.dispatch.year import MOST_MW, Year
from city_sim.files.sheets import Sheet, read_sheet
from city_sim.files.values import looks_like_a_number

_MW_IN = {"kw": 1e-3, "mw": 1.0, "gw": 1e3, "kwh": 1e-3, "mwh": 1.0, "gwh": 1e3}
_LOAD_WORDS = {"load", "demand", "consumption"}
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "hour", "hours", "index", "utc"}
_PERCENT_WORDS = {"%", "pct", "percent"}
_SHARE_WORDS = {"availability", "available", "cf", "share", "capacity", "factor", *_PERCENT_WORDS}
_SHORT_NAMES = {
    "solar": "solar_pv",
    "pv": "solar_pv",
    "rooftop_solar": "distributed_solar",
    "wind": "onshore_wind",
    "onshore": "onshore_wind",
    "offshore": "offshore_wind",
}
_CLOCK = re.compile(r"(\d{1,2})(?::([0-5]\d)(?::00)?)?\s*([AP]M)?", re.IGNORECASE)
_DATE_AND_CLOCK = re.compile(r"\d+[/.-]\d+[/.-]\d+[T, ]+\d+:\d\d")
_LONGEST_DAY = 25  # when the clocks go back


@dataclass(frozen=True, eq=False)
class HourlyData:
    """What the file held. Rows are consecutive hours, whatever the clocks did."""

    origin: str
    start: datetime | None
    load_mw: Floats | None
    availability: dict[str, Floats]
    unread: tuple[str, ...]  # columns that are not times, load or a known resource

    def as_year(self) -> Year:
        """With the standard resources, less any sun or wind that has no column."""
        if self.load_mw is None or not self.load_mw.any():
            raise InputError(f'{self.origin} has no load. Give it a column such as "load_mw".')
        resources = tuple(
            resource
            for name, resource in STANDARD_RESOURCES.items()
            if name in self.availability or name not in WEATHER_DRIVEN
        )
        return Year(self.load_mw, self.availability, resources)


def read_hourly_csv(path: Path, own_names: Collection[str] = ()) -> HourlyData:
    return hourly_data(read_sheet(path), own_names)


def hourly_data(sheet: Sheet, own_names: Collection[str] = ()) -> HourlyData:
    """`own_names` are resources, beyond the standard ones, whose columns are to be read."""
    path = sheet.origin
    named = {column: _resource_of(column, own_names) for column in sheet.header}
    others = [column for column, name in named.items() if name not in own_names]
    loads = [name for name in others if _LOAD_WORDS & set(_words(name))]
    if len(loads) > 1:
        raise InputError(f"{path} has more than one load column: {', '.join(loads)}. Keep one.")
    times = _time_columns(sheet, [name for name in others if name not in loads])
    start = _check_times(sheet, times)
    columns.check_year_length(sheet)
    shares: dict[str, Floats] = {}
    for column, name in named.items():
        if name in shares:
            raise InputError(f'{path}: "{column}" is a second column for {name}. Keep one.')
        if name in STANDARD_RESOURCES or name in own_names:
            shares[name] = _shares(sheet, column)
    unread = tuple(
        each for each in others if named[each] not in shares and each not in (*loads, *times)
    )
    return HourlyData(path, start, _load_mw(sheet, loads[0]) if loads else None, shares, unread)


def _words(header: str) -> list[str]:
    return re.findall(r"[^\W_]+|%", header.casefold())


def _resource_of(column: str, own_names: Collection[str]) -> str:
    if (whole := "_".join(_words(column))) in own_names:
        return whole
    bare = "_".join(word for word in _words(column) if word not in _SHARE_WORDS)
    return bare if bare in own_names else _SHORT_NAMES.get(bare, bare)


def _time_columns(sheet: Sheet, among: list[str]) -> list[str]:
    """Timestamps are known by their look too, since their header may be foreign or empty."""
    by_name = [each for each in among if _TIME_WORDS & set(_words(each))]
    by_look = [each for each in among if _DATE_AND_CLOCK.match("".join(sheet.texts(each)[:1]))]
    return list(dict.fromkeys(by_name + by_look))


def _load_mw(sheet: Sheet, column: str) -> Floats:
    units = [_MW_IN[word] for word in _words(column) if word in _MW_IN]
    if len(units) != 1:
        raise InputError(
            f'{sheet.origin}: the column "{column}" must name its unit, kW, MW or GW, '
            'as in "load_mw" or "Load (GW)".'
        )
    return columns.numbers_up_to(sheet, column, MOST_MW / units[0]) * units[0]


def _shares(sheet: Sheet, column: str) -> Floats:
    signed = any(text.endswith("%") for text in sheet.texts(column))  # read as fractions already
    if _PERCENT_WORDS & set(_words(column)) and not signed:
        return columns.numbers_up_to(sheet, column, 100) / 100
    advice = ". Give a share of installed power, or put % in the header for percentages"
    return columns.numbers_up_to(sheet, column, 1, advice)


def _check_times(sheet: Sheet, time_columns: list[str]) -> datetime | None:
    """Checks a count of hours, a timestamp, or a date beside an hour. Returns the first time."""
    if not sheet.rows or not time_columns:
        return None
    first = {column: sheet.texts(column)[0] for column in time_columns}
    clocks = [each for each, text in first.items() if _CLOCK.fullmatch(text)]
    counts = [each for each, text in first.items() if looks_like_a_number(text)]
    dates = [each for each in time_columns if each not in clocks + counts]
    if not dates:
        for column in counts:
            columns.check_counts_hours(sheet, column)
        for column in clocks:
            if column not in counts:
                columns.check_clock_runs(sheet, column, _hours_of_the_day(sheet, column))
        return None
    column, times = dates[0], sheet.times(dates[0])
    if clocks and ":" not in first[column]:
        column = clocks[-1]
        times = list(map(add, times, _hours_of_the_day(sheet, column)))
    columns.check_times_are_hourly(sheet, column, times)
    return times[0]


def _hours_of_the_day(sheet: Sheet, column: str) -> list[timedelta]:
    """From 7, 07:00, 07:30 or 7:00 PM."""
    clock = []
    for row, text in enumerate(sheet.texts(column)):
        if not (found := _CLOCK.fullmatch(text)) or int(found[1]) > _LONGEST_DAY:
            raise sheet.fault(row, column, f'"{text}" is not an hour of the day')
        hour, half = int(found[1]), (found[3] or "").upper()
        hour = hour % 12 + 12 * (half == "PM") if half else hour
        clock.append(timedelta(hours=hour, minutes=int(found[2] or 0)))
    return clock
