"""The grid against independently computed results."""

import random
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest

from city_sim import City, load_scenario
from tests.energy import reference
from tests.helpers import EMPTY

CASES = sorted((Path(__file__).parent / "cases").glob("*.toml"))
SIDES = ["north", "east", "south", "west"]


def assert_days_match(days, expected_rows):
    for row, expected in zip(days.iter_rows(named=True), expected_rows, strict=True):
        found = {name: row[name] for name in expected}
        assert found == pytest.approx(expected, rel=1e-6, abs=0.05), row["date"]


def test_all_ten_cases_are_here():
    assert len(CASES) == 10


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_stored_case(path):
    days = City(load_scenario(path)).run().grid_daily
    changes = pl.read_csv(path.with_suffix(".csv"), try_parse_dates=True, infer_schema_length=None)
    expected = days.select("date").join_asof(changes, on="date").drop("date")
    assert days.height >= 365
    assert_days_match(days, expected.to_dicts())


def random_building(rng, scale, free_tiles):
    kind = rng.choice([*sum(reference.RUNGS.values(), ()), *reference.PLANTS.values(), "factory"])
    kind = reference.TOWER if rng.random() < 0.2 else kind
    made = {"kind": kind, "count": 1, "size": [1, 1], "height_m": rng.choice([6, 49, 50, 80])}
    made |= {name: rng.choice([0, 0, rng.randint(1, 120)]) for name in reference.RATES}
    if kind == reference.TOWER:
        made |= {"faces": rng.choice(SIDES), "carries_kwh_day": rng.randint(0, scale)}
    elif kind in reference.PLANTS.values():
        made |= {"output_kwh_day": rng.randint(0, scale), "height_m": 100}
    if rng.random() < 0.5:
        return made | {"at": free_tiles.pop()}
    return made | {"count": rng.randint(1, 4), "size": [rng.randint(1, 15), rng.randint(1, 8)]}


def random_case(seed):
    rng = random.Random(seed)
    scale = rng.choice([3_000, 30_000, 200_000])
    free_tiles = rng.sample([[x, y] for x in range(34, 48) for y in range(34, 48)], 60)
    start = date(rng.choice([2027, 2028]), rng.randint(1, 12), 1)
    events = []
    for _ in range(10):
        on = start + timedelta(rng.choice([0, 28, 29, 30, 31, rng.randint(0, 100)]))
        if rng.random() < 0.7:
            order = random_building(rng, scale, free_tiles) | {"build_months": rng.randint(0, 2)}
            if "at" in order:  # an order's site is not reserved, so it could shade an unplaced farm
                order["height_m"] = 100 if order["kind"] == "wind_farm" else 6
            if order["kind"] == "wind_farm":
                order["height_m"] = 1_000
            events.append({"on": on, "kind": "build", "building": order})
        else:
            changes = {
                "backup_order": rng.choice(["cheapest", "cleanest"]),
                "sell_surplus": rng.random() < 0.8,
                "efficiency_programme": rng.random() < 0.5,
            }
            events.append({"on": on, "kind": "policy", "set": changes})
    neighbours = [
        {
            "side": side,
            "price_multiplier": rng.choice([0.75, 1.0, 1.6]),
            "carbon_g_per_kwh": rng.choice([24, 490, 820, 900]),
            "spare_kwh_day": rng.randint(0, scale),
        }
        for side in rng.sample(SIDES, rng.randint(2, 4))
    ]
    buyers = [
        {
            "wants": rng.choice(list(reference.PLANTS)),
            "kwh_day": rng.randint(0, scale),
            "via": rng.sample(SIDES, rng.randint(1, 3)),
        }
        for _ in range(8)
    ]
    return {
        "start": start,
        "months": 5,
        "city": {"wind": rng.choice(["calm", "windy"]), "treasury_usd": 1e11},
        "policy": {"backup_order": "cheapest", "sell_surplus": True, "efficiency_programme": False},
        "params": {"region": {"neighbours": neighbours, "buyers": buyers}},
        "buildings": [random_building(rng, scale, free_tiles) for _ in range(rng.randint(5, 30))],
        "events": events,
    }


@pytest.mark.parametrize("seed", range(60))
def test_random_grid(seed):
    case = random_case(seed)
    days = City(load_scenario("baseline", EMPTY | case)).run().grid_daily
    assert_days_match(days, reference.simulate(case))
