"""A scenario's load and weather files, as clean hours on the town's clock."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.tables import Floats
from city_sim.dispatch.hourly_data import HourlyData
from city_sim.scenario.reading import data_files
from city_sim.scenario.setup import Setup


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


def read_weather_file(setup: Setup) -> HourlyData | None:
    """One year. Only its shapes count, so its load may be in no unit."""
    hours = data_files.hours_of(setup.settings["grid"], "weather")
    return None if hours is None else HourlyData.of(hours, setup.grid.weather)


def file_notes(setup: Setup) -> list[tuple[str, bool]]:
    """What was read from each file, as sentences, each with whether it is a warning."""
    return data_files.file_notes(setup.settings["grid"])
