"""Each rule of the game, with expected values worked out from the rule book."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from city_sim import InputError
from city_sim.planning import IllegalMoveError, Year, new_game
from city_sim.planning.scoring import points
from tests.planning.boards import ALWAYS_BACKLASH, CALM, PASS, board, card, finish, flat_game

KEEP = ("maintain natural_gas 3", "maintain nuclear")
ANGRY = CALM | {"backlash_chance": ALWAYS_BACKLASH}


def test_five_stages_of_tokens_and_three_points_for_each_budget_token():
    game, handed_out = flat_game(), []
    while not game.is_over:
        assert game.score == 0
        handed_out.append(game.position.build)  # the unspent ones are not carried over
        game = game.play(*PASS)
    assert (handed_out, game.score) == ([10, 10, 10, 11, 12], 15)
    assert finish(flat_game().play("buy build 4", "buy shaping")).score == 6


def test_purchases():
    now = flat_game().play("buy build", "commit", "buy shaping").position
    assert (now.budget, now.shaping) == (3, 3)
    assert flat_game().play("buy build 4").position.build == 14
    assert flat_game().play("buy shaping", *PASS, "buy shaping").position.shaping == 4


def test_a_stage_scores_reliability_and_clean_share():
    # 10 GW of nuclear and 40 GW of wind at half power serve 30 of the 50 GW.
    (result,) = flat_game().play(*KEEP, "build onshore_wind 4", *PASS).results
    assert (result.reliability_pct, result.clean_share_pct) == pytest.approx((100, 60))
    assert (result.reliability_points, result.clean_points) == (5, 5)
    (result,) = flat_game(load_gw=51).play("maintain natural 2", "maintain nuclear", *PASS).results
    assert (result.reliability_pct, result.clean_share_pct) == pytest.approx((5_000 / 51, 20))
    assert (result.reliability_points, result.clean_points) == (2, 0)


@pytest.mark.parametrize(
    ("stage", "reliability", "clean", "expected"),
    [
        (0, 99.896, 59.96, (5, 5)),
        (0, 99.894, 59.94, (4, 4)),
        (1, 99.0, 63.0, (3, 2)),
        (3, 97.0, 80.0, (1, 1)),
        (4, 96.99, 89.9, (0, 0)),
        (4, 100, 99.84, (5, 4)),
    ],
)
def test_percentages_are_rounded_before_they_meet_a_threshold(stage, reliability, clean, expected):
    assert points(board(), stage, reliability, clean) == expected


def test_what_is_not_maintained_retires_for_good():
    game = flat_game().play("maintain natural_gas 2", *PASS)
    assert game.results[0].retired_gw == {"natural_gas": 20, "nuclear": 10}
    assert game.play("maintain natural_gas 5").portfolio["natural_gas"] == 40
    assert card(game, "natural_gas")["gw_per_token"] == 20
    with pytest.raises(IllegalMoveError, match="Nuclear is retired for good"):
        game.play("maintain nuclear")


def test_new_plants_run_at_once_and_need_no_upkeep():
    game = flat_game().play("build battery 3", "remove battery", *PASS, *PASS)
    assert [result.gw["battery"] for result in game.results] == [40, 40]


def test_a_towns_fractions_of_a_gw_are_kept_whole():
    cards = {"natural_gas": {"start_gw": 0.027, "gw_per_token": 0.009}}
    game = flat_game(load_gw=0.02, cards=cards).play("maintain natural_gas 3", *PASS)
    assert "natural_gas" not in game.results[0].retired_gw
    assert game.results[0].reliability_points == 5


def test_clean_firm_opens_in_the_stage_after_its_demonstration():
    game = flat_game().play(*PASS, "commit", "shape demonstration", "simulate")
    assert game.play("build clean_firm 2").portfolio["clean_firm"] == 8
    with pytest.raises(IllegalMoveError, match="locked"):
        flat_game().play(*PASS, "build clean_firm")


def test_experience_divides_by_the_rate_once_for_each_token():
    steady = CALM | {"learning_rate": 0, "learning_floor": 0.03}
    game = flat_game(steady).play("build solar_pv 4", *PASS)
    assert game.results[0].learnt_gw_per_token == pytest.approx({"solar_pv": 15 / 0.97**4})
    assert game.play("build solar_pv").portfolio["solar_pv"] == pytest.approx(60 + 15 / 0.97**4)
    rounded = flat_game(steady, whole_gw_per_token=True).play("build solar_pv 4", *PASS)
    assert card(rounded, "solar_pv")["gw_per_token"] == 17


def test_backlash_blocks_one_stage_and_closes_an_existing_plant():
    game = flat_game(ANGRY).play("maintain natural_gas 3", "build onshore_wind", *PASS)
    assert game.results[0].backlash == ("natural_gas", "onshore_wind")
    for move in ("maintain natural_gas", "build onshore_wind"):
        with pytest.raises(IllegalMoveError, match="blocked by social backlash"):
            game.play(move)
    game = game.play(*PASS)
    assert (game.results[1].gw["natural_gas"], game.results[1].gw["onshore_wind"]) == (0, 10)
    assert card(game, "onshore_wind")["closed"] is None


def test_a_disaster_halves_what_it_hits_for_four_weeks():
    certain = CALM | {"disaster_chance": [1] * 5, "outage_chance": 1}
    game = flat_game(certain, weeks=8).play(*KEEP, *PASS)
    assert game.results[0].unserved_mwh == pytest.approx((50 - 35) * 1_000 * 4 * 168)
    first = game.results[0].disaster.first_week
    dark_weeks = np.flatnonzero(game.outcome(1).dispatch.unserved_mw[::168]) + 1
    assert dark_weeks.tolist() == [first, first + 1, first + 2, first + 3]


def test_a_shock_scales_every_hour_and_the_simulator_knows_nothing_of_it():
    game = flat_game(CALM | {"demand_deviation": 0.05}, load_gw=100).play(*KEEP)
    assert game.trial().dispatch.reliability_pct == pytest.approx(70)
    assert game.trial({"natural_gas": 100}).reliability_points == 5
    (result,) = game.play(*PASS).results
    assert result.demand_shock != 0
    assert result.reliability_pct == pytest.approx(70 / (1 + result.demand_shock))


def test_the_clean_penalty_changes_the_dispatch():
    cards = {"nuclear": {"start_gw": 50, "technology": {"cost_usd_per_mwh": 90}}}
    games = [flat_game(cards=cards, clean_penalty_usd_per_mwh=usd) for usd in (0, 200)]
    results = [g.play("maintain natural 3", "maintain nuclear 5", *PASS).results[0] for g in games]
    assert [result.clean_share_pct for result in results] == pytest.approx([50, 60])


def test_the_originals_selling_relicensing_and_last_backlash():
    game = flat_game(build_sold_per_budget=3).play("sell 9", *PASS, "sell 6")
    assert (game.position.budget, game.position.build) == (10, 4)
    with pytest.raises(IllegalMoveError, match="Selling stops at 10"):
        game.play("sell")
    game = flat_game(cards={"nuclear": {"gw_per_token": 9, "relicensing_stage": 2}})
    games = [game, game.play(*PASS), game.play(*PASS * 2)]
    assert [card(each, "nuclear")["gw_per_token"] for each in games] == [9, 5, 9]
    moves = (*KEEP, "build battery", "build solar_pv", *PASS)
    scores = [
        flat_game(ANGRY, stages=1, final_backlash_points=n).play(*moves).score for n in (0, 2)
    ]
    assert scores == [20, 16]


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ("build battery 11", "You have 10 Build tokens, not 11"),
        ("build battery 0", "whole numbers from 1"),
        ("build battery -2", "whole numbers from 1"),
        ("build battery 1.5", "whole numbers from 1"),
        ("build wind", "onshore_wind or offshore_wind"),
        ("biuld battery", "Did you mean build"),
        ("build", "build RESOURCE"),
        ("remove battery", "has 0 tokens on it"),
        ("buy build 3", "come 2 to a Budget token"),
        ("buy build 12", "costs 6 Budget tokens"),
        ("buy build 10; buy shaping", "you have none"),
        ("buy shaping; buy shaping", "Only one Shaping token"),
        ("sell 3", "cannot be sold"),
        ("shape benefits", "First end the Resource Phase"),
        ("simulate", "First end the Resource Phase"),
        ("commit; build battery", "Resource Phase is over"),
        ("commit; shape benefits; shape benefits", "already taken"),
        ("commit; shape benefits; shape resilience; shape innovation", "no Shaping token"),
        ("commit; simulate;" * 5 + "commit", "The game is over"),
    ],
)
def test_an_illegal_move_is_refused_in_plain_words(moves, words):
    *legal, illegal = moves.split(";")
    game = flat_game().play(*legal)
    with pytest.raises(IllegalMoveError, match=words):
        game.play(illegal)


def test_moves_may_be_typed_loosely():
    game = flat_game().play(
        " BUILD  2 Utility Solar", "build natural-gas", "commit", "shape Climate"
    )
    assert game.moves == (
        "build solar_pv 2",
        "maintain natural_gas 1",
        "commit",
        "shape resilience",
    )


VERBS = ["build", "remove", "buy", "sell", "shape", "commit", "simulate", "commit", "simulate"]
NOUNS = ["", "", "natural", "nuclear", "clean", "onshore", "build", "shaping", "demo", "benefits"]
MOVES = st.tuples(*map(st.sampled_from, (VERBS, NOUNS, ["", "", "2", "3"]))).map(" ".join)


@settings(max_examples=40)
@given(st.lists(MOVES | st.text(max_size=12), min_size=30, max_size=120))
def test_no_text_breaks_a_game_or_changes_the_one_before(texts):
    game = opening = flat_game({}, build_sold_per_budget=3)
    for text in texts:
        earlier, seen = game, game.view()
        with suppress(IllegalMoveError):
            game = game.play(text)
        now = game.position
        assert earlier.view() == seen
        assert min(now.build, now.budget, now.shaping, *now.tokens) >= 0
    assert opening.play(*game.moves) == game


def test_the_view_is_the_same_whatever_is_hidden():
    secret = flat_game({"outage_chance": 0.123, "demand_deviation": 0.2}, seed=987_654).play(*KEEP)
    assert secret.view() == flat_game().play(*KEEP).view()
    played = secret.play(*PASS)
    assert json.loads(json.dumps(played.view())) == played.view()
    assert "987654" not in json.dumps(played.view()) + repr(played)


def test_a_coming_stages_year_can_be_supplied_from_outside():
    game, lighter = flat_game().play(*KEEP, *PASS), Year(np.full(168, 8_000.0))
    assert game.with_year(2, lighter).play(*KEEP, *PASS).results[1].clean_share_pct == 100
    with pytest.raises(InputError, match="still to be played"):
        game.with_year(1, lighter)


def test_generated_years_peak_where_the_board_says():
    forecasts = new_game("standard").view()["forecasts"]
    assert [each["peak_gw"] for each in forecasts] == pytest.approx([100, 115, 130, 140, 180])
    assert forecasts[0]["mean_gw"] == pytest.approx(50.4, abs=0.2)


def test_rounding_to_whole_gw_neither_bars_nor_multiplies_a_small_plant():
    cards = {
        "battery": {"gw_per_token": 0.3},
        "nuclear": {"gw_per_token": 0.1, "relicensing_stage": 2},
    }
    game = flat_game(cards=cards, whole_gw_per_token=True)
    game = game.play("build battery", "maintain nuclear", *PASS)
    assert 0.3 < card(game, "battery")["gw_per_token"] < 0.33
    assert card(game, "nuclear")["gw_per_token"] == 0.1
