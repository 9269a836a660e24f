"""Checks between settings that are each valid alone."""

from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Any

from city_sim.core.errors import did_you_mean
from city_sim.core.names import CIVIC_LETTERS, Side, labels
from city_sim.files.validation.messages import dotted
from city_sim.files.validation.schemas import Key
from city_sim.scenario.built_in_rules import rule_faults
from city_sim.scenario.keys.entries import LARGEST_MAP_TILES, PlantBlueprint
from city_sim.scenario.keys.events import (
    CloseRoad,
    Demolish,
    Disaster,
    ExtremeWeather,
    LargeLoad,
    OpenRoad,
    Outage,
    OutsideDemand,
    OutsideFunding,
    TurnTower,
)
from city_sim.scenario.reading.limits import excesses
from city_sim.scenario.setup import Setup
from city_sim.scenario.streets import StreetPlan
from city_sim.scenario.tariffs.in_force import tariff_faults

Faults = Iterator[tuple[Key, str]]

_RISING = (
    ("economy", "immigrant_savings_buckets"),
    ("population", "generation_starting_ages"),
    ("population", "small_household_age_bands"),
    ("population", "parent_ages"),
    ("companies", "lease_years"),
    ("companies", "prime_career_ages"),
    ("roads", "districts_across"),
)
_WEIGHTS = (
    ("economy", "immigrant_savings_weights_by_generation"),
    ("population", "household_size_weights"),
    ("population", "small_household_age_weights"),
    ("town", "starting_supply_mix"),
)


def contradictions(setup: Setup) -> Faults:
    """What makes the scenario impossible to run."""
    if faults := [*rule_faults(setup.settings)]:  # the blueprints depend on the rules' values
        yield from faults
        return
    yield from excesses(setup)
    yield from setup.profile.faults() if setup.profile else ()
    yield from tariff_faults(setup)
    yield from _event_faults(setup)
    yield from _size_faults(setup)
    yield from _site_faults(setup)
    yield from _blueprint_faults(setup)
    yield from _parameter_faults(setup.params)
    if setup.grid.weather != "seeded" and setup.rule("Climate"):
        off = "rules.Climate.enabled = false"
        yield ["grid", "weather"], f"[climate] sets the weather too. Leave this out, or set {off}."
    if len(setup.seeds_from) < len(setup.settings.get("reseed", ())):
        yield ["reseed"], "two entries have the same date. A day takes one seed."
    sides = [neighbour.side for neighbour in setup.neighbours]
    for index, side in enumerate(sides):
        if side in sides[:index]:
            key: Key = ["params", "region", "neighbours", index, "side"]
            yield key, f"there is already a neighbour to the {side}. Each side takes one."


def _event_faults(setup: Setup) -> Faults:
    supply_kinds = [kind for kind, plan in setup.blueprints.items() if plan.supplies != "none"]
    named = [building for _, building in setup.listed_buildings() if building.name]
    plants = supply_kinds + [each.name for each in named if each.kind in supply_kinds]
    towers = labels(Side) + [
        each.name for each in named if setup.blueprints[each.kind].supplies == "tower"
    ]
    generators = [
        kind for kind in supply_kinds if setup.blueprints[kind].supplies not in ("tower", "battery")
    ]
    standing = [*setup.blueprints, *(each.name for each in named)]
    for index, event in enumerate(setup.events):
        if isinstance(event, Demolish) and event.building not in standing:
            yield ["events", index, "building"], _not_among(event.building, standing)
        if isinstance(event, CloseRoad | OpenRoad) and event.road not in setup.streets.named_roads:
            yield ["events", index, "road"], _no_such_road(event.road, setup.streets)
        if event.on < setup.start:
            yield ["events", index, "on"], f"{event.on} is before the run starts, on {setup.start}."
        if isinstance(event, Outage) and event.plant not in plants:
            yield ["events", index, "plant"], _not_among(event.plant, plants)
        for kind in (event.plants or ()) if isinstance(event, Disaster) else ():
            if kind not in supply_kinds:
                yield ["events", index, "plants"], _not_among(kind, supply_kinds)
        if isinstance(event, ExtremeWeather) and setup.rule("Climate") is None:
            needs = f"needs weather. Add {setup.rule_needs('Climate')}."
            yield ["events", index, "kind"], f"a {event.kind} {needs}"
        if isinstance(event, ExtremeWeather) and event.share is not None and not event.plants:
            yield (
                ["events", index, "share"],
                "list the plants that lose this share of their output.",
            )
        if isinstance(event, OutsideDemand | OutsideFunding) and not setup.rule("OutsideTrade"):
            needs = f"needs the rule OutsideTrade. Add {setup.rule_needs('OutsideTrade')}."
            yield ["events", index, "kind"], f"an {event.kind} event {needs}"
        if isinstance(event, LargeLoad) and event.plant not in (*generators, "none"):
            yield ["events", index, "plant"], _not_among(event.plant, [*generators, "none"])
        if isinstance(event, TurnTower) and event.tower not in towers:
            yield ["events", index, "tower"], _not_among(event.tower, towers)


