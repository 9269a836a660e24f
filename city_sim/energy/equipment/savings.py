"""What an installation would save its owner in a usual year, at today's prices."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.core.names import Rung, label
from city_sim.core.tables import Floats, Ints, new_rows
from city_sim.core.units import GRAMS_PER_TONNE
from city_sim.energy.climate.climate import USUAL_YEAR
from city_sim.energy.equipment.hours import SITE, Flow, simulate_hours
from city_sim.energy.equipment.stock import Needs, Stock, Technology
from city_sim.energy.equipment.typical import TYPICAL_CELLS, TYPICAL_HOURS, TypicalYear
from city_sim.energy.tariffs.load import KnownHours, Load
from city_sim.energy.tariffs.pricing import Carried, price_month
from city_sim.energy.uses.dwellings import FUEL_OF

_AT_ONCE = 4096


def yearly_saving_usd(
    stock: Stock, technology: Technology, rows: Ints, size: ArrayLike | None = None
) -> Floats:
    """For one home or company: on power, heating fuel and driving, before any upkeep.

    It runs the customer's own use through its own tariff, with and without. A generator saves
    nothing here, and nor is a battery's worth in an outage counted.
    """
    rows = np.asarray(rows, np.int64)
    given = stock.usual_size(technology, rows) if size is None else size
    sizes, usd = np.broadcast_to(np.asarray(given, np.float64), len(rows)), np.zeros(len(rows))
    if technology == Technology.BACKUP_GENERATOR:
        return usd
    for first in range(0, len(rows), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        cases = stock.needs(rows[some]), stock.needs(rows[some], (technology, sizes[some]))
        both = Needs(
            *map(np.concatenate, zip(*(vars(each).values() for each in cases), strict=True))
        )
        without, fitted = np.split(_power_usd(stock, both) + _fuel_usd(stock, both), 2)
        usd[some] = without - fitted
    return usd


def _fuel_usd(stock: Stock, needs: Needs) -> Floats:
    """Heating fuel and public charging, less the petrol that electric cars save."""
    if not (needs.heat_fuel.any() or needs.electric_driving.any()):
        return np.zeros(len(needs.draws))
    town, values, fuels = stock.town, stock.values, stock.demand.values
    scales = dict(town.listings.fuel_scales(town.day))
    for fuel in ("oil", "petrol"):  # an oil crisis makes both dearer
        scales[fuel] = scales.get(fuel, 1) * float(town.world["incidents"]["petrol"])
    carbon_usd = town.policy["carbon_price_usd_per_tonne"]
    usd_per_kwh = [
        fuels["fuel_usd_per_kwh"].get(fuel, 0) * scales.get(fuel, 1)
        + fuels["fuel_g_per_kwh"].get(fuel, 0) / GRAMS_PER_TONNE * carbon_usd
        for fuel in FUEL_OF
    ]
    heat_usd = (
        needs.heat_fuel * stock.year.heating_degree_days * np.take(usd_per_kwh, needs.heating)
    )
    multiple = scales.get("petrol", 1) + carbon_usd * town.params["petrol_carbon_tonnes_per_usd"]
    petrol_usd = town.params["cost_of_living"]["petrol"] * MONTHS_PER_YEAR * multiple
    public_usd = values["car_kwh_year"]["public"] * values["public_charging_usd_per_kwh"]
    return np.asarray(heat_usd + needs.electric_driving * (public_usd - petrol_usd))


def _power_usd(stock: Stock, needs: Needs) -> Floats:
    usd, prices = np.zeros(len(needs.draws)), stock.equipment.prices
    for rung in map(Rung, np.unique(needs.rungs).tolist()):
        if rung != Rung.HOMES and not prices.is_metered:  # its bill follows its output
            continue
        (rates, terms), carried, year = prices.today(label(rung)), Carried(), stock.year
        some = np.flatnonzero(needs.rungs == rung)
        who = _Sample(stock, rung, needs.draws[some], needs.solar_kw[some], needs.battery_kwh[some])
        exporters = np.flatnonzero(who.solar_kw)
        last = rates.tariff.true_up_month or MONTHS_PER_YEAR
        for month in np.roll(range(1, MONTHS_PER_YEAR + 1), -last).tolist():
            meters = _TypicalMonth(who, year, month - 1)
            load = _TypicalLoad(meters, datetime(USUAL_YEAR, month, 1), TYPICAL_HOURS, exporters)
            own_terms = replace(terms, ends_year=True) if month == last else terms
            usd[some] += price_month(rates, load, own_terms, carried).total_usd
    return usd


class _TypicalLoad(Load):
    cells = TYPICAL_CELLS


@dataclass
class _Sample:
    stock: Stock
    rung: Rung
    draws: Floats
    solar_kw: Floats
    battery_kwh: Floats

    def __post_init__(self) -> None:
        self.batteries = np.flatnonzero(self.battery_kwh)
        self.plan = self.stock.equipment.prices.battery_plan() if len(self.batteries) else None
        self.sites = new_rows(SITE, len(self.batteries))
        self.sites["rung"], self.sites["solar_kw"] = self.rung, self.solar_kw[self.batteries]
        self.sites["battery_kwh"] = self.battery_kwh[self.batteries]


class _TypicalMonth:
    """Meters for a tariff. An hour's kWh count for all the hours that it stands for."""

    def __init__(self, who: _Sample, year: TypicalYear, month: int) -> None:
        self._who, self._counts, self._sun = who, year.counts[month], year.sun[month]
        self._loads = year.loads[month, :, who.rung]
        self._battery_kw = np.zeros((0, TYPICAL_HOURS))
        if who.plan is not None:
            self._battery_kw = self._with_batteries(
                year.loads[month], who.plan[month, TYPICAL_CELLS]
            )

    def __len__(self) -> int:
        return len(self._who.draws)

    @property
    def kwh(self) -> Floats:
        return self._weighed(self._counts[:, None]).ravel()

    def kwh_by_period(self, period_of_hour: Ints, periods: int) -> Floats:
        in_period = np.equal.outer(period_of_hour, np.arange(periods))
        return self._weighed(self._counts[:, None] * in_period)

    def peak_kw_by_period(self, period_of_hour: Ints, periods: int) -> Floats:
        return KnownHours(self._kw(np.arange(len(self)))).peak_kw_by_period(period_of_hour, periods)

    def hours_kwh(self, indices: Ints) -> Floats:
        return np.asarray(self._kw(indices) * self._counts)

    def _weighed(self, weights: Floats) -> Floats:
        who = self._who
        kwh = who.draws @ (self._loads.T @ weights) - who.solar_kw[:, None] * (self._sun @ weights)
        kwh[who.batteries] = self._battery_kw @ weights
        return np.asarray(kwh)

    def _kw(self, indices: Ints) -> Floats:
        who = self._who
        kw = who.draws[indices] @ self._loads.T - np.outer(who.solar_kw[indices], self._sun)
        has_battery = who.battery_kwh[indices] > 0
        kw[has_battery] = self._battery_kw[np.searchsorted(who.batteries, indices[has_battery])]
        return np.asarray(kw)

    def _with_batteries(self, loads: Floats, plan: Ints) -> Floats:
        """Each day is run twice and the second kept, so that it starts about as it ends."""
        who, count = self._who, len(self._who.batteries)
        twice = np.arange(TYPICAL_HOURS).reshape(-1, HOURS_PER_DAY).repeat(2, axis=0).ravel()
        levels, lit = np.ones((count, len(twice) // HOURS_PER_DAY)), np.ones((1, len(twice)))
        sites = who.sites, who.draws[who.batteries], levels, np.zeros(count, np.int64), lit
        terms = who.stock.equipment.terms
        share = np.where(who.sites["solar_kw"] > 0, terms["battery_reserve_share"], 1)
        scratch = who.sites["battery_kwh"] * share, np.zeros((count, len(Flow)))
        kw = simulate_hours(*sites, loads[twice], self._sun[twice], plan[twice], *scratch, terms)[2]
        return np.asarray(
            kw.reshape(count, -1, 2, HOURS_PER_DAY)[:, :, 1].reshape(count, TYPICAL_HOURS)
        )
