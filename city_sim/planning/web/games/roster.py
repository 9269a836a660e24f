"""`roster.json`: who has which link, and how a class is run. Each game is an ordinary save."""

import secrets
import unicodedata
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator

from city_sim.core.errors import InputError
from city_sim.files.text import read_text
from city_sim.files.validation.field_types import Part
from city_sim.planning.checking import check_version, checked, json_object
from city_sim.planning.game import Game
from city_sim.planning.position import Phase

ROSTER_FORMAT = 2  # every key that it adds has a default, but for a seat's number
LONGEST_NAME = 60

LinkKey = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


def new_key() -> str:
    """In hexadecimal, so that no mail or chat program takes part of a link for punctuation."""
    return secrets.token_hex(16)


class Standing(Part):
    """Copied from a game, so that a list of games need not replay each. The save has the truth."""

    stage: int
    phase: Phase
    score: int
    budget_points: int | None = None  # that finishing would add; format 1 does not have it

    @classmethod
    def of(cls, game: Game) -> Self:
        now = game.position
        to_come = 0 if game.is_over else now.budget * game.board.rules.points_per_budget
        return cls(stage=now.stage + 1, phase=now.phase, score=game.score, budget_points=to_come)

    def has_built(self, stage: int) -> bool:
        return self.stage > stage or (self.stage == stage and self.phase != "resources")


class AdvisedLayout(Part):
    """A stage's moves as the advisor laid them, and those that Undo brings back."""

    advised: tuple[str, ...]
    replaced: tuple[str, ...]


class Seat(Part):
    id: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")]  # names the save, and is no secret
    number: int  # from 1. Unlike the name, it never changes
    key: LinkKey
    name: str
    standing: Standing
    named_by_lecturer: bool = False
    set_aside: bool = False  # neither waited for nor ranked
    old_keys: tuple[LinkKey, ...] = ()
    revision: int = 0  # how often moves have been taken back
    layouts: tuple[AdvisedLayout, ...] = ()

    @property
    def home(self) -> str:
        """The address of its game."""
        return f"/play/{self.key}"

    @property
    def has_own_name(self) -> bool:
        return self.name != f"Team {self.number}"

    @property
    def title(self) -> str:
        return f"Team {self.number}" + f" ({self.name})" * self.has_own_name


class RecordEntry(Part):
    """Something that the lecturer did."""

    at: datetime = Field(default_factory=lambda: datetime.now().astimezone().replace(microsecond=0))
    text: str
    team: int | None = None
    # If it changed a game: the stage that it led to, and the revision and score of its copy.
    stage: int | None = None
    revision: int | None = None
    earlier_score: int | None = None


class Lesson(Part):
    watch_key: LinkKey
    open_stages: int = 0  # that a team may simulate without waiting for the others
    hints: bool = False
    ended: bool = False
    record: tuple[RecordEntry, ...] = ()


class Roster(Part):
    format_version: int = ROSTER_FORMAT
    host_key: LinkKey
    lesson: Lesson | None = None  # only a class has one
    seats: tuple[Seat, ...] = ()

    @field_validator("seats", mode="before")
    @classmethod
    def _numbered(cls, seats: Any) -> Any:
        """Format 1 has no numbers, but its seats are in the order in which they were added."""
        if not isinstance(seats, list):
            return seats
        listed = enumerate(seats, start=1)
        return [{"number": at} | seat if isinstance(seat, dict) else seat for at, seat in listed]

    @property
    def record(self) -> tuple[RecordEntry, ...]:
        """What the lecturer has done, oldest first."""
        return self.lesson.record if self.lesson else ()

    @property
    def playing(self) -> list[Seat]:
        return [seat for seat in self.seats if not seat.set_aside]

    def ranked(self) -> list[tuple[int, Seat]]:
        """Each seat that is not set aside, with its place. Equal scores share one."""
        scores = sorted((seat.standing.score for seat in self.playing), reverse=True)
        places = [(scores.index(seat.standing.score) + 1, seat) for seat in self.playing]
        return sorted(places, key=lambda pair: pair[0])

    def places(self) -> dict[str, int]:
        return {seat.id: place for place, seat in self.ranked()}

    def news_for(self, seat: Seat) -> str:
        """It changes whenever the lecturer does something that this team's pages show."""
        if self.lesson is None:
            return ""
        changes = sum(entry.team in (None, seat.number) for entry in self.record)
        return f"{changes}-{self.lesson.hints:d}"

    def awaited(self, stage: int) -> list[Seat]:
        """Those who must build before a stage, counted from 1, can be simulated."""
        if self.lesson is None or stage <= self.lesson.open_stages:
            return []
        return [seat for seat in self.playing if not seat.standing.has_built(stage)]


def read_roster(path: Path) -> Roster:
    settings = json_object(read_text(path), str(path), "a roster")
    check_version(settings, ROSTER_FORMAT, str(path))
    return checked(Roster, settings, str(path))


def tidy_name(typed: str) -> str:
    name = " ".join(typed.split())
    kinds = {unicodedata.category(character) for character in name}
    if not kinds - {"Cf", "Zs"} or len(name) > LONGEST_NAME:
        raise InputError(f"A name has from 1 to {LONGEST_NAME} characters.")
    if kinds & {"Cc", "Cs"}:
        raise InputError("A name cannot hold a control character.")
    return name
