"""Early retirement, disability and caring. `setup.ties` makes those of the first morning."""

from typing import Any

from city_sim.economy.labour import exits
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream


class LabourForceExit(BuiltInRule):
    _is_fixed = True
    luck = RandomStream()

    @step(after="update_discouragement")
    def leave_and_return(self, _: Any) -> None:
        """Some who have been long out of work leave the labour force, and some come back to it."""
        town = self.town
        exits.leave_and_return(
            town.people.rows, self.params, self.luck.key, town.spells, town.world
        )
