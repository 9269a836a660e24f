"""What earlier releases wrote still opens. The samples beside this file are never rewritten.

`expected-1.json` holds the figures that 0.1.0 gave for them.
"""

import json
import shutil
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from city_sim import City, Company, Household, InputError, load_results, load_scenario
from city_sim.cli.reading import export_tables, print_story, write_report
from city_sim.planning import load_game
from tests.helpers import assert_books_balance, flow_usd
from tests.planning.web.driving import serving, words
from tests.stored.subclasses import CLASSES, Diarist, Thrifty

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected-1.json").read_bytes())
RUNS = ("run-1", "run-1-events", "run-1-subclasses")


def copy_of(name, tmp_path):
    return Path(shutil.copytree(HERE / name, tmp_path / name))


def assert_as_it_was(city, name):
    expected = EXPECTED[name]
    assert city.frames.people.height == expected["people"]
    for kind in (Household, Company):
        cash_usd = sum(each.cash_usd for each in city.agents_by_type[kind])
        assert round(cash_usd, 2) == expected[f"{kind.__name__.lower()}_cash_usd"]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_folder_opens_with_every_value_that_it_holds(name):
    results = load_results(HERE / name)
    summary = json.loads((HERE / name / "run.json").read_bytes())["summary"]
    assert summary.items() <= results.summary.items()
    assert load_scenario(HERE / name / "scenario.toml").months == summary["months"]
    for path in (HERE / name).glob("*.parquet"):
        stored = pl.read_parquet(path)
        assert_frame_equal(results.tables[path.stem][stored.columns], stored, check_exact=True)


def test_a_run_folder_is_reported_exported_and_explained(tmp_path, capsys):
    folder = copy_of("run-1-events", tmp_path)
    write_report(folder, None, force=False)
    assert "A year of events" in (folder / "report.html").read_text(encoding="utf-8")
    export_tables(folder, "csv", None, force=False)
    results = load_results(folder)
    assert {path.stem for path in folder.glob("csv/*.csv")} == results.tables.keys()
    assert pl.read_csv(folder / "csv/city_monthly.csv")["residents"][-1] == 297
    closed = results.companies.filter(close_reason="event")["id"].item()
    print_story(folder, "company", closed, None)
    assert "2027-02-01" in capsys.readouterr().out
    print_story(folder, "household", results.households_monthly["id"][0], None)
    assert "A household of" in capsys.readouterr().out


def test_an_hourly_run_goes_on():
    stored, resumed = load_results(HERE / "run-1"), City.resume(HERE / "run-1").run(2)
    assert_frame_equal(resumed.grid_hourly.head(31 * 24), stored.grid_hourly)
    assert resumed.grid_hourly.height == (31 + 28 + 31) * 24
    assert_books_balance(resumed)


def test_a_stopped_run_goes_on_with_its_policies_bonds_orders_and_events(tmp_path):
    city = City.resume(HERE / "run-1-events")
    assert_as_it_was(city, "run-1-events")
    city.add_event("bond", on="2027-08-02", amount_usd=1e9)  # enough for the order that waits
    results = city.run()
    assert results.city_monthly.height == 8
    assert_books_balance(results)
    # $200,000 and $50,000 over 20 years at 4% cost $1,211.96 and $302.99 a month.
    assert flow_usd(results, "debt_service")[3] == 1_514.95
    assert flow_usd(results, "basic_income")[3] > 0
    assert flow_usd(results, "new_buildings")[7] == 600_000_000
    solar = results.buildings.filter(kind="solar_farm", output_kwh_day=500)
    assert solar["works_from"].to_list() == [date(2027, 4, 5)]
    assert results.log.filter(
        pl.col("text").str.contains("Tech boom"), date=date(2027, 5, 1)
    ).height
    city.save(tmp_path, report=False)
    assert_frame_equal(City.resume(tmp_path).results.fifths_monthly, results.fifths_monthly)


def test_a_run_with_subclasses_goes_on_with_their_state():
    folder, expected = HERE / "run-1-subclasses", EXPECTED["run-1-subclasses"]
    with pytest.raises(InputError, match="Thrifty"):
        City.resume(folder)
    city = City.resume(folder, agent_classes=CLASSES)
    assert_as_it_was(city, "run-1-subclasses")
    assert city.note == {"by": "a test", "tries": [1, 2]}
    assert city.random.random() == expected["next_random"]
    states = {
        str(each.id): [each.thrift, each.budgets_usd] for each in city.agents_by_type[Thrifty]
    }
    assert {key: states[key] for key in expected["thrift"]} == expected["thrift"]
    assert_books_balance(city.run())
    assert max(each.diary["days"] for each in city.agents_by_type[Diarist]) == 31 + 28 + 31 + 30


def test_a_saved_game_keeps_its_score():
    game = load_game(HERE / "game-1.json")
    assert (game.is_over, game.score) == (True, 65)


def test_a_game_on_a_city_opens_with_all_its_moves():
    game, expected = load_game(HERE / "game-1-city.json"), EXPECTED["game-1-city.json"]
    assert list(game.moves) == json.loads((HERE / "game-1-city.json").read_bytes())["moves"]
    assert [result.points for result in game.results] == expected["points"]
    assert [result.demand_shock for result in game.results] == expected["demand_shocks"]
    assert (game.score, game.is_over) == (expected["score"], False)
    assert [each["last_year"] for each in game.view()["city"]["stages"]] == [2031, 2036]


def test_a_class_is_served_with_its_links_and_games(tmp_path):
    folder = copy_of("class-1", tmp_path)
    roster = json.loads((folder / "roster.json").read_bytes())
    for name, expected in EXPECTED["class-1"].items():
        game = load_game(folder / "saves" / name)
        assert {"score": game.score, "moves": len(game.moves), "is_over": game.is_over} == expected
    with serving(folder, 3) as lesson:
        ranking = words(lesson.client.get(f"/watch/{roster['lesson']['watch_key']}"))
        assert "Équipe Soleil Finished 28" in ranking
        marks = lesson.client.get(f"/host/{roster['host_key']}/teams.csv").text
        assert all(f"/play/{seat['key']}" in marks for seat in roster["seats"])
        lesson.team(1).play("commit", "simulate")
    assert load_game(folder / "saves" / f"{roster['seats'][1]['id']}.json").is_over
