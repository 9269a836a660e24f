import json
from datetime import date

import polars as pl
import pytest

from city_sim import InputError, load_scenario
from city_sim.cli.plan.wording import score_text, stage_text
from city_sim.planning import debrief, load_board, load_game, new_city_game, save_game
from city_sim.planning.on_city.figures import dark_hours_a_year
from city_sim.planning.saves import parse_save, replay, save_text
from city_sim.planning.town_record import why_some_go_dark_first
from city_sim.scenario.scenario import setup_of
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


def test_the_town_is_described_as_it_opens_and_by_its_own_dates(opening):
    view = opening.view()
    assert view["city"]["opening"]["residents"] == 600
    assert "2050" in opening.board.description
    assert "2050" not in view["description"]
    assert "The first opens in 2027, and the last in 2032." in view["description"]


def test_dark_hours_are_those_of_households_with_a_home():
    # Half are homeless in the second month, so the table's 10 hours are 20 for those at home.
    months = {"households": [4, 4, 2], "homeless": [0, 2, 2], "dark_hours": [10.0, 10.0, 0.0]}
    assert dark_hours_a_year(pl.DataFrame(months)) == 12 * 15
    assert dark_hours_a_year(pl.DataFrame(months).tail(1)) is None
    assert "The richest fifth lost the most" in why_some_go_dark_first([None, 1, 1, 2, 3])
    assert why_some_go_dark_first([0.0] * 5) == ""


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
    # Every home is dark in every hour, however many of a fifth have lost theirs.
    assert unlit["homeless"] > 0
    assert unlit["dark_hours"] == pytest.approx([24 * (5 * 365 + 1) / 5] * 5, rel=0.03)
    assert "-0.0" not in stage_text(dark, dark.results[0]) + score_text(dark)
    assert opening.view()["city"]["stages"] == []


def test_dearer_supply_raises_bills(opening, first):
    lean = opening.play(*KEEP, "build onshore_wind 2", *END)
    lavish = opening.play(*KEEP, "build onshore_wind 2", "buy build 10", "build battery 14", *END)
    burdens = [game.lived[0].energy_burden for game in (lean, lavish, first)]
    assert burdens[1][0] > burdens[0][0]
    assert burdens[2][0] > burdens[2][4]


def village(stages=1, **settings):
    board = load_board("standard")
    town = load_scenario("baseline", {"city.residents": 300} | settings)
    return new_city_game(town, board.model_copy(update={"stages": board.stages[:stages]}), seed=4)


@pytest.mark.parametrize("term_years", [2, 20])
def test_tariffs_add_only_the_cost_of_supply_to_the_scenarios_own(term_years):
    def tariffs_and_results(*events):
        game = village(events=list(events), **{"params.treasury.bond_term_years": term_years})
        results = game.play(*KEEP, "build onshore_wind 4", *END).city_results
        reviews = setup_of(results.scenario).events[-5:]
        return [each.changes["home_power_usd_per_kwh"] for each in reviews], results

    plain, results = tariffs_and_results()
    listed = setup_of(results.scenario).listed_buildings()
    upkeep = 12 * sum(plant.upkeep_usd for _, plant in listed)
    for year, tariff in enumerate(plain, 2027):
        in_year = pl.col("month").dt.year() == year
        bills = results.budget_monthly.filter(
            in_year, pl.col("line").is_in(["Fuel Purchases", "Debt Service"])
        )
        cost = bills["paid_usd"].sum() + bills["missed_usd"].sum() + upkeep
        kwh = results.grid_monthly.filter(in_year)["demand_kwh"].sum()
        assert tariff == round(0.165 + cost / kwh - 0.04, 4)

    # Both come too late to change the town's demand before the last review.
    loan = {"on": "2031-12-01", "kind": "bond", "amount_usd": 1e8}
    rise = {"on": "2031-12-31", "kind": "policy", "set": {"home_power_usd_per_kwh": 0.265}}
    assert tariffs_and_results(loan, rise)[0] == pytest.approx([*plain[:4], plain[4] + 0.1])


@pytest.mark.parametrize("start", ["2027-01-01", "2027-07-01"])
def test_the_scenarios_own_demand_shocks_are_in_the_forecast(start):
    shocks = [
        {"on": "2027-08-01", "kind": "demand_shock", "change": 1, "days": 2},
        {"on": "2028-01-03", "kind": "demand_shock", "change": 0.5},
    ]
    calm, shocked = village(2, start=start), village(2, start=start, events=shocks)
    first, second = (a.load_mw / b.load_mw for a, b in zip(shocked.years, calm.years, strict=True))
    by_day = [1.0] * 364
    by_day[212:214] = 2, 2
    if start == "2027-07-01":
        by_day[2:181] = [1.5] * 179
    assert first[::24] == pytest.approx(by_day)
    assert second == pytest.approx(1.5)
    assert shocked.board == calm.board


def test_only_plants_are_left_out_or_retired_whatever_things_are_named():
    listed = [building("hospital", name="nuclear"), building("rooftop_solar", name="hospital")]
    done = village(2, buildings=listed).play(*KEEP, *END, KEEP[0], *END)
    kinds = done.city_results.buildings["kind"].to_list()
    unlisted = village().city_results.buildings["kind"].to_list()
    assert kinds.count("hospital") == unlisted.count("hospital") + 1
    assert not {"nuclear_plant", "rooftop_solar"} & set(kinds)


def test_a_town_that_would_outlive_the_calendar_is_refused():
    with pytest.raises(InputError, match="must start by 2994"):
        village(start="2995-01-01", years=1)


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
