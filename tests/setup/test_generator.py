import numpy as np
import polars as pl
import pytest

from city_sim.core.calendar import DAYS_PER_YEAR
from tests.helpers import assert_books_balance, bare, building, event, town


def assert_nothing_overlaps(city):
    tiles = np.zeros(city._town.land.size, int)
    buildings = city.results.buildings
    for x, y, width, depth in buildings.select("x", "y", "width", "depth").rows():
        tiles[x : x + width, y : y + depth] += 1
    assert tiles.max() == 1
    assert tiles.sum() == (buildings["width"] * buildings["depth"]).sum()


@pytest.mark.parametrize("residents", [1, 2, 7, 60, 900, 30_000])
def test_a_town_of_any_size_houses_exactly_its_residents(residents):
    city = town(residents)
    buildings = city._town.buildings.rows
    assert city._town.residents == residents
    assert (buildings["households"] <= buildings["homes"]).all()
    assert buildings["households"].sum() == len(city._town.households.rows)
    assert_nothing_overlaps(city)
    assert_books_balance(city.run(3))


def test_the_town_looks_like_the_united_states():
    made = town(50_000)._town
    ages = (made.day - made.people.rows["born"]) / DAYS_PER_YEAR
    assert (ages < 18).mean() == pytest.approx(0.215, abs=0.02)
    assert (ages >= 65).mean() == pytest.approx(0.18, abs=0.02)
    assert len(ages) / len(made.households.rows) == pytest.approx(2.51, abs=0.12)
    workers = made.companies.rows["staff"].sum()
    assert workers / 0.95 / (ages >= 18).sum() == pytest.approx(0.626, abs=0.03)
    assert len(set(made.companies.rows["sector"])) == 12


def test_every_generated_building_but_the_plants_fronts_a_street():
    city = town(5_000)
    across, up = city._town.land.pitch
    for x, y, width, depth in (
        city.results.buildings.filter(pl.col("rung") != "none")
        .select("x", "y", "width", "depth")
        .rows()
    ):
        assert 0 in {
            *np.arange(x - 1, x + width + 1) % across,
            *np.arange(y - 1, y + depth + 1) % up,
        }


def test_auto_supply_scales_with_the_town():
    for residents in (300, 100_000):
        month = town(residents).run(1).grid_monthly
        assert month["january_spare"][0] == pytest.approx(0.25, abs=0.03)


def test_placed_buildings_keep_their_tiles_and_the_map_grows():
    placed = [building("park", at=[90, 90], size=[40, 40]), building("shop", at=[900, 3], count=2)]
    city = town(buildings=[*placed, building("house", count=300), building("wind_farm", count=3)])
    corners = city.results.buildings.select("kind", "x", "y").rows()
    assert {("park", 90, 90), ("shop", 900, 3), ("shop", 903, 3)} <= set(corners)
    assert_nothing_overlaps(city)


def test_an_order_for_an_occupied_site_moves_what_stood_there():
    order = event("2027-01-15", "build", building=building("park", at=[80, 80], size=[30, 30]))
    city = town(events=[order])
    before = city.results.buildings.height
    results = city.run(1)
    assert results.buildings.height == before + 1
    assert "moved off the site" in " ".join(results.log["text"])
    assert_nothing_overlaps(city)


def test_an_empty_city_stays_empty():
    results = bare(building("school"), building("shop"), building("house"), months=14).run()
    assert results.city_monthly.select("residents", "companies").max().row(0) == (0, 0)
    assert results.buildings.height == 3
