"""What each of a player's moves does, or why it is refused. No luck is involved here."""

from dataclasses import replace

from city_sim.core.words import counted
from city_sim.planning.boards.board import ACTIONS, Board
from city_sim.planning.moves import BUY_SHAPING, IllegalMoveError, Move
from city_sim.planning.position import Position, why_closed


def after_move(board: Board, now: Position, move: Move) -> Position:
    """`simulate` is only checked here: the game itself resolves the stage."""
    _check_phase(now, move)
    match move.verb, move.what:
        case "build" | "maintain", name:
            return _place(board, now, board.names.index(name), move.count)
        case "remove", name:
            return _place(board, now, board.names.index(name), -move.count)
        case "buy", "build":
            return _buy_build(board, now, move.count)
        case "buy", "shaping":
            return _buy_shaping(now)
        case "sell", _:
            return _sell(board, now, move.count)
        case "commit", _:
            return replace(now, phase="shaping", build=0)
        case "shape", action:
            return _shape(now, action)
    return now


def _require(holds: object, refusal: str) -> None:
    if not holds:
        raise IllegalMoveError(refusal)


def _check_phase(now: Position, move: Move) -> None:
    _require(now.phase != "over", "The game is over.")
    if move.verb in ("shape", "simulate"):
        _require(now.phase == "shaping", "First end the Resource Phase, with: commit.")
    elif move != BUY_SHAPING:
        refusal = "This stage's Resource Phase is over. You can shape, or go on with: simulate."
        _require(now.phase == "resources", refusal)


def _place(board: Board, now: Position, index: int, count: int) -> Position:
    title, placed = board.resources[index].title, now.tokens[index]
    closed = why_closed(board, now, index)
    _require(not closed, f"{title} is {closed}.")
    _require(count <= now.build, f"You have {counted(now.build, 'Build token')}, not {count}.")
    _require(placed + count >= 0, f"{title} has {counted(placed, 'token')} on it, not {-count}.")
    tokens = (*now.tokens[:index], placed + count, *now.tokens[index + 1 :])
    return replace(now, tokens=tokens, build=now.build - count)


def _buy_build(board: Board, now: Position, count: int) -> Position:
    lot = board.rules.build_per_budget
    _require(count % lot == 0, f"Build tokens come {lot} to a Budget token, so not {count}.")
    price = counted(count // lot, "Budget token")
    _require(count // lot <= now.budget, f"That costs {price}, and you have {now.budget}.")
    return replace(now, build=now.build + count, budget=now.budget - count // lot)


def _buy_shaping(now: Position) -> Position:
    _require(not now.bought_shaping, "Only one Shaping token can be bought in a stage.")
    _require(now.budget, "That costs 1 Budget token, and you have none.")
    needed = now.shaping + len(now.actions) < len(ACTIONS)
    _require(needed, "You already have a Shaping token for every action that is left.")
    return replace(now, shaping=now.shaping + 1, budget=now.budget - 1, bought_shaping=True)


def _sell(board: Board, now: Position, count: int) -> Position:
    lot, most = board.rules.build_sold_per_budget, board.rules.selling_stops_at_budget
    _require(lot, "Build tokens cannot be sold on this board.")
    _require(count % lot == 0, f"Build tokens sell {lot} to a Budget token, so not {count}.")
    _require(count <= now.build, f"You have {counted(now.build, 'Build token')}, not {count}.")
    budget = now.budget + count // lot
    _require(budget <= most, f"Selling stops at {most} Budget tokens, and you have {now.budget}.")
    return replace(now, build=now.build - count, budget=budget)


def _shape(now: Position, action: str) -> Position:
    _require(action not in now.actions, f"You have already taken {ACTIONS[action].title}.")
    _require(now.shaping, "You have no Shaping token. One a stage can be bought: buy shaping.")
    return replace(now, shaping=now.shaping - 1, actions=(*now.actions, action))
