"""The two phases that need no decision: Simulation and Resolution."""

from dataclasses import dataclass, replace

from city_sim.dispatch.year import OutageWeeks, Year
from city_sim.planning.luck import StageDraws, after_learning, as_it_turns_out
from city_sim.planning.position import Position, portfolio, retiring
from city_sim.planning.scoring import run_trial


@dataclass(frozen=True)
class StageResult:
    stage: int  # from 1
    year: int
    tokens: dict[str, int]
    gw: dict[str, float]
    retired_gw: dict[str, float]
    actions: tuple[str, ...]  # in force
    demand_shock: float
    disaster: OutageWeeks | None
    reliability_pct: float
    clean_share_pct: float
    cost_usd: float
    unserved_mwh: float
    emitting_mwh: float
    spilled_mwh: float
    reliability_points: int
    clean_points: int
    backlash: tuple[str, ...]
    backlash_points: int  # 0, or negative after the last stage on some boards
    learnt_gw_per_token: dict[str, float]  # for the next stage, where it changed

    @property
    def points(self) -> int:
        return self.reliability_points + self.clean_points + self.backlash_points


def resolve_stage(draws: StageDraws, forecast: Year, now: Position) -> tuple[StageResult, Position]:
    board, gw = draws.board, portfolio(draws.board, now)
    shock, disaster = draws.demand_shock(), draws.disaster(forecast.weeks, now.actions)
    trial = run_trial(board, now.stage, as_it_turns_out(forecast, shock, disaster), gw)
    backlash = _backlash(draws, now)
    following = _next_position(draws, now, tuple(gw.values()), backlash)
    fine = board.rules.final_backlash_points * len(backlash) if following.phase == "over" else 0
    learning = zip(board.names, now.gw_per_token, following.gw_per_token, strict=True)
    result = StageResult(
        stage=now.stage + 1,
        year=board.stages[now.stage].year,
        tokens=dict(zip(board.names, now.tokens, strict=True)),
        gw=gw,
        retired_gw=retiring(board, now),
        actions=now.actions,
        demand_shock=shock,
        disaster=disaster,
        reliability_pct=trial.dispatch.reliability_pct,
        clean_share_pct=trial.dispatch.clean_share_pct,
        cost_usd=trial.dispatch.cost_usd,
        unserved_mwh=trial.dispatch.unserved_mwh,
        emitting_mwh=trial.dispatch.emitting_mwh,
        spilled_mwh=trial.dispatch.spilled_mwh,
        reliability_points=trial.reliability_points,
        clean_points=trial.clean_points,
        backlash=backlash,
        backlash_points=-fine,
        learnt_gw_per_token={name: new for name, old, new in learning if new != old},
    )
    return result, following


def _backlash(draws: StageDraws, now: Position) -> tuple[str, ...]:
    """After the last stage it matters only to new resources, and only where it costs points."""
    board = draws.board
    is_last = board.is_last(now.stage)
    return tuple(
        card.name
        for card, tokens in zip(board.resources, now.tokens, strict=True)
        if not is_last or (board.rules.final_backlash_points and not card.existing)
        if draws.backlash(card, tokens, now.actions)
    )


def _next_position(
    draws: StageDraws, now: Position, gw: tuple[float, ...], backlash: tuple[str, ...]
) -> Position:
    board = draws.board
    if board.is_last(now.stage):
        return replace(now, phase="over")
    gw_per_token = tuple(
        each
        if card.existing
        else after_learning(board, each, draws.learning_rate(card, now.actions), tokens)
        for card, each, tokens in zip(board.resources, now.gw_per_token, now.tokens, strict=True)
    )
    return replace(
        now,
        stage=now.stage + 1,
        phase="resources",
        build=board.stages[now.stage + 1].build_tokens,
        bought_shaping=False,
        gw=gw,
        gw_per_token=gw_per_token,
        tokens=(0,) * len(gw),
        blocked=backlash,
    )
