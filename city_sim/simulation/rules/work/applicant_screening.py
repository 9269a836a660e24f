"""Employers read only some applications. `economy.labour.screening` says which."""

from typing import Any

from city_sim.simulation.rules.built_in import BuiltInRule


class ApplicantScreening(BuiltInRule):
    _is_fixed = True

    def start(self, _: Any) -> None:
        screening = self.town.world.screening
        for name in screening.dtype.names:
            screening[name] = self.params[name]
