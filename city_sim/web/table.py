"""One game on the server. A change reaches the disk before anyone sees it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from threading import RLock

from city_sim.core.errors import InputError
from city_sim.files.text import read_text
from city_sim.planning.game import Data, Game
from city_sim.planning.saves import Save, parse_save, replay, save_game
from city_sim.web.hints import Hint


class StaleTurnError(InputError):
    """A move was sent from a page that shows an earlier state of the game."""


@dataclass(frozen=True)
class Progress:
    """A game, and that game as its stage opened. No move before the opening can be taken back."""

    opening: Game
    game: Game

    @property
    def turn(self) -> str:
        """Every form carries this, so that a move sent twice is played once."""
        return hashlib.sha256("\n".join(self.game.moves).encode()).hexdigest()[:16]

    @property
    def can_undo(self) -> bool:
        return self.game.position.phase == "resources" and self.game.moves != self.opening.moves

    def play(self, *moves: str) -> "Progress":
        opening, game = self.opening, self.game
        for move in moves:
            game = game.play(move)
            if len(game.results) > len(opening.results):
                opening = game
        return Progress(opening, game)

    def undo(self) -> "Progress":
        if not self.can_undo:
            raise InputError("There is nothing to undo: only this Resource Phase's moves can be.")
        return self._afresh(self.game.moves[len(self.opening.moves) : -1])

    def following(self, advised: Sequence[str]) -> "Progress":
        """With the Build tokens laid out as advised, and the Resource Phase still open."""
        if self.game.position.phase != "resources":
            raise InputError("This stage's Resource Phase is over.")
        return self._afresh(list(takewhile(lambda move: move != "commit", advised)))

    def _afresh(self, moves: Sequence[str]) -> "Progress":
        return Progress(self.opening, self.opening.play(*moves))


def replayed(save: Save, origin: str, data: Data) -> Progress:
    start = replay(save.model_copy(update={"moves": ()}), origin, data)
    try:
        return Progress(start, start).play(*save.moves)
    except InputError as error:
        raise InputError(f"{origin} holds a move that cannot be played. {error}") from None


class Table:
    """Hold `lock` from reading `progress` until its successor is kept."""

    def __init__(self, path: Path, data: Data) -> None:
        self.path, self.lock = path, RLock()
        self.hint: Hint | None = None
        self._data = data
        self._progress: Progress | None = None

    @property
    def progress(self) -> Progress:
        """Replayed when it is first wanted, since a town's game takes seconds."""
        with self.lock:
            if self._progress is None:
                try:
                    self._progress = replayed(self.stored(), self.path.name, self._data)
                except InputError as error:
                    raise UnreadableGameError(str(error)) from None
            return self._progress

    def stored(self) -> Save:
        return parse_save(read_text(self.path), self.path.name)

    def at(self, turn: str) -> Progress:
        if turn != self.progress.turn:
            raise StaleTurnError(
                "The game had moved on since that page was shown, so nothing more was spent. "
                "This is how it stands."
            )
        return self.progress

    def keep(self, progress: Progress) -> None:
        save_game(progress.game, self.path)
        self._progress = progress


class UnreadableGameError(RuntimeError):
    """A save on the server is damaged. The reason may quote hidden settings."""
