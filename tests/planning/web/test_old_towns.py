"""Games on a town that another version saved: they open whole, keep their scores, and own up."""

import json
import shutil
from pathlib import Path

import pytest

from city_sim import InputError
from city_sim.planning import load_game, save_game
from city_sim.planning.on_city import game as on_city
from city_sim.planning.saves import parse_save, replay, save_text
from tests.planning.web.driving import serving, words

STORED = Path(__file__).parents[2] / "stored"
OLD = json.loads((STORED / "game-1-city.json").read_bytes())


@pytest.fixture(scope="module")
def old():
    """Two of its three stages are played."""
    return load_game(STORED / "game-1-city.json")


def opened(save):
    return replay(parse_save(json.dumps(save), "a.json"), "a.json")


def test_a_save_with_no_results_says_so_even_once_saved_again(old, tmp_path, caplog):
    assert list(old.moves) == OLD["moves"]
    assert "2 stages had to be played again" in old.differences[0]
    save_game(old, tmp_path / "a.json")
    assert load_game(tmp_path / "a.json").view() == old.view()
    assert old.differences[0] in caplog.text
    assert opened(OLD | {"moves": OLD["moves"][:5]}).differences == ()


def test_saved_results_stand_when_the_town_runs_differently(old):
    save = json.loads(save_text(old))
    assert (save["format_version"], len(save["record"]["stages"])) == (2, 2)
    save["city"]["params"]["energy"]["seasonal_demand"] = [2.0] * 12
    game = opened(save)
    assert (game.moves, game.results, game.lived) == (old.moves, old.results, old.lived)
    assert game.replayed_score < game.score == old.score
    said = " ".join(game.differences)
    assert "The town replays differently" in said
    assert f"(saved: {old.results[0].points})" in said
    assert "more demand than the board was cut to" in said
    assert json.loads(save_text(game))["record"] == save["record"]


def test_a_move_that_is_refused_and_a_town_that_fails_cost_no_move(monkeypatch):
    def fail(*_):
        raise InputError("Its plant is too large.")

    monkeypatch.setattr(on_city, "live_the_stage", fail)
    moves = ["build battery 99", *OLD["moves"]]
    game = opened(OLD | {"moves": moves})
    assert (list(game.moves), len(game.results)) == (moves, 2)
    said = " ".join(game.differences)
    assert "move 1, 'build battery 99'. You have 10 Build tokens" in said
    assert "could not be run through stage 1" in said
    assert game.play("commit", "simulate").is_over


def test_a_class_keeps_the_scores_in_its_roster(old, tmp_path):
    folder = shutil.copytree(STORED / "class-1", tmp_path / "class")
    roster = json.loads((folder / "roster.json").read_bytes())
    seat, kept = roster["seats"][0], old.score + 3
    seat["standing"] = {"stage": 3, "phase": "resources", "score": kept}
    path = folder / "saves" / f"{seat['id']}.json"
    path.write_text(json.dumps(OLD))
    (folder / "opening.json").write_text(json.dumps(OLD | {"moves": []}))
    (folder / "roster.json").write_text(json.dumps(roster | {"seats": [seat]}))
    with serving(folder) as lesson:
        team = lesson.team(0)
        said = f"recorded a score of {kept}, which stands. The replay gives {old.score}"
        assert said in words(team.get())
        team.play("commit", "simulate")
        assert "To keep the recorded score +3" in words(team.get())
        final = lesson.room.roster.seats[0].standing.score
        lesson.host("put_back", team=seat["id"], to="2-start")
        assert lesson.room.roster.seats[0].standing.score == old.results[0].points
        lesson.host("restore", team=seat["id"], to="1")
        assert lesson.room.roster.seats[0].standing.score == final
    assert json.loads(path.read_bytes())["record"]["kept_score"] == kept
