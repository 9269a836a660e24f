"""A player is told before losing anything, and can take a slip back."""

import re
from pathlib import Path

from city_sim.planning import advise, new_game
from tests.planning.web.driving import SEED, SMALL_BOARD, Player, serving, words

PASS = ("commit", "simulate")


def ask_and_wait(served, player):
    player.send(tool="hint")
    served.room.served(served.room.roster.seats[0]).hint.advice.result()
    return words(player.get())


def test_tokens_beyond_a_plant_s_need_are_shown_and_asked_about(alone):
    player = alone.new_game()
    assert "6 tokens wasted" in words(player.play("maintain natural_gas 3", "maintain nuclear 7"))
    assert "6 tokens on it will do nothing" in words(player.send(move="commit"))
    assert len(player.moves()) == 2


def test_a_shaping_token_shows_its_price_and_can_be_returned(alone):
    player = alone.new_game()
    assert "Buy 2 Build for 1 Budget costs 3 points" in words(player.get())
    assert "Buy 1 Shaping for 1 Budget costs 3 points" in words(player.play("commit"))
    assert "2 Shaping tokens still to spend" in words(player.send(move="buy shaping"))
    player.play("shape benefits", "shape resilience")
    assert "4 Budget" in words(player.send(move="buy shaping"))
    assert "5 Budget" in words(player.send(tool="undo"))
    assert player.send(tool="undo").status_code == 400
    assert player.moves() == ("commit", "shape benefits", "shape resilience")


def test_the_last_stage_offers_only_what_can_do_something(alone):
    player = alone.new_game()
    assert "A backlash would retire it for good" in words(player.get())
    player.play(*PASS * 4)
    assert "backlash no longer matters" in words(player.get())
    page = player.play("commit")
    assert re.findall(r'value="((?:shape|buy) \w+)"', page.text) == ["shape resilience"]
    assert "carry over" not in words(page)
    assert "a Shaping token left for Climate Resilience" in words(player.send(move="simulate"))
    player.play("shape resilience")
    assert player.send(move="simulate").url.path.endswith("/stage/5")


def test_a_move_resent_after_an_undo_is_not_played_again(alone):
    player = alone.new_game()
    first = {"turn": player.turn(), "move": "buy build"}
    alone.client.post(player.link, data=first)
    player.send(tool="undo")
    assert alone.client.post(player.link, data=first).status_code == 409
    assert player.moves() == ()


def test_undo_brings_back_the_layout_that_the_advisor_s_replaced(tmp_path, small_board):
    own = ("build solar_pv 4", "maintain natural_gas 1")
    with serving(tmp_path / "games", board=small_board) as served:
        player = served.new_game(board="")
        player.play(*own)
        ask_and_wait(served, player)
        for _ in range(2):
            player.send(tool="follow")
        assert player.moves() != own
        player.play("buy build")
    with serving(tmp_path / "games") as served:
        player = Player(served.client, player.link)
        for _ in range(2):
            player.send(tool="undo")
        assert player.moves() == own


def test_a_hint_lasts_through_the_shaping_phase(tmp_path, small_board):
    Path(small_board).write_text(f"{SMALL_BOARD}disaster_chance = [1]\n")
    assert "shape resilience" in advise(new_game(small_board)).moves
    with serving(tmp_path / "games", board=small_board) as served:
        player = served.new_game(board="")
        ask_and_wait(served, player)
        player.send(tool="follow")
        shown = words(player.play("commit"))
        assert "Advisor Take Climate Resilience" in shown
        assert "other moves" not in shown
        assert "Take Climate Resilience (done)" in words(player.play("shape resilience"))


def test_a_hint_owns_up_when_the_player_has_built_something_else(tmp_path, small_board):
    with serving(tmp_path / "games", board=small_board) as served:
        player = served.new_game(board="")
        ask_and_wait(served, player)
        assert "This advice was for other moves" in words(player.play("commit"))
        assert "other moves" not in ask_and_wait(served, player)


def test_a_save_in_mid_game_is_called_a_bookmark(tmp_path, small_board):
    with serving(tmp_path / "games", board=small_board) as served:
        player = served.new_game(board="")
        assert "Save (bookmark)" in words(player.get())
        assert "-bookmark.json" in player.get("/save").headers["content-disposition"]
        player.play(*PASS)
        assert "bookmark" not in words(player.get())
        assert "bookmark" not in player.get("/save").headers["content-disposition"]


def test_the_simulator_shows_the_hour_that_an_empty_battery_leaves_short(alone):
    gw = {"natural_gas": 0, "nuclear": 10, "solar_pv": 200, "onshore_wind": 150, "battery": 100}
    done = new_game(seed=SEED).trial(gw).dispatch
    assert round(done.reserve_margin_pct, 1) == 14.4
    player = alone.new_game()
    shown = words(player.get("/simulator", **{f"size.{name}": size for name, size in gw.items()}))
    assert f"({(done.unserved_mw / done.year.load_mw).max():.1%}) goes unserved" in shown
    assert "14.4%" not in shown
    assert "all is served" in words(player.get("/simulator", **{"size.natural_gas": 200}))
