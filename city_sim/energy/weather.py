"""The hours' sun, wind and habits, each as a multiple of its mean."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, day_of_year, days_of
from city_sim.core.names import LADDER, RUNG_COUNT, Weather, label
from city_sim.core.tables import Floats, Rows, new_rows
from city_sim.dispatch.hourly_data import HourlyData
from city_sim.dispatch.profiles import generate_profiles
from city_sim.energy.climate.climate import Climate
from city_sim.energy.grid.layouts import HOUR_SHAPE
from city_sim.energy.load import LoadCalendar, undated_year
from city_sim.scenario.reading import data_files
from city_sim.scenario.setup import Setup

_DRIVEN = [each for each in Weather if each != Weather.STEADY]


@dataclass
class Forecaster:
    """Gives each day its hours, and those of the days just after it."""

    setup: Setup
    seed: int
    load: LoadCalendar | None
    climate: Climate | None = None

    def __post_init__(self) -> None:
        self._file = read_weather_file(self.setup)
        self._years: dict[int, Rows] = {}
        self._days: dict[int, Floats] = {}

    def hours_from(self, day: date, days: int) -> Rows:
        return hours_across_years(self.year, day, days)

    def year(self, year: int) -> Rows:
        if year not in self._years:
            self._years = {each: rows for each, rows in self._years.items() if each == year - 1}
            self._years[year] = self._make_year(year)
        return self._years[year]

    def days(self, year: int) -> Floats:
        """Each day's mean output."""
        if year not in self._days:
            self._days = {year: by_day(self.year(year)["output"])}
        return self._days[year]

    @cached_property
    def usual_output(self) -> Floats:
        """By the hour, in the climate's usual year."""
        assert self.climate is not None
        return self.climate.plant_output(self.climate.usual_year())

    def _make_year(self, year: int) -> Rows:
        hours = new_rows(HOUR_SHAPE, len(days_of(year)) * HOURS_PER_DAY)
        hours["output"] = 1
        if self.setup.grid.weather != "flat":
            self._add_weather(hours, year)
        return hours

    def load_shapes(self, year: int) -> Floats:
        """The rule book's draw by hour and rung, as a multiple of a usual day's."""
        days = len(days_of(year))
        hourly = np.ones(days * HOURS_PER_DAY)
        if self.load:
            hourly = self.load.year(year).ravel()
        elif self._file is not None and self._file.load_mw is not None:
            hourly = _over_each_days_mean(self._on_the_calendar(self._file.load_mw, year))
        elif self.setup.grid.weather != "flat":
            habits = self.setup.params["hourly"]["load_by_hour"]
            by_rung = [_over_each_days_mean(np.array(habits[label(rung)])) for rung in LADDER]
            return np.tile(np.transpose(by_rung), (days, 1))
        return np.tile(hourly[:, None], RUNG_COUNT)

    def _add_weather(self, hours: Rows, year: int) -> None:
        if self.climate:
            hours["output"] = self.climate.plant_output(self.climate.year(year))
            return
        shares = generate_profiles(self.seed, year, self.setup.params["hourly"]).availability
        if self._file is not None:
            shares |= {
                name: self._on_the_calendar(each, year)
                for name, each in self._file.availability.items()
            }
        for each in _DRIVEN:
            share = shares[label(each)]
            hours["output"][:, each] = share / (share.mean() or 1)

    def _on_the_calendar(self, hourly: Floats, year: int) -> Floats:
        """Each day takes the file's day of that date or, if it has none, the day before's."""
        held = len(hourly) // HOURS_PER_DAY
        undated = datetime(undated_year(held), 1, 1)
        start = (self._file and self._file.start) or undated
        row_of = {f"{start + timedelta(row):%m%d}": row for row in reversed(range(held))}
        dates = sorted(row_of)
        wanted = [f"{day:%m%d}" for day in days_of(year)]
        rows = [row_of[dates[bisect_right(dates, each) - 1]] for each in wanted]
        return np.roll(hourly, start.hour).reshape(-1, HOURS_PER_DAY)[rows].ravel()


def read_weather_file(setup: Setup) -> HourlyData | None:
    """One year. Only its shapes count, so its load may be in no unit."""
    hours = data_files.hours_of(setup.settings["grid"], "weather")
    return None if hours is None else HourlyData.of(hours, setup.grid.weather)


def hours_across_years(hours_of: Callable[[int], Rows], day: date, days: int) -> Rows:
    """The hours of so many days from this one, given each year's."""
    first, count = day_of_year(day) * HOURS_PER_DAY, days * HOURS_PER_DAY
    hours = hours_of(day.year)[first : first + count]
    if len(hours) == count:
        return hours
    return np.concatenate([hours, hours_of(day.year + 1)[: count - len(hours)]], dtype=hours.dtype)


def by_day(hourly: Floats) -> Floats:
    """The mean of each day's hours, which are along the first axis."""
    days: Floats = hourly.reshape(-1, HOURS_PER_DAY, *hourly.shape[1:]).mean(axis=1)
    return days


def _over_each_days_mean(hourly: Floats) -> Floats:
    """The buildings and the season say how much a day draws; a shape says only when."""
    days = hourly.reshape(-1, HOURS_PER_DAY).astype(np.float64)
    means = days.mean(axis=1, keepdims=True)
    shape: Floats = np.divide(days, means, out=np.ones_like(days), where=means > 0)
    return shape.ravel()
