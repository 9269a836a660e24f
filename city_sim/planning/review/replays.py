"""The debrief: the same moves under other luck, to tell luck from strategy."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from statistics import mean

from city_sim.core.errors import InputError, whole_number
from city_sim.planning.game import Game
from city_sim.planning.moves import IllegalMoveError
from city_sim.planning.position import why_closed

MOST_SEEDS = 10_000


@dataclass(frozen=True)
class Debrief:
    score: int
    scores: tuple[int, ...]  # of each replay
    luck_by_stage: dict[int, float]  # the points earned, less the replays' mean
    adapted: int  # replays in which backlash forced a change of moves
    forced: tuple[str, ...] = ()  # existing plants lost to backlash, and so lost in every replay

    @property
    def strategy(self) -> float:
        """What these moves earn on average."""
        return float(mean(self.scores))

    @property
    def luck(self) -> float:
        return self.score - self.strategy

    @property
    def luckier_than(self) -> float:
        """The share of replays that scored less. A tie counts as half."""
        return mean((each < self.score) + (each == self.score) / 2 for each in self.scores)


def debrief(game: Game, seeds: int = 50, on_replay: Callable[[], None] = lambda: None) -> Debrief:
    """Replays a finished game on the `seeds` that follow its own."""
    if not game.is_over:
        raise InputError(f"The game is only at stage {game.position.stage + 1}. Finish it first.")
    replays = []
    for offset in range(1, whole_number("seeds", seeds, 1, MOST_SEEDS) + 1):
        replays.append(_under_other_luck(game, game.seed + offset))
        on_replay()
    luck = {
        result.stage: result.points - float(mean(each.results[index].points for each in replays))
        for index, result in enumerate(game.results)
    }
    adapted = sum(each.moves != game.moves for each in replays)
    struck = {name for result in game.results for name in result.backlash}
    forced = tuple(c.title for c in game.board.resources if c.existing and c.name in struck)
    return Debrief(game.score, tuple(each.score for each in replays), luck, adapted, forced)


def _under_other_luck(played: Game, seed: int) -> Game:
    """A move that backlash forbids is left out, and its tokens go to the stage's other builds."""
    game = replace(played.without_the_city().restart(0), seed=seed)
    for move in played.moves:
        if move == "commit":
            game = _spend_freed_tokens(game, played.results[len(game.results)].tokens)
        with suppress(IllegalMoveError):
            game = game.play(move)
    return game


def _spend_freed_tokens(game: Game, wanted: dict[str, int]) -> Game:
    board, now = game.board, game.position
    others = [
        card.name
        for index, card in enumerate(board.resources)
        if wanted[card.name] and not card.existing and not why_closed(board, now, index)
    ]
    freed = sum(wanted.values()) - sum(now.tokens)
    in_turn = cycle(sorted(others, key=lambda name: -wanted[name]))
    return game.play(*(f"build {name}" for name in islice(in_turn, min(freed, now.build))))
