"""Reads a load file's days, and lays them on the run's calendar as multiples of a mean day."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from city_sim.core.calendar import (
    DAYS_PER_WEEK,
    HOURS_PER_DAY,
    MONTHS_PER_YEAR,
    add_months,
    day_of_year,
    days_of,
)
from city_sim.core.tables import Floats
from city_sim.scenario.reading import data_files
from city_sim.scenario.setup import Setup

_COMMON_YEAR_DAYS = 365
_A_COMMON_YEAR, _A_LEAP_YEAR = 2001, 2004


def undated_year(days_held: int) -> int:
    """A year for a file that names none, with a leap day if the file has room for one."""
    return _A_LEAP_YEAR if days_held > _COMMON_YEAR_DAYS else _A_COMMON_YEAR


def _in_year(day: date, year: int) -> date:
    return add_months(day, (year - day.year) * MONTHS_PER_YEAR)


@dataclass(frozen=True, eq=False)
class LoadDays:
    """Whole consecutive days of the town's standard time, with every gap filled."""

    first_day: date | None  # None if the file has no dates, and starts on 1 January
    values: Floats  # days × 24, of mean power in the file's unit
    kw_per_unit: float | None  # None if no unit is known


def read_load_file(setup: Setup) -> LoadDays | None:
    hours = data_files.hours_of(setup.settings["grid"], "load")
    if hours is None or hours.load is None:
        return None
    values = np.array(hours.load).reshape(-1, HOURS_PER_DAY)
    return LoadDays(hours.start.date() if hours.start else None, values, hours.kw_per_unit)


class LoadCalendar:
    """A run's day takes the file's day of the same date, and the file's years come round in turn.

    A run that starts within the file's span meets the very dates for as long as the file lasts.
    """

    def __init__(self, setup: Setup, file: LoadDays) -> None:
        self._values, self._start = file.values, setup.start
        held = len(file.values)
        self.is_dated = file.first_day is not None
        self.first_day = file.first_day or date(undated_year(held), 1, 1)
        self.last_day = self.first_day + timedelta(held - 1)
        # A year in another time zone, or of 52 weeks, lacks a day or two.
        self.years = max(1, (held + DAYS_PER_WEEK) // _COMMON_YEAR_DAYS)
        self.is_part_of_a_year = held + DAYS_PER_WEEK < _COMMON_YEAR_DAYS
        self.keeps_its_dates = self.is_dated and self.first_day <= setup.start <= self.last_day
        self.mean_kwh_day: float | None = None  # set where the town draws what the file says
        if setup.grid.load_level == "file" and file.kw_per_unit:
            self.mean_kwh_day = float(file.values.mean()) * HOURS_PER_DAY * file.kw_per_unit
        self._by_year: dict[int, Floats] = {}

    def file_day(self, day: date) -> date | None:
        """None for a date that a file of part of a year lacks."""
        if self.keeps_its_dates and self.first_day <= day <= self.last_day:
            return day
        first_year = self._start.year if self.keeps_its_dates else self._first_year(self._start)
        years_on = first_year + day.year - self._start.year - self._first_year(day)
        found = _in_year(day, self._first_year(day) + years_on % self.years)
        return (
            None if found > self.last_day and self.is_part_of_a_year else min(found, self.last_day)
        )

    def _first_year(self, day: date) -> int:
        """The first year in which the file has this day's date."""
        first = self.first_day
        return first.year + (_in_year(day, first.year) < first)

    def year(self, year: int) -> Floats:
        """A row of 24 hours for each day. At the town's own level, every year's mean is 1."""
        if year not in self._by_year:
            found = map(self.file_day, days_of(year))
            rows = [(day - self.first_day).days if day else -1 for day in found]
            hours = np.vstack([self._values, self._values.mean(axis=0)])[rows]  # -1: its mean day
            mean = (hours if self.mean_kwh_day is None else self._values).mean()
            kept = {each: was for each, was in self._by_year.items() if each == year - 1}
            self._by_year = kept | {year: hours / (mean or 1)}
        return self._by_year[year]

    def level_on(self, day: date) -> float:
        return float(self.year(day.year)[day_of_year(day)].mean())


def load_calendar(setup: Setup) -> LoadCalendar | None:
    file = read_load_file(setup)
    return None if file is None else LoadCalendar(setup, file)


def yearly_mean(by_month: Floats) -> float:
    return float(np.mean([by_month[day.month - 1] for day in days_of(_A_COMMON_YEAR)]))
