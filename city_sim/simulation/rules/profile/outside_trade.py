"""Outside customers, purchases and funding: found once in a trial month, and then fixed."""

from typing import Any

import numpy as np

from city_sim.core.ledger import Holder, Purpose, pay, whole_cents
from city_sim.core.names import MARKET_COUNT, Sector
from city_sim.economy.companies.earnings import is_exporter, sector_of
from city_sim.economy.government.treasury import ordinary_income_and_bills_cents
from city_sim.economy.markets.supply import (
    local_supply_cents,
    with_sales_tax,
)
from city_sim.results.tables.first_accounts import first_accounts
from city_sim.scenario.keys.events import CloseCompanies, OutsideDemand, OutsideFunding
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step
from city_sim.state.layouts import CloseReason
from city_sim.state.listings import mean_scale

_NOT_LIMITED = -1.0
_VISITED = (Sector.G, Sector.I, Sector.R)  # where `Tourism`'s guests spend
_FUNDING = {"health_insurance": Purpose.HEALTH_INSURANCE, "grants": Purpose.OUTSIDE_GRANTS}


class OutsideTrade(BuiltInRule):
    """`simulation.balancing` runs the trial, and hands its `amounts` to the real town's rule."""

    _is_fixed = True
    usual_share_sold: float
    state_and_national_share: float
    spare_reserve_months: float
    first_accounts = Output(
        direction=str, purpose=str, sector=str, usd_month=float, less_goods_usd_month=float
    )
    usual_outside_demand = Column("companies", _NOT_LIMITED)  # kept while an event changes it
    is_trial = False

    def start(self, _: Any) -> None:
        self.amounts: dict[str, Any] = {
            "customers_cents": [0.0] * MARKET_COUNT,  # a month, before sales tax
            "bought_outside_shares": [0.0] * MARKET_COUNT,
            "health_insurance_cents": 0.0,
            "grants_cents": 0.0,
            "passed_on_tax_rate": 0.0,
        }

    @step(before="clear_markets")
    def trade_with_the_outside(self, _: Any) -> None:
        """Part of the town's spending goes outside, and outside customers and funding come in."""
        if self.is_trial:
            self._balance_the_markets()
        ledger, amounts, taxed = self.town.ledger, self.amounts, with_sales_tax(self.town)
        markets = self.town.world.markets
        markets.bought_outside_share[:] = amounts["bought_outside_shares"]
        at_our_prices = markets.price_level ** (1 - markets.outsiders_price_elasticity)
        for market, cents in enumerate(amounts["customers_cents"] * at_our_prices):
            till = ledger.tills[market]
            away = whole_cents(till.cents * amounts["bought_outside_shares"][market])
            pay(ledger, till, ledger.outside, Purpose.BOUGHT_OUTSIDE, away)
            cents = whole_cents(cents * taxed[market] * self._demand_scale(sector_of(market)))
            pay(ledger, ledger.outside, till, Purpose.OUTSIDE_CUSTOMERS, cents)
        for source in _FUNDING:
            self._fund(source)

    def _fund(self, source: str) -> None:
        events = [
            each
            for each in self.town.setup.events
            if isinstance(each, OutsideFunding) and each.source in (source, "all")
        ]
        cents = whole_cents(self.amounts[f"{source}_cents"] * mean_scale(events, self.town.today))
        ledger = self.town.ledger
        pay(ledger, ledger.outside, ledger.treasury, _FUNDING[source], cents)

    @step(before="review_the_budget")
    def pass_on_taxes(self, _: Any) -> None:
        """Fixed points of the income tax go to the state and nation. The city keeps any rise."""
        ledger, rate = self.town.ledger, float(self.town.policy.income_tax)
        taken = int(ledger.paid_cents[:, Holder.TREASURY, Purpose.INCOME_TAX].sum())
        if self.is_trial:
            self._balance_the_treasury(taken)
        share = min(1.0, self.amounts["passed_on_tax_rate"] / rate) if rate else 0.0
        cents = min(whole_cents(taken * share), int(ledger.treasury.cents))
        pay(ledger, ledger.treasury, ledger.outside, Purpose.TAXES_PASSED_ON, cents)
        if self.is_trial:
            self.accounts = first_accounts(self.town, self._trade_by_market)

    def _balance_the_markets(self) -> None:
        """A trade's surplus is sold outside, and its shortfall is bought there."""
        town, amounts = self.town, self.amounts
        companies, taxed = town.companies.rows, with_sales_tax(town)
        demand = town.ledger["tills"]["cents"] / taxed
        supply = local_supply_cents(town) * self.usual_share_sold
        supply[Sector.Q] = companies["wages_cents"][companies["sector"] == Sector.Q].sum()
        surplus, shortfall = np.maximum(0, supply - demand), np.maximum(0, demand - supply)
        amounts["health_insurance_cents"], surplus[Sector.Q] = float(surplus[Sector.Q]), 0
        amounts["customers_cents"] = surplus.tolist()
        amounts["bought_outside_shares"] = (shortfall / np.maximum(1, demand)).tolist()
        self._trade_by_market = (surplus - shortfall) * taxed

    def _balance_the_treasury(self, tax_cents: int) -> None:
        """Grants meet what is left of the city's bills. A city that needs none passes more on."""
        town, amounts = self.town, self.amounts
        income_cents, bills_cents = ordinary_income_and_bills_cents(town.ledger)
        spare_cents = income_cents - bills_cents - int(town.world.budget.public_works_cents)
        passed_cents = min(tax_cents, max(spare_cents, tax_cents * self.state_and_national_share))
        amounts["passed_on_tax_rate"] = (
            float(town.policy.income_tax) * passed_cents / max(1, tax_cents)
        )
        amounts["grants_cents"] = float(max(0, passed_cents - spare_cents))
        self._fund("grants")
        months = town.params.treasury_reserve_months + self.spare_reserve_months
        self.reserve_cents = round((bills_cents + passed_cents) * months)

    def _demand_scale(self, sector: int) -> float:
        return self.town.listings.outside_demand_scale(sector, self.town.today)

    @step(before="companies_produce")
    def limit_exporters_orders(self, _: Any) -> None:
        """While an event scales an exporter's demand, it is that share of what its seats make."""
        town = self.town
        events = (each for each in town.setup.events if isinstance(each, OutsideDemand))
        for sector in {Sector[each.sector].value for each in events if each.on <= town.today}:
            if not is_exporter(sector, town.params):
                continue
            companies, kept = town.companies.rows, self.usual_outside_demand.by_row()
            rows = np.flatnonzero(companies["open"] & (companies["sector"] == sector))
            usual = np.where(
                kept[rows] == _NOT_LIMITED, companies["outside_demand"][rows], kept[rows]
            )
            kept[rows], scale = usual, self._demand_scale(sector)
            seats = town.buildings.rows["seats"][companies["building"][rows]]
            most = seats * companies["productivity"][rows]
            most *= town.params.monthly_output_per_worker_by_sector[sector]
            companies["outside_demand"][rows] = (
                np.minimum(usual, most) * scale if scale < 1 else usual * scale
            )

    @step(after="apply_todays_events")
    def warn_of_idle_events(self, _: Any) -> None:
        """Logs an event that finds no outside customers or funding to scale."""
        town, amounts = self.town, self.amounts
        for event in town.setup.events_on(town.today):
            if isinstance(event, OutsideDemand):
                sector = Sector[event.sector].value
                found = is_exporter(sector, town.params) or any(
                    cents
                    for at, cents in enumerate(amounts["customers_cents"])
                    if sector_of(at) == sector
                )
                found |= sector in _VISITED and town.world.tourism.daily_arrivals > 0
            elif isinstance(event, OutsideFunding):
                found = any(
                    amounts[f"{each}_cents"] for each in _FUNDING if event.source in (each, "all")
                )
            else:
                continue
            if not found:
                text = f"{event.what} is nil in this town, so multiplying it changes nothing."
                town.note("outside", text, warning=True)

    @step(after="apply_todays_events")
    def lose_closed_companies_customers(self, _: Any) -> None:
        """Companies that an event closes take their part of the outside customers with them."""
        town = self.town
        if not any(isinstance(each, CloseCompanies) for each in town.setup.events_on(town.today)):
            return
        companies = town.companies.rows
        is_lost = (companies["close_reason"] == CloseReason.EVENT) & (
            companies["closed_on"] == town.day
        )
        lost, left = (
            np.bincount(companies["market"][rows], companies["regulars"][rows], MARKET_COUNT)
            for rows in (is_lost, companies["open"])
        )
        kept = 1 - np.divide(lost, lost + left, np.zeros(MARKET_COUNT), where=lost > 0)
        self.amounts["customers_cents"] = (kept * self.amounts["customers_cents"]).tolist()
