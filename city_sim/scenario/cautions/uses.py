"""What a scenario changes, and what it will ever have in it."""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from city_sim.core.words import listed
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.catalogue import Parameter, all_parameters, catalogue
from city_sim.scenario.keys.entries import Blueprint, PlantBlueprint
from city_sim.scenario.keys.events import Build, LargeLoad
from city_sim.scenario.plants import AUTOMATIC_PLANTS
from city_sim.scenario.setup import Setup
from city_sim.scenario.timeline import policy_values


def changed_values(setup: Setup) -> Iterator[tuple[Parameter, str, Any, Any]]:
    """Each parameter, or part of a table, that is not at its default: with key, default, value."""
    for parameter in all_parameters():
        sections = setup.params if parameter.key.startswith("params.") else setup.settings
        value = sections[parameter.topic][parameter.name]
        if isinstance(value, dict):
            for part, own in value.items():
                if own != parameter.value.get(part):
                    yield parameter, f"{parameter.key}.{part}", parameter.value.get(part), own
        elif value != parameter.value:
            yield parameter, parameter.key, parameter.value, value


def changed_rule_keys(setup: Setup, rule: str, *keys: str) -> list[str]:
    """Those of a rule's dotted keys that are not at their defaults. None if the rule is off."""
    if (values := setup.rule(rule)) is None:
        return []
    usual = rule_files()[rule].defaults
    return [
        f"rules.{rule}.{key}"
        for key in keys
        if reduce(getitem, key.split("."), values) != reduce(getitem, key.split("."), usual)
    ]


def is_ever_on(setup: Setup, policy: str) -> bool:
    return any(policy_values(setup, policy))


def unusual_values(setup: Setup, policy: str) -> list[Any]:
    """Those that it ever takes, but for its default."""
    usual = catalogue()["policy"][policy].value
    return [value for value in policy_values(setup, policy) if value != usual]


def no_effect(keys: list[str], why: str) -> str:
    return f"{listed(keys)} {'has' if len(keys) == 1 else 'have'} no effect {why}."


def carries_debt(plan: Blueprint) -> bool:
    """Whether its cost counts even if it stands on day one."""
    return isinstance(plan, PlantBlueprint) and plan.has_real_costs


def has_automatic_supply(setup: Setup) -> bool:
    is_given = setup.grid.automatic_supply or setup.grid.automatic_supply_by_seed
    return setup.city["power"] == "auto" and bool(setup.city["residents"] or is_given)


def kinds_ordered(setup: Setup) -> set[str]:
    """The kinds that the city or developers may build during the run."""
    kinds = {event.building.kind for event in setup.events if isinstance(event, Build)}
    kinds |= {each.plant for each in setup.events if isinstance(each, LargeLoad)} - {"none"}
    if is_ever_on(setup, "growth"):
        kinds |= {kind for kind, plan in setup.blueprints.items() if plan.homes or plan.sectors}
    return kinds


def kinds_present(setup: Setup) -> set[str]:
    """Every kind of building that may stand at some time."""
    kinds = kinds_ordered(setup) | {building.kind for building in setup.buildings}
    if setup.city["residents"]:
        kinds |= {
            kind
            for kind, plan in setup.blueprints.items()
            if plan.town_share or plan.per_1000_residents or plan.bus_stop
        }
    if has_automatic_supply(setup):
        grid = setup.grid
        given = [grid.automatic_supply, *(grid.automatic_supply_by_seed or {}).values()]
        mix = setup.params["town"]["starting_supply_mix"]
        sized = mix | {"coal": mix["coal"] + mix["imports"]}  # coal stands in for neighbours
        for ratings in (dict(each) if each else sized for each in given):
            kinds |= {
                AUTOMATIC_PLANTS.get(source, "transmission_tower")
                for source, kwh in ratings.items()
                if kwh
            }
    return kinds