def _not_among(word: str, names: list[str]) -> str:
    return (
        f'"{word}" is not allowed.{did_you_mean(word, names)} It takes one of {", ".join(names)}.'
    )


def _no_such_road(word: str, streets: StreetPlan) -> str:
    return (
        f'"{word}" is not a road.{did_you_mean(word, streets.named_roads)} It takes "bridges", '
        f'"bridge 1" to "bridge {len(streets.first_bridges)}", or two neighbouring districts from '
        f'A1 to {streets.district_name(streets.across**2 - 1)}, such as "A1-B1".'
    )


def _size_faults(setup: Setup) -> Faults:
    for key, building in setup.listed_buildings():
        plan = setup.blueprints[building.kind]
        if building.mw is None:
            continue
        if not isinstance(plan, PlantBlueprint):
            instead = 'For a customer of so many MW, use an event of kind "large_load".'
            yield [*key, "mw"], f"it sizes a plant, a battery or a tower. {instead}"
        elif plan.rating in building.model_fields_set:
            yield [*key, "mw"], f"{plan.rating} gives its size too. Keep one of them."


def _site_faults(setup: Setup) -> Faults:
    sites = []
    for key, building in setup.listed_buildings():
        if building.at is None or building.count == 0:
            continue
        (x, y), (width, depth) = building.at, building.plan(setup.blueprints).size
        sites.append((key, x, y, x + width * building.count, y + depth))
        if x + width * building.count > LARGEST_MAP_TILES + width:
            yield [*key, "count"], f"this row runs off the map, at {LARGEST_MAP_TILES:,} tiles."
    sites.sort(key=lambda site: site[1])
    for place, (key, *a) in enumerate(sites):
        for other, *b in takewhile(lambda site, east=a[2]: site[1] < east, sites[place + 1 :]):  # type: ignore[misc]
            if a[1] < b[3] and b[1] < a[3]:
                (first, at), (second, _) = sorted([(key, a[:2]), (other, b[:2])])
                yield [*second, "at"], f"its footprint overlaps that of {dotted(first)}, at {at}."


def _blueprint_faults(setup: Setup) -> Faults:
    for kind, plan in setup.blueprints.items():
        key = ["params", "buildings", kind]
        if (plan.rung == "none") != (plan.supplies != "none"):
            yield [*key, "rung"], 'plants and towers, and only they, are on the rung "none".'
        if any((letter in CIVIC_LETTERS) != (plan.rung == "civic") for letter in plan.sectors):
            yield [*key, "sectors"], "civic buildings house P or Q, and no other building does."
        if plan.town_share and not (plan.seats if plan.sectors else plan.homes):
            needs = "seats" if plan.sectors else "homes"
            yield [*key, needs], "a kind that generated towns use (town_share above 0) needs some."
    has_homes = any(
        plan.town_share and not (plan.sectors or plan.premium) for plan in setup.blueprints.values()
    )
    if setup.city["residents"] and not has_homes:
        yield ["params", "buildings"], "a generated town needs a kind of home with a town_share."


def _parameter_faults(params: dict[str, dict[str, Any]]) -> Faults:
    for topic, name in _RISING:
        if any(earlier > later for earlier, later in pairwise(params[topic][name])):
            yield ["params", topic, name], "its values must rise from first to last."
    for topic, name in _WEIGHTS:
        value = params[topic][name]
        value = list(value.values()) if isinstance(value, dict) else value
        if not all(any(row) for row in (value if isinstance(value[0], list) else [value])):
            yield ["params", topic, name], "weights cannot all be 0."
    for name in ("first_share", "second_share"):
        if params["energy"]["import_rate_brackets"][name] > 1:
            key = ["params", "energy", "import_rate_brackets", name]
            yield key, "it is a share of the day's power, so it takes a number from 0 to 1."
    bands = params["energy"]["reserve_margin_bands"]
    if bands["tight"] > bands["comfortable"]:
        yield ["params", "energy", "reserve_margin_bands"], "tight cannot exceed comfortable."
