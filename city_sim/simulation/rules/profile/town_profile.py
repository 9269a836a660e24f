"""The record of how a profile was built. `setup.profiled` does the building."""

from typing import Any

from city_sim.results.tables.profile_built import profile_built
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.outputs import Output


class TownProfile(BuiltInRule):
    _is_fixed = True
    profile_built = Output(figure=str, part=str, given=bool, asked=float, built=float)

    def start(self, _: Any) -> None:
        assert self.town.setup.profile is not None
        self.profile_built.add(**profile_built(self.town, self.town.setup.profile))
