"""Exporters buy part of their materials and services in the town."""

from typing import Any

import numpy as np

from city_sim.core.ledger import Purpose, pay, to_cents
from city_sim.core.names import Sector
from city_sim.economy.markets.prices import list_price_usd
from city_sim.economy.markets.supply import with_sales_tax
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step


class LocalSuppliers(BuiltInRule):
    """An exporter's price is net of its supplies, so its customers outside pay for them."""

    supplies_per_dollar_by_sector: dict[str, float]
    local_share_by_sector: dict[str, float]

    @step(after="companies_buy_services")
    def exporters_buy_supplies(self, _: Any) -> None:
        """Supplies follow the units sold, whatever price those fetched."""
        town, companies, ledger = self.town, self.town.companies.rows, self.town.ledger
        sold = np.bincount(companies["sector"], companies["sold"] * companies["open"], len(Sector))
        usd = sum(
            sold[Sector[letter]] * list_price_usd(Sector[letter].value, town.params) * per_dollar
            for letter, per_dollar in self.supplies_per_dollar_by_sector.items()
        )
        taxed = with_sales_tax(town)
        for letter, share in self.local_share_by_sector.items():
            cents = to_cents(usd * share * taxed[Sector[letter]])
            pay(ledger, ledger.outside, ledger.tills[Sector[letter]], Purpose.SUPPLIES, cents)
