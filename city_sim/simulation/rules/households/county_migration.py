"""Migration as real counties have it: much churn, and little answer to the job market."""

from typing import Any

import numpy as np

from city_sim.economy.households.migration import let_empty_homes
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step
from city_sim.state.census import count_labour_force


class CountyMigration(BuiltInRule):
    """Homes outlast jobs: one that falls empty draws newcomers nearly as well in bad times."""

    _is_fixed = True

    def start(self, _: Any) -> None:
        """An empty home's usual chance of newcomers is that which replaces those who go."""
        town, rule, ties = self.town, self.params, self.town.world.ties
        ties.own_reasons_multiple = rule.own_reasons_multiple
        ties.hardship_multiple = rule.hardship_multiple
        households = town.households.rows
        mobility = np.where(households["owns_home"], ties.owners_leaving_multiple, 1)
        chance = town.params.monthly_leaving_chance["background"] * rule.own_reasons_multiple
        self.expect_households(chance * mobility[households["owners"] == 0].sum())
        self._usual_jobs_each = count_labour_force(town.people.rows).jobs_each

    def expect_households(self, a_month: float) -> None:
        """Sets the usual chance so as to draw this many, and those who replace other leavers."""
        districts = self.town.roads.districts
        households = districts["households"].sum()
        coming = a_month + self.params.monthly_other_turnover_share * households
        self._usual_chance = float(coming / max(1, districts["homes"].sum() - households))

    @step(replaces="newcomers_arrive")
    def newcomers_arrive(self, _: Any) -> None:
        """Each empty home may draw a household, a little likelier where jobs are many."""
        if self.town.world.migration:
            jobs_each = count_labour_force(self.town.people.rows).jobs_each
            plenty = jobs_each / self._usual_jobs_each if self._usual_jobs_each else 1.0
            let_empty_homes(self.town, self._usual_chance * plenty**self.params.arrival_elasticity)
