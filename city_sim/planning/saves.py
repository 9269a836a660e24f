"""Saved games and moves files. A save holds no score: loading it plays the moves again."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from city_sim.core.errors import InputError
from city_sim.core.seeds import LARGEST_SEED
from city_sim.dispatch.year import Year
from city_sim.files.text import read_text
from city_sim.files.writing import write_text
from city_sim.planning.board import Board, Part, Text
from city_sim.planning.checking import check_version, checked
from city_sim.planning.game import Data, Game, new_game
from city_sim.planning.moves import IllegalMoveError

SAVE_FORMAT = 1

_FROM_A_SPREADSHEET = re.compile(r'"|(?<!\d),|,(?!\d)')  # a comma within a number stays


class Save(Part):
    format_version: int
    seed: Annotated[int, Field(ge=0, le=LARGEST_SEED)]
    data_fingerprint: Text | None = None  # of outside data, which a save does not hold
    moves: tuple[str, ...]
    board: Board
    city: dict[str, Any] | None = None  # the resolved scenario of a game on a city


def save_text(game: Game) -> str:
    """It holds the seed and the hidden settings, so it is not for a player's eyes."""
    save = Save(
        format_version=SAVE_FORMAT,
        seed=game.seed,
        data_fingerprint=_fingerprint(game.years) if game.outside_data else None,
        moves=game.moves,
        board=game.board,
        city=game.city_settings,
    )
    return save.model_dump_json(indent=1, exclude_none=True) + "\n"


def save_game(game: Game, path: str | Path) -> None:
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_text(Path(path), save_text(game))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def load_game(path: str | Path, data: Data = None) -> Game:
    """`data` is needed again for a game that was played on outside data."""
    return replay(parse_save(read_text(Path(path)), str(path)), str(path), data)


def parse_save(text: str, origin: str) -> Save:
    try:
        settings = json.loads(text)
    except json.JSONDecodeError as error:
        reason = f"line {error.lineno}: {error.msg}"
        raise InputError(f"{origin} is not a saved game: {reason}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{origin} is not a saved game: a value is too deep or long.") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("board"), dict):
        raise InputError(f"{origin} is not a saved game: it holds no board.")
    check_version(settings, SAVE_FORMAT, origin)
    return checked(Save, settings, origin)


def replay(save: Save, origin: str, data: Data = None) -> Game:
    if save.data_fingerprint and data is None:
        raise InputError(f"{origin} was played on outside data. Give that data again (--data).")
    if save.city is None:
        game = new_game(save.board, save.seed, data if save.data_fingerprint else None)
    else:
        from city_sim.planning.on_city import reopen_on_city  # it loads the whole model

        game = reopen_on_city(save.board, save.city, save.seed, origin)
    if save.data_fingerprint and save.data_fingerprint != _fingerprint(game.years):
        raise InputError(f"{origin} was played on other hourly data than this.")
    numbered = enumerate(save.moves, start=1)
    return _play_all(game, ((f"{origin}: move {number}", move) for number, move in numbered))


def play_moves_text(game: Game, text: str, origin: str) -> Game:
    """One move to a line, or several with semicolons between. `#` starts a comment."""
    moves = (
        (f"{origin}: line {number}", _FROM_A_SPREADSHEET.sub(" ", move))
        for number, line in enumerate(text.split("\n"), start=1)
        for move in line.partition("#")[0].split(";")
    )
    played = _play_all(game, ((place, move) for place, move in moves if move.strip()))
    if played is game:
        raise InputError(f"{origin} holds no moves.")
    return played


def _play_all(game: Game, moves: Iterable[tuple[str, str]]) -> Game:
    for place, move in moves:
        try:
            game = game.play(move)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{place}, stage {game.position.stage + 1}: {error}") from None
    return game


def _fingerprint(years: Sequence[Year]) -> str:
    """In single precision, so that the same data in another unit or layout is the same."""
    digest = hashlib.sha256()
    for year in years:
        arrays = [year.load_mw, np.array([year.lost_load_usd_per_mwh])]
        for each in year.resources:
            running = each.cost_usd_per_mwh, each.minimum_share, each.ramp_up, each.ramp_down
            storing = each.storage_hours, each.charge_efficiency, each.discharge_efficiency
            arrays += [year.available(each.name), np.array([*running, *storing, each.emitting])]
        digest.update(np.concatenate(arrays).astype("<f4").tobytes())
    return digest.hexdigest()[:16]
