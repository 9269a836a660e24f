"""Draws a year of hours from a climate's normals. Years differ in their totals too."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR, days_of
from city_sim.core.tables import Floats, Ints
from city_sim.energy.climate.normals import Normals

_PANEL_TILT = np.radians(20)
_OVERCAST = 0.12  # what the thickest cloud lets through
_CLOUD_SPREAD = 1.5
_CLEAR_PANEL_OUTPUT = 0.84  # with the sun square on
_WARMEST_HOUR = 15
_LEAD_IN_HOURS = 24 * 30  # of the year before, so that the weather runs on over New Year
_WIND_SPREAD = 0.5  # of the speed, over its mean


@lru_cache(maxsize=16)  # every trial town, fork and variant asks for the same years
def generate_year(normals: Normals, seed: int, year: int) -> Mapping[str, Floats]:
    """The same series as a weather file gives. Callers share them, so they are read-only."""
    month = np.repeat([day.month - 1 for day in days_of(year)], HOURS_PER_DAY)
    noise = np.hstack([_noise(seed, year - 1)[:, -_LEAD_IN_HOURS:], _noise(seed, year)])
    warmth, cloud = _smooth(noise[0], 44, 12), _smooth(noise[1], 14, 3)
    gusts, damp = _smooth(noise[2], 14, 1.5), _smooth(noise[3], 30, 6)
    height, on_panels = _clear_sky(len(month), normals.latitude_degrees)
    clear_means = _monthly_means(_CLEAR_PANEL_OUTPUT * on_panels, month)
    usual = np.clip(normals.solar / np.maximum(clear_means, 1e-9), _OVERCAST + 0.01, 0.97)
    # The mean of ndtr(a z + b) is ndtr(b / sqrt(1 + a²)), so each month has its usual sun.
    shift = ndtri((usual - _OVERCAST) / (1 - _OVERCAST)) * np.hypot(1, _CLOUD_SPREAD)
    clearness = _OVERCAST + (1 - _OVERCAST) * ndtr(shift[month] - _CLOUD_SPREAD * cloud)
    brightness = clearness / usual[month]
    swing = _through_the_year(normals.swing_c, month) * warmth
    daytime = np.cos(2 * np.pi * (np.arange(len(month)) - _WARMEST_HOUR) / HOURS_PER_DAY)
    daily = normals.daily_range_c[month] / 2 * daytime * (1 + brightness) / 2
    celsius = _through_the_year(normals.temperature_c, month) + swing + daily
    dew_point = _through_the_year(normals.dew_point_c, month) + swing + cloud + 1.5 * damp
    wind = np.maximum(0, 1 + _WIND_SPREAD * (0.95 * gusts + 0.3 * cloud))
    series = {
        "temperature_c": celsius,
        "dew_point_c": np.minimum(dew_point, celsius),
        "sun_w_m2": _scaled(height, normals.sun_w_m2, month) * brightness,
        "solar": np.minimum(_scaled(on_panels, normals.solar, month) * brightness, 1),
        "wind_m_s": normals.wind_m_s[month] * wind,
    }
    for each in series.values():
        each.flags.writeable = False
    return series


def _noise(seed: int, year: int) -> Floats:
    # RandomState's stream is frozen, so a stored run goes on alike under every release of numpy.
    random = np.random.RandomState([seed % 2**32, seed >> 32 & 0xFFFFFFFF, year, 1])
    return random.standard_normal((4, len(days_of(year)) * HOURS_PER_DAY))


def _smooth(noise: Floats, slow_hours: float, quick_hours: float) -> Floats:
    """Noise that builds up over the quick time and fades over the slow. Its deviation is 1."""
    lag = np.arange(_LEAD_IN_HOURS + 1)
    memory = np.exp(-lag / slow_hours) - np.exp(-lag / quick_hours)
    return np.convolve(noise, memory / np.linalg.norm(memory), "valid")


def _clear_sky(hours: int, latitude_degrees: float) -> tuple[Floats, Floats]:
    """Light on level ground and on tilted panels, as shares of a sun square on."""
    hour, latitude = np.arange(hours) + 0.5, np.radians(latitude_degrees)
    season = np.radians(-23.44) * np.cos(2 * np.pi * (hour + 240) / hours)
    turn = np.cos(season) * np.cos(2 * np.pi * (hour - 12) / HOURS_PER_DAY)
    level, tilted = (
        np.maximum(0, np.sin(each) * np.sin(season) + np.cos(each) * turn)
        for each in (latitude, latitude - np.copysign(_PANEL_TILT, latitude))
    )
    through_the_air = level**0.15
    return level * through_the_air, tilted * through_the_air


def _monthly_means(hourly: Floats, month: Ints) -> Floats:
    return np.asarray(np.bincount(month, hourly) / np.bincount(month))


def _scaled(shape: Floats, means: Floats, month: Ints) -> Floats:
    return np.asarray(shape * (means / np.maximum(_monthly_means(shape, month), 1e-9))[month])


def _through_the_year(means: Floats, month: Ints) -> Floats:
    """A line through the months' middles, corrected so that each month keeps about its mean."""
    hours = len(month)
    middles = (np.arange(MONTHS_PER_YEAR) + 0.5) * hours / MONTHS_PER_YEAR
    line = np.interp(np.arange(hours), middles, means, period=hours)
    points = 2 * means - _monthly_means(line, month)
    return np.asarray(np.interp(np.arange(hours), middles, points, period=hours))
