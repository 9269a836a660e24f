"""A usual year in 48 days: each month's dull and bright weekdays and weekends."""

from calendar import SATURDAY
from dataclasses import dataclass

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR, days_of
from city_sim.core.names import RUNG_COUNT, Rung, Use
from city_sim.core.tables import Floats, Ints
from city_sim.energy.climate.climate import USUAL_YEAR
from city_sim.energy.grid.grid import Grid
from city_sim.energy.uses.end_uses import EndUseDemand

_ARE_WEEKENDS = (False, False, True, True)
TYPICAL_HOURS = len(_ARE_WEEKENDS) * HOURS_PER_DAY  # that stand for a month
TYPICAL_CELLS = np.add.outer(
    np.array(_ARE_WEEKENDS) * HOURS_PER_DAY, np.arange(HOURS_PER_DAY)
).ravel()


@dataclass(frozen=True)
class TypicalYear:
    # By month and typical hour:
    counts: Floats  # how many real hours it stands for
    sun: Floats  # kWh for each kW of panels
    loads: Floats  # then by rung and use, for a draw of one kWh a day
    # Of the whole year:
    kwh_by_use: Floats  # by rung and use, for the same
    kwh_per_kw: float
    heating_degree_days: float
    every_hour: Floats  # as `loads`

    def peak_kw(self, draws: Floats, rungs: Ints) -> Floats:
        peaks = np.zeros(len(draws))
        for rung in np.unique(rungs):
            by_hour = draws[rungs == rung] @ self.every_hour[:, rung].T
            peaks[rungs == rung] = by_hour.max(axis=1)
        return peaks


def typical_year(grid: Grid) -> TypicalYear:
    assert grid.equipment is not None
    year, kept = grid.town.today.year if grid.load else USUAL_YEAR, grid.equipment.typical_years
    scale = grid.survey.file_scale if grid.load else 1.0
    key = year, scale, float(grid.town.policy["managed_charging_share"])
    if key not in kept:
        kept.clear()
        kept[key] = _typical_year(grid, year, scale * grid.town.params["seasonal_demand"].mean())
    found: TypicalYear = kept[key]
    return found


def _typical_year(grid: Grid, year: int, scale: float) -> TypicalYear:
    assert grid.equipment is not None
    assert grid.climate is not None
    assert isinstance(grid.demand, EndUseDemand)
    days, every_hour = days_of(year), grid.demand.usual_hours(year) * (scale / HOURS_PER_DAY)
    loads = every_hour.reshape(len(days), HOURS_PER_DAY, RUNG_COUNT, -1)
    sun = np.resize(grid.climate.usual_year()["solar"], (len(days), HOURS_PER_DAY))
    sun = sun * grid.equipment.values["roof_yield_share"]
    months, weekends = np.array([(day.month, day.weekday() >= SATURDAY) for day in days]).T
    groups = []
    for month in range(1, MONTHS_PER_YEAR + 1):
        for is_weekend in (False, True):
            alike = np.flatnonzero((months == month) & (weekends == is_weekend))
            groups += np.array_split(alike[np.argsort(sun[alike].sum(axis=1), kind="stable")], 2)
    by_month = MONTHS_PER_YEAR, TYPICAL_HOURS
    return TypicalYear(
        counts=np.repeat([float(len(each)) for each in groups], HOURS_PER_DAY).reshape(by_month),
        sun=np.array([sun[each].mean(axis=0) for each in groups]).reshape(by_month),
        loads=np.array([loads[each].mean(axis=0) for each in groups]).reshape(
            *by_month, RUNG_COUNT, -1
        ),
        kwh_by_use=every_hour.sum(axis=0),
        kwh_per_kw=float(sun.sum()),
        heating_degree_days=float(grid.demand.mean_shape[Rung.HOMES, Use.HEATING] * len(days)),
        every_hour=every_hour,
    )
