"""What a player is told before a move that loses something. The rules allow all of these moves."""

from collections.abc import Callable, Iterator

from city_sim.core.words import counted
from city_sim.planning.boards.board import ACTIONS, Board
from city_sim.planning.game import Game
from city_sim.planning.moves import BUY_SHAPING, Move
from city_sim.planning.position import (
    Position,
    idle_tokens,
    retiring,
    useful_actions,
    why_futile,
)

NOTHING_TO_UNDO = (
    "There is nothing to undo: only this Resource Phase's moves, or a Shaping token just bought, "
    "can be taken back."
)


def cautions(game: Game, move: Move, power: Callable[[float], str]) -> list[str]:
    """What to confirm before a legal move. `power` puts GW into words."""
    board, now = game.board, game.position
    if move.verb == "commit":
        return [*_retirements(board, now, power), *_wasted_tokens(board, now)]
    if move.verb == "shape":
        title, effect = ACTIONS[move.what]
        futile = why_futile(board, now.stage, move.what)
        what = f"{title} can do nothing: {futile}." if futile else f"{title} {effect}."
        return [what, "This choice cannot be changed later."]
    if move == BUY_SHAPING:
        return list(_needless_purchase(board, now))
    if move.verb == "simulate":
        return list(_last_chance(game))
    return []


def can_take_back(game: Game) -> bool:
    """Any move of an open Resource Phase may be undone, and so may buying a Shaping token."""
    last = game.moves[-1] if game.moves else "simulate"
    return last == str(BUY_SHAPING) or (game.position.phase == "resources" and last != "simulate")


def shaping_about_to_lapse(game: Game) -> list[str]:
    """A caution, if simulating would end the game with a token that still has a use."""
    board, now = game.board, game.position
    useful = useful_actions(board, now)
    if not board.is_last(now.stage) or not (now.shaping and useful):
        return []
    titles = " or ".join(ACTIONS[action].title for action in useful)
    return [f"This is the last stage, and you have a Shaping token left for {titles}."]


def _retirements(board: Board, now: Position, power: Callable[[float], str]) -> Iterator[str]:
    closing = retiring(board, now)
    for card in board.resources:
        if gw := closing.get(card.name):
            cause = ", because of social backlash" if card.name in now.blocked else ""
            yield f"{power(gw)} of {card.title} will retire for good{cause}."


def _wasted_tokens(board: Board, now: Position) -> Iterator[str]:
    rules, idle = board.rules, idle_tokens(board, now)
    for card, count in zip(board.resources, idle, strict=True):
        if count:
            yield (
                f"{card.title} cannot grow, so {counted(count, 'token')} on it will do nothing. "
                f"Take {'it' if count == 1 else 'them'} back to build something else."
            )
    if now.build:
        yield f"{counted(now.build, 'unspent Build token')} will be lost."
    wasted = now.build + sum(idle)
    bought = now.build + sum(now.tokens) - board.stages[now.stage].build_tokens
    room = rules.selling_stops_at_budget - now.budget
    if (lots := min(wasted, bought) // rules.build_per_budget) > 0:
        yield f"You paid {_worth(board, lots)} for tokens that go unused. Undo takes that back."
    elif rules.build_sold_per_budget and (
        (lots := min(room, wasted // rules.build_sold_per_budget)) > 0
    ):
        yield f"Selling unused tokens would bring {_worth(board, lots)}."


def _needless_purchase(board: Board, now: Position) -> Iterator[str]:
    useful = len(useful_actions(board, now))
    if now.shaping >= useful:
        yield f"This costs {_worth(board, 1)}, and no action is left for it that can do anything."
    elif now.shaping:
        held = counted(now.shaping, "Shaping token")
        yield f"This costs {_worth(board, 1)}, and you have {held} still to spend."


def _last_chance(game: Game) -> Iterator[str]:
    board, now = game.board, game.position
    if not board.is_last(now.stage) or not now.shaping:
        return
    if game.moves[-1] == str(BUY_SHAPING):
        yield f"You paid {_worth(board, 1)} for an unspent Shaping token. Undo takes that back."
    elif now.bought_shaping:
        yield from shaping_about_to_lapse(game)


def _worth(board: Board, budget: int) -> str:
    points = counted(budget * board.rules.points_per_budget, "point")
    return f"{counted(budget, 'Budget token')} ({points})"
