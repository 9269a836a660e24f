"""Refuses a scenario too large to run, before anything is allocated."""

from collections.abc import Iterator

from city_sim.files.validation.schemas import Key
from city_sim.scenario.keys.entries import LARGEST_MAP_TILES, Blueprint
from city_sim.scenario.setup import Setup

MOST_BUILDINGS = 20_000_000
MOST_HOMES_OR_SEATS = 50_000_000


def excesses(setup: Setup) -> Iterator[tuple[Key, str]]:
    listed = [(each.count, each.plan(setup.blueprints)) for _, each in setup.listed_buildings()]
    for name, stock in (("city.residents", _generated(setup)), ("buildings", listed)):
        totals = {
            "buildings": (sum(count for count, _ in stock), MOST_BUILDINGS),
            "homes": (sum(count * plan.homes for count, plan in stock), MOST_HOMES_OR_SEATS),
            "seats": (sum(count * plan.seats for count, plan in stock), MOST_HOMES_OR_SEATS),
            "tiles of land": (
                sum(count * _tiles(setup, plan) for count, plan in stock),
                LARGEST_MAP_TILES**2,
            ),
        }
        for what, (total, most) in totals.items():
            if total > most:
                fault = f"this comes to about {total:,.0f} {what}, over the limit of {most:,}."
                yield name.split("."), fault


def _generated(setup: Setup) -> list[tuple[float, Blueprint]]:
    """Roughly how many of each kind a generated town has."""
    residents, plans = setup.city["residents"], list(setup.blueprints.values())
    weights = setup.params["population"]["household_size_weights"]
    size = sum(people * weight for people, weight in enumerate(weights, 1)) / (sum(weights) or 1)
    homes = residents / (size or 1) / (1 - setup.params["town"]["empty_homes_share"])
    stock = [(plan.per_1000_residents * residents / 1000, plan) for plan in plans]
    for unit, wanted in (("homes", homes), ("seats", residents / 2)):
        kinds = [
            plan
            for plan in plans
            if plan.town_share and getattr(plan, unit) and bool(plan.sectors) == (unit == "seats")
        ]
        shares = sum(plan.town_share for plan in kinds)
        stock += [(wanted * plan.town_share / shares / getattr(plan, unit), plan) for plan in kinds]
    return stock


def _tiles(setup: Setup, plan: Blueprint) -> float:
    clearance = 2 * setup.params["energy"]["wind_shadow_radius_tiles"] * (plan.supplies == "wind")
    return float((plan.size[0] + clearance) * (plan.size[1] + clearance))
