"""Some cannot work at all. `setup.ties` finds those of the first morning."""

from typing import Any

import numpy as np

from city_sim.economy.labour.ill_health import fall_ill, ill_shares_by_year
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step


class IllHealth(BuiltInRule):
    _is_fixed = True
    talent_tilt: float

    def start(self, _: Any) -> None:
        self._shares_by_year = ill_shares_by_year(self.town).tolist()

    @step(after="newcomers_arrive")
    def fall_ill(self, _: Any) -> None:
        """Those whose health has failed, newcomers too, stop work and claim disability benefit."""
        fall_ill(self.town, np.array(self._shares_by_year), self.talent_tilt)
