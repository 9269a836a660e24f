"""A portfolio's expected points in one stage, estimated fast enough to search with."""

from functools import lru_cache

import numpy as np

from city_sim.core.tables import Floats
from city_sim.dispatch.estimate import Estimator
from city_sim.dispatch.odds import chances_within
from city_sim.dispatch.year import Year
from city_sim.planning.boards.board import Board
from city_sim.planning.luck import disaster_starts, outage_chance, shock_at
from city_sim.planning.scoring import CLEAN_DECIMALS, RELIABILITY_DECIMALS

_DEVIATIONS = np.array([-1.2, 0.0, 1.2, 2.4])
_DISASTER_WEEKS = 140  # of made-up disasters, shared out among as many as they will hold
_TINY = 1e-12


class Outlook:
    """Weighs a calm year and a spread of disasters, each at several levels of demand."""

    def __init__(self, board: Board, year: Year, stage: int, resilient: bool) -> None:
        length = min(board.hidden.disaster_weeks, year.weeks)
        count = max(4, min(_DISASTER_WEEKS, 3 * year.weeks) // length)
        starts = np.array(disaster_starts(board, year.weeks)) - 1
        evenly = (np.arange(count) + 0.5) / count
        struck = (starts[(evenly * len(starts)).astype(int), None] + np.arange(length)).ravel()
        hit = _hits(len(board.names), count, outage_chance(board, ["resilience"] * resilient))
        left = np.repeat(1 - board.hidden.outage_share * hit, length, axis=1)
        self._estimator = Estimator(
            year,
            board.names,
            np.append(np.arange(year.weeks), struck),
            np.hstack([np.ones((len(left), year.weeks)), left]),
            board.rules.clean_penalty_usd_per_mwh,
        )
        # The weeks that make up each case's year: the calm ones, but for those of its disaster.
        self._cases = np.zeros((year.weeks + len(struck), 1 + count))
        self._cases[: year.weeks] = 1
        case = np.repeat(np.arange(count), length) + 1
        self._cases[struck, case] = 0
        self._cases[year.weeks + np.arange(len(struck)), case] = 1
        chance = board.hidden.disaster_chance[stage]
        self._weights = np.append(1 - chance, np.full(count, chance / count))
        self._demands = np.array([1 + shock_at(board, each) for each in _DEVIATIONS])
        self._load_mwh = self._demands[:, None] * self._estimator.load_mwh[: year.weeks].sum()
        self._most_unserved = _limits(board.rules.reliability_pct, RELIABILITY_DECIMALS)
        self._most_emitted = _limits(board.stages[stage].clean_pct, CLEAN_DECIMALS)

    def points(self, gw: tuple[float, ...]) -> tuple[float, float, float]:
        """Expected reliability points, clean points, and the share by which top marks are missed.

        The last gives a search a slope to climb while a portfolio still earns nothing.
        """
        weekly = self._estimator.weekly(np.array(gw), self._demands)
        unserved, emitted, generated = weekly @ self._cases
        unserved /= self._load_mwh
        emitted = np.where(generated > 1e-5 * self._load_mwh, emitted / (generated + _TINY), 1.0)
        reliable = chances_within(unserved, _DEVIATIONS, self._most_unserved) @ self._weights
        clean = chances_within(emitted, _DEVIATIONS, self._most_emitted) @ self._weights
        missed = unserved[1, 0] + max(0.0, emitted[1, 0] - self._most_emitted[0])
        return float(reliable.sum()), float(clean.sum()), float(missed)


@lru_cache(maxsize=16)
def outlook(board: Board, year: Year, stage: int, resilient: bool) -> Outlook:
    return Outlook(board, year, stage, resilient)


def _limits(thresholds: tuple[float, ...], decimals: int) -> Floats:
    """The largest shares lost that still round up to each threshold."""
    return np.array([(100 - each + 0.5 / 10**decimals) / 100 for each in thresholds])


def _hits(resources: int, disasters: int, chance: float) -> Floats:
    """Each resource is hit in its due share of the disasters, spread evenly through the year."""
    steps = np.sqrt([2, 3, 5, 6, 7, 10, 11, 13, 14, 15, 17]) % 1  # no two keep in step
    turns = np.resize(steps, resources)[:, None] * np.arange(disasters)
    return ((turns + np.arange(resources)[:, None] / resources + 0.5) % 1 < chance).astype(float)
