"""Households pay for health care."""

from typing import Any

from city_sim.core.ledger import Purpose, pay
from city_sim.core.names import Sector
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step


class HealthCare(BuiltInRule):
    _is_fixed = True
    share_of_income: float

    def start(self, _: Any) -> None:
        self.town.world.markets.health_care_share = self.share_of_income

    @step(before="clear_markets")
    def hospitals_take_fees(self, _: Any) -> None:
        """Hospitals treat as much as their payroll covers. The rest is bought outside."""
        companies, ledger = self.town.companies.rows, self.town.ledger
        payroll_cents = int(companies["wages_cents"][companies["sector"] == Sector.Q].sum())
        till = ledger.tills[Sector.Q]
        pay(ledger, till, ledger.treasury, Purpose.HEALTH_CARE, min(int(till.cents), payroll_cents))
