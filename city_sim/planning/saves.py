"""Saved games and moves files. Loading plays the moves again, and a city's record then stands."""

import hashlib
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from city_sim.core.errors import InputError
from city_sim.core.seeds import LARGEST_SEED
from city_sim.dispatch.year import Year
from city_sim.files.folders import making_file
from city_sim.files.text import read_text
from city_sim.files.validation.field_types import Part
from city_sim.files.writing import write_text
from city_sim.planning.boards.board import Board, Text
from city_sim.planning.checking import check_version, checked, json_object
from city_sim.planning.game import Data, Game, new_game
from city_sim.planning.moves import IllegalMoveError
from city_sim.planning.town_record import TownRecord

SAVE_FORMAT = 2  # it adds `record`, so a game on a board alone is still written as 1

# What a served folder holds.
ROSTER_FILE, OPENING_FILE = "roster.json", "opening.json"
SAVES_FOLDER, REPLACED_FOLDER = "saves", "replaced"

_FROM_A_SPREADSHEET = re.compile(r'"|(?<!\d),|,(?!\d)')  # a comma within a number stays
_LOG = logging.getLogger(__name__)


class Save(Part):
    format_version: int
    seed: Annotated[int, Field(ge=0, le=LARGEST_SEED)]
    data_fingerprint: Text | None = None  # of outside data, which a save does not hold
    moves: tuple[str, ...]
    board: Board
    city: dict[str, Any] | None = None  # the resolved scenario of a game on a city
    record: TownRecord | None = None  # of a game on a city

    def with_moves(self, moves: Sequence[str]) -> Self:
        """The same game played another way. It keeps the record of the stages that both share."""
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(self.moves, moves, strict=False))
        record = self.record and self.record.first(_stages_played(move for move, _ in shared))
        return self.model_copy(update={"moves": tuple(moves), "record": record})


def save_text(game: Game) -> str:
    """It holds the seed and the hidden settings, so it is not for a player's eyes."""
    save = Save(
        format_version=SAVE_FORMAT if game.record else 1,
        seed=game.seed,
        data_fingerprint=_fingerprint(game.years) if game.outside_data else None,
        moves=game.moves,
        board=game.board,
        city=game.city_settings,
        record=game.record,
    )
    return save.model_dump_json(indent=1, exclude_none=True) + "\n"


def save_game(game: Game, path: str | Path) -> None:
    with making_file(Path(path)):
        write_text(Path(path), save_text(game))


def load_game(path: str | Path, data: Data = None) -> Game:
    """`data` is needed again for a game that was played on outside data."""
    game = replay(read_save(Path(path), str(path)), str(path), data)
    if game.differences:
        _LOG.warning("%s: %s", path, " ".join(game.differences))
    return game


def read_save(path: Path, origin: str) -> Save:
    save = parse_save(read_text(path), origin)
    if save.format_version == 1 and save.record and (stages := save.record.unrecorded_stages):
        record = TownRecord(unrecorded_stages=stages, kept_score=_score_in_roster(path, stages))
        return save.model_copy(update={"record": record})
    return save


def _score_in_roster(path: Path, stages: int) -> int | None:
    """A served folder's roster is the only place where format 1 kept a score."""
    path = path.absolute()
    try:
        roster = json.loads(read_text(path.parent.parent / ROSTER_FILE))
        (standing,) = (seat["standing"] for seat in roster["seats"] if seat["id"] == path.stem)
        is_current = standing["stage"] - (standing["phase"] != "over") == stages
        return TownRecord(kept_score=standing["score"]).kept_score if is_current else None
    except (ValueError, LookupError, TypeError, RecursionError):  # it is in no such folder
        return None


def parse_save(text: str, origin: str) -> Save:
    settings = json_object(text, origin, "a saved game")
    if settings.get("kind") == "bookmark":
        raise InputError(
            f"{origin} is a bookmark from the browser: it holds a game's moves, but not its board "
            "or luck. Use the game's whole save, in the saves folder of the server where it began, "
            "or load the bookmark on that server."
        )
    if not isinstance(settings.get("board"), dict):
        raise InputError(f"{origin} is not a saved game: it holds no board.")
    check_version(settings, SAVE_FORMAT, origin)
    save = checked(Save, settings, origin)
    if save.city is None:
        return save.model_copy(update={"record": None})
    stages = min(_stages_played(save.moves), len(save.board.stages))
    record = save.record.first(stages) if save.record else TownRecord(unrecorded_stages=stages)
    return save.model_copy(update={"record": record})


def _stages_played(moves: Iterable[str]) -> int:
    return sum(move.strip().casefold() == "simulate" for move in moves)


def replay(save: Save, origin: str, data: Data = None) -> Game:
    if data is not None and not save.data_fingerprint:
        _LOG.warning("Warning: %s was not played on outside data, so the data is not used.", origin)
    return replay_with_opening(save, origin, data)[1]


def replay_with_opening(save: Save, origin: str, data: Data) -> tuple[Game, Game]:
    """The game as its present stage opened, and as it stands."""
    opening = game = _before_the_first_move(save, origin, data)
    for number, move in enumerate(save.moves, start=1):
        with _naming_the_move(f"{origin}: move {number}", game):
            game = game.play_saved(move)
        if len(game.results) > len(opening.results):
            opening = game
    return opening, game


def _before_the_first_move(save: Save, origin: str, data: Data) -> Game:
    if save.data_fingerprint and data is None:
        raise InputError(f"{origin} was played on outside data. Give that data again (--data).")
    if save.city is None:
        game = new_game(save.board, save.seed, data if save.data_fingerprint else None)
    else:
        from city_sim.planning.on_city import reopen_on_city  # it loads the whole model

        game = reopen_on_city(save.board, save.city, save.seed, save.record or TownRecord(), origin)
    if save.data_fingerprint and save.data_fingerprint != _fingerprint(game.years):
        raise InputError(f"{origin} was played on other hourly data than this.")
    return game


def play_moves_text(game: Game, text: str, origin: str) -> Game:
    """One move to a line, or several with semicolons between. `#` starts a comment."""
    played = game
    for number, line in enumerate(text.split("\n"), start=1):
        for move in _FROM_A_SPREADSHEET.sub(" ", line.partition("#")[0]).split(";"):
            if move.strip():
                with _naming_the_move(f"{origin}: line {number}", played):
                    played = played.play(move)
    if played is game:
        raise InputError(f"{origin} holds no moves.")
    return played


@contextmanager
def _naming_the_move(place: str, game: Game) -> Iterator[None]:
    try:
        yield
    except IllegalMoveError as error:
        raise IllegalMoveError(f"{place}, stage {game.position.stage + 1}: {error}") from None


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
