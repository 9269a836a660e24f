import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from city_sim.core.errors import InputError
from city_sim.planning import advise, load_game, new_game
from city_sim.planning.saves import save_text
from tests.planning.web.driving import BUILDING, SEED, WHOLE_GAME, Player, serving, words


def test_a_finished_game_downloads_as_the_terminal_would_save_it(alone):
    player, expected = alone.new_game(), new_game(seed=SEED).play(*WHOLE_GAME)
    player.play(*WHOLE_GAME)
    assert player.get("/save").text == save_text(expected)
    assert f"Final score: {expected.score} of 65" in words(player.get())
    assert str(SEED) in words(player.get())


def test_a_move_sent_many_times_at_once_is_played_once(alone):
    player = alone.new_game()
    form = {"turn": player.turn(), "move": "buy build"}
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: alone.client.post(player.link, data=form), range(6)))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 5
    assert player.moves() == ("buy build 2",)


def test_losses_and_shaping_wait_for_confirmation(alone):
    player = alone.new_game()
    asked = words(player.send(move="commit"))
    assert "60 GW of Natural gas will retire for good" in asked
    assert "10 unspent Build tokens will be lost" in asked
    player.play("commit")
    assert "cannot be changed later" in words(player.send(move="shape benefits"))
    assert player.moves() == ("commit",)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"move": "build solar_pv 11"}, "You have 10 Build tokens, not 11"),
        ({"move": "build clean_firm"}, "locked"),
        ({"move": "shape benefits"}, "First end the Resource Phase"),
        ({"move": "<b>"}, "'<b>' is not a move"),
        ({"tool": "undo"}, "nothing to undo"),
        ({"tool": "follow"}, "no hint"),
    ],
)
def test_a_refused_move_says_why_and_changes_nothing(alone, fields, cause):
    player = alone.new_game()
    answer = player.send(**fields)
    assert answer.status_code == 400
    assert cause in words(answer)
    assert player.moves() == ()


def test_a_restart_keeps_the_game_and_undo_stops_at_the_stage_s_opening(tmp_path):
    first_stage = (*BUILDING, "commit", "simulate")
    with serving(tmp_path) as served:
        player = served.new_game()
        before = player.play(*first_stage, "buy build 2").text
    with serving(tmp_path) as served:
        player = Player(served.client, player.link)
        assert player.get().text == before
        assert player.send(tool="undo").status_code == 200
        assert player.send(tool="undo").status_code == 400
    (path,) = (tmp_path / "saves").iterdir()
    assert load_game(path).moves == first_stage


def test_a_move_that_cannot_be_saved_is_not_played(alone, monkeypatch):
    def fail(*_):
        raise InputError("The disk is full.")

    player = alone.new_game()
    monkeypatch.setattr("city_sim.planning.web.games.served.save_game", fail)
    assert "The disk is full" in words(player.send(move="buy build"))
    assert player.moves() == ()


def test_the_simulator_gives_the_exact_dispatch_of_any_portfolio(alone):
    player = alone.new_game()
    done = new_game().trial({"natural_gas": 55.5, "solar_pv": 40}).dispatch
    sizes = {"size.natural_gas": "55.5", "size.solar_pv": "40", "size.nuclear": ""}
    shown = words(player.get("/simulator", **sizes))
    assert f"Demand served {done.reliability_pct:.2f}%" in shown
    assert f"Clean share {done.clean_share_pct:.1f}%" in shown
    assert f"Unserved {done.unserved_mwh / 1000:,.0f} GWh" in shown
    assert f"Week {done.worst_week}, by the hour" in shown
    assert "Week 3, by the hour" in words(player.get("/simulator", week="3"))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"size.battery": "lots"}, 'Battery: "lots" is not a number'),
        ({"size.battery": "-1"}, "Battery must be from 0"),
        ({"week": "53"}, "weeks 1 to 52"),
    ],
)
def test_the_simulator_names_a_bad_entry(alone, query, cause):
    answer = alone.new_game().get("/simulator", **query)
    assert answer.status_code == 400
    assert cause in words(answer)


def test_a_hint_is_the_advisor_s_and_following_it_ends_no_phase(tmp_path, small_board):
    advised = advise(new_game(small_board)).moves
    with serving(tmp_path / "games", board=small_board) as served:
        player = served.new_game(board="")
        player.play("build solar_pv 5")
        player.send(tool="hint")
        served.room.served(served.room.roster.seats[0]).hint.advice.result()
        shown = words(player.get())
        assert "for 60 MW in all" in shown
        assert "GW" not in shown
        player.send(tool="follow")
        assert player.moves() == advised[: advised.index("commit")]


def test_a_save_from_mid_game_holds_no_secret_and_loads_with_the_same_luck(alone):
    player = alone.new_game()
    player.play(*BUILDING, "commit")
    saved = player.get("/save")
    assert saved.json().keys() == {"format_version", "kind", "game", "moves"}
    assert player.link.rpartition("/")[2] not in saved.text
    copy = alone.load(saved.content)
    assert copy.link != player.link
    shock = new_game(seed=SEED).play("commit", "simulate").results[0].demand_shock
    for each in (player, copy):
        assert f"Demand was {abs(shock):.1%}" in words(each.play("simulate"))


def test_a_save_from_the_terminal_loads_in_any_encoding(alone):
    game = new_game("hard", 5).play("build battery 2")
    assert alone.load(save_text(game).encode("utf-16")).moves() == game.moves


def _edited(**changes):
    return json.dumps(json.loads(save_text(new_game())) | changes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\0", "not text"),
        ("[" * 9999, "not a saved game"),
        ("{}", "holds no board"),
        (_edited(moves=["simulate"]), "cannot be played"),
        (_edited(format_version=99), "Upgrade"),
        (_edited(data_fingerprint="abc"), "outside data"),
        ('{"kind": "bookmark", "game": "../roster", "moves": []}', "folder where that game began"),
        ('{"kind": "bookmark", "format_version": 2}', "Upgrade"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_upload_names_its_fault_and_adds_no_game(alone, content, cause):
    answer = alone.upload(content)
    assert answer.status_code == 400
    assert "mine.json" in words(answer)
    assert cause in words(answer)
    assert alone.room.roster.seats == ()


def test_the_form_cannot_name_a_file(alone, small_board):
    for fields in ({"board": small_board}, {"board": "standard", "town": small_board}):
        assert "not on offer" in words(alone.host("new", **fields))


def test_a_damaged_save_spoils_only_its_own_game_and_is_not_quoted(tmp_path, caplog):
    with serving(tmp_path) as served:
        links = [served.new_game().link for _ in range(2)]
    path = min((tmp_path / "saves").iterdir())
    path.write_text(_edited(seed=-424242))
    with serving(tmp_path) as served:
        damaged, sound = map(served.client.get, links)
    assert (damaged.status_code, sound.status_code) == (500, 200)
    assert "424242" in caplog.text
    assert "424242" not in damaged.text
