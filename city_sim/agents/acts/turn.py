"""When an act takes effect, and who gets to hear of it. Every act and lever passes through here."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto
from typing import Any, TypeAlias, TypeVar

from city_sim.agents.stories.tracer import COMPANY, HOUSEHOLD, Tracer
from city_sim.core.errors import InputError
from city_sim.core.names import BY_HAND

Result = TypeVar("Result")
# Raises if the act cannot be done, and changes nothing. What it returns then does the act.
Plan: TypeAlias = Callable[[], Callable[[], Result]]

MOST_FOLLOWED_UNASKED = 100  # of each kind, since following is dear
_ACT = "act"  # the topic, in the log, of an act that came to nothing
# The tokens of the cities from which the one that is running now was forked.
_ORIGINALS: ContextVar[frozenset[object]] = ContextVar("originals", default=frozenset())


class Moment(Enum):
    BY_HAND = auto()  # between days, by code that a replay would not run
    BETWEEN_DAYS = auto()  # by a subclass's step() or a rule's start()
    MID_DAY = auto()  # by a decision or a rule's step, while the city's own lists are in use
    BEING_MADE = auto()
    STOPPED = auto()


class Turn:
    def __init__(self, tracer: Tracer, on_change: Callable[[], None]) -> None:
        self._town, self._tracer, self._on_change = tracer.town, tracer, on_change
        self.moment = Moment.BY_HAND
        self._waiting: list[tuple[str, Plan[Any]]] = []  # until the day's end
        self._is_marked = False
        self._token = object()  # stands for this city in its forks, and does not keep it alive
        self._originals: frozenset[object] = frozenset()
        # These wait for the month's close. Each is under the id of whoever asked, with their row.
        self.moves: dict[int, tuple[int, int]] = {}  # and the building's row
        self.ventures: dict[int, tuple[int, str, int | None]] = {}  # the sector, a building's id

    @contextmanager
    def at(self, moment: Moment) -> Iterator[None]:
        before, self.moment = self.moment, moment
        try:
            yield
        finally:
            self.moment = before

    def forked_from(self, source: "Turn") -> None:
        self._originals = source._originals | {source._token}

    @contextmanager
    def running(self) -> Iterator[None]:
        """While a fork runs, code that still names its original must not change that instead."""
        before = _ORIGINALS.set(self._originals)
        try:
            yield
        finally:
            _ORIGINALS.reset(before)

    def check_no_fork_is_running(self) -> None:
        if self._token in _ORIGINALS.get():
            raise InputError(
                "Code that a fork ran tried to change the city that it was forked from. Reach the "
                "city through self.model, or through a rule's city, and not through a variable "
                "that holds the original or its agents."
            )

    def check(self) -> None:
        self.check_no_fork_is_running()
        if self.moment is Moment.STOPPED:
            raise RuntimeError(f"This city stopped part-way through {self._town.today}.")
        if self.moment is Moment.BEING_MADE:
            raise InputError("Nobody can act from __init__ or applies_to. Do it in step().")

    def mark_change(self) -> None:
        """Logs the first change that the scenario and its code would not repeat."""
        if self.moment is Moment.BY_HAND and not self._is_marked:
            self._is_marked = True
            if all(notice.topic != BY_HAND for notice in self._town.log):
                text = "From today the city is also changed from Python, beyond its scenario."
                self._town.note(BY_HAND, text)

    def perform(self, what: str, plan: Plan[Result]) -> Result | None:
        """At once, or in the middle of a day at its end. `what` starts a sentence."""
        self.check()
        act = plan()
        if self.moment is Moment.MID_DAY:
            self._waiting.append((what, plan))
            return None
        result = act()
        self.mark_change()
        self._on_change()
        return result

    def give_notice(self, plan: Plan[None]) -> None:
        """For an act of the month's close, which until then changes nothing."""
        self.check()
        plan()()
        self.mark_change()

    def finish_the_day(self) -> None:
        """Does what was asked in the middle of it."""
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            for what, plan in waiting:
                try:
                    self.perform(what, plan)
                except (InputError, ReferenceError) as error:
                    self.came_to_nothing(what, error)

    def came_to_nothing(self, what: str, why: object) -> None:
        """For an act that was possible when it was asked for. The first of a run is a warning."""
        is_first = all(notice.topic != _ACT for notice in reversed(self._town.log))
        text = f"{what} could not be done after all. {str(why).rstrip('.')}."
        self._town.note(_ACT, text + " The log lists any more." * is_first, warning=is_first)

    def is_followed(self, subject: str, row: int) -> bool:
        return self._tracer.follows(subject, self._tracer.id_at(subject, row))

    def follow(self, subject: str, row: int) -> None:
        """Call before an act. One made by hand cannot be replayed, so its story starts here."""
        has_room = len(self._tracer.followed[subject]) < MOST_FOLLOWED_UNASKED
        if self.moment is Moment.BY_HAND and has_room and not self.is_followed(subject, row):
            self._tracer.follow_row(subject, row)

    def tell(self, subject: str, row: int, topic: str, text: str) -> None:
        """Every company has a story, and only its payments are too many for it."""
        if (subject == COMPANY and topic != "money") or self.is_followed(subject, row):
            self._tracer.note(subject, row, topic, text)

    def look_at(self, household: int, quietly: bool = False) -> None:
        """Has the tracer word what has changed, or with `quietly` pass over what was told."""
        if self.is_followed(HOUSEHOLD, household):
            self._tracer.look_at_households(quietly=quietly)

    def stored(self) -> dict[str, Any]:
        """The notices given, as JSON's own types."""
        return {"moves": list(self.moves.items()), "ventures": list(self.ventures.items())}

    def restore(self, stored: dict[str, Any]) -> None:
        self.moves = {key: tuple(move) for key, move in stored.get("moves", ())}
        self.ventures = {key: tuple(idea) for key, idea in stored.get("ventures", ())}
