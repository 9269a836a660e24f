"""What earlier releases wrote still opens. The files beside this one are never rewritten."""

import json
from pathlib import Path

from polars.testing import assert_frame_equal

from city_sim import City, load_results, load_scenario
from city_sim.planning import load_game
from tests.helpers import assert_books_balance

HERE = Path(__file__).parent


def test_a_run_folder_of_format_1_opens_and_goes_on():
    folder = HERE / "run-1"
    stored, summary = load_results(folder), json.loads((folder / "run.json").read_text())["summary"]
    assert summary.items() <= stored.summary.items()
    assert load_scenario(folder / "scenario.toml").months == 1
    resumed = City.resume(folder).run(2)
    assert_frame_equal(resumed.grid_hourly.head(31 * 24), stored.grid_hourly)
    assert_books_balance(resumed)


def test_a_saved_game_of_format_1_keeps_its_score():
    game = load_game(HERE / "game-1.json")
    assert (game.is_over, game.score) == (True, 65)
