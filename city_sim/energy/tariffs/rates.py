"""A tariff as arrays, month by month."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.scenario.tariffs.tariff import (
    TIMETABLE,
    DemandCharge,
    EnergyCharge,
    Tariff,
)

# `core.tables` has these too, but loads numba, which `bill` can do without.
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

CELLS = 2 * HOURS_PER_DAY  # of a month's timetable: a weekday's hours, then a weekend day's
_MEAN_MONTH_DAYS = 365 / MONTHS_PER_YEAR
# Where a new season moves the periods, credit follows the first of these hours that it held. The
# first four are those of NREL's System Advisor Model.
_FOLLOWED_CELLS = (0, 5, 11, 17, *range(CELLS))


@dataclass(frozen=True)
class Tiers:
    """Prices by tier. Each limit is infinite where the tier has none of that kind."""

    usd: Floats
    export_usd: Floats
    limits: Floats  # by tier: a month, a day, a month for each kW, and a day for each kW

    def tops(self, share: Floats | float, days: int, peak_kw: Floats | None) -> list[Floats]:
        """Where each tier ends, for those served for this share of a month of so many days."""
        tops, top = [], np.zeros(1)
        for monthly, daily, per_kw, per_kw_day in self.limits:
            limit = np.atleast_1d(min(monthly, daily * days))
            if peak_kw is not None and (hours := min(per_kw, per_kw_day * days)) < np.inf:
                limit = np.minimum(limit, hours * peak_kw)
            top = np.maximum(top, limit * share if np.isfinite(limit).all() else limit)
            tops.append(top)
        return tops

    @property
    def follows_the_peak(self) -> bool:
        return bool(np.isfinite(self.limits[:, 2:]).any())


@dataclass(frozen=True)
class MonthRates:
    """Its periods are numbered among this month's alone."""

    period_of_cell: Ints
    periods: list[Tiers]
    next_period: list[int]  # next month's, to which each period's credit of kWh passes
    demand: list[tuple[NDArray[np.bool_], Tiers]]  # each charge's cells and prices
    adjustment_usd_per_kwh: float


class Rates:
    def __init__(self, tariff: Tariff) -> None:
        self.tariff = tariff
        # A charge by the day is the same in every month, as the System Advisor Model has it.
        self.fixed_usd = (
            tariff.fixed_usd_day * _MEAN_MONTH_DAYS
            + tariff.fixed_usd_month
            + tariff.fixed_usd_year / MONTHS_PER_YEAR
        )
        self.minimum_usd = max(tariff.minimum_usd_day * _MEAN_MONTH_DAYS, tariff.minimum_usd_month)
        by_month = np.reshape(tariff.period_of_each_hour(), (MONTHS_PER_YEAR, CELLS))
        used = [list(dict.fromkeys(cells.tolist())) for cells in by_month]
        numbered = [
            np.array([each.index(period) for period in cells])
            for each, cells in zip(used, by_month, strict=True)
        ]
        demand = [
            (np.reshape([*map(charge.holds, TIMETABLE)], by_month.shape), _demand_tiers(charge))
            for charge in tariff.demand
        ]
        adjustments = tariff.monthly_adjustments_usd_per_kwh or [0.0] * MONTHS_PER_YEAR
        self.months = [
            MonthRates(
                numbered[month],
                [_energy_tiers(tariff.prices[period], tariff) for period in used[month]],
                _successors(numbered[month], numbered[(month + 1) % MONTHS_PER_YEAR]),
                [(cells[month], tiers) for cells, tiers in demand if cells[month].any()],
                tariff.adjustment_usd_per_kwh + adjustments[month],
            )
            for month in range(MONTHS_PER_YEAR)
        ]


def _successors(now: Ints, then: Ints) -> list[int]:
    followed = {now[cell]: int(then[cell]) for cell in reversed(_FOLLOWED_CELLS)}
    return [followed[period] for period in range(len(followed))]


def _energy_tiers(price: EnergyCharge, tariff: Tariff) -> Tiers:
    tiers = price.all_tiers
    exports = [
        next(
            (usd for each in (tier, price, tariff) if (usd := each.export_usd_per_kwh) is not None),
            0,
        )
        for tier in tiers
    ]
    limits = [
        (each.up_to_kwh, each.up_to_kwh_day, each.up_to_kwh_per_kw, each.up_to_kwh_per_kw_day)
        for each in tiers
    ]
    return _tiers([tier.usd_per_kwh for tier in tiers], exports, limits)


def _demand_tiers(charge: DemandCharge) -> Tiers:
    tiers = charge.all_tiers
    limits = [(tier.up_to_kw, None, None, None) for tier in tiers]
    return _tiers([tier.usd_per_kw for tier in tiers], [], limits)


def _tiers(usd: list[float], export_usd: list[float], limits: object) -> Tiers:
    tops = np.nan_to_num(np.array(limits, np.float64), nan=np.inf)
    return Tiers(np.array(usd, np.float64), np.array(export_usd, np.float64), tops)
