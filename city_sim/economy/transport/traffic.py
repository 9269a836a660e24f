"""Cars on the roads, and how they hold up each way from one district to another.

They are routed between districts, never one by one, so the cost does not grow with distance.
"""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Flags, Floats, Ints, Record, Rows, new_rows, record_type
from city_sim.economy.labour.jobs import is_staffed
from city_sim.economy.markets.prices import list_price_usd
from city_sim.state.census import WORKS_IN_TOWN, with_status
from city_sim.state.roads import Routes
from city_sim.state.town import Town

# From one district to another. The first two are shares of the month's trips.
WAY = record_type(no_road=np.float64, traffic=np.float64, walkable=np.bool_, no_bus=np.bool_)


def note_open_roads(town: Town) -> None:
    """Records which roads are open today, for the month's count of trips."""
    roads = town.roads
    today = roads.open_on(town.day)
    roads.days_open[today] = roads.days_open.get(today, 0) + 1


def size_the_roads(town: Town) -> None:
    """Builds the first roads for the first traffic, with room to spare."""
    roads, headroom = town.roads, town.params.road_headroom
    rows, routes = roads.rows, roads.routes(roads.open_on(town.day))
    workers = with_status(town.people.rows, WORKS_IN_TOWN)
    load = _load_roads(car_trips(town, workers, customer_origins(town)), routes, len(rows))
    river = rows["crosses_river"]
    usual_bridge = load[river].sum() / max(1, len(roads.plan.first_bridges))
    needed = np.where(river, np.maximum(load, usual_bridge), load[~river].max())
    rows["capacity"] = np.maximum(needed * headroom, town.params.least_road_capacity)


def customer_origins(town: Town) -> Floats:
    """The share of each district's customers, by column, who live in each district, by row."""
    roads = town.roads
    pull = (
        roads.districts["households"][:, None]
        / (1 + roads.distances / town.params.nearby_tiles) ** 2
    )
    origins: Floats = pull / np.maximum(pull.sum(axis=0), np.finfo(float).tiny)
    return origins


def car_trips(town: Town, workers: Ints, origins: Floats) -> Floats:
    """The cars at a day's peak, from each district to each."""
    cars = np.zeros_like(origins)
    tables = town.people.rows, town.households.rows, town.companies.rows
    _add_cars(cars, origins, workers, *tables, town.world)
    return cars


@kernel
def monthly_visits(company: Record, params: Record) -> float:
    """Customers visit shops, restaurants, hotels and stages, and no other trade."""
    spend = params.spend_per_visit_by_sector[company.sector]
    if spend == 0:
        return 0.0
    return float(company.usual_demand * list_price_usd(company.sector, params) / spend)


@kernel
def _add_cars(
    cars: Floats,
    origins: Floats,
    workers: Ints,
    people: Rows,
    households: Rows,
    companies: Rows,
    world: Record,
) -> None:
    params = world.params
    for row in workers:
        person = people[row]
        read_ahead(person)
        read_ahead(households[person.household])
        home = households[person.household].district
        cars[home, companies[person.employer].district] += person.drives
    visits = np.zeros(len(cars))
    for company in companies:
        if company.open:
            visits[company.district] += monthly_visits(company, params)
    at_the_peak = params.driver_share * params.customers_peak_share / world.now.month_days
    for origin in range(len(cars)):
        for district in range(len(cars)):
            cars[origin, district] += origins[origin, district] * visits[district] * at_the_peak


def _load_roads(cars: Floats, routes: Routes, road_count: int) -> Floats:
    load = np.zeros(road_count)
    _add_loads(load, cars.copy(), routes.previous, routes.road, routes.nearest_first)
    return load


@kernel
def _add_loads(load: Floats, cars: Floats, previous: Ints, road: Ints, nearest_first: Ints) -> None:
    """Walks each origin's tree inwards, so that a road carries everyone bound beyond it."""
    for origin in range(len(cars)):
        for place in range(len(cars) - 1, 0, -1):
            district = nearest_first[origin, place]
            if previous[origin, district] >= 0:
                load[road[origin, district]] += cars[origin, district]
                cars[origin, previous[origin, district]] += cars[origin, district]


def find_ways(town: Town, cars: Floats) -> Rows:
    roads, districts = town.roads, town.roads.districts
    ways = new_rows(WAY, cars.size).reshape(cars.shape)
    roads.rows["load"] = 0
    for open_roads, days in roads.days_open.items():
        routes, share = roads.routes(open_roads), days / town.now.month_days
        load = _load_roads(cars, routes, len(roads.rows))
        gets_through = roads.rows["capacity"] / np.maximum(load, roads.rows["capacity"])
        _add_hold_ups(ways, share, gets_through, routes.previous, routes.road, routes.nearest_first)
        roads.rows["load"] += load * share
    served = (districts["bus_stops"] > 0) & _buses_run(town)
    ways["walkable"] = roads.distances <= town.params.walking_tiles
    ways["no_bus"] = ~np.outer(served, served)
    return ways


def _buses_run(town: Town) -> bool:
    buildings = town.buildings.rows
    depots = (buildings[row] for row in town.facilities[buildings["buses"][town.facilities] > 0])
    return any(
        depot["alive"]
        and depot["works_from"] <= town.day
        and is_staffed(depot, town.companies.rows)
        for depot in depots
    )


@kernel
def _add_hold_ups(
    ways: Rows, share: float, gets_through: Floats, previous: Ints, road: Ints, nearest_first: Ints
) -> None:
    """A way lets through what its worst road does: that road's capacity over its load."""
    through = np.empty(len(ways))
    for origin in range(len(ways)):
        through[origin] = 1.0
        for place in range(1, len(ways)):
            district = nearest_first[origin, place]
            way, before = ways[origin, district], previous[origin, district]
            if before < 0:
                way.no_road += share
            else:
                through[district] = min(through[before], gets_through[road[origin, district]])
                way.traffic += share * (1 - through[district])


def connections(town: Town) -> Flags:
    """Which districts can be reached from which today."""
    previous = town.roads.routes(town.roads.open_on(town.day)).previous
    connected: Flags = (previous >= 0) | np.eye(len(previous), dtype=np.bool_)
    return connected
