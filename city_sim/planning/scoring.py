"""Points for a stage."""

from collections.abc import Mapping
from dataclasses import dataclass

from city_sim.dispatch.exact import CleanTarget, dispatch
from city_sim.dispatch.result import Dispatch
from city_sim.dispatch.year import Year
from city_sim.planning.boards.board import Board

RELIABILITY_DECIMALS, CLEAN_DECIMALS = 2, 1


@dataclass(frozen=True)
class ScoredYear:
    """A portfolio's exact dispatch in one stage, and the points that it earns."""

    dispatch: Dispatch
    reliability_points: int
    clean_points: int


def points(board: Board, stage: int, reliability_pct: float, clean_pct: float) -> tuple[int, int]:
    """One point for each threshold that the rounded percentage reaches."""
    reliability = round(reliability_pct, RELIABILITY_DECIMALS)
    clean = round(clean_pct, CLEAN_DECIMALS)
    return (
        sum(reliability >= threshold for threshold in board.rules.reliability_pct),
        sum(clean >= threshold for threshold in board.stages[stage].clean_pct),
    )


def run_trial(board: Board, stage: int, year: Year, gw: Mapping[str, float]) -> ScoredYear:
    target = CleanTarget(board.stages[stage].clean_pct[0], board.rules.clean_penalty_usd_per_mwh)
    done = dispatch(year, gw, target)
    return ScoredYear(done, *points(board, stage, done.reliability_pct, done.clean_share_pct))


def perfect_score(board: Board) -> int:
    rules, stages = board.rules, board.stages[board.start.stage - 1 :]
    budget = rules.budget_tokens
    if rules.build_sold_per_budget:
        budget = max(budget, rules.selling_stops_at_budget)
    by_stage = sum(len(rules.reliability_pct) + len(stage.clean_pct) for stage in stages)
    return board.start.points + by_stage + budget * rules.points_per_budget
