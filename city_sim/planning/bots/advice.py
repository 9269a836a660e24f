"""What a bot answers with."""

from collections.abc import Sequence
from dataclasses import dataclass

from city_sim.planning.game import Situation
from city_sim.planning.moves import BUY_SHAPING, Move


@dataclass(frozen=True)
class Advice:
    """Moves that finish the present stage, ending with `simulate`, and the reasons for them."""

    moves: tuple[str, ...]
    reasons: tuple[str, ...] = ()


def finishing_moves(
    situation: Situation,
    tokens: Sequence[int],
    actions: Sequence[str] = (),
    traded: int = 0,
    buys_shaping: bool = False,
) -> tuple[str, ...]:
    """The moves from the position as it stands to one with these tokens and actions."""
    board, now, moves = situation.board, situation.position, []
    if now.phase == "resources":
        changes = list(zip(board.resources, tokens, now.tokens, strict=True))
        moves += [Move("remove", card.name, had - n) for card, n, had in changes if n < had]
        if traded:
            moves.append(Move("buy", "build", traded) if traded > 0 else Move("sell", "", -traded))
        moves += [
            Move("maintain" if card.existing else "build", card.name, n - had)
            for card, n, had in changes
            if n > had
        ]
        moves.append(Move("commit"))
    moves += [BUY_SHAPING] * buys_shaping
    moves += [Move("shape", action) for action in actions]
    return (*map(str, moves), "simulate")
