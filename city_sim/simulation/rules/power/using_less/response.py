"""Households and companies use less of the energy that is dear, and more of what is cheap."""

import math
from functools import partial
from typing import Any

import numpy as np

from city_sim.agents import answers
from city_sim.agents.decisions import ask_subclasses
from city_sim.agents.kinds import Company, Household
from city_sim.agents.questions import EnergyPrice
from city_sim.agents.stories.reasons import OWN_RULE
from city_sim.agents.stories.tracer import COMPANY, HOUSEHOLD
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import NO_ROW, Floats, Ints
from city_sim.core.words import in_words, percent
from city_sim.economy.markets.prices import petrol_multiple
from city_sim.energy.metering.account import flat_usd_per_kwh
from city_sim.energy.uses.dwellings import BURNS, FUELS
from city_sim.energy.uses.elasticity import (
    ANSWERING_USES,
    MOST_USE,
    fuel_burners,
    learn_prices,
    log_price,
    scale_draws,
    use_at,
    uses_at,
)
from city_sim.energy.uses.end_uses import EndUseDemand
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.power.billing import billed_homes
from city_sim.simulation.rules.power.using_less.customers import BUSINESSES, companies_by_class
from city_sim.simulation.rules.rule import step
from city_sim.state.layouts import BASIS_POINTS

_CLASSES = ("homes", *BUSINESSES)
_TOLD_STEP = 0.02  # a story tells each time that use passes a multiple of this
_UNUSUAL = 0.1  # a first bill's price that is this far from the usual one is remarked on


