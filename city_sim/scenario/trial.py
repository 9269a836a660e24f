"""The scenario in which a profile is balanced: the town as it is, with nothing being tried.

Were a new policy, building, event or rule part of it, outside money would be found to make up for
whatever that does, and a comparison would show no effect.
"""

from typing import Any

from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.scenario import Scenario, setup_of, with_settings
from city_sim.scenario.setup import Setup

_RESERVE_USD = 100_000  # a resident: enough that the trial's treasury misses nothing


def settled_policy(setup: Setup) -> dict[str, Any]:
    """The policies under which the profile's figures are taken to have come about."""
    if (setup.rule("TownProfile") or {}).get("under_own_policies"):
        return setup.policy
    usual = {name: each.value for name, each in catalogue()["policy"].items()}
    return usual | {"pension_outside_share": setup.policy["pension_outside_share"]}


def without_users_code(scenario: Scenario) -> Scenario:
    tables = setup_of(scenario).settings.get("rules", {})
    rules = {name: table for name, table in tables.items() if name in rule_files()}
    return with_settings(scenario, {"rules": rules, "code": {}})


def trial_scenario(scenario: Scenario) -> Scenario:
    setup = setup_of(without_users_code(scenario))
    grid = setup.settings["grid"]
    plain = {
        "events": [],
        "reseed": [],
        "buildings": [],
        "policy": settled_policy(setup),
        "city": setup.city
        | {"power": "auto", "treasury_usd": _RESERVE_USD * setup.city["residents"]},
        "grid": {key: each for key, each in grid.items() if not key.startswith("automatic_supply")},
        "trace": {"households": [], "companies": [], "sample": 0},
    }
    return Scenario(Setup(setup.settings | plain, setup.files))
