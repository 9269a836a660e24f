"""Variations on the standard board, with short years so that a game takes milliseconds."""

import numpy as np

from city_sim.planning import Year, load_board, new_game
from city_sim.planning.boards.board import Board

NO_BACKLASH = {"none": 0, "low": 0, "medium": 0, "high": 0}
ALWAYS_BACKLASH = dict.fromkeys(NO_BACKLASH, 1)
CALM = {"demand_deviation": 0, "disaster_chance": [0] * 5, "backlash_chance": NO_BACKLASH}
PASS = ("commit", "simulate")


def board(hidden=CALM, stages=5, cards=None, **rules):
    settings = load_board("standard").model_dump()
    settings["hidden"] |= hidden
    settings["rules"] |= rules
    settings["stages"] = settings["stages"][:stages]
    for card in settings["resources"]:
        card |= (cards or {}).get(card["name"], {})
    return Board.model_validate(settings)


def flat_game(hidden=CALM, seed=1, load_gw=50.0, weeks=1, **changes):
    """Steady demand, steady wind at half of its power, and no sun."""
    made, ones = board(hidden, **changes), np.ones(168 * weeks)
    shares = {"solar_pv": 0 * ones, "distributed_solar": 0 * ones}
    shares |= {"onshore_wind": ones / 2, "offshore_wind": ones / 2}
    return new_game(made, seed, [Year(1_000 * load_gw * ones, shares)] * len(made.stages))


def card(game, name):
    return next(each for each in game.view()["resources"] if each["name"] == name)


def finish(game):
    while not game.is_over:
        game = game.play(*PASS)
    return game
