"""One game on the server. A change reaches the disk before anyone sees it."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, RLock

from city_sim.core.errors import InputError
from city_sim.planning.game import Data, Game
from city_sim.planning.moves import IllegalMoveError
from city_sim.planning.saves import Save, read_save, replay_with_opening, save_game
from city_sim.planning.web.games.hints import Hint

# Towns run side by side would all finish last, and would slow every other page meanwhile.
_ONE_TOWN_AT_A_TIME = Lock()


@dataclass(frozen=True)
class GameProgress:
    """A game, and that game as its stage opened. A player can take back no earlier move."""

    opening: Game
    game: Game

    @property
    def stage_moves(self) -> tuple[str, ...]:
        return self.game.moves[len(self.opening.moves) :]

    def play(self, move: str) -> "GameProgress":
        with _ONE_TOWN_AT_A_TIME if move == "simulate" and self.game.record else nullcontext():
            game = self.game.play(move)
        return GameProgress(
            game if len(game.results) > len(self.game.results) else self.opening, game
        )

    def with_stage_moves(self, moves: Sequence[str]) -> "GameProgress":
        """With these in place of the moves made since the stage opened."""
        game = self.opening
        for move in moves:
            game = game.play_saved(move)
        return GameProgress(self.opening, game)


def replayed(save: Save, origin: str, data: Data) -> GameProgress:
    try:
        with _ONE_TOWN_AT_A_TIME if save.record else nullcontext():
            return GameProgress(*replay_with_opening(save, origin, data))
    except IllegalMoveError as error:
        raise InputError(f"A move cannot be played. {error}") from None


class ServedGame:
    """Hold `lock` from reading `progress` until its successor is kept."""

    def __init__(self, path: Path, data: Data) -> None:
        self.path, self.lock = path, RLock()
        self.hint: Hint | None = None
        self._data = data
        self._progress: GameProgress | None = None

    @property
    def progress(self) -> GameProgress:
        """Replayed when it is first wanted, since a town's game takes seconds."""
        with self.lock:
            if self._progress is None:
                try:
                    self._progress = replayed(self.stored(), self.path.name, self._data)
                except InputError as error:
                    raise UnreadableGameError(str(error)) from None
            return self._progress

    def stored(self) -> Save:
        return read_save(self.path, self.path.name)

    def keep(self, progress: GameProgress) -> None:
        save_game(progress.game, self.path)
        self._progress = progress


class UnreadableGameError(RuntimeError):
    """A save on the server is damaged. The reason may quote hidden settings."""
