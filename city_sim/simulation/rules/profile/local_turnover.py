"""A county's own pace of job loss, hiring and founding, fixed on the first morning."""

import math
from typing import Any

import numpy as np

from city_sim.core.names import SECTOR_COUNT
from city_sim.economy.companies.accounts import private_companies
from city_sim.economy.companies.founding import RATE_PER_RESIDENTS
from city_sim.scenario.catalogue import catalogue
from city_sim.simulation.rules.built_in import BuiltInRule


class LocalTurnover(BuiltInRule):
    _is_fixed = True
    usual_unemployment_rate: float
    job_loss_elasticity: float
    hiring_elasticity: float
    yearly_entry_rate: float

    def start(self, _: Any) -> None:
        self._set_pace_of_jobs()
        self._set_pace_of_founding()

    def _set_pace_of_jobs(self) -> None:
        """Where unemployment is high, jobs end sooner and are found more slowly."""
        params, profile = self.town.params, self.town.setup.profile
        assert profile is not None
        rates = profile.unemployment_rate, self.usual_unemployment_rate
        odds = rates[0] / (1 - rates[0]) / (rates[1] / (1 - rates[1]))
        for name in ("monthly_quit_chance", "monthly_dismissal_chance"):
            params[name] = min(1.0, params[name] * odds**self.job_loss_elasticity)
        for name in ("weekly_hiring_decision_chance", "applications_per_week"):
            parameter = catalogue()["labour"][name]
            scaled = min(params[name] / odds**self.hiring_elasticity, parameter.range[1])
            params[name] = math.ceil(scaled) if parameter.whole else scaled

    def _set_pace_of_founding(self) -> None:
        """Founders think of the town's own trades, and are enough to replace its closures."""
        town, params = self.town, self.town.params
        sectors = town.companies.rows["sector"][private_companies(town)]
        if not len(sectors):
            return
        params.employment_by_sector[:] = np.bincount(sectors, minlength=SECTOR_COUNT) / len(sectors)
        # The default, so that a scenario's own cap still speeds or slows founding.
        usual_cap = float(catalogue()["economy"]["annual_rate_of_new_employer_businesses"].value)
        pace = (
            self.yearly_entry_rate * len(sectors) / town.residents * RATE_PER_RESIDENTS / usual_cap
        )
        params.annual_rate_of_new_employer_businesses *= pace
        params.monthly_founding_urge = min(1.0, params.monthly_founding_urge * pace)
