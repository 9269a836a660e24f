"""Which automatic plants a study's scenarios get.

Sized afresh, a variant with more load would be given larger plants for nothing. So it gets those
of its base, seed by seed, unless it changes the town's size or the sizing itself.
"""

from collections.abc import Mapping
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.reading.loading import changed
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.scenario.setup import Setup
from city_sim.studies.inputs.settings import Values, value_at

_SIZING_KEYS = (
    "city.residents",
    "city.power",
    "grid.resolution",
    "grid.load_level",
    "grid.automatic_supply",
    "grid.automatic_supply_by_seed",
    "params.town.starting_january_spare",
    "params.town.starting_supply_mix",
    "params.town.starting_tower_neighbours",
)
_AFTER_THE_SIZING = ("title", "description", "seed", "years", "months", "trace", "events", "code")


def is_sized(scenario: Scenario) -> bool:
    given = value_at(scenario, "grid.automatic_supply")
    return value_at(scenario, "city.power") == "auto" and given is None


def sizing_changes(base: Scenario, variant: Scenario) -> Values:
    """The variant's value of each key by which it changes the town's size or the sizing."""
    keys = list(_SIZING_KEYS)
    if value_at(variant, "grid.load_level") == "file":  # the file then sets the town's size
        keys += [f"grid.{name}" for name in value_at(variant, "grid") if name.startswith("load")]
    values = {key: value_at(variant, key) for key in keys}
    return {key: value for key, value in values.items() if value != value_at(base, key)}


def sized_for(base: Scenario, variant: Scenario) -> Scenario | None:
    """The scenario whose plants a variant gets, or None if its own sizing serves."""
    if not is_sized(variant) or sizing_changes(base, variant):
        return None
    return None if _seen_by_the_sizing(base) == _seen_by_the_sizing(variant) else base


def _seen_by_the_sizing(scenario: Scenario) -> Values:
    """A built-in rule, such as line losses, can change the demand. A user's starts later."""
    settings = setup_of(scenario).settings
    built_in = {
        name: each for name, each in settings.get("rules", {}).items() if name in rule_files()
    }
    seen = {key: value for key, value in settings.items() if key not in _AFTER_THE_SIZING}
    return seen | {"rules": built_in}


def setting_sized_for(base: Scenario, setting: Scenario) -> Scenario | None:
    """The same for a sweep or a search, where settings of one size share their plants.

    Otherwise the other keys would earn free plants at every size but the base's.
    """
    if is_sized(setting) and (changes := sizing_changes(base, setting)):
        # Not by `changed`, which would look for a load file again.
        settings = deepcopy(setup_of(base).settings)
        for key, value in changes.items():
            *tables, name = key.split(".")
            reduce(getitem, tables, settings)[name] = value
        base = Scenario(Setup(settings))
    return sized_for(base, setting)


def with_plants(scenario: Scenario, by_seed: Mapping[int, Any]) -> Scenario:
    """The scenario with these plants, so that it replays a study's runs alone."""
    given = {str(seed): plants for seed, plants in by_seed.items() if plants}
    values = {"grid.automatic_supply_by_seed": given}
    return changed(scenario, values, "The base's plants") if given else scenario
