"""Water: homes take theirs first, and companies share the rest."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.tables import Ints, Record, Rows
from city_sim.economy.jobs import is_staffed
from city_sim.town.buildings import share_of_month_stood
from city_sim.town.town import Town


@kernel
def _demand_m3(companies: Rows, params: Record) -> float:
    total = 0.0
    for company in companies:
        total += company.staff * params.water_m3_per_worker_by_sector[company.sector]
    return total


def _homes_m3(town: Town) -> float:
    return float(town.roads.districts["households"].sum() * town.params.water_m3_per_home)


def share_out_water(town: Town) -> None:
    """Wells always run. A water works gives its output for the days that it stood and had power."""
    supply = _supply_m3(town.facilities, town.buildings.rows, town.companies.rows, town.world)
    wanted = _demand_m3(town.companies.rows, town.params)
    left = max(0.0, supply - _homes_m3(town))
    town.world.markets.water_share = min(1.0, left / wanted) if wanted else 1.0


@kernel
def _supply_m3(facilities: Ints, buildings: Rows, companies: Rows, world: Record) -> float:
    supply: float = world.params.wells_m3_day
    for row in facilities:
        building = buildings[row]
        if building.water_m3_day and is_staffed(building, companies):
            running = building.power_share * share_of_month_stood(building, world.now)
            supply += building.water_m3_day * running
    return supply


def size_the_water_works(town: Town) -> None:
    """The generated works, with the wells, cover the first demand with room to spare."""
    output = town.buildings.rows["water_m3_day"]
    demand = _homes_m3(town) + _demand_m3(town.companies.rows, town.params)
    needed = max(0.0, demand * town.params.water_headroom - town.params.wells_m3_day)
    if np.any(output):
        output *= needed / output.sum()
