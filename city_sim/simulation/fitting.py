"""Tries a user's code against a scenario, without laying out its town."""

import mesa

from city_sim.scenario.scenario import Scenario
from city_sim.simulation.code import Code
from city_sim.simulation.live_state import CityState
from city_sim.simulation.steps import make_schedule


def check_fit(code: Code, scenario: Scenario) -> None:
    """Refuses a step that has no place, or a column or table whose name is taken."""
    make_schedule(CityState(mesa.Model(), scenario, scenario.seed, code.without_values()))
