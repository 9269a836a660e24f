import json
from datetime import date

import polars as pl
import pytest

from city_sim import InputError, load_scenario
from city_sim.planning import debrief, load_board, load_game, new_city_game, save_game
from city_sim.planning.saves import parse_save, replay, save_text
from tests.helpers import assert_books_balance, building

TOWN = load_scenario("baseline", {"city.residents": 600, "buildings": [building("coal_plant")]})
KEEP = ("maintain natural_gas 3", "maintain nuclear 1")
END = ("commit", "simulate")


@pytest.fixture(scope="module")
def opening():
    board = load_board("standard")
    return new_city_game(TOWN, board.model_copy(update={"stages": board.stages[:2]}), seed=4)


@pytest.fixture(scope="module")
def first(opening):
    return opening.play(*KEEP, "build onshore_wind 4", "build battery 2", *END)


def test_the_board_is_sized_to_the_towns_own_demand(opening, first):
    load_kw = opening.years[0].load_mw * 1_000
    gas = opening.board.resources[0]
    assert gas.start_gw * 1e6 == pytest.approx(60 / 50.4 * load_kw.mean())
    asked = first.city_results.grid_hourly["demand_kwh"][:24].to_numpy()
    assert asked == pytest.approx(load_kw[:24] * (1 + first.results[0].demand_shock))


def test_tokens_become_plants_and_they_are_the_only_supply(first):
    results, gw = first.city_results, first.results[0].gw
    plants = {row["kind"]: row for row in results.buildings.filter(rung="none").to_dicts()}
    assert plants.keys() == {"gas_plant", "nuclear_plant", "wind_farm", "battery"}
    assert plants["gas_plant"]["output_kwh_day"] == pytest.approx(gw["natural_gas"] * 24e6)
    assert plants["wind_farm"]["output_kwh_day"] == pytest.approx(
        gw["onshore_wind"] * 24e6 * 0.47, rel=0.02
    )
    assert plants["battery"]["stores_kwh"] == pytest.approx(gw["battery"] * 4e6)
    assert results.city_monthly["month"][-1] == date(2031, 12, 1)
    assert_books_balance(results)


def test_a_town_whose_plants_retire_goes_dark_and_loses_jobs(opening, first):
    dark = opening.play(*END)
    (lit, unlit) = (game.view()["city"]["stages"][0] for game in (first, dark))
    assert unlit["lost_load_hours"] == 24 * (5 * 365 + 1) > 10 * lit["lost_load_hours"]
    assert unlit["jobs"] < lit["jobs"] / 2
    assert min(unlit["dark_hours"]) > max(lit["dark_hours"])
    assert opening.view()["city"]["stages"] == []


def test_dearer_supply_raises_bills(opening, first):
    lean = opening.play(*KEEP, "build onshore_wind 2", *END)
    lavish = opening.play(*KEEP, "build onshore_wind 2", "buy build 10", "build battery 14", *END)
    burdens = [game.lived[0].energy_burden for game in (lean, lavish, first)]
    assert burdens[1][0] > burdens[0][0]
    assert burdens[2][0] > burdens[2][4]


def test_a_save_replays_the_town_and_a_retired_plant_is_gone(first, tmp_path):
    save_game(first, tmp_path / "game.json")
    loaded = load_game(tmp_path / "game.json")
    assert loaded.view() == first.view()
    done = loaded.play(*END)
    assert "gas_plant" not in done.city_results.buildings.filter(pl.col("rung") == "none")["kind"]
    assert debrief(done, seeds=2).score == done.score


def test_a_save_opens_no_file_that_it_names(opening, tmp_path):
    save = json.loads(save_text(opening))
    save["city"]["grid"]["weather"] = str(tmp_path / "missing.csv")
    assert replay(parse_save(json.dumps(save), "f"), "f").view() == opening.view()


def test_a_town_that_draws_nothing_is_refused():
    with pytest.raises(InputError, match="no game to play"):
        new_city_game(load_scenario("baseline", {"city.residents": 0}))
