"""The bots, risk and the debrief, on boards whose best play is plain."""

from dataclasses import replace
from statistics import NormalDist

import pytest

from city_sim import InputError
from city_sim.planning import advise, assess_risk, debrief, new_game, play_bot
from city_sim.planning.bots.outlook import Outlook
from tests.planning.boards import ALWAYS_BACKLASH, CALM, PASS, finish, flat_game

KEEP = ("maintain natural_gas 3", "maintain nuclear")
SHOCKS = CALM | {"demand_deviation": 0.05}
ONLY_GAS_AND_FIRM = {
    name: {"gw_per_token": 0}
    for name in (
        "nuclear",
        "solar_pv",
        "distributed_solar",
        "onshore_wind",
        "offshore_wind",
        "battery",
    )
}


def test_greedy_spends_every_token_on_this_stage_and_never_trades():
    game = play_bot(flat_game(stages=1, load_gw=60, build_sold_per_budget=3), "greedy")
    (result,) = game.results
    # Ten tokens can be all clean only at 55 GW: nuclear and nine of wind. So one goes on gas.
    assert {name: count for name, count in result.tokens.items() if count} == {
        "natural_gas": 1,
        "nuclear": 1,
        "onshore_wind": 8,
    }
    assert (result.actions, game.position.budget) == (("demonstration", "benefits"), 5)


def test_the_random_bot_plays_legally_and_differently_on_each_seed():
    games = [play_bot(flat_game({}, seed), "random") for seed in range(8)]
    assert all(game.is_over for game in games)
    assert len({game.moves[:6] for game in games}) > 4


def test_the_advisor_invests_for_a_later_stage_and_says_why():
    game = flat_game(stages=2, cards=ONLY_GAS_AND_FIRM, shaping_tokens=0)
    advice = advise(game)
    # Three points for a Shaping token unlock five clean ones: nine tokens build 36 of 50 GW.
    assert advice.moves[-3:] == ("buy shaping", "shape demonstration", "simulate")
    assert any(reason.startswith("Demonstration Program") for reason in advice.reasons)
    assert play_bot(game).score == 5 + 10 + 12


def test_the_advisor_sells_what_it_does_not_need_and_takes_back_bad_tokens():
    game = flat_game(stages=1, load_gw=20, build_sold_per_budget=3).play("build solar_pv 10")
    assert play_bot(game).score == 10 + 3 * 7  # 20 GW needs three tokens, which leaves two lots


@pytest.mark.parametrize(("deviation", "gw"), [(0, 20), (0.2, 30)])
def test_the_advisor_holds_a_reserve_against_shocks(deviation, gw):
    # Each 10 GW costs a point. Going from 20 to 30 saves over two, and from 30 to 40 next to none.
    cards = ONLY_GAS_AND_FIRM | {"natural_gas": {"gw_per_token": 5}}
    rules = {"build_sold_per_budget": 2, "points_per_budget": 1}
    hidden = CALM | {"demand_deviation": deviation}
    game = play_bot(flat_game(hidden, stages=1, load_gw=20, cards=cards, **rules))
    assert game.results[0].gw["natural_gas"] == gw


def test_advice_in_the_shaping_phase_leaves_the_tokens_alone():
    game = flat_game(stages=2, cards=ONLY_GAS_AND_FIRM).play("maintain natural_gas 5", "commit")
    assert "shape demonstration" in game.play(*advise(game, effort=0.3).moves).moves


def test_no_advice_or_risk_depends_on_the_seed():
    game = flat_game({}, stages=1, weeks=4).play(*KEEP)
    other = replace(game, seed=2)
    assert game.situation == other.situation  # all that a bot is given
    assert assess_risk(game, draws=20) == assess_risk(other, draws=20)


def test_risk_follows_the_normal_curve():
    # 70 GW serves 99.895% of demand until that is 70 / 0.99895 GW, and so on down the thresholds.
    risk = assess_risk(flat_game(SHOCKS, load_gw=68).play(*KEEP), draws=100)
    at_least = [NormalDist(68, 3.4).cdf(70 / share) for share in (0.99895, 0.96995)]
    assert [risk.reliability[5], 1 - risk.reliability[0]] == pytest.approx(at_least, abs=0.01)
    assert (risk.clean, sum(risk.total.values())) == ({0: 1}, pytest.approx(1))


def test_the_advisors_expected_points_are_close_to_the_exact_odds():
    game = new_game("standard")
    gw = dict.fromkeys(game.board.names, 0.0)
    gw |= {"natural_gas": 60, "solar_pv": 45, "onshore_wind": 35, "battery": 20}
    reliable, clean, _ = Outlook(game.board, game.years[0], 0, False).points(tuple(gw.values()))
    exact = assess_risk(game, gw, draws=40).expected_points
    assert 4 < exact < 9
    assert reliable + clean == pytest.approx(exact, abs=0.3)


def test_a_debrief_finds_no_luck_where_there_is_none():
    found = debrief(finish(flat_game().play(*KEEP, *PASS)), seeds=3)
    assert (found.scores, found.luck, found.luckier_than, found.adapted) == ((20,) * 3, 0, 0.5, 0)


def test_a_debrief_is_the_same_moves_on_the_following_seeds():
    games = [flat_game(SHOCKS, seed, load_gw=70, stages=1).play(*KEEP, *PASS) for seed in range(13)]
    found = debrief(games[0], seeds=12)
    assert found.scores == tuple(game.score for game in games[1:])
    assert len(set(found.scores)) > 1
    assert found.luck == pytest.approx(found.luck_by_stage[1])
    with pytest.raises(InputError, match="Finish it first"):
        debrief(flat_game())


def test_tokens_that_backlash_frees_in_a_replay_go_to_the_other_builds():
    cards = {"offshore_wind": {"gw_per_token": 10, "backlash": "none"}}
    moves = ("build onshore", *PASS, "build onshore 8", "build offshore", *PASS)
    game = flat_game(stages=2, cards=cards).play(*moves)
    hidden = CALM | {"backlash_chance": ALWAYS_BACKLASH | {"none": 0}}
    found = debrief(replace(game, board=flat_game(hidden, stages=2, cards=cards).board), seeds=2)
    assert (found.adapted, found.scores) == (2, (5 + 10 + 15,) * 2)


def test_the_advisor_does_not_count_a_purchase_as_a_loss_if_sales_win_it_back():
    # 50 GW of load takes 11 tokens in stage 1 and none after, when 10 sell for 3 Budget.
    cards = {name: {"gw_per_token": 0} for name in flat_game().board.names}
    cards["onshore_wind"] = {"gw_per_token": 9.5}  # at half of its power
    game = flat_game(stages=2, cards=cards, build_sold_per_budget=3, selling_stops_at_budget=5)
    advice = advise(game, effort=0.2)
    assert advice.moves[0].startswith("buy build")
    assert any("wins back" in reason for reason in advice.reasons)


def test_risk_counts_resilience():
    # Gas alone serves the load, unless it is hit: always, or with resilience half of the time.
    hidden = CALM | {"disaster_chance": [1] * 5, "outage_chance": 1}
    game = flat_game(hidden).play("maintain natural_gas 3", "commit")
    assert assess_risk(game, draws=20).reliability == {0: 1}
    braced = assess_risk(game.play("shape resilience"), draws=200)
    assert braced.reliability == pytest.approx({5: 0.5, 0: 0.5}, abs=0.14)
