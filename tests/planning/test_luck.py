"""The draws' distributions. Each bound is about four standard errors."""

from statistics import NormalDist, correlation, mean, median, stdev

import pytest

from city_sim.planning import load_board
from city_sim.planning.luck import StageDraws
from tests.planning.boards import ALWAYS_BACKLASH, CALM, PASS, flat_game

BOARD = load_board("standard")
CARDS = {card.name: card for card in BOARD.resources}


def draws(stage=0):
    return [StageDraws(BOARD, seed, stage) for seed in range(4_000)]


def test_demand_shocks():
    shocks = [luck.demand_shock() for luck in draws()]
    assert (mean(shocks), stdev(shocks)) == pytest.approx((0, 0.05), abs=0.003)


@pytest.mark.parametrize(("stage", "chance"), list(enumerate([0.15, 0.30, 0.45, 0.60, 0.75])))
def test_disasters_grow_likelier(stage, chance):
    assert mean(bool(luck.disaster(52, ())) for luck in draws(stage)) == pytest.approx(
        chance, abs=0.03
    )


def test_resilience_halves_outages_and_not_disasters():
    bare, braced = (
        [luck.disaster(52, taken) for luck in draws(4)] for taken in ([], ["resilience"])
    )
    assert [each and each.first_week for each in bare] == [b and b.first_week for b in braced]
    assert {each.first_week for each in bare if each} == set(range(1, 50))
    hit = [mean(len(each.resources) / 8 for each in kind if each) for kind in (bare, braced)]
    assert hit == pytest.approx([0.66, 0.33], abs=0.012)


@pytest.mark.parametrize(
    ("name", "each"),
    [("battery", 0), ("offshore_wind", 0.1), ("solar_pv", 0.17), ("onshore_wind", 0.25)],
)
def test_each_token_risks_backlash_and_benefits_halve_it(name, each):
    for actions, chance in (([], each), (["benefits"], each / 2)):
        seen = mean(luck.backlash(CARDS[name], 3, actions) for luck in draws())
        assert seen == pytest.approx(1 - (1 - chance) ** 3, abs=0.03)


@pytest.mark.parametrize(("actions", "pace"), [([], 0.02), (["innovation"], 0.04)])
def test_learning_is_normal_with_a_floor(actions, pace):
    rates = [luck.learning_rate(CARDS["solar_pv"], actions) for luck in draws()]
    assert (min(rates), median(rates)) == pytest.approx((0.01, pace), rel=0.04)
    assert rates.count(0.01) / len(rates) == pytest.approx(
        NormalDist(pace, pace / 2).cdf(0.01), abs=0.023
    )


def test_two_players_on_one_seed_meet_the_same_luck():
    def stage_two(seed, *first_moves):
        game = flat_game({"disaster_chance": [1] * 5}, seed, weeks=6).play(*first_moves)
        game.trial()
        result = game.play(*PASS, "build offshore_wind 5", *PASS).results[1]
        return result.demand_shock, result.disaster, result.backlash, result.learnt_gw_per_token

    assert stage_two(7) == stage_two(7, "buy build", "build battery 12") != stage_two(8)


@pytest.mark.parametrize(
    "draw",
    [
        lambda luck, name: name in getattr(luck.disaster(52, ()), "resources", ()),
        lambda luck, name: luck.backlash(CARDS[name], 3, ()),
        lambda luck, name: luck.learning_rate(CARDS[name], ()),
    ],
    ids=["outage", "backlash", "learning"],
)
def test_each_resource_has_a_draw_of_its_own(draw):
    struck = [luck for luck in draws(4) if luck.disaster(52, ())]
    sun, wind = ([float(draw(luck, n)) for luck in struck] for n in ("solar_pv", "onshore_wind"))
    assert correlation(sun, wind) == pytest.approx(0, abs=0.075)


@pytest.mark.parametrize(
    ("action", "hidden", "measure", "without", "taken"),
    [
        (
            "resilience",
            {"disaster_chance": [1] * 5, "outage_chance": 1},
            lambda result: "battery" in result.disaster.resources,
            1,
            0.5,
        ),
        (
            "benefits",
            {"backlash_chance": ALWAYS_BACKLASH},
            lambda result: "battery" in result.backlash,
            1,
            0.5,
        ),
        (
            "innovation",
            {"learning_rate": 0.1, "learning_floor": 0},
            lambda result: result.learnt_gw_per_token.get("battery", 20) > 20 / (1 - 0.2),
            0.023,  # a rate of 20% is two deviations above a mean of 10%
            0.5,
        ),
    ],
)
def test_an_action_works_in_the_stage_in_which_it_is_taken(action, hidden, measure, without, taken):
    game = flat_game(CALM | hidden)
    for shaping, share in (([], without), ([f"shape {action}"], taken)):
        moves = ("build battery", "commit", *shaping, "simulate")
        seen = mean(measure(game.restart(seed).play(*moves).results[0]) for seed in range(200))
        assert seen == pytest.approx(share, abs=0.14)
