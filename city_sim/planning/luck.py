"""The four uncertainties. A draw is a hash of the seed, stage and resource, never of the moves."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from statistics import NormalDist

from city_sim.dispatch.year import OutageWeeks, Year
from city_sim.planning.boards.board import MOST_GW_PER_TOKEN, Board, Card

_LOWEST_SHOCK = -0.9
_FASTEST_LEARNING = 0.5


@dataclass(frozen=True)
class StageDraws:
    """One stage's draws. Forecasts use a word as the seed, and so share none with any game."""

    board: Board
    seed: int | str
    stage: int  # from 0

    def uniform(self, rule: str, resource: str = "") -> float:
        key = f"{self.seed}|{self.stage}|{rule}|{resource}".encode()
        bits = int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) >> 12
        return (bits + 0.5) / 2**52

    def demand_shock(self) -> float:
        return shock_at(self.board, NormalDist().inv_cdf(self.uniform("demand")))

    def disaster(self, weeks_in_year: int, actions: Collection[str]) -> OutageWeeks | None:
        hidden = self.board.hidden
        if self.uniform("disaster") >= hidden.disaster_chance[self.stage]:
            return None
        starts, chance = (
            disaster_starts(self.board, weeks_in_year),
            outage_chance(self.board, actions),
        )
        first_week = starts[int(self.uniform("week") * len(starts))]
        hit = tuple(name for name in self.board.names if self.uniform("outage", name) < chance)
        return OutageWeeks(
            first_week, hit, min(hidden.disaster_weeks, weeks_in_year), hidden.outage_share
        )

    def learning_rate(self, card: Card, actions: Collection[str]) -> float:
        deviations = NormalDist().inv_cdf(self.uniform("learning", card.name))
        return learning_rate_at(self.board, actions, deviations)

    def backlash(self, card: Card, tokens: int, actions: Collection[str]) -> bool:
        chance = backlash_chance(self.board, card, tokens, actions)
        return self.uniform("backlash", card.name) < chance


def shock_at(board: Board, deviations: float) -> float:
    return max(_LOWEST_SHOCK, board.hidden.demand_deviation * deviations)


def disaster_starts(board: Board, weeks_in_year: int) -> range:
    """The weeks, from 1, in which a disaster can start and still end within the year."""
    first, last = board.hidden.disaster_starts
    last = max(1, min(last, weeks_in_year - board.hidden.disaster_weeks + 1))
    return range(min(first, last), last + 1)


def outage_chance(board: Board, actions: Collection[str]) -> float:
    return board.hidden.outage_chance / (2 if "resilience" in actions else 1)


def backlash_chance(board: Board, card: Card, tokens: int, actions: Collection[str]) -> float:
    """The chance that at least one of the tokens sets off a backlash."""
    each: float = getattr(board.hidden.backlash_chance, card.backlash)
    return 1 - (1 - each / (2 if "benefits" in actions else 1)) ** tokens


def learning_rate_at(board: Board, actions: Collection[str], deviations: float) -> float:
    hidden = board.hidden
    mean = hidden.learning_rate * (hidden.innovation_multiplier if "innovation" in actions else 1)
    return min(_FASTEST_LEARNING, max(hidden.learning_floor, mean * (1 + deviations / 2)))


def after_learning(board: Board, gw_per_token: float, rate: float, tokens: int) -> float:
    if not tokens:
        return gw_per_token
    learnt = min(MOST_GW_PER_TOKEN, gw_per_token / max(1e-12, (1 - rate) ** tokens))
    is_rounded = board.rules.whole_gw_per_token and gw_per_token >= 1  # or it could round to none
    return float(round(learnt)) if is_rounded else learnt


def as_it_turns_out(forecast: Year, shock: float, disaster: OutageWeeks | None) -> Year:
    year = forecast.with_load(forecast.load_mw * (1 + shock))
    return year.with_outage(disaster) if disaster else year
