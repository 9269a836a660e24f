"""A climate's usual weather, month by month: all that is needed to draw new years of it."""

import tomllib
from dataclasses import dataclass
from functools import cache

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR, days_of
from city_sim.core.system.resources import data_folder
from city_sim.core.tables import Floats
from city_sim.energy.load import undated_year
from city_sim.files.weather_year import WeatherYear


@dataclass(frozen=True, eq=False)
class Normals:
    latitude_degrees: float
    temperature_c: Floats
    daily_range_c: Floats  # from the coolest hour of the usual day to its warmest
    swing_c: Floats  # the standard deviation of the days' means
    dew_point_c: Floats
    sun_w_m2: Floats
    solar: Floats
    wind_m_s: Floats


@cache
def built_in_normals(name: str) -> Normals:
    path = data_folder("params") / "climates" / "normals.toml"
    entry = tomllib.loads(path.read_text(encoding="utf-8"))[name]
    latitude = entry.pop("latitude_degrees")
    return Normals(latitude, **{key: np.array(each, float) for key, each in entry.items()})


def normals_of(year: WeatherYear) -> Normals:
    days = {name: np.reshape(each, (-1, HOURS_PER_DAY)) for name, each in year.series.items()}
    celsius = days["temperature_c"]
    month_of = np.array([day.month - 1 for day in days_of(undated_year(len(celsius)))])
    months = [month_of == month for month in range(MONTHS_PER_YEAR)]
    return Normals(
        year.latitude_degrees,
        daily_range_c=np.array([np.ptp(celsius[month].mean(axis=0)) for month in months]),
        swing_c=np.array([celsius[month].mean(axis=1).std() for month in months]),
        **{name: np.array([each[month].mean() for month in months]) for name, each in days.items()},
    )
