"""What a megawatt of each kind of plant is, and what it costs a utility with books of its own."""

from typing import Any

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.core.units import KW_PER_MW
from city_sim.scenario.built_in_rules import rule_files, rule_values
from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.keys.entries import Blueprint, PlantBlueprint

# The kind that power = "auto" builds for each source.
AUTOMATIC_PLANTS = {
    "wind": "wind_farm",
    "solar": "solar_farm",
    "nuclear": "nuclear_plant",
    "coal": "coal_plant",
}


def with_plants_rated(
    blueprints: dict[str, Blueprint], settings: dict[str, Any]
) -> dict[str, Blueprint]:
    climate = rule_values(settings, "Climate") or rule_files()["Climate"].defaults
    books = rule_values(settings, "UtilityBooks")
    return {
        kind: plan if plan.supplies == "none" else _rated(kind, plan, climate, books)
        for kind, plan in blueprints.items()
    }


def _rated(
    kind: str, plan: Blueprint, climate: dict[str, Any], books: dict[str, Any] | None
) -> PlantBlueprint:
    factor = 1 if plan.supplies == "tower" else climate["capacity_factors"].get(plan.weather, 1)
    per_mw = KW_PER_MW * (1 if plan.supplies == "battery" else HOURS_PER_DAY * factor)
    rated = PlantBlueprint.model_construct(
        **dict(plan), rating_per_mw=per_mw, has_real_costs=books is not None
    )
    if books is None or kind not in books["plant_cost_usd_per_kw"]:
        return rated
    kw, usual = rated.mw * KW_PER_MW, catalogue()["buildings"][kind].value
    real = {
        "cost_usd": kw * books["plant_cost_usd_per_kw"][kind],
        "upkeep_usd": kw * books["plant_upkeep_usd_per_kw_year"][kind] / MONTHS_PER_YEAR,
    }
    kept = {name: usd for name, usd in real.items() if getattr(plan, name) == usual[name]}
    return rated.model_copy(update=kept)


def is_usual(settings: dict[str, Any], name: str) -> bool:
    """Whether the scenario leaves this parameter of `params.energy` as the rule book has it."""
    return bool(settings["params"]["energy"][name] == catalogue()["energy"][name].value)
