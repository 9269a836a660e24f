"""What must hold of any generated city."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import assert_all_finite, assert_books_balance, building, town

START = date(2027, 1, 1)
SIDES = st.sampled_from(["north", "east", "south", "west"])
POLICY = st.fixed_dictionaries(
    {},
    optional={
        "backup_order": st.sampled_from(["cheapest", "cleanest"]),
        "sell_surplus": st.booleans(),
        "growth": st.booleans(),
        "efficiency_programme": st.booleans(),
        "income_tax": st.sampled_from([0, 0.2, 0.6, 1]),
        "sales_tax": st.sampled_from([0, 0.06, 2]),
        "minimum_wage_usd": st.sampled_from([0, 4_000, 20_000]),
        "basic_income_usd": st.sampled_from([0, 800, 9_000]),
        "unemployment_benefit_usd": st.sampled_from([0, 5_000]),
        "business_licence_usd_per_year": st.sampled_from([0, 200_000]),
    },
)
PLANT_KINDS = st.sampled_from(["wind_farm", "solar_farm", "coal_plant", "nuclear_plant"])
BUILDINGS = st.one_of(
    st.builds(building, PLANT_KINDS, output_kwh_day=st.integers(0, 150_000)),
    st.builds(building, st.just("transmission_tower"), faces=SIDES),
    st.builds(building, st.sampled_from(["apartments", "factory", "shop", "school", "hotel"])),
)


def dated(kind, **fields):
    on = st.integers(0, 420).map(lambda days: START + timedelta(days))
    return st.fixed_dictionaries({"on": on, "kind": st.just(kind), **fields})


EVENTS = st.one_of(
    *(dated(kind, months=st.integers(1, 9)) for kind in ("oil_crisis", "recession", "tech_boom")),
    dated("policy", set=POLICY),
    dated(
        "build", building=BUILDINGS.map(lambda each: each | {"build_months": 1}), bond=st.booleans()
    ),
    dated("outage", plant=PLANT_KINDS, days=st.integers(1, 60)),
    dated(
        "demolish", building=st.sampled_from(["house", "factory", "school", "shelter", "wind_farm"])
    ),
    dated(
        "close_road",
        road=st.sampled_from(["bridges", "bridge 1", "B2-B3"]),
        days=st.integers(1, 200),
    ),
    dated("turn_tower", tower=SIDES, to=SIDES),
    dated("close_companies", sector=st.sampled_from("ACGIJ"), jobs=st.integers(0, 400)),
)
CITIES = st.builds(
    town,
    residents=st.sampled_from([1, 40, 600, 3_000]),
    seed=st.integers(0, 1_000),
    policy=POLICY,
    city__migration=st.booleans(),
    city__wind=st.sampled_from(["calm", "windy"]),
    city__treasury_usd=st.sampled_from([0, 1e6, 1e9]),
    params__town__starting_january_spare=st.sampled_from([-1, -0.9, -0.7, -0.45, -0.05, 0.25, 2]),
    buildings=st.lists(BUILDINGS, max_size=4),
    events=st.lists(EVENTS, max_size=6),
)


@settings(max_examples=60)
@given(CITIES)
def test_any_city(city):
    results = city.run(15)
    days = {name: column.to_numpy() for name, column in results.grid_daily.to_dict().items()}
    assert_energy_balances(days)
    assert_the_ladder_is_in_order(days)
    assert_only_local_surplus_is_sold(days)
    assert_books_balance(results)
    assert_all_finite(results)
    assert_people_and_jobs_add_up(city, results)


def total(days, *names):
    return sum(days[f"{name}_kwh"] for name in names)


def assert_energy_balances(days):
    delivered = pytest.approx(days["delivered_kwh"], abs=1e-6)
    assert total(days, "civic", "homes", "shops", "industry") == delivered
    assert total(days, "wind", "solar", "nuclear", "coal", "imported") == delivered
    assert (
        days["delivered_kwh"] <= np.minimum(days["demand_kwh"], days["supply_kwh"]) + 1e-6
    ).all()


def assert_the_ladder_is_in_order(days):
    short = {
        rung: days[f"{rung}_kwh"] < days[f"{rung}_demand_kwh"] - 1e-6
        for rung in ("civic", "homes", "shops", "industry")
    }
    assert not days["industry_kwh"][short["shops"]].round(6).any()
    assert np.array_equal(days["dark_homes"] > 0, short["homes"])
    unused = days["supply_kwh"] - days["delivered_kwh"]
    assert (unused[short["shops"] | short["industry"]] < 1e-6).all()
    # A rung goes short only when the supply, less the rungs above it, cannot cover it.
    left = days["supply_kwh"]
    for rung, is_short in short.items():
        assert np.array_equal(is_short, left < days[f"{rung}_demand_kwh"] - 1e-6)
        left = left - days[f"{rung}_kwh"]


def assert_only_local_surplus_is_sold(days):
    selling = days["exported_kwh"] > 0
    assert (days["delivered_kwh"][selling] == days["demand_kwh"][selling]).all()
    unused_local = days["local_supply_kwh"] - total(days, "wind", "solar", "nuclear", "coal")
    reserve = 0.15 * days["delivered_kwh"]
    assert (days["exported_kwh"][selling] <= (unused_local - reserve)[selling] + 1e-6).all()


def assert_people_and_jobs_add_up(city, results):
    months = results.city_monthly
    gained = months["births"] + months["arrivals"] - months["deaths"] - months["departures"]
    assert months["residents"].diff()[1:].to_list() == gained[1:].to_list()
    opened = months["companies_opened"] - months["companies_closed"]
    assert months["companies"].diff()[1:].to_list() == opened[1:].to_list()
    for table in (results.sectors_monthly, results.companies_monthly):
        jobs = dict(table.select("month", "jobs").group_by("month").sum().rows())
        assert [jobs.get(month, 0) for month in months["month"]] == months["employed"].to_list()
    assert results.companies["id"].is_unique().all()
    assert results.companies["closed"].null_count() == months["companies"][-1]
    people, companies = city._town.people.rows, city._town.companies.rows
    employers = people["employer"][people["alive"] & (people["employer"] >= 0)]
    assert np.bincount(employers, minlength=len(companies)).tolist() == companies["staff"].tolist()
    assert (companies["staff"] <= city._town.buildings.rows["seats"][companies["building"]]).all()
    households, buildings = city._town.households.rows, city._town.buildings.rows
    housed = households["home"][households["alive"] & (households["housing"] == 0)]
    assert (
        np.bincount(housed, minlength=len(buildings)).tolist() == buildings["households"].tolist()
    )
    assert (buildings["households"] <= buildings["homes"] * buildings["alive"]).all()
    assert city._town.residents == months["residents"][-1]
