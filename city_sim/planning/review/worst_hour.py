"""A dispatched year's worst hour. Unlike the reserve margin, it counts no store that is empty."""

from dataclasses import dataclass

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.dispatch.result import Dispatch
from city_sim.dispatch.year import WEEK_HOURS

_ROUNDING = 1e-9  # of the load: the solver may leave this much unserved


@dataclass(frozen=True)
class WorstHour:
    week: int  # from 1, as is the day within it
    day: int
    hour: int  # from 0
    load_mw: float
    margin_mw: float  # power to spare, or if negative, unserved
    margin_pct: float  # of that hour's load

    @property
    def when(self) -> str:
        return f"week {self.week}, day {self.day}, {self.hour:02}:00"


def worst_hour(done: Dispatch) -> WorstHour:
    """The hour with the largest share of its load unserved, or else the least share to spare."""
    year, load = done.year, done.year.load_mw
    available = np.zeros_like(load)
    for resource, mw in year.installed(done.gw):
        power = mw * year.available(resource.name)
        if resource.stores:
            output = done.output_mw[resource.name]
            added = np.where(
                output > 0,
                -output / resource.discharge_efficiency,
                -output * resource.charge_efficiency,
            )
            held = done.stored_mwh[resource.name] - added  # as the hour began
            power = np.minimum(power, held * resource.discharge_efficiency)
        available += power
    short = done.unserved_mw > _ROUNDING * load
    margin = np.where(short, -done.unserved_mw, np.maximum(0, available - load))
    shares = np.divide(margin, load, out=np.full_like(load, np.inf), where=load > 0)
    at = int(shares.argmin())
    week = min(at // WEEK_HOURS, year.weeks - 1)  # the last takes any hours left over
    day, hour = divmod(at - week * WEEK_HOURS, HOURS_PER_DAY)
    figures = float(load[at]), float(margin[at]), 100 * float(shares[at])
    return WorstHour(week + 1, day + 1, hour, *figures)
