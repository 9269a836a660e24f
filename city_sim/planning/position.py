"""Where a game stands. Players know all of it."""

import math
from dataclasses import dataclass
from typing import Literal

from city_sim.planning.boards.board import ACTIONS, Board, Card

Phase = Literal["resources", "shaping", "over"]

_ROUNDING = 1e-9  # 3 × 0.1 GW maintains 0.3 GW


@dataclass(frozen=True)
class Position:
    """Tuples by resource follow the board's order. Simulation and resolution need no decision."""

    stage: int  # from 0
    phase: Phase
    build: int  # tokens in hand
    budget: int
    shaping: int
    bought_shaping: bool  # in this stage
    actions: tuple[str, ...]
    gw: tuple[float, ...]  # as the stage opened
    gw_per_token: tuple[float, ...]  # before any relicensing
    tokens: tuple[int, ...]  # placed in this stage
    blocked: tuple[str, ...]  # by last stage's backlash


def opening_position(board: Board) -> Position:
    stage = board.start.stage - 1
    return Position(
        stage=stage,
        phase="resources",
        build=board.stages[stage].build_tokens,
        budget=board.rules.budget_tokens,
        shaping=board.rules.shaping_tokens,
        bought_shaping=False,
        actions=tuple(dict.fromkeys(board.start.actions)),
        gw=tuple(card.start_gw for card in board.resources),
        gw_per_token=tuple(card.gw_per_token for card in board.resources),
        tokens=(0,) * len(board.resources),
        blocked=board.start.blocked,
    )


def token_buys(card: Card, gw_per_token: float, stage: int) -> float:
    relicensing = card.relicensing_stage == stage + 1
    return min(gw_per_token, float(math.ceil(gw_per_token / 2))) if relicensing else gw_per_token


def gw_after(card: Card, gw: float, per_token: float, tokens: int) -> float:
    """A new resource grows. An existing one keeps what the tokens maintain, and no more."""
    if not card.existing:
        return gw + tokens * per_token
    return gw if tokens * per_token >= gw * (1 - _ROUNDING) else tokens * per_token


def tokens_to_keep(gw: float, per_token: float) -> int:
    return math.ceil(min(1e6, gw / per_token * (1 - _ROUNDING))) if per_token else 0


def prices(board: Board, position: Position) -> list[float]:
    """The GW that a token builds or maintains in this stage."""
    pairs = zip(board.resources, position.gw_per_token, strict=True)
    return [token_buys(card, each, position.stage) for card, each in pairs]


def portfolio(board: Board, position: Position) -> dict[str, float]:
    """The GW that will run in this stage, with the tokens as they now lie."""
    rows = zip(board.resources, position.gw, prices(board, position), position.tokens, strict=True)
    return {card.name: gw_after(card, gw, each, tokens) for card, gw, each, tokens in rows}


def retiring(board: Board, position: Position) -> dict[str, float]:
    kept = portfolio(board, position).items()
    return {name: had - gw for (name, gw), had in zip(kept, position.gw, strict=True) if gw < had}


def idle_tokens(board: Board, position: Position) -> list[int]:
    """The tokens on each existing plant beyond those that keep all of it."""
    rows = zip(board.resources, position.gw, prices(board, position), position.tokens, strict=True)
    return [
        max(0, tokens - tokens_to_keep(gw, each)) if card.existing else 0
        for card, gw, each, tokens in rows
    ]


def why_futile(board: Board, stage: int, action: str) -> str | None:
    """Why a Shaping Action taken in a stage can change nothing, as far as a player can know."""
    if action == "demonstration" and not any(
        card.needs_demonstration and card.gw_per_token for card in board.resources
    ):
        return "this board has nothing for it to unlock"
    works_at_once = action == "resilience" or (
        action == "benefits" and board.rules.final_backlash_points
    )
    if board.is_last(stage) and not works_at_once:
        return "it acts only on later stages, and this is the last"
    return None


def useful_actions(board: Board, position: Position) -> list[str]:
    left = (action for action in ACTIONS if action not in position.actions)
    return [action for action in left if not why_futile(board, position.stage, action)]


def why_closed(board: Board, position: Position, index: int) -> str | None:
    """Why no token can go on a resource in this stage, if none can."""
    card = board.resources[index]
    if card.existing and not position.gw[index]:
        return "retired for good"
    if card.name in position.blocked:
        effect = ", so it retires for good" if card.existing else " in this stage"
        return f"blocked by social backlash{effect}"
    if not position.gw_per_token[index]:
        return "not available on this board"
    if card.needs_demonstration and "demonstration" not in position.actions:
        return "locked until the stage after the Demonstration Program"
    return None
