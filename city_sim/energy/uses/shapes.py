"""The hours of each end use, from the weather and the clock.

A use that follows the weather has degrees for its shape. The others are multiples of a mean hour.
"""

from itertools import accumulate
from typing import Any

import numpy as np
import scipy  # which loads `ndimage` on first use

from city_sim.core.calendar import HOURS_PER_DAY, days_of
from city_sim.core.names import RUNG_COUNT, USE_COUNT, Rung, Use
from city_sim.core.tables import Floats, Rows
from city_sim.core.units import GRAMS_PER_KG, W_PER_KW
from city_sim.energy.uses.shifting import SHIFTED_FROM

Values = dict[str, Any]

_GROUND_DAYS = 45  # over which the ground evens out the air's temperature


def use_shapes(weather: Rows, year: int, mains_c: Floats, values: Values) -> Floats:
    """By hour, rung and use. `mains_c` has a usual year's days."""
    days, hours, points = days_of(year), values["hours"], values["balance_points_c"]
    felt_c, damp_c = _felt_and_damp_c(weather, **values["felt_temperature"])
    shapes = np.zeros((len(weather), RUNG_COUNT, USE_COUNT))
    shapes[:, :, Use.ROUND_THE_CLOCK] = 1

    weekdays = over_mean(values["workday_by_weekday"])[[day.weekday() for day in days]]
    shapes[:, :, Use.WORKDAY] = np.outer(weekdays, over_mean(hours["workday"])).reshape(-1, 1)
    shapes[:, :, Use.EVERYDAY] = np.tile(over_mean(hours["opening"]), len(days))[:, None]
    shapes[:, :, Use.HEATING] = np.maximum(0, points["business_heating"] - felt_c)[:, None]
    shapes[:, :, Use.COOLING] = _cooling(felt_c, damp_c, points["business_cooling"])[:, None]

    homes, water = shapes[:, Rung.HOMES], values["hot_water"]
    months = over_mean(values["home_by_month"])[[day.month - 1 for day in days]]
    homes[:, Use.EVERYDAY] = np.outer(months, over_mean(hours["home"])).ravel()
    homes[:, Use.HEATING] = np.maximum(0, points["home_heating"] - felt_c)
    homes[:, Use.COOLING] = _cooling(felt_c, damp_c, points["home_cooling"])

    # Homes over a shop have these two as well.
    rise_c = np.maximum(0, water["set_c"] - np.resize(mains_c, len(days)))
    rises = rise_c / max(1, water["set_c"] - water["reference_mains_c"])
    shapes[:, :, Use.WATER_HEATING] = np.outer(rises, over_mean(hours["water"])).reshape(-1, 1)
    shapes[:, :, Use.HEAT_PUMP] = heat_pump_shape(
        homes[:, Use.HEATING], weather["temperature_c"], points["home_heating"], values["heat_pump"]
    )[:, None]
    shapes[:, :, Use.SHIFTED] = shapes[:, range(RUNG_COUNT), SHIFTED_FROM]
    return shapes


def heat_pump_shape(degrees: Floats, air_c: Floats, balance_c: float, pump: Values) -> Floats:
    """The power that gives this much heat. What the pump is too small for takes a kWh for a kWh."""
    cop = np.maximum(1, pump["cop_at_freezing"] + pump["cop_per_degree"] * air_c)
    pumped = np.minimum(degrees, max(0, balance_c - pump["backup_below_c"]))
    return np.asarray(pumped / cop + (degrees - pumped))


def mains_water_c(usual_year: Rows, swing: float) -> Floats:
    air_c = usual_year["temperature_c"].reshape(-1, HOURS_PER_DAY).mean(axis=1)
    ground_c = scipy.ndimage.uniform_filter1d(air_c, _GROUND_DAYS, mode="wrap")
    return np.asarray(air_c.mean() + swing * (ground_c - air_c.mean()))


def _felt_and_damp_c(
    weather: Rows,
    lag_hours: float,
    c_per_kw_of_sun: float,
    c_per_g_of_damp: float,
    damp_from_g: float,
) -> tuple[Floats, Floats]:
    outside_c = weather["temperature_c"] + c_per_kw_of_sun * weather["sun_w_m2"] / W_PER_KW
    step = 1 / max(1, lag_hours)  # the share of the gap that closes in an hour
    felt = accumulate(outside_c.tolist(), lambda felt_c, now_c: felt_c + step * (now_c - felt_c))
    felt_c = np.fromiter(felt, np.float64)
    return felt_c, c_per_g_of_damp * np.maximum(0, weather["humidity"] * GRAMS_PER_KG - damp_from_g)


def _cooling(felt_c: Floats, damp_c: Floats, balance_c: float) -> Floats:
    return np.maximum(0, felt_c + damp_c - balance_c)


def over_mean(weights: list[float]) -> Floats:
    """Weights that are all 0 say nothing of when, so they count alike."""
    given = np.array(weights, np.float64)
    return given / given.mean() if given.any() else np.ones_like(given)
