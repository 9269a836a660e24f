"""Who is born, who sets up home and who arrives, at rates that suit the town's first ages."""

from typing import Any

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import named_uniforms
from city_sim.core.ledger import to_cents
from city_sim.economy.households.money.saving import settle_in
from city_sim.economy.households.replacement import YEARS_AHEAD, ages_of_residents, replacement
from city_sim.scenario.catalogue import catalogue
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream
from city_sim.state import residents
from city_sim.state.layouts import Status

_EARNING = [Status.EMPLOYED, Status.WORKS_OUTSIDE]


class LocalAges(BuiltInRule):
    """Each rate is worked out once, from the first residents. None is corrected later."""

    _is_fixed = True
    retirees_arriving_ages: list[float]
    retired_couples_share: float
    births_multiple: float
    more_new_households_share: float
    choice = RandomStream()
    retired_households_a_month = 0.0

    def start(self, city: Any) -> None:
        town, params, people = self.town, self.town.params, self.town.people.rows
        needed = replacement(town, 1 + self.retired_couples_share)
        self.retired_households_a_month = needed.retired_households
        params.household_size_weights[:] = needed.newcomers_size_weights
        if migration := city.rules.get("CountyMigration"):
            migration.expect_households(needed.working_households)
        (youngest, oldest), ages = params.childbearing_ages, ages_of_residents(town)
        later = (ages + years for years in range(YEARS_AHEAD))
        parents = np.mean(
            [np.count_nonzero((each >= youngest) & (each < oldest)) for each in later]
        )
        children_each = needed.births * MONTHS_PER_YEAR * (oldest - youngest) / max(1, parents)
        self._scale("fertility", 2 * children_each * self.births_multiple)
        able = np.count_nonzero(people["lives_with_parents"] & np.isin(people["status"], _EARNING))
        formed = needed.new_households + self.more_new_households_share * len(town.households.rows)
        chance = formed / max(1, int(able))
        self._scale("monthly_leaving_home_chance", chance)

    def _scale(self, name: str, fitted: float) -> None:
        """A scenario's own value still counts, as a multiple of the default."""
        parameter = catalogue()["population"][name]
        scaled = self.town.params[name] * fitted / parameter.value
        self.town.params[name] = min(scaled, parameter.range[1])

    @step(before="newcomers_arrive")
    def retirees_arrive(self, _: Any) -> None:
        """A steady number of retired households come, where there are empty homes for them."""
        town, key = self.town, self.choice.key
        count = int(self.retired_households_a_month + self.choice.uniform())
        if not (count and town.world.migration):
            return
        buildings = town.buildings.rows
        sites = np.flatnonzero(buildings["households"] < buildings["homes"])
        is_standing = buildings["alive"][sites] & (buildings["works_from"][sites] <= town.day)
        sites = sites[is_standing & ~buildings["premium"][sites]]
        homes = sites[np.argsort(named_uniforms(town.now, key, buildings["id"][sites]))[:count]]
        ids = buildings["id"][homes]
        sizes = 1 + (named_uniforms(town.now, key + 1, ids) < self.retired_couples_share)
        youngest, oldest = self.retirees_arriving_ages
        ages = youngest + (oldest - youngest) * named_uniforms(town.now, key + 2, ids)
        members = residents.Members(np.repeat(ages, sizes), np.zeros(sizes.sum(), np.bool_))
        wealthy = np.zeros(len(sizes), np.bool_)
        rows = residents.add_households(town, sizes, wealthy, True, members, bound_for=ids)
        households = town.households.rows
        households["usual_income_cents"][rows] = sizes * to_cents(town.policy.pension_usd)
        residents.take_homes(rows, homes, households, buildings)
        settle_in(rows, households, buildings, town.world)
        town.world.tally["arrivals"] += sizes.sum()
