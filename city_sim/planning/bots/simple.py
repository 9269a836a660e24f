"""The two baselines."""

import itertools
import math
from functools import lru_cache
from random import Random

import numpy as np

from city_sim.dispatch.estimate import Estimator
from city_sim.planning.boards.board import ACTIONS
from city_sim.planning.bots.advice import Advice, finishing_moves
from city_sim.planning.game import Situation
from city_sim.planning.position import gw_after, prices, why_closed
from city_sim.planning.scoring import CLEAN_DECIMALS, RELIABILITY_DECIMALS, points

_GREEDY_ACTIONS = ("demonstration", "benefits")
_MOST_PORTFOLIOS = 60_000  # weighed at once; a larger handful of tokens is spent in instalments


def random_bot(situation: Situation, rng: Random) -> Advice:
    """Puts each Build token on any open resource, and uses each Shaping token half of the time."""
    now, choices = situation.position, _open_resources(situation)
    tokens = list(now.tokens)
    for index in rng.choices(choices, k=now.build) if choices else ():
        tokens[index] += 1
    left = [name for name in ACTIONS if name not in now.actions]
    drawn = rng.sample(left, min(now.shaping, len(left)))
    return Advice(finishing_moves(situation, tokens, [one for one in drawn if rng.random() < 0.5]))


@lru_cache(maxsize=256)
def greedy(situation: Situation) -> Advice:
    """Spends every Build token for the most points on this stage's forecast, and trades none.

    Ties go to reliability and then to clean share, each as it is rounded for scoring.
    """
    board, now, choices = situation.board, situation.position, _open_resources(situation)
    year, penalty = situation.years[now.stage], board.rules.clean_penalty_usd_per_mwh
    estimator = Estimator(year, board.names, surcharge=penalty)
    cards = list(zip(board.resources, now.gw, prices(board, now), strict=True))

    @lru_cache(maxsize=_MOST_PORTFOLIOS)
    def merit(gw: tuple[float, ...]) -> tuple[float, ...]:
        reliability, clean = estimator.percentages(np.array(gw))
        earned = sum(points(board, now.stage, reliability, clean))
        rounded = round(reliability, RELIABILITY_DECIMALS), round(clean, CLEAN_DECIMALS)
        return earned, *rounded, reliability, clean

    def merit_of(row: list[int]) -> tuple[float, ...]:
        return merit(tuple(gw_after(*card, n) for card, n in zip(cards, row, strict=True)))

    tokens, left = list(now.tokens), now.build if choices else 0
    while count := left:
        while math.comb(count + len(choices) - 1, count) > _MOST_PORTFOLIOS:
            count -= 1
        picks = itertools.combinations_with_replacement(choices, count)
        rows = ([had + pick.count(index) for index, had in enumerate(tokens)] for pick in picks)
        tokens, left = max(rows, key=merit_of), left - count
    actions = [name for name in _GREEDY_ACTIONS if name not in now.actions][: now.shaping]
    return Advice(finishing_moves(situation, tokens, actions))


def _open_resources(situation: Situation) -> list[int]:
    board, now = situation.board, situation.position
    return [index for index in range(len(now.gw)) if not why_closed(board, now, index)]
