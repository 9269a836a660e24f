"""A month's bills under one tariff, for one customer or a whole class."""

from dataclasses import dataclass

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR, days_in_month
from city_sim.energy.tariffs.load import Load
from city_sim.energy.tariffs.rates import CELLS, Floats, Ints, MonthRates, Rates


@dataclass(frozen=True)
class Terms:
    """What a month's bills depend on, besides the tariff and the load."""

    share: Floats | float = 1.0  # of the month for which each customer was served
    ends_year: bool = False  # so that credits and the yearly minimum are settled
    multiplier: float = 1.0  # of all that the tariff charges, though not of what it pays
    rider_usd_per_kwh: float = 0.0  # on top, for each kWh billed


@dataclass
class Carried:
    """What customers take from one month's bill to the next. A plain 0 stands for nothing."""

    credit_kwh: Floats | None = None  # by period and customer
    credit_usd: Floats | float = 0.0
    short_of_minimum_usd: Floats | float = 0.0  # the year's, so far


@dataclass(frozen=True)
class Bills:
    """One value for each customer."""

    billed_kwh: Floats
    fixed_usd: Floats
    energy_usd: Floats
    demand_usd: Floats
    minimum_usd: Floats  # what brings a bill up to its minimum
    export_usd: Floats  # a credit, and so 0 or less
    rider_usd: Floats

    @property
    def total_usd(self) -> Floats:
        charges = self.fixed_usd + self.energy_usd + self.demand_usd + self.minimum_usd
        return charges + self.export_usd + self.rider_usd

    @property
    def usd_per_kwh(self) -> Floats:
        """The charges that follow use, for each kWh billed. It is NaN where none was."""
        usd, kwh = self.energy_usd + self.demand_usd + self.rider_usd, self.billed_kwh
        return usd / np.where(kwh > 0, kwh, np.nan)


def price_month(rates: Rates, load: Load, terms: Terms, carried: Carried) -> Bills:
    """`carried` is brought up to date."""
    tariff, month = rates.tariff, rates.months[load.start.month - 1]
    rule, count = tariff.export_rule, len(load.meters)
    demand_usd, peak_kw = _demand(month, load)
    energy = _Energy(month, load, terms.share, peak_kw)
    settles = terms.ends_year
    if tariff.true_up_month is not None:
        settles = load.start.month == tariff.true_up_month
    # What is paid out comes after any minimum, and what is offset before it.
    offset = paid_out = np.zeros(count)
    if rule == "net_metering":
        kwh, energy_usd = energy.net_metered(carried)
        if settles and carried.credit_kwh is not None:
            paid_out = carried.credit_kwh.sum(axis=0) * (tariff.true_up_usd_per_kwh or 0)
            carried.credit_kwh = None
    else:
        kwh, energy_usd, paid_out = energy.bought_and_sold()
    energy_usd = (energy_usd + kwh * month.adjustment_usd_per_kwh) * terms.multiplier
    scale = np.broadcast_to(terms.share * terms.multiplier, count)
    fixed_usd, demand_usd = rates.fixed_usd * scale, demand_usd * scale
    charges = fixed_usd + energy_usd + demand_usd
    if rule == "net_billing":
        offset = np.clip(paid_out, None, np.maximum(charges, 0))
        paid_out = paid_out - offset
    elif rule == "net_billing_carried":
        offset = np.minimum(carried.credit_usd, np.maximum(energy_usd, 0))
        left = carried.credit_usd - offset + paid_out
        carried.credit_usd, paid_out = (0.0, left) if settles else (left, np.zeros(count))
    minimum_usd = _up_to_minimum(rates, charges - offset, scale, terms.ends_year, carried)
    rider_usd = kwh * terms.rider_usd_per_kwh
    credit_usd = 0.0 - offset - paid_out
    return Bills(kwh, fixed_usd, energy_usd, demand_usd, minimum_usd, credit_usd, rider_usd)


def _up_to_minimum(
    rates: Rates, usd: Floats, scale: Floats, ends_year: bool, carried: Carried
) -> Floats:
    more = np.zeros(len(usd))
    if rates.minimum_usd:
        more = np.maximum(rates.minimum_usd * scale - usd, 0)
    if yearly := rates.tariff.minimum_usd_year:
        short = carried.short_of_minimum_usd + yearly / MONTHS_PER_YEAR * scale - usd - more
        carried.short_of_minimum_usd = 0.0 if ends_year else short
        more = more + np.maximum(short, 0) * ends_year
    return more


