"""A folder of games being served: one player's, or a class's."""

import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.text import folded, read_text
from city_sim.files.writing import write_text
from city_sim.planning.checking import check_version, checked
from city_sim.planning.game import Data
from city_sim.web.roster import (
    ROSTER_FORMAT,
    Roster,
    Seat,
    Standing,
    json_object,
    new_key,
    tidy_name,
)
from city_sim.web.table import Progress, Table


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with the process however that ends."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / ".lock", timeout=0, check_same_thread=False)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{folder} cannot be used as a folder for games: {reason}.") from None
    with closing(lock):
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            reason = "another server is using it" if busy else error
            raise InputError(f"{folder} cannot be served: {reason}.") from None
        yield


class Room:
    def __init__(self, folder: Path, data: Data) -> None:
        self.folder, self.data = folder, data
        self._path, self._lock = folder / "roster.json", RLock()
        self._tables: dict[str, Table] = {}
        if self._path.exists():
            origin = str(self._path)
            settings = json_object(read_text(self._path), origin, "a roster")
            check_version(settings, ROSTER_FORMAT, origin)
            self.roster = checked(Roster, settings, origin)
        else:
            self.roster = Roster(host_key=new_key())
            self.amend()

    @property
    def reveals_luck(self) -> bool:
        """Whether a finished game may show its seed. In a class, others may still be playing it."""
        return self.roster.lesson is None or self.roster.lesson.ended

    @property
    def gives_hints(self) -> bool:
        return self.roster.lesson is None or self.roster.lesson.hints

    def seat_with(self, key: str) -> Seat | None:
        return next((seat for seat in self.roster.seats if same_key(seat.key, key)), None)

    def table(self, seat: Seat) -> Table:
        with self._lock:
            if seat.id not in self._tables:
                self._tables[seat.id] = Table(self.folder / "saves" / f"{seat.id}.json", self.data)
            return self._tables[seat.id]

    def add(self, progress: Progress, name: str) -> Seat:
        """The name gets the seat's number after it."""
        with self._lock:
            number, standing = len(self.roster.seats) + 1, Standing.of(progress.game)
            stem = f"{'team' if self.roster.lesson else 'game'}-{number:02}-{secrets.token_hex(4)}"
            seat = Seat(id=stem, key=new_key(), name=f"{name} {number}", standing=standing)
            self.table(seat).keep(progress)
            self.amend(seats=(*self.roster.seats, seat))
            return seat

    def change(self, seat: Seat, turn: str, step: Callable[[Progress], Progress]) -> Progress:
        table = self.table(seat)
        with table.lock:
            if self.roster.lesson and self.roster.lesson.ended:
                raise InputError("The class has ended.")
            table.keep(step(table.at(turn)))
            return self.progress(seat)

    def progress(self, seat: Seat) -> Progress:
        """It also brings the seat's standing up to date."""
        table = self.table(seat)
        with table.lock:
            progress = table.progress
            self._amend_seat(seat, standing=Standing.of(progress.game))
            return progress

    def is_held(self, stage: int) -> bool:
        """Whether simulating a stage, counted from 1, would show its luck too soon."""
        roster = self.roster
        if roster.lesson is None or stage <= roster.lesson.open_stages:
            return False
        return not all(seat.standing.has_built(stage) for seat in roster.seats)

    def rename(self, seat: Seat, typed: str) -> None:
        name = tidy_name(typed)
        with self._lock:
            others = {folded(other.name) for other in self.roster.seats if other.id != seat.id}
            if folded(name) in others:
                raise InputError(f"The name {name} is taken.")
            self._amend_seat(seat, name=name)

    def replace_key(self, seat: Seat) -> None:
        self._amend_seat(seat, key=new_key())

    def amend_lesson(self, **changes: Any) -> None:
        with self._lock:
            if not self.roster.lesson or self.roster.lesson.ended:
                raise InputError("The class has ended.")
            self.amend(lesson=self.roster.lesson.model_copy(update=changes))

    def amend(self, **changes: Any) -> None:
        with self._lock:
            roster = self.roster.model_copy(update=changes)
            try:
                write_text(self._path, roster.model_dump_json(indent=1) + "\n")
            except OSError as error:
                raise InputError(f"{self._path} cannot be written: {error.strerror}.") from None
            self.roster = roster

    def _amend_seat(self, seat: Seat, **changes: Any) -> None:
        with self._lock:
            seats = tuple(
                each.model_copy(update=changes) if each.id == seat.id else each
                for each in self.roster.seats
            )
            if seats != self.roster.seats:
                self.amend(seats=seats)


def same_key(known: str, given: str) -> bool:
    return secrets.compare_digest(known.encode(), given.encode(errors="replace"))
