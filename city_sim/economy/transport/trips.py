"""Getting there: who arrives at each company in a month, and what stops the rest."""

import numpy as np

from city_sim.core.draws import Stream, happens
from city_sim.core.kernel import kernel
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.economy.transport.traffic import (
    car_trips,
    customer_origins,
    find_ways,
    monthly_visits,
)
from city_sim.state.census import WORKS_IN_TOWN, with_status
from city_sim.state.layouts import MOST_ABSENT_MONTHS, Obstacle
from city_sim.state.town import Town


def count_trips(town: Town) -> None:
    """Sets each company's access for the month just ended."""
    roads, companies, world = town.roads, town.companies.rows, town.world
    origins, workers = customer_origins(town), with_status(town.people.rows, WORKS_IN_TOWN)
    ways = find_ways(town, car_trips(town, workers, origins))
    roads.days_open.clear()
    roads.rows["peak_load"] = np.maximum(roads.rows["peak_load"], roads.rows["load"])
    _send_workers(ways, workers, town.people.rows, town.households.rows, companies, world)
    _send_customers(ways, origins, roads.districts, town.params)
    _judge_access(companies, town.buildings.rows, roads.districts, world)


@kernel
def travel(way: Record, drives: bool, trips: float, tally: Record) -> float:
    """Adds trips to a tally, and returns the share that gets as far as the door.

    Drivers drive. Others walk if it is near, and otherwise need a bus stop at both ends.
    """
    tally.trips += trips
    tally.no_road += trips * way.no_road
    if not drives and way.walkable:
        return float(1 - way.no_road)
    if not drives and way.no_bus:
        tally.no_bus += trips * (1 - way.no_road)
        return 0.0
    tally.traffic += trips * way.traffic
    arriving = max(0.0, 1 - way.no_road - way.traffic)
    tally.by_car += trips * arriving * drives
    return float(arriving)


@kernel
def _clear(tally: Record) -> None:
    tally.trips = tally.no_road = tally.traffic = tally.no_bus = tally.by_car = 0.0


@kernel
def is_judged(company: Record, params: Record) -> bool:
    """Departments, and companies with too few trips to judge, run as if everyone arrived."""
    trips = company.staff * params.trips_per_worker + monthly_visits(company, params)
    return bool(not company.civic and trips >= params.fewest_trips_judged)


@kernel
def _send_workers(
    ways: Rows, workers: Ints, people: Rows, households: Rows, companies: Rows, world: Record
) -> None:
    """A worker's month counts as missed with the chance that any one of their trips fails."""
    for company in companies:
        _clear(company.commutes)
    for row in workers:
        person = people[row]
        company = companies[person.employer]
        read_ahead(person)
        read_ahead(households[person.household])
        way = ways[households[person.household].district, company.district]
        arriving = travel(way, person.drives, 1.0, company.commutes)
        arriving *= company.parked_share if person.drives else 1.0
        missed = (
            arriving < 1
            and is_judged(company, world.params)
            and happens(world.now, Stream.ABSENCE, person.id, 1 - arriving)
        )
        person.absent_months = missed * min(int(person.absent_months) + 1, MOST_ABSENT_MONTHS)


@kernel
def _send_customers(ways: Rows, origins: Floats, districts: Rows, params: Record) -> None:
    for district in range(len(districts)):
        visits = districts[district].visits
        _clear(visits)
        for origin in range(len(districts)):
            way, share = ways[origin, district], origins[origin, district]
            for drives in (True, False):
                part = params.driver_share if drives else 1 - params.driver_share
                travel(way, drives, share * part, visits)


@kernel
def _cars_to_park(company: Record, district: Record, world: Record) -> float:
    daily_visits = monthly_visits(company, world.params) / world.now.month_days
    customers = daily_visits * district.visits.by_car * world.params.customers_peak_share
    return float(company.commutes.by_car + customers)


@kernel
def _judge_access(companies: Rows, buildings: Rows, districts: Rows, world: Record) -> None:
    """Cars fill their company's own spaces, and then share the district's public ones."""
    overflow = np.zeros(len(districts))
    for company in companies:
        if company.open:
            cars = _cars_to_park(company, districts[company.district], world)
            overflow[company.district] += max(0.0, cars - buildings[company.building].parking)
    for company in companies:
        if not company.open:
            continue
        district = districts[company.district]
        cars = _cars_to_park(company, district, world)
        extra = cars - buildings[company.building].parking
        company.parked_share = 1.0
        if extra > 0 and overflow[company.district] > district.public_parking:
            turned_away = extra * (1 - district.public_parking / overflow[company.district])
            company.parked_share = 1 - turned_away / cars
        set_access(company, district.visits, world.params)


@kernel
def _share_lost(tally: Record, parked_share: float, lost: Floats) -> float:
    """Raises `lost`, by obstacle, to this tally's shares. Returns their sum."""
    if tally.trips == 0:
        return 0.0
    total = 0.0
    for obstacle, trips in (
        (Obstacle.NO_ROAD, tally.no_road),
        (Obstacle.TRAFFIC, tally.traffic),
        (Obstacle.PARKING, tally.by_car * (1 - parked_share)),
        (Obstacle.NO_BUS, tally.no_bus),
    ):
        lost[obstacle] = max(lost[obstacle], trips / tally.trips)
        total += trips / tally.trips
    return min(1.0, total)


@kernel
def set_access(company: Record, visits: Record, params: Record) -> None:
    """A company is hard to reach when too few of its workers, or of its customers, get there."""
    company.worker_access = company.customer_access = 1.0
    company.obstacle = Obstacle.NONE
    if not is_judged(company, params):
        return
    lost = np.zeros(Obstacle.NO_BUS.value + 1)
    company.worker_access -= _share_lost(company.commutes, company.parked_share, lost)
    if params.spend_per_visit_by_sector[company.sector]:
        company.customer_access -= _share_lost(visits, company.parked_share, lost)
    if min(company.worker_access, company.customer_access) < params.hard_to_reach_below:
        company.obstacle = lost.argmax()