def _demand(month: MonthRates, load: Load) -> tuple[Floats, Floats | None]:
    """The demand charges, and the month's peak if a tier's limit depends on it."""
    windows = [cells for cells, _ in month.demand]
    needs_peak = any(tiers.follows_the_peak for tiers in month.periods)
    peaks_kw = load.peaks_kw(windows + [np.ones(CELLS, np.bool_)] * needs_peak)
    usd = np.zeros(len(load.meters))
    for (_, tiers), kw in zip(month.demand, peaks_kw, strict=False):
        usd += _tiered_usd(kw, tiers.usd, tiers.tops(1.0, 1, None))
    return usd, peaks_kw[-1] if needs_peak else None


def _tiered_usd(amount: Floats, usd: Floats, tops: list[Floats]) -> Floats:
    """The price of an amount that fills each tier in turn."""
    total: Floats = amount * usd[0]
    for step, top in zip(np.diff(usd), tops, strict=False):
        total += step * np.maximum(amount - top, 0)
    return total


class _Energy:
    """The charge for kWh. Tiers count the month's use in all periods together."""

    def __init__(
        self, month: MonthRates, load: Load, share: Floats | float, peak_kw: Floats | None
    ) -> None:
        self._month, self._load = month, load
        periods = month.period_of_cell[load.cells]
        self._hours = np.equal.outer(np.arange(len(month.periods)), periods).astype(np.float64)
        self._net_kwh = load.by_period_kwh(month.period_of_cell, len(month.periods))
        days = days_in_month(load.start)
        self._tops = [tiers.tops(share, days, peak_kw) for tiers in month.periods]

    def net_metered(self, carried: Carried) -> tuple[Floats, Floats]:
        """A period's surplus of kWh is credited to the same period of the next month."""
        kwh = self._net_kwh
        if carried.credit_kwh is not None:
            for period, credit in enumerate(carried.credit_kwh):
                kwh[period if period < len(kwh) else 0] -= credit  # a new tariff may have fewer
        carried.credit_kwh = None
        if kwh.min(initial=0) < 0:
            carried.credit_kwh = np.zeros(
                (max(self._month.next_period) + 1, len(self._load.meters))
            )
            for period, net in zip(self._month.next_period, kwh, strict=True):
                carried.credit_kwh[period] += np.maximum(-net, 0)
            kwh = np.maximum(kwh, 0)
        return kwh.sum(axis=0), self._in_proportion(kwh)

    def _in_proportion(self, kwh: Floats) -> Floats:
        """Each period takes the same share of every tier."""
        total, usd = kwh.sum(axis=0), np.zeros(kwh.shape[1])
        for own, tiers, tops in zip(kwh, self._month.periods, self._tops, strict=True):
            if len(tops) == 1:
                usd += own * tiers.usd[0]
            else:
                usd += _tiered_usd(total, tiers.usd, tops) * own / np.where(total > 0, total, 1)
        return usd

    def bought_and_sold(self) -> tuple[Floats, Floats, Floats]:
        """The kWh bought, their price, and the price of those sold, each hour on its own."""
        load, periods = self._load, self._month.periods
        kwh, usd = self._net_kwh.sum(axis=0), self._in_proportion(np.maximum(self._net_kwh, 0))
        sold_usd = np.zeros(len(load.meters))
        order_matters = len(periods) > 1 and any(len(tiers.usd) > 1 for tiers in periods)
        for some, net in load.hourly(np.arange(len(kwh)) if order_matters else load.exporters):
            bought, sold = np.maximum(net, 0), np.maximum(-net, 0)
            kwh[some] = bought.sum(axis=1)
            usd[some] = self._in_turn(bought, some, [tiers.usd for tiers in periods])
            sold_usd[some] = self._in_turn(sold, some, [tiers.export_usd for tiers in periods])
        return kwh, usd, sold_usd

    def _in_turn(self, kwh: Floats, some: Ints, prices: list[Floats]) -> Floats:
        """Each hour is priced in the tier that the month's use has reached by then."""
        usd: Floats = kwh @ (np.array([each[0] for each in prices]) @ self._hours)
        so_far = kwh.cumsum(axis=1) if any(len(each) > 1 for each in prices) else kwh
        for hours, own, tops in zip(self._hours, prices, self._tops, strict=True):
            for step, top in zip(np.diff(own), tops, strict=False):
                edge = np.broadcast_to(top, len(self._load.meters))[some, np.newaxis]
                usd += step * (np.clip(so_far - edge, 0, kwh) @ hours)
        return usd
