"""The tariffs as owners of equipment meet them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from city_sim.core.tables import Ints
from city_sim.energy.equipment.hours import MAY_CHARGE, MAY_DISCHARGE, ONE_PRICE
from city_sim.energy.metering.account import flat_usd_per_kwh, riders_usd_per_kwh
from city_sim.energy.tariffs.pricing import Terms
from city_sim.energy.tariffs.rates import CELLS, Rates
from city_sim.energy.uses.shifting import prices_by_hour
from city_sim.scenario.tariffs.in_force import (
    InForce,
    price_policy,
    tariff_on,
    usual_usd_per_kwh,
)
from city_sim.scenario.tariffs.tariff import Tariff
from city_sim.state.town import Town
from city_sim.state.world import stored_value

_Made = TypeVar("_Made")
_MOST_KEPT = 32


def bill_terms(town: Town, customers: str, ends_year: bool) -> Terms:
    """What the policy, rate cases and riders now make of a class's tariff."""
    by_policy = float(town.policy[price_policy(customers)]) / usual_usd_per_kwh(customers)
    return Terms(
        ends_year=ends_year,
        multiplier=by_policy * town.world.prices.rate_multiplier,
        rider_usd_per_kwh=riders_usd_per_kwh(town.world),
    )


def stated_export_usd(town: Town) -> float | None:
    """What the policy says that an exported kWh earns, where it gives a price."""
    prices = {"price": float(town.policy["export_credit_usd_per_kwh"]), "none": 0.0}
    return prices.get(stored_value(town.policy, "policy", "export_credit"))


def flat_home_prices_usd(town: Town) -> tuple[float, float]:
    """Of a kWh drawn and of one exported, where billing is not by tariff."""
    usd = flat_usd_per_kwh(town.policy.home_power_usd_per_kwh, town.world)
    stated = stated_export_usd(town)
    return usd, usd if stated is None else stated


class Prices:
    """It keeps what it works out from a tariff, which takes a while."""

    def __init__(self, town: Town, round_trip: float) -> None:
        self._town, self._round_trip = town, round_trip
        self.is_metered = town.setup.rule("MeteredBilling") is not None
        self._kept: dict[tuple[Any, ...], tuple[Tariff, Any]] = {}

    def with_export_policy(self, turn: InForce) -> InForce:
        town = self._town
        if stored_value(town.policy, "policy", "export_credit") == "tariff":
            return turn
        usd = stated_export_usd(town)
        tariff = self._of(turn.tariff, ("exports", usd), lambda each: _crediting(each, usd))
        return turn._replace(tariff=tariff)

    def today(self, customers: str) -> tuple[Rates, Terms]:
        """For a month that is not the year's last."""
        if not self.is_metered:
            usd, export_usd = flat_home_prices_usd(self._town)
            return Rates(Tariff(usd_per_kwh=usd, export_usd_per_kwh=export_usd)), Terms()
        _, tariff, scale = self.with_export_policy(self._in_force(customers))
        terms = bill_terms(self._town, customers, ends_year=False)
        return self._of(tariff, "rates", Rates), replace(terms, multiplier=terms.multiplier * scale)

    def battery_plan(self) -> Ints:
        """By month and cell of the timetable, under today's tariff for homes."""
        tariff = self._in_force("homes").tariff
        plan = self._of(tariff, "plan", lambda each: battery_plan(each, self._round_trip))
        return plan if self.is_metered else np.full_like(plan, ONE_PRICE)

    def _in_force(self, customers: str) -> InForce:
        return tariff_on(self._town.setup, customers, self._town.today)

    def _of(self, tariff: Tariff, what: object, make: Callable[[Tariff], _Made]) -> _Made:
        if (key := (id(tariff), what)) not in self._kept:
            self._kept = dict(list(self._kept.items())[-_MOST_KEPT:])
            self._kept[key] = tariff, make(tariff)  # holding the tariff keeps its id its own
        made: _Made = self._kept[key][1]
        return made


def battery_plan(tariff: Tariff, round_trip: float) -> Ints:
    """A day's cheapest hours are for charging, and its dearest for use if that repays the loss."""
    usd = prices_by_hour(tariff)
    least, most = usd.min(axis=-1, keepdims=True), usd.max(axis=-1, keepdims=True)
    plan = (usd == least) * MAY_CHARGE + (usd == most) * MAY_DISCHARGE
    return np.where(most * round_trip > least, plan, ONE_PRICE).reshape(-1, CELLS)


def _crediting(tariff: Tariff, usd: float | None) -> Tariff:
    """The same charges, with net billing at this price, or net metering without one."""
    if usd is None:
        return tariff.model_copy(update={"exports": "net_metering"})

    def priced(price: Any) -> Any:
        tiers = [each.model_copy(update={"export_usd_per_kwh": usd}) for each in price.tiers]
        return price.model_copy(update={"export_usd_per_kwh": usd, "tiers": tiers})

    periods = [priced(period) for period in tariff.periods]
    found: Tariff = priced(tariff).model_copy(update={"exports": "net_billing", "periods": periods})
    return found
