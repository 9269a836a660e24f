"""Who pays for a home's equipment: its savings, a lender, its landlord, and whoever gives help."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents, to_cents_each
from city_sim.core.tables import Flags, Ints, Record, Rows
from city_sim.economy.households.money.saving import cash_wanted_cents, draw_on_savings
from city_sim.energy.equipment.stock import Technology
from city_sim.simulation.rules.equipment.quotes import (
    LANDLORD,
    LOAN,
    NOBODY,
    SAVINGS,
)
from city_sim.simulation.rules.equipment.willingness import payback_years
from city_sim.state.town import Town
from city_sim.state.world import stored_value

_REBATES = {
    Technology.ROOFTOP_SOLAR: "solar_rebate_usd_per_kw",
    Technology.HOME_BATTERY: "battery_rebate_usd_per_kwh",
    Technology.HEAT_PUMP: "heat_pump_rebate_usd",
    Technology.ELECTRIC_CAR: "electric_car_rebate_usd",
    Technology.INSULATION: "insulation_rebate_usd",
}


class Paying:
    def __init__(self, town: Town, terms: Record, rules: Mapping[str, Any]) -> None:
        self._town, self._terms = town, terms
        loans, self._utility = rules.get("EquipmentLoans"), rules.get("UtilityBooks")
        self._loans = loans if loans is not None and loans.enabled else None
        self._funder = stored_value(town.policy, "policy", "rebates_paid_by")
        if self._funder == "utility" and self._utility is None:
            self._funder = "treasury"

    def arrange(self, technology: Technology, quotes: Rows, with_help: bool = True) -> Rows:
        """Fills in each quote's rebate, who would pay the rest, and so its payback."""
        town, terms, price = self._town, self._terms, quotes["price_cents"]
        is_helped = (quotes["fifth"] < town.policy.rebates_up_to_fifth) & with_help
        offered = to_cents_each(
            town.policy[_REBATES[technology]] * quotes["size"] * quotes["homes"]
        )
        quotes["rebate_cents"] = np.minimum(offered, price) * is_helped
        needed, rows = price - quotes["rebate_cents"], np.ascontiguousarray(quotes["row"])
        spare = _spare_savings_cents(rows, town.households.rows) * terms.most_share_of_savings
        paid_by = np.where(needed <= spare, SAVINGS, NOBODY)
        quotes["paid_by"] = np.where(quotes["is_landlords"], LANDLORD, paid_by)
        quotes["cost_usd"] = needed / CENTS_PER_USD
        quotes["instalment_cents"] = quotes["subsidy_cents"] = quotes["interest_rate"] = 0
        if self._loans is not None:
            self._loans.offer(quotes, is_helped)
        quotes["payback_years"] = payback_years(quotes["cost_usd"], quotes["saving_usd"])
        return quotes

    def beyond_the_funds(self, quotes: Rows, buys: Flags) -> Flags:
        """The buyers, taken in order, whose help the treasury could not find."""
        cents = (quotes["rebate_cents"] + quotes["subsidy_cents"]) * buys
        left, unfunded = self._funds_cents() if cents.any() else 0, np.zeros(len(quotes), np.bool_)
        if cents.sum() > left:
            for at in np.flatnonzero(cents):
                unfunded[at] = cents[at] > left
                left -= 0 if unfunded[at] else cents[at]
        return unfunded

    def _funds_cents(self) -> float:
        """Help never takes the treasury's cash for a month's bills. The utility can borrow."""
        if self._funder != "treasury":
            return math.inf
        town, companies = self._town, self._town.companies.rows
        payroll = companies["staff"] @ (companies["wage_offer_cents"] * companies["civic"])
        kept = max(int(town.world.budget.last_bills_cents), int(payroll))
        return max(0, int(town.ledger.treasury.cents) - kept)

    def settle(self, quotes: Rows) -> None:
        if self._funder == "utility" and self._utility is not None:
            self._utility.raise_cash(int((quotes["rebate_cents"] + quotes["subsidy_cents"]).sum()))
        _settle(
            quotes, self._town.households.rows, self._town.ledger[self._funder], self._town.world
        )
        if self._loans is not None:
            self._loans.lend(quotes[quotes["paid_by"] == LOAN])


@kernel
def _spare_savings_cents(rows: Ints, households: Rows) -> Ints:
    """Beyond next month's spending and its cushion."""
    cents = np.empty(len(rows), np.int64)
    for index in range(len(rows)):
        household = households[rows[index]]
        spare_cash = max(0, household.cash.cents - cash_wanted_cents(household))
        cents[index] = household.nest_egg.cents + spare_cash
    return cents


@kernel
def _settle(quotes: Rows, households: Rows, funder: Record, world: Record) -> None:
    """Sellers, lenders and landlords are all outside the town."""
    ledger, outside = world.ledger, world.ledger.outside
    for quote in quotes:
        household, own = households[quote.row], quote.price_cents - quote.rebate_cents
        buyer = outside if quote.is_landlords else household.cash
        if quote.paid_by == LOAN:
            pay(ledger, outside, buyer, Purpose.EQUIPMENT_LOANS, own)
        elif quote.paid_by == SAVINGS:
            draw_on_savings(household, household.cash.cents + own, world)
        pay(ledger, funder, buyer, Purpose.EQUIPMENT_REBATES, quote.rebate_cents)
        pay(ledger, funder, outside, Purpose.LOAN_SUBSIDIES, quote.subsidy_cents)
        pay(ledger, buyer, outside, Purpose.EQUIPMENT_PURCHASES, quote.price_cents)


@kernel
def pay_solar_upkeep(
    rows: Ints, households: Rows, buildings: Rows, usd_per_kw: float, world: Record
) -> None:
    """A year's, from owners of a house. One that lacks the money goes without."""
    for row in rows:
        household = households[row]
        cents = to_cents(buildings[household.home].solar_kw * usd_per_kw)
        draw_on_savings(household, household.cash.cents + cents, world)
        cents = min(cents, household.cash.cents)
        pay(world.ledger, household.cash, world.ledger.outside, Purpose.EQUIPMENT_UPKEEP, cents)
