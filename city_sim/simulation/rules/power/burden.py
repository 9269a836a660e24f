"""Home energy burden: a household's power and heating bills, over its income before tax."""

from typing import Any

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Floats, Rows
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step
from city_sim.state.layouts import Housing


class HomeEnergyBurden(BuiltInRule):
    """One month says little, so it adds up each year of the run as that goes on."""

    home_energy_usd_this_year = Column("households", 0.0)
    income_usd_this_year = Column("households", 0.0)  # before tax, in the months with a home
    home_energy_monthly = Output(
        months=int, households=int, median_burden=float, high_burden_share=float
    )

    @step(after="rank_households")
    def add_up_burdens(self, _: Any) -> None:
        """Adds the month's bills, paid or not, to each household's year."""
        bills, incomes = self.home_energy_usd_this_year.by_row(), self.income_usd_this_year.by_row()
        months = int(self.town.now.months_closed) % MONTHS_PER_YEAR + 1
        if months == 1:
            bills[:] = incomes[:] = 0
        burdens = _add_the_month(self.town.households.rows, bills, incomes)
        median = high = np.nan
        if len(burdens):
            median, high = np.median(burdens), np.mean(burdens > self.params.high_burden)
        self.home_energy_monthly.add(
            months=months, households=len(burdens), median_burden=median, high_burden_share=high
        )


@kernel
def _add_the_month(households: Rows, bills_usd: Floats, incomes_usd: Floats) -> Floats:
    """Returns the burdens of those who have a home. Bills beyond an income count as all of it."""
    burdens, count = np.empty(len(households)), 0
    for row in range(len(households)):
        each = households[row]
        if each.alive and each.housing == Housing.HOUSED:
            cents = each.power_bill_cents + each.missed_power_bill_cents + each.fuel_bill_cents
            bills_usd[row] += cents / CENTS_PER_USD
            incomes_usd[row] += (each.usual_income_cents + each.usual_tax_cents) / CENTS_PER_USD
            burdens[count] = bills_usd[row] / max(incomes_usd[row], bills_usd[row], 0.01)
            count += 1
    return burdens[:count]
