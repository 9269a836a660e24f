"""`roster.json`: who has which link, and how a class is run. Each game is an ordinary save."""

import json
import secrets
import unicodedata
from typing import Annotated, Any, Self

from pydantic import Field

from city_sim.core.errors import InputError
from city_sim.planning.board import Part
from city_sim.planning.game import Game
from city_sim.planning.position import Phase

ROSTER_FORMAT = 1
LONGEST_NAME = 60

Key = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


def new_key() -> str:
    """In hexadecimal, so that no mail or chat program takes part of a link for punctuation."""
    return secrets.token_hex(16)


class Standing(Part):
    """Copied from a game, so that a list of games need not replay each. The save has the truth."""

    stage: int
    phase: Phase
    score: int

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(stage=game.position.stage + 1, phase=game.position.phase, score=game.score)

    def has_built(self, stage: int) -> bool:
        return self.stage > stage or (self.stage == stage and self.phase != "resources")


class Seat(Part):
    id: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")]  # names the save, and is no secret
    key: Key
    name: str
    standing: Standing


class Lesson(Part):
    watch_key: Key
    open_stages: int = 0  # that a team may simulate without waiting for the others
    hints: bool = False
    ended: bool = False


class Roster(Part):
    format_version: int = ROSTER_FORMAT
    host_key: Key
    lesson: Lesson | None = None  # only a class has one
    seats: tuple[Seat, ...] = ()

    def ranked(self) -> list[tuple[int, Seat]]:
        """Each seat with its place. Equal scores share one."""
        scores = sorted((seat.standing.score for seat in self.seats), reverse=True)
        places = [(scores.index(seat.standing.score) + 1, seat) for seat in self.seats]
        return sorted(places, key=lambda pair: pair[0])


def tidy_name(typed: str) -> str:
    name = " ".join(typed.split())
    kinds = {unicodedata.category(character) for character in name}
    if not kinds - {"Cf", "Zs"} or len(name) > LONGEST_NAME:
        raise InputError(f"A name has from 1 to {LONGEST_NAME} characters.")
    if kinds & {"Cc", "Cs"}:
        raise InputError("A name cannot hold a control character.")
    return name


def json_object(text: str, origin: str, what: str) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (RecursionError, ValueError):
        found = None
    if not isinstance(found, dict):
        raise InputError(f"{origin} is not {what}: it holds no JSON object.")
    return found
