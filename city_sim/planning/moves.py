"""Moves as short texts, such as `build solar_pv 3`. Saves and moves files hold these."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from city_sim.core.errors import InputError, did_you_mean
from city_sim.planning.boards.board import ACTIONS, Board, as_name

USAGE = {
    "build": "build RESOURCE [N]",
    "maintain": "maintain RESOURCE [N]",
    "remove": "remove RESOURCE [N]",
    "buy": "buy build [N], or buy shaping",
    "sell": "sell [N]",
    "commit": "commit",
    "shape": "shape ACTION",
    "simulate": "simulate",
}
_NUMBER = re.compile(r"[-+]?[\d.,]+")


class IllegalMoveError(InputError):
    """A move that cannot be read, or that the rules forbid. The game is as it was."""


@dataclass(frozen=True)
class Move:
    verb: str
    what: str = ""
    count: int = 0

    def __str__(self) -> str:
        return " ".join(filter(None, [self.verb, self.what, str(self.count or "")]))


BUY_SHAPING = Move("buy", "shaping")


def parse_move(board: Board, text: str) -> Move:
    verb, *words = text.casefold().split() or [""]
    if verb not in USAGE:
        hint = did_you_mean(verb, USAGE) or f" The moves are {', '.join(USAGE)}."
        raise IllegalMoveError(f"{text.strip()[:80]!r} is not a move.{hint}")
    count = 0
    for place in (-1, 0):  # people write both "build wind 3" and "build 3 wind"
        if words and not count and _NUMBER.fullmatch(words[place]):
            count = _count(words.pop(place))
    what, rules = as_name(" ".join(words)), board.rules
    if verb in ("build", "maintain", "remove") and what:
        name = resource_named(board, what)
        if verb != "remove":
            verb = "maintain" if board.resources[board.names.index(name)].existing else "build"
        return Move(verb, name, count or 1)
    if (verb, what) == ("buy", "build"):
        return Move(verb, what, count or rules.build_per_budget)
    if (verb, what) == ("buy", "shaping") and count <= 1:
        return Move(verb, what)
    if verb == "sell" and what in ("", "build"):
        return Move(verb, "", count or rules.build_sold_per_budget)
    if verb == "shape" and what and not count:
        titles = {name: action.title for name, action in ACTIONS.items()}
        return Move(verb, _pick(what, titles, "Shaping Action"))
    if verb in ("commit", "simulate") and not (what or count):
        return Move(verb)
    raise IllegalMoveError(f"Write that move as: {USAGE[verb]}.")


def resource_named(board: Board, typed: str) -> str:
    """By its name or label, or by the start of just one of them or of one of their words."""
    return _pick(as_name(typed), board.titles, "resource")


def _count(word: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,5}", word):
        raise IllegalMoveError(f"Tokens are counted in whole numbers from 1, not {word[:20]}.")
    return int(word)


def _pick(typed: str, titles: Mapping[str, str], noun: str) -> str:
    spellings = {as_name(title): name for name, title in titles.items()} | {n: n for n in titles}
    if typed in spellings:
        return spellings[typed]
    begun = sorted({name for spelt, name in spellings.items() if spelt.startswith(typed)})
    begun = begun or [name for name in titles if f"_{typed}" in f"_{name}_{as_name(titles[name])}"]
    if len(begun) == 1:
        return begun[0]
    near = begun or [name for name in titles if typed in name]
    hint = f" Did you mean {' or '.join(near)}?" if near else did_you_mean(typed, titles)
    listed = f" There are {', '.join(titles)}."
    raise IllegalMoveError(f"{typed[:80]!r} does not name one {noun}.{hint or listed}")
