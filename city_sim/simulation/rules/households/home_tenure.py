"""Households own or rent. `setup.ties` makes the first owners."""

from typing import Any

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Floats, Rows
from city_sim.economy.households.homes import buying
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream
from city_sim.state.layouts import Housing

_TENURES = np.array(["renting", "mortgaged", "outright"])


class HomeTenure(BuiltInRule):
    """Part of the town's homes are for owners, and the rest belong to landlords."""

    _is_fixed = True
    keenness = RandomStream()
    tenure_monthly = Output(
        tenure=str, households=int, in_arrears=int, income_usd=float, housing_cost_usd=float
    )

    def start(self, _: Any) -> None:
        self._owners_share_of_homes = self._owners() / max(1, self._homes())

    def _owners(self) -> int:
        return int(np.count_nonzero(self.town.households.rows["owns_home"]))

    def _homes(self) -> int:
        return int(self.town.roads.districts["homes"].sum())

    @step(after="newcomers_arrive")
    def buy_homes(self, _: Any) -> None:
        """As many homes as owners have given up are sold, to the keenest renters and newcomers."""
        town, households = self.town, self.town.households.rows
        for_sale = round(self._owners_share_of_homes * self._homes()) - self._owners()
        if for_sale <= 0:
            return
        ages = buying.oldest_ages(town.people.rows, len(households), town.now)
        rows, keenness = buying.would_be_buyers(
            households, ages, town.buildings.rows, self.params, self.keenness.key, town.world
        )
        if for_sale < len(rows):
            rows = rows[np.argpartition(-keenness, for_sale)[:for_sale]]
        buying.buy_homes(rows, households, town.buildings.rows, self.params, town.world)

    @step(after="rank_households")
    def record_tenure(self, _: Any) -> None:
        """Adds up the month of the households that have a home, by tenure."""
        households, in_arrears, *cents = _totals(self.town.households.rows)
        income, cost = cents / np.where(households, households * CENTS_PER_USD, np.nan)
        self.tenure_monthly.add(
            tenure=_TENURES,
            households=households.astype(np.int64),
            in_arrears=in_arrears.astype(np.int64),
            income_usd=income,
            housing_cost_usd=cost,
        )


@kernel
def _totals(households: Rows) -> Floats:
    totals = np.zeros((4, 3))
    for household in households:
        if household.alive and household.housing == Housing.HOUSED:
            tenure = household.owns_home * (1 + (household.mortgage_cents == 0))
            totals[0, tenure] += 1
            totals[1, tenure] += household.arrears_cents > 0
            totals[2, tenure] += household.last_income_cents
            totals[3, tenure] += household.rent_cents
    return totals