class EnergyPriceResponse(BuiltInRule):
    """Power and fuel follow the last bill, and petrol the month's price at the pump."""

    _is_fixed = True  # switched off on the way, it would leave use where it then stood
    usual_usd_per_kwh: dict[str, float]
    elasticity_at_once: dict[str, float]
    elasticity_in_the_end: dict[str, float]
    months_to_adjust: float

    power_use = Column("households", 1.0)
    heating_fuel_use = Column("households", 1.0)
    # The logarithms of its own price, and of the one that it is used to, less its class's.
    power_price_gap = Column("households", 0.0)
    power_habit_gap = Column("households", 0.0)
    site_power_price_gap = Column("companies", 0.0)
    site_power_habit_gap = Column("companies", 0.0)
    price_response_monthly = Output(customers=str, energy=str, mean_price=float, mean_use=float)

    def start(self, _: Any) -> None:
        # By class, fuel or petrol, the logarithm of a multiple of the usual price.
        self.prices = dict.fromkeys((*_CLASSES, *FUELS, "petrol"), 0.0)
        self.used_to = dict(self.prices)
        self.mean_uses = dict.fromkeys((*_CLASSES, "heating_fuel", "petrol"), 1.0)
        self.fuel_shares = [1.0] + [0.0] * (len(FUELS) - 1)  # of the households that burn any

    def use_of(self, price: EnergyPrice, customers: str) -> float:
        """The built-in answer, for one customer of this class."""
        answering = self._elasticities(customers, price.energy)
        return use_at(log_price(price.now), log_price(price.used_to), *answering)

    def _elasticities(self, customers: str, energy: str) -> tuple[float, float]:
        name = customers if energy == "power" else energy
        return float(self.elasticity_at_once[name]), float(self.elasticity_in_the_end[name])

    @step(before="households_spend")
    def answer_prices(self, city: Any) -> None:
        """Customers read their bills, and households decide how much petrol to buy."""
        self._read_power_bills()
        prices = [("power", name, math.exp(self.prices[name])) for name in _CLASSES]
        if isinstance(self.grid.demand, EndUseDemand):
            # That for hot water, which unlike heat is burned in every month.
            fuel_usd = city.rules["EndUses"].fuel_prices_usd()[:, 1]
            multiples = fuel_usd / [self.usual_usd_per_kwh[fuel] for fuel in FUELS]
            for fuel, multiple in zip(FUELS, multiples, strict=True):
                self._learn(fuel, log_price(multiple))
            prices.append(("heating_fuel", "homes", multiples @ self.fuel_shares))
        self._buy_petrol()
        prices.append(("petrol", "homes", math.exp(self.prices["petrol"])))
        self.price_response_monthly.add(
            customers=[name for _, name, _ in prices],
            energy=[energy for energy, _, _ in prices],
            mean_price=[float(price) for _, _, price in prices],
            mean_use=[self.mean_uses[name if of == "power" else of] for of, name, _ in prices],
        )

    @property
    def _pace(self) -> float:
        return -math.expm1(-1 / self.months_to_adjust)

    def _learn(self, name: str, price: float) -> None:
        if not math.isnan(price):
            self.prices[name] = price
        self.used_to[name] += self._pace * (self.prices[name] - self.used_to[name])

    def _read_power_bills(self) -> None:
        town, readings, homes = self.town, self.grid.readings, billed_homes(self.grid)
        assert readings is not None
        assert homes.usd_per_kwh is not None
        gaps = self.power_price_gap.by_row(), self.power_habit_gap.by_row()
        self._read("homes", homes.rows, homes.usd_per_kwh, *gaps)
        gaps = self.site_power_price_gap.by_row(), self.site_power_habit_gap.by_row()
        flat_usd = flat_usd_per_kwh(town.policy.business_power_usd_per_kwh, town.world)
        for name, rung in BUSINESSES.items():
            sites = readings.customers(rung)
            usd = np.full(len(sites), flat_usd) if sites.usd_per_kwh is None else sites.usd_per_kwh
            private = sites.companies != NO_ROW
            self._read(name, sites.companies[private], usd[private], *gaps)

    def _read(self, name: str, rows: Ints, usd_per_kwh: Floats, *gaps: Floats) -> None:
        usual_usd = self.usual_usd_per_kwh[name]
        self._learn(name, learn_prices(rows, usd_per_kwh / usual_usd, self._pace, *gaps))
        multiple = math.exp(self.prices[name])
        if not self.town.now.months_closed and abs(multiple - 1) > _UNUSUAL:
            self.town.note(
                "prices",
                f"The first bills of {name} came to {multiple:.2f} times the "
                f"{usual_usd * CENTS_PER_USD:.3g} cents a kWh that the town starts out used to, so "
                "their use will take years to adjust. If they have long paid as much, set "
                f"rules.EnergyPriceResponse.usual_usd_per_kwh.{name}.",
            )

    def _buy_petrol(self) -> None:
        households = self.town.households.rows
        self._learn("petrol", log_price(petrol_multiple(self.town.world)))
        is_usual = not self.prices["petrol"] and not self.used_to["petrol"]
        if is_usual and not self.agents.overriders(Household, "uses_energy"):
            return
        rows = np.flatnonzero(households["alive"] & (households["drivers"] > 0))
        cuts = households["petrol_cut_basis_points"]
        before = 1 - cuts[rows] / BASIS_POINTS
        prices = (np.full(len(rows), each["petrol"]) for each in (self.prices, self.used_to))
        uses = self._decide("homes", "petrol", rows, before, *prices)
        cuts[:] = round((1 - self.mean_uses["petrol"]) * BASIS_POINTS)  # for new drivers
        cuts[rows] = np.rint((1 - uses) * BASIS_POINTS)

    @step(after="set_next_months_draw")
    def adjust_use(self, _: Any) -> None:
        """Households and companies decide how much power and fuel to use next month."""
        draws, companies = self.grid.draws, self.town.companies.rows
        rows, kept = np.flatnonzero(draws.homes != NO_ROW), self.power_use.by_row()
        gaps = self.power_price_gap.by_row(), self.power_habit_gap.by_row()
        kept[rows] = uses = self._decide_on_power("homes", rows, kept, *gaps)
        scale_draws(draws.households, rows, uses, ANSWERING_USES)
        draws.heating_use[rows, 0] = uses
        gaps = self.site_power_price_gap.by_row(), self.site_power_habit_gap.by_row()
        for name, (rows, sites) in companies_by_class(self.town).items():
            uses = self._decide_on_power(name, rows, companies["power_use"], *gaps)
            companies["power_use"][rows] = uses
            scale_draws(draws.own, sites, uses, ANSWERING_USES)
        self._adjust_fuel()

    def _decide_on_power(
        self, name: str, rows: Ints, before: Floats, price_gaps: Floats, habit_gaps: Floats
    ) -> Floats:
        prices = self.prices[name] + price_gaps[rows], self.used_to[name] + habit_gaps[rows]
        return self._decide(name, "power", rows, before[rows], *prices)

    def _adjust_fuel(self) -> None:
        draws = self.grid.draws
        rows, heating = fuel_burners(draws.fuels, draws.homes, self.town.buildings.rows)
        if not len(rows):
            return
        burns, kept = BURNS[heating], self.heating_fuel_use.by_row()
        prices = (
            np.array([of[fuel] for fuel in FUELS])[burns] for of in (self.prices, self.used_to)
        )
        kept[rows] = uses = self._decide("homes", "heating_fuel", rows, kept[rows], *prices)
        scale_draws(draws.fuels, rows, uses, draws.fuels.shape[1])
        draws.heating_use[rows, 1] = uses
        self.fuel_shares = (np.bincount(burns, minlength=len(FUELS)) / len(rows)).tolist()

    def _decide(
        self, name: str, energy: str, rows: Ints, before: Floats, prices: Floats, used_to: Floats
    ) -> Floats:
        """Each one's use, over that at the usual price."""

        def price(at: int) -> EnergyPrice:
            return EnergyPrice(energy, math.exp(prices[at]), math.exp(used_to[at]))

        tracer = self.agents.tracer
        uses = uses_at(prices, used_to, *self._elasticities(name, energy))
        kind, subject = (Household, HOUSEHOLD) if name == "homes" else (Company, COMPANY)
        read = partial(answers.number, least=0, most=MOST_USE)
        differs = ask_subclasses(
            self.agents, kind, "uses_energy", rows, uses, read, lambda at: (price(at),)
        )
        for at in tracer.places(subject, rows):
            if round(uses[at] / _TOLD_STEP) != round(before[at] / _TOLD_STEP):
                tracer.note(subject, rows[at], "energy", _story(price(at), uses[at], differs[at]))
        if len(rows):
            self.mean_uses[name if energy == "power" else energy] = float(uses.mean())
        return uses


def _story(price: EnergyPrice, use: float, is_own_rule: bool) -> str:
    change = f"{percent(abs(use - 1))} {'less' if use < 1 else 'more'} than"
    return (
        f"Each extra unit of {in_words(price.energy)} cost it {price.now:.2f} times the usual "
        f"price, and it was used to {price.used_to:.2f} times. It chose to use "
        f"{'as much as' if use == 1 else change} it would at the usual price"
        f"{f': {OWN_RULE}' if is_own_rule else ''}."
    )
