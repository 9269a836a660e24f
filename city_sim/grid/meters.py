"""Turns a month of days into what each building got, and what it breathed."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.names import Rung
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.grid.grid import Grid
from city_sim.town.buildings import tiles_apart


def rung_shares(days: Rows) -> Floats:
    """The mean daily share of its demand that each rung got; all of it, where it asked for none."""
    asked, served = days["asked_kwh"], days["served_kwh"]
    shares: Floats = np.divide(served, asked, out=np.ones_like(asked), where=asked > 0).mean(axis=0)
    return shares


def read_meters(grid: Grid) -> None:
    """Sets each building's share of power and its pollution for the month just ended."""
    buildings = grid.town.buildings.rows
    plants = grid.town.facilities
    chimneys = plants[buildings["burned_kwh"][plants] > 0]
    grid.state.home_pollution = _read_meters(
        buildings, rung_shares(grid.days), chimneys, grid.town.world
    )


@kernel
def pollution_from(plant: Record, building: Record, params: Record) -> float:
    """1 beside a standard coal plant at full output, falling in a straight line to 0."""
    nearness = 1 - tiles_apart(plant, building) / params.coal_pollution_radius_tiles
    return float(max(0.0, nearness) * plant.burned_kwh / params.coal_full_dispatch_kwh_month)


@kernel
def _read_meters(buildings: Rows, shares: Floats, chimneys: Ints, world: Record) -> float:
    """Returns the mean household's pollution."""
    breathed, households = 0.0, 0
    # Chimneys stand together, so most buildings can be passed over by one test.
    spread = 0.0
    for row in chimneys:
        spread = max(spread, tiles_apart(buildings[chimneys[0]], buildings[row]))
    reach = spread + world.params.coal_pollution_radius_tiles
    for building in buildings:
        if building.rung == Rung.SHOPS or building.rung == Rung.INDUSTRY:
            building.power_share = shares[building.rung]
        else:
            building.power_share = 1 - building.unlit_days / world.now.month_days
        building.pollution = 0.0
        if len(chimneys) and tiles_apart(buildings[chimneys[0]], building) < reach:
            for row in chimneys:
                building.pollution += pollution_from(buildings[row], building, world.params)
        breathed += building.pollution * building.households
        households += building.households
    return breathed / max(1, households)
