"""A folder of games being served: one player's, or a class's."""

import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.folders import FolderInUseError, check_writable, claimed, making_file
from city_sim.files.text import folded
from city_sim.files.writing import write_text
from city_sim.planning.game import Data
from city_sim.planning.saves import ROSTER_FILE, SAVES_FOLDER
from city_sim.planning.web.games.roster import (
    ROSTER_FORMAT,
    RecordEntry,
    Roster,
    Seat,
    Standing,
    new_key,
    read_roster,
    tidy_name,
)
from city_sim.planning.web.games.served import GameProgress, ServedGame


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    with ExitStack() as held:
        check_writable(folder)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            held.enter_context(claimed(folder))
        except FolderInUseError:
            raise InputError(f"{folder} cannot be served: another server is using it.") from None
        yield


class Room:
    """A seat is a snapshot. A served game's lock is taken before the roster's, never after."""

    def __init__(self, folder: Path, data: Data) -> None:
        self.folder, self.data = folder, data
        self._path, self._lock = folder / ROSTER_FILE, RLock()
        self._served: dict[str, ServedGame] = {}
        if self._path.exists():
            self.roster = read_roster(self._path)
        else:
            self.roster = Roster(host_key=new_key())
            self.amend()

    @property
    def has_ended(self) -> bool:
        return self.roster.lesson is not None and self.roster.lesson.ended

    @property
    def reveals_luck(self) -> bool:
        """Whether a finished game may show its seed. In a class, others may still be playing it."""
        return self.roster.lesson is None or self.roster.lesson.ended

    @property
    def gives_hints(self) -> bool:
        return self.roster.lesson is None or self.roster.lesson.hints

    def seat_with(self, key: str) -> Seat | None:
        return next((seat for seat in self.roster.seats if same_key(seat.key, key)), None)

    def has_replaced(self, key: str) -> bool:
        return any(same_key(old, key) for seat in self.roster.seats for old in seat.old_keys)

    def latest(self, seat: Seat) -> Seat:
        return next(each for each in self.roster.seats if each.id == seat.id)

    def served(self, seat: Seat) -> ServedGame:
        with self._lock:
            if seat.id not in self._served:
                self._served[seat.id] = ServedGame(
                    self.folder / SAVES_FOLDER / f"{seat.id}.json", self.data
                )
            return self._served[seat.id]

    def add(self, progress: GameProgress, name: str) -> Seat:
        """The name gets the seat's number after it."""
        with self._lock:
            number, standing = len(self.roster.seats) + 1, Standing.of(progress.game)
            stem = f"{'team' if self.roster.lesson else 'game'}-{number:02}-{secrets.token_hex(4)}"
            name = f"{name} {number}"
            seat = Seat(id=stem, number=number, key=new_key(), name=name, standing=standing)
            self.served(seat).keep(progress)
            self.amend(seats=(*self.roster.seats, seat))
            return seat

    def progress(self, seat: Seat) -> GameProgress:
        """It also brings the seat's standing up to date."""
        served = self.served(seat)
        with served.lock:
            progress = served.progress
            self.amend_seat(seat, standing=Standing.of(progress.game))
            return progress

    def rename(self, seat: Seat, typed: str, by_lecturer: bool = False) -> None:
        name = tidy_name(typed)
        with self._lock:
            seat = self.latest(seat)
            if not by_lecturer and (refusal := self.why_name_is_fixed(seat)):
                raise InputError(refusal)
            others = {folded(other.name) for other in self.roster.seats if other.id != seat.id}
            if folded(name) in others:
                raise InputError(f"The name {name} is taken.")
            numbered = re.fullmatch(r"team\W*(\d+)", name.casefold())
            if self.roster.lesson and numbered and int(numbered[1]) != seat.number:
                raise InputError(f"This is team {seat.number}, so it cannot be named {name}.")
            text = f"Renamed team {seat.number} from {seat.name} to {name}."
            entry = RecordEntry(text=text, team=seat.number) if by_lecturer else None
            self.amend_seat(seat, entry, name=name, named_by_lecturer=by_lecturer)

    def why_name_is_fixed(self, seat: Seat) -> str:
        if self.has_ended:
            return "The class has ended, so only the lecturer can change a name."
        return "The lecturer gave this name, and alone can change it." * seat.named_by_lecturer

    def amend_lesson(self, entry: RecordEntry | None = None, **changes: Any) -> None:
        with self._lock:
            lesson = self.roster.lesson
            self.amend(entry, lesson=lesson and lesson.model_copy(update=changes))

    def amend_seat(self, seat: Seat, entry: RecordEntry | None = None, **changes: Any) -> None:
        with self._lock:
            seats = tuple(
                each.model_copy(update=changes) if each.id == seat.id else each
                for each in self.roster.seats
            )
            if entry or seats != self.roster.seats:
                self.amend(entry, seats=seats)

    def amend(self, entry: RecordEntry | None = None, **changes: Any) -> None:
        """A change and its entry in the lecturer's record are written together."""
        with self._lock:
            roster = self.roster.model_copy(update=changes | {"format_version": ROSTER_FORMAT})
            if entry and (lesson := roster.lesson):
                lesson = lesson.model_copy(update={"record": (*lesson.record, entry)})
                roster = roster.model_copy(update={"lesson": lesson})
            with making_file(self._path):
                write_text(self._path, roster.model_dump_json(indent=1) + "\n")
            self.roster = roster


def same_key(known: str, given: str) -> bool:
    return secrets.compare_digest(known.encode(), given.encode(errors="replace"))
