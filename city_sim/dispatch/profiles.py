"""Seeded hourly load, sun and wind for a year that starts on 1 January, in a mid-latitude climate.

The weather is random. The means by quarter and the load's peak and trough are fitted in every year
to the figures of Path to Zero's data, so seeds differ in when trouble comes, not in how much energy
there is.
"""

import calendar
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from city_sim.core.tables import Floats
from city_sim.scenario.catalogue import catalogue

PEAK_OVER_MEAN = 100 / 50.4
LOWEST_OVER_MEAN = 0.5
DISTRIBUTED_OVER_UTILITY_SOLAR = 0.180 / 0.252

_FITTING_ROUNDS = 12
_WINDS_SHARE = 0.645  # of the weather behind them; their outputs then correlate at about 0.57


@dataclass(frozen=True, eq=False)
class Profiles:
    load_shape: Floats  # its mean is 1
    availability: dict[str, Floats]  # the two solar and two wind resources, as shares


def generate_profiles(seed: int, year: int, hourly: Mapping[str, Any] | None = None) -> Profiles:
    """Every hour of a calendar year, from a scenario's `params.hourly` or else the defaults."""
    hourly = hourly or {name: each.value for name, each in catalogue()["hourly"].items()}
    hours = 24 * (365 + calendar.isleap(year))
    # RandomState's stream is frozen, so a saved game replays under every release of numpy.
    random = np.random.RandomState([seed % 2**32, seed >> 32 & 0xFFFFFFFF, year])
    warmth, cloud, inland, at_sea, gusts_inland, gusts_at_sea = random.standard_normal((6, hours))
    at_sea = _WINDS_SHARE * inland + np.sqrt(1 - _WINDS_SHARE**2) * at_sea
    # Fronts pass in days, so whole weeks differ less than a long memory alone would make them.
    inland = inland - 0.09 * _weather(inland, 90)
    onshore = 0.325 * _weather(inland, 30, 0.8) + 0.05 * _weather(gusts_inland, 1)
    offshore = 0.55 * _weather(at_sea, 13, 1.4) + 0.08 * _weather(gusts_at_sea, 1)
    clear, cloudiness = _clear_sky(hours, hourly["latitude_degrees"]), _weather(cloud, 14, 2)
    curves: dict[str, Callable[[Floats], Floats]] = {
        "solar_pv": lambda shift: clear / (1 + np.exp(1.3 * cloudiness - 1 - 12 * shift)),
        "onshore_wind": lambda shift: _power_curve(onshore + shift),
        "offshore_wind": lambda shift: _power_curve(offshore + shift),
    }
    means = hourly["capacity_factors_by_quarter"]
    shares = {name: _fitted(curve, means[name], hours) for name, curve in curves.items()}
    shares["distributed_solar"] = DISTRIBUTED_OVER_UTILITY_SOLAR * shares["solar_pv"]
    return Profiles(_load_shape(_weather(warmth, 50, 10), calendar.weekday(year, 1, 1)), shares)


def _weather(noise: Floats, *memories_hours: float) -> Floats:
    """White noise passed through one smoothing for each memory, with a standard deviation of 1."""
    spectrum, delay = np.fft.rfft(noise), np.exp(-2j * np.pi * np.fft.rfftfreq(len(noise)))
    for memory in memories_hours:
        spectrum /= 1 - np.exp(-1 / memory) * delay
    smooth = np.fft.irfft(spectrum, len(noise))
    return np.asarray((smooth - smooth.mean()) / smooth.std())


def _power_curve(wind: Floats) -> Floats:
    return np.clip(0.5 + wind, 0.0, 1.0)


def _clear_sky(hours: int, latitude_degrees: float) -> Floats:
    """Tracking panels are near full power once the sun is well up."""
    hour, latitude = np.arange(hours) + 0.5, np.radians(latitude_degrees)
    tilt = np.radians(-23.44) * np.cos(2 * np.pi * (hour + 240) / hours)
    turn = np.cos(2 * np.pi * (hour - 12) / 24)
    height = np.sin(latitude) * np.sin(tilt) + np.cos(latitude) * np.cos(tilt) * turn
    at_noon = np.cos(latitude - tilt)
    return np.asarray(np.clip(1.12 * height / at_noon**0.85, 0.0, 1.0))


def _fitted(curve: Callable[[Floats], Floats], means: list[float], hours: int) -> Floats:
    """Shifts the weather smoothly through the seasons until each quarter has its mean."""
    hour, shifts = np.arange(hours), np.zeros(4)
    middles = (np.arange(4) + 0.5) * hours / 4
    blend = np.array([np.interp(hour, middles, one, period=hours) for one in np.eye(4)])
    for _ in range(_FITTING_ROUNDS):
        shifts += 1.5 * (np.array(means) - curve(shifts @ blend).reshape(4, -1).mean(axis=1))
    return curve(shifts @ blend)


def _load_shape(warmth: Floats, first_weekday: int) -> Floats:
    """Daily habits, plus heating and cooling. It peaks on summer afternoons and winter evenings."""
    hour = np.arange(len(warmth))
    clock, weekend = hour % 24, (hour // 24 + first_weekday) % 7 >= 5

    def around(peak_hour: float, width_hours: float) -> Floats:
        return np.asarray(np.exp(-(((clock - peak_hour + 12) % 24 - 12) ** 2) / width_hours**2))

    season = -np.cos(2 * np.pi * (hour - 20 * 24) / len(hour))
    celsius = 10 + 12.5 * season + 3.2 * warmth + 4 * np.cos(2 * np.pi * (clock - 16) / 24)
    habits = 0.22 * around(8, 2.5) + 0.15 * around(13, 4) + 0.42 * around(18.5, 3.4)
    comfort = 0.015 * np.maximum(0, 11 - celsius) + 0.027 * np.maximum(0, celsius - 17) ** 1.25
    raw = habits * np.where(weekend, 0.78, 1.0) + comfort
    raw = (raw - raw.min()) / np.ptp(raw)
    wanted, bend = (1 - LOWEST_OVER_MEAN) / (PEAK_OVER_MEAN - LOWEST_OVER_MEAN), 1.0
    for _ in range(_FITTING_ROUNDS):
        bend *= np.log(wanted) / np.log((raw**bend).mean())
    shape = LOWEST_OVER_MEAN + (PEAK_OVER_MEAN - LOWEST_OVER_MEAN) * raw**bend
    return np.asarray(shape / shape.mean())
