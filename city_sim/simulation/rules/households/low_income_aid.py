"""The outside helps poor households with food and rent."""

from typing import Any

import numpy as np

from city_sim.agents.stories.tracer import HOUSEHOLD
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.words import dollars
from city_sim.economy.households.money.aid import pay_aid
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream


class LowIncomeAid(BuiltInRule):
    take_up_luck = RandomStream()
    food_and_rent_aid_usd = Column("households", 0.0)  # at the last close

    @step(after="accrue_wages")
    def pay_aid(self, _: Any) -> None:
        """Those with little income and few savings get the month's aid, if they claim it."""
        households, tracer = self.town.households.rows, self.agents.tracer
        cash_before = households["cash"]["cents"].copy()
        pay_aid(households, self.params, self.town.lifelong, self.take_up_luck.key, self.town.world)
        cents, usd = households["cash"]["cents"] - cash_before, self.food_and_rent_aid_usd.by_row()
        changed = np.flatnonzero((usd > 0) != (cents > 0))
        usd[:] = cents / CENTS_PER_USD
        for row in changed[tracer.places(HOUSEHOLD, changed)]:
            text = f"It began to get aid with food or rent: {dollars(cents[row])} this month."
            tracer.note(HOUSEHOLD, row, "money", text if cents[row] else "Its aid stopped.")
