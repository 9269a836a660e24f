"""What a player is told before a move, and of a year's worst hour."""

import numpy as np
import pytest

from city_sim.planning import Resource, Year, advise, dispatch
from city_sim.planning.cautions import cautions
from city_sim.planning.moves import parse_move
from city_sim.planning.review.worst_hour import worst_hour
from tests.planning.boards import ALWAYS_BACKLASH, CALM, PASS, card, flat_game

KEEP = ("maintain natural_gas 3", "maintain nuclear 1")


def told(game, move):
    return " ".join(cautions(game, parse_move(game.board, move), "{:g} GW".format))


def test_a_stage_that_wastes_nothing_ends_without_a_question():
    game = flat_game().play(*KEEP, "build battery 6")
    assert told(game, "commit") == told(game.play("commit"), "simulate") == ""


def test_tokens_that_were_paid_for_or_could_be_sold_are_not_lost_in_silence():
    bought = flat_game().play(*KEEP, "buy build 4", "build battery 7", "maintain nuclear 2")
    assert "You paid 1 Budget token (3 points)" in told(bought, "commit")
    selling = flat_game(build_sold_per_budget=3).play(*KEEP)
    assert "would bring 2 Budget tokens (6 points)" in told(selling, "commit")


def test_backlash_is_named_as_the_cause_of_a_retirement():
    game = flat_game(CALM | {"backlash_chance": ALWAYS_BACKLASH}).play(*KEEP, *PASS)
    assert card(game, "nuclear")["closed"].endswith("so it retires for good")
    assert "10 GW of Nuclear will retire for good, because of social" in told(game, "commit")


@pytest.mark.parametrize(
    ("changes", "futile"),
    [
        ({"stages": 2}, []),
        ({"stages": 1}, ["innovation", "demonstration", "benefits"]),
        ({"stages": 1, "final_backlash_points": 2}, ["innovation", "demonstration"]),
        ({"cards": {"clean_firm": {"gw_per_token": 0}}}, ["demonstration"]),
    ],
)
def test_actions_that_can_do_nothing(changes, futile):
    game = flat_game(**changes).play("commit")
    names = [action["name"] for action in game.view()["actions"]]
    assert [name for name in names if "can do nothing" in told(game, f"shape {name}")] == futile


def test_the_advisor_leaves_spare_tokens_off_actions_that_can_do_nothing():
    moves = advise(flat_game(stages=1, shaping_tokens=4), effort=0.1).moves
    assert {move for move in moves if move.startswith("shape")} <= {"shape resilience"}


def test_a_token_bought_in_the_last_stage_is_not_left_unspent_in_silence():
    game = flat_game(stages=1, shaping_tokens=0).play("commit")
    assert told(game, "buy shaping") == ""
    assert "Undo takes that back" in told(game.play("buy shaping"), "simulate")
    assert "no action is left" in told(flat_game(stages=1).play("commit"), "buy shaping")


def week_with_a_gap(hours):
    """100 MW of load, and a plant of 150 MW that stops on day 2 for some hours from 06:00."""
    running = np.ones(168)
    running[30 : 30 + hours] = 0
    store = Resource("store", 1, storage_hours=2, charge_efficiency=1, discharge_efficiency=1)
    year = Year(np.full(168, 100.0), {"plant": running}, (Resource("plant", 10), store))
    return dispatch(year, {"plant": 0.15, "store": 0.125})


def test_the_worst_hour_counts_a_store_only_for_what_it_holds():
    # The store holds 250 MWh. Three hours without the plant need 300, and two need 200.
    short, held = week_with_a_gap(3), week_with_a_gap(2)
    assert short.reserve_margin_pct == held.reserve_margin_pct == pytest.approx(25)
    worst = worst_hour(short)
    assert (worst.week, worst.day, worst.hour in (6, 7, 8)) == (1, 2, True)
    assert worst.margin_mw == worst.margin_pct == pytest.approx(-short.unserved_mw.max())
    assert short.unserved_mwh == pytest.approx(50)
    left_mwh = held.stored_mwh["store"][31]
    assert worst_hour(held).margin_mw == pytest.approx(min(25, left_mwh))
