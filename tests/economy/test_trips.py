import numpy as np
import polars as pl
import pytest

from city_sim.core.tables import new_record
from city_sim.economy.transport import traffic, trips
from city_sim.state.layouts import TRIPS, Obstacle
from tests.economy.scene import scene
from tests.helpers import building, event, flow_usd, sector, town


def close(road, on="2027-01-01", **length):
    return event(on, "close_road", road=road, **length)


def obstacles(results):
    return set(results.companies_monthly.filter("hard_to_reach")["obstacle"])


@pytest.mark.parametrize(
    ("drives", "walkable", "no_bus", "arrives"),
    [
        (True, True, True, 0.6),
        (False, True, True, 0.9),
        (False, False, False, 0.6),
        (False, False, True, 0),
    ],
)
def test_each_way_of_travelling_meets_its_own_obstacles(drives, walkable, no_bus, arrives):
    way = new_record(traffic.WAY)
    way.no_road, way.traffic, way.walkable, way.no_bus = 0.1, 0.3, walkable, no_bus
    assert trips.travel(way, drives, 1.0, new_record(TRIPS)) == pytest.approx(arrives)


def test_a_road_carries_everyone_bound_beyond_it():
    roads = scene(params__roads__bridged_share=0.01).town.roads
    cars = np.zeros((len(roads.districts),) * 2)
    cars[0, -1], cars[1, -2], cars[0, 1] = 5, 7, 100  # two cross the river
    load = traffic._load_roads(cars, roads.routes(roads.open_on(1)), len(roads.rows))
    assert load[roads.plan.crossings].tolist() == [0, 0, 12, 0]
    assert load.sum() >= 5 * 6 + 7 * 4 + 100


@pytest.mark.parametrize(
    ("letter", "staff", "lost", "access", "obstacle"),
    [
        ("A", 10, 1, 0.9, Obstacle.NONE),
        ("A", 10, 2, 0.8, Obstacle.TRAFFIC),
        ("A", 1, 1, 1, Obstacle.NONE),
        ("P", 10, 9, 1, Obstacle.NONE),
    ],
)
def test_the_flag_and_its_exemptions(letter, staff, lost, access, obstacle):
    here = scene(letter)
    here.company.staff = here.company.commutes.trips = staff
    here.company.commutes.traffic = lost
    trips.set_access(here.company, new_record(TRIPS), here.params)
    assert (here.company.worker_access, here.company.obstacle) == (pytest.approx(access), obstacle)


def test_an_ordinary_town_gets_about():
    results = town(10_000).run(6)
    assert obstacles(results) <= {"parking"}  # an unusually busy shop can outgrow its spaces
    assert results.companies_monthly["hard_to_reach"].mean() < 0.02


def test_a_closed_bridge_cuts_output_across_it_while_everyone_is_still_paid():
    usual, cut = (town(10_000, events=events).run(1) for events in ([], [close("bridge 1")]))
    assert obstacles(cut) == {"traffic"}
    assert sector(cut, "C", "made_units") < 0.8 * sector(usual, "C", "made_units")
    assert sector(cut, "C", "wages_usd") == pytest.approx(
        sector(usual, "C", "wages_usd"), rel=0.001
    )
    assert sector(cut, "PQ", "made_units") == pytest.approx(
        sector(usual, "PQ", "made_units"), rel=0.001
    )
    factories = cut.companies_monthly.join(usual.companies_monthly, on="id").filter(
        pl.col("made_units") > 0, sector="C"
    )
    kept = (factories["made_units"] / factories["made_units_right"]).to_numpy()
    assert np.median(kept / factories["worker_access"].to_numpy()) == pytest.approx(1)


def test_a_closure_counts_for_its_days_and_a_new_bridge_mends_it():
    whole, week = (
        town(10_000, events=[close("bridges", **length)]).run(1) for length in ({}, {"days": 7})
    )
    lost = [
        1 - each.companies_monthly.filter(sector="C")["worker_access"].mean()
        for each in (whole, week)
    ]
    assert obstacles(whole) == {"no_road"}
    assert lost[1] / lost[0] == pytest.approx(7 / 31, rel=0.05)
    spare = [event("2027-01-01", "open_road", road=road) for road in ("D2-E2", "D4-E4", "D6-E6")]
    assert "no_road" not in obstacles(town(10_000, events=[close("bridges"), *spare]).run(1))


def test_months_of_absence_lose_the_job():
    layoffs = town(10_000, events=[close("bridges")]).run(3).city_monthly["layoffs"]
    assert layoffs[2] > 1_000 > 3 * layoffs[1]


def test_a_car_park_mends_a_shortage_of_parking():
    no_spaces = {
        "params__buildings__factory__parking": 0,
        "params__buildings__parking_lot__per_1000_residents": 0,
    }
    short = town(**no_spaces).run(1)
    assert obstacles(short) == {"parking"}
    sites = short.buildings.filter(kind="factory").unique("district").select("x", "y").rows()
    lots = [
        event(
            "2027-01-01",
            "build",
            building=building(
                "parking_lot", at=[x, y - y % 7], size=[1, 1], parking=900, build_months=0
            ),
        )
        for x, y in sites
    ]
    assert obstacles(town(events=lots, **no_spaces).run(1)) == set()


def test_without_bus_stops_those_with_no_car_cannot_get_far():
    carless = {"params__households__driver_share": 0.5, "params__roads__walking_tiles": 60}
    assert "no_bus" not in obstacles(town(10_000, **carless).run(1))
    gone = event("2027-01-01", "demolish", building="bus_stop")
    assert obstacles(town(10_000, events=[gone], **carless).run(1)) == {"no_bus"}


def test_visitors_stay_three_nights_and_pay_hotels_by_the_night():
    city = town(10_000)
    city._town.companies.rows["knack"] = 3  # so that no hotel is short of staff
    results = city.run(2)
    month = results.city_monthly.row(1, named=True)
    assert month["visitor_nights"] == pytest.approx(3 * month["visitors"], rel=0.01)
    assert flow_usd(results, "visitor_spending")[1] == pytest.approx(
        month["visitor_nights"] * 400 * 1.06
    )
    hotels = results.buildings.filter(pl.col("kind").is_in(["hotel", "motel"])).select(
        building="id"
    )
    takings = results.companies.join(hotels, on="building").join(results.companies_monthly, on="id")
    assert takings.filter(month=month["month"])["revenue_usd"].sum() == pytest.approx(
        150 * month["visitor_nights"], rel=0.01
    )


def test_no_attractions_means_no_guests_and_no_rooms_means_no_stays():
    none = {
        f"params__buildings__{kind}__attraction": 0
        for kind in ("monument", "square", "park", "theatre")
    }
    assert town(10_000, **none).run(1).city_monthly["visitor_nights"][0] == 0
    famous = town(10_000, buildings=[building("monument", attraction=5_000)])
    rooms = famous._town.buildings.rows["rooms"][famous._town.companies.rows["building"]].sum()
    month = famous.run(1).city_monthly
    assert month["visitor_nights"][0] == pytest.approx(31 * rooms)
    assert 31 * rooms < month["visitor_nights_turned_away"][0]
