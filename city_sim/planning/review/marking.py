"""Marks a folder of saved games by playing each again."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.planning.boards.board import Board
from city_sim.planning.boards.years import read_years
from city_sim.planning.saves import (
    OPENING_FILE,
    REPLACED_FOLDER,
    ROSTER_FILE,
    SAVES_FOLDER,
    read_save,
    replay,
)


@dataclass(frozen=True)
class Mark:
    file: str
    score: int | None = None
    finished: bool | None = None
    seed: int | None = None
    board: str | None = None
    board_fingerprint: str | None = None  # shows an edited board that kept its name, or a town
    problem: str | None = None
    replayed_score: int | None = None  # differs from `score` if a town's record and replay do
    note: str | None = None


def saves_in(path: Path) -> list[Path]:
    """Each .json file in a folder or below it, or the one file named. Hidden ones are left out.

    So are a served folder's own files: its roster, its opening, and games that were replaced.
    """
    if path.is_file():
        return [path]
    found = [
        each
        for each in sorted(path.rglob("*.[jJ][sS][oO][nN]"))
        if each.is_file()
        and not any(part.startswith(".") for part in each.relative_to(path).parts)
        and not _is_servers_own(each, path)
    ]
    if not found:
        raise InputError(f"There is no saved game (a .json file) at {path}.")
    return found


def _is_servers_own(file: Path, asked: Path) -> bool:
    folder = file.parent
    if folder.name == REPLACED_FOLDER and folder != asked:
        return _is_served(folder.parent)
    return file.name in (ROSTER_FILE, OPENING_FILE) and _is_served(folder)


def _is_served(folder: Path) -> bool:
    return (folder / ROSTER_FILE).is_file() and (folder / SAVES_FOLDER).is_dir()


class Marker:
    """Where a board, seed or data is given, a game played on any other gets no mark."""

    def __init__(self, board: Board | None, seed: int | None, data: Path | None) -> None:
        self._board, self._seed, self._has_data = board, seed, data is not None
        self._years = cache(lambda board: data and read_years(board, data))

    def mark(self, path: Path, name: str) -> Mark:
        try:
            save = read_save(path, name)
            if self._board and save.city is not None:
                raise InputError(f"{name} was played on a city, not on {self._board.name} alone.")
            if self._board and _fingerprint(save.board) != _fingerprint(self._board):
                raise InputError(f"{name} was played on another board than {self._board.name}.")
            if self._seed not in (None, save.seed):
                raise InputError(f"{name} was played on seed {save.seed}, not {self._seed}.")
            if self._has_data and not save.data_fingerprint:
                raise InputError(f"{name} was played on generated profiles, not on this data.")
            game = replay(save, name, self._years(save.board))
        except (InputError, RuntimeError) as error:  # the solver's failure on one must not stop all
            problem = str(error)
            return Mark(name, problem=problem if problem.startswith(name) else f"{name}: {problem}")
        fingerprint = _fingerprint(save.board, game.city_settings)
        facts = name, game.score, game.is_over, save.seed, save.board.name, fingerprint
        note = " ".join(game.differences) or None
        return Mark(*facts, replayed_score=game.replayed_score, note=note)


def _fingerprint(board: Board, city: dict[str, Any] | None = None) -> str:
    settings = board.model_dump_json(exclude={"name", "description"})
    settings += "" if city is None else json.dumps(city, sort_keys=True, default=str)
    return hashlib.sha256(settings.encode()).hexdigest()[:8]
