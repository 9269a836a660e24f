"""A portfolio's odds of each score across demand shocks and disasters."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from statistics import NormalDist

from city_sim.core.errors import whole_number
from city_sim.dispatch.year import Year
from city_sim.planning.boards.board import Board
from city_sim.planning.game import Game
from city_sim.planning.luck import StageDraws, as_it_turns_out, shock_at
from city_sim.planning.scoring import run_trial

MOST_DRAWS = 10_000


@dataclass(frozen=True)
class Risk:
    """The share of draws that earned each number of points, from the most points down."""

    draws: int
    reliability: dict[int, float]
    clean: dict[int, float]
    total: dict[int, float]

    @property
    def expected_points(self) -> float:
        return sum(points * chance for points, chance in self.total.items())


def assess_risk(
    game: Game,
    gw: Mapping[str, float] | None = None,
    draws: int = 200,
    on_draw: Callable[[], None] = lambda: None,
) -> Risk:
    """For this stage, with exact dispatch. The draws are its own, and say nothing of the game's."""
    now = game.position
    gw = game.portfolio if gw is None else gw
    return stage_risk(game.board, now.stage, game.years[now.stage], gw, now.actions, draws, on_draw)


def stage_risk(
    board: Board,
    stage: int,
    forecast: Year,
    gw: Mapping[str, float],
    actions: Collection[str],
    draws: int,
    on_draw: Callable[[], None],
) -> Risk:
    draws, earned = whole_number("draws", draws, 1, MOST_DRAWS), []
    for draw in range(draws):
        # Shocks at even steps of probability cover the tails with few draws.
        shock = shock_at(board, NormalDist().inv_cdf((draw + 0.5) / draws))
        disaster = StageDraws(board, f"risk {draw}", stage).disaster(forecast.weeks, actions)
        trial = run_trial(board, stage, as_it_turns_out(forecast, shock, disaster), gw)
        earned.append((trial.reliability_points, trial.clean_points))
        on_draw()

    def odds(points: list[int]) -> dict[int, float]:
        return {each: count / draws for each, count in sorted(Counter(points).items())[::-1]}

    reliability, clean = map(list, zip(*earned, strict=True))
    return Risk(draws, odds(reliability), odds(clean), odds([sum(each) for each in earned]))
