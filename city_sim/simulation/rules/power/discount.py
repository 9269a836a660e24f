"""A discount on the power bills of households with low incomes."""

from typing import Any

import numpy as np

from city_sim.agents.stories.tracer import HOUSEHOLD
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import named_uniforms
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, to_cents, whole_cents
from city_sim.core.tables import Ints, Record, Rows
from city_sim.core.words import percent
from city_sim.economy.households.money.classes import todays_fifths
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.power.billing import billed_homes
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream
from city_sim.state.world import FIFTHS


class HomeTariffDiscount(BuiltInRule):
    signing_up = RandomStream()
    power_discount_usd = Column("households", 0.0)  # off its last bill
    power_discounts_monthly = Output(fifth=int, households=int, discount_usd=float)

    @step(before="companies_produce")
    def discount_bills(self, _: Any) -> None:
        """Takes a share off the bill of each household that qualifies and has signed up."""
        town, homes = self.town, billed_homes(self.grid)
        assert homes.due_cents is not None
        cents = _discounts_cents(town.households.rows, homes.rows, homes.due_cents, self.params)
        ids = town.households.rows["id"][homes.rows]
        cents *= named_uniforms(self.town.lifelong, self.signing_up.key, ids) < self.params.take_up
        homes.charge(homes.due_cents - cents)
        assert homes.usd_per_kwh is not None
        homes.usd_per_kwh[cents > 0] *= 1 - self.params.share
        usd = self.power_discount_usd.by_row()
        had = usd > 0
        usd[:] = 0
        usd[homes.rows] = cents / CENTS_PER_USD
        fifths, each = todays_fifths(town), usd[town.households.living()]
        self.power_discounts_monthly.add(
            fifth=np.arange(1, FIFTHS + 1),
            households=np.bincount(fifths[each > 0], minlength=FIFTHS),
            discount_usd=np.bincount(fifths, each, FIFTHS).round(2),
        )
        tracer = self.agents.tracer
        for row in tracer.rows(HOUSEHOLD):
            if had[row] != (usd[row] > 0):
                text = f"Its low income took {percent(self.params.share, 0)} off its power bill."
                lost = "It no longer had a discount on its power bill."
                tracer.note(HOUSEHOLD, row, "power", lost if had[row] else text)


@kernel
def qualifies(household: Record, terms: Record) -> bool:
    line, others = terms.poverty_line_usd_year, household.adults + household.children - 1
    limit_usd = (line.first_person + line.each_other * others) * terms.poverty_line_multiple
    return bool(household.usual_income_cents * MONTHS_PER_YEAR <= to_cents(limit_usd))


@kernel
def _discounts_cents(households: Rows, rows: Ints, due_cents: Ints, terms: Record) -> Ints:
    cents = np.zeros(len(rows), np.int64)
    for index in range(len(rows)):
        if qualifies(households[rows[index]], terms):
            cents[index] = whole_cents(due_cents[index] * terms.share)
    return cents
