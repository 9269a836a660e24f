"""The plants and towers of a town whose power is "auto"."""

import math

import numpy as np

from city_sim.core.names import Side, Source
from city_sim.grid.grid import Grid
from city_sim.grid.january import january_outlook
from city_sim.town.buildings import add_buildings, find_sites
from city_sim.town.town import Town

_MOST_OF_A_KIND = 5_000  # past this, the plants grow instead
_KINDS = {
    "wind": "wind_farm",
    "solar": "solar_farm",
    "nuclear": "nuclear_plant",
    "coal": "coal_plant",
}


def build_starting_supply(grid: Grid) -> None:
    """Sizes supply to the generated town's January. Coal makes up what neighbours cannot spare."""
    town = grid.town
    if town.setup.city["power"] != "auto":
        return
    demand = january_outlook(grid.survey, town.params).demand_kwh
    mix = town.setup.params["town"]["starting_supply_mix"]
    per_share = demand * (1 + town.params.starting_january_spare) / sum(mix.values())
    wanted = {source: share * per_share for source, share in mix.items()}
    neighbours = town.setup.neighbours[: town.params.starting_tower_neighbours]
    each = wanted["imports"] / max(1, len(neighbours))
    for neighbour in neighbours:
        carried = min(each, neighbour.spare_kwh_day)
        _build(town, "transmission_tower", "carries_kwh_day", carried, Side[neighbour.side.upper()])
        wanted["imports"] -= carried
    wanted["coal"] += wanted["imports"]
    for source, kind in _KINDS.items():
        _build(town, kind, "output_kwh_day", wanted[source], Side.NORTH)
    grid.buildings_changed()


def _build(town: Town, kind: str, rating: str, kwh_day: float, faces: Side) -> None:
    """As few like plants as give this much, each no larger than its blueprint, at pro rata cost."""
    plan = town.setup.blueprints[kind]
    if round(kwh_day) <= 0 or not getattr(plan, rating):
        return
    count = math.ceil(min(_MOST_OF_A_KIND, kwh_day / getattr(plan, rating)))
    scale = kwh_day / count / getattr(plan, rating)
    values = {name: getattr(plan, name) * scale for name in (rating, "cost_usd", "upkeep_usd")}
    corners = find_sites(town, Source[plan.supplies.upper()], np.array(plan.size), count, faces)
    rows = add_buildings(town, kind, plan.model_copy(update=values), corners)
    town.buildings.rows["faces"][rows] = faces
