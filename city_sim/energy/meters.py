"""Turns a month of days into what each building got, and what it breathed."""

from city_sim.core.kernel import kernel
from city_sim.core.names import Rung
from city_sim.core.tables import Floats, Record, Rows
from city_sim.energy.grid.grid import Grid
from city_sim.energy.metering.log import served_shares
from city_sim.energy.metering.readings import Readings
from city_sim.energy.smoke import spread_smoke


def read_meters(grid: Grid) -> None:
    """Reads every meter, and sets each building's share of power and its pollution."""
    grid.readings = Readings(grid.town, grid.draws, grid.log, grid.equipment)
    buildings = grid.town.buildings.rows
    plants = grid.town.facilities
    chimneys = plants[buildings["burned_kwh"][plants] > 0]
    spread_smoke(buildings, chimneys, grid.town.params)
    shares = served_shares(grid.days).mean(axis=0)
    grid.state.home_pollution = _read_meters(buildings, shares, grid.town.world)
    if grid.equipment:
        grid.equipment.set_power_shares()


@kernel
def _read_meters(buildings: Rows, shares: Floats, world: Record) -> float:
    """Returns the mean household's pollution."""
    breathed, households = 0.0, 0
    for building in buildings:
        if building.rung == Rung.SHOPS or building.rung == Rung.INDUSTRY:
            building.power_share = shares[building.rung]
        else:
            building.power_share = 1 - building.unlit_days / world.now.month_days
        breathed += building.pollution * building.households
        households += building.households
    return breathed / max(1, households)
