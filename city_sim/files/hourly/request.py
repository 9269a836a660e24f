"""What a caller asks of an hourly file, and what it gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

# A town's load takes every day, and its weather one year. A dispatch takes a year or less, and
# so does a bill, whose load may fall below 0.
FileUse = Literal["load", "weather", "dispatch", "bill"]
LOAD = ""  # the load's key among the resources' series


class Note(NamedTuple):
    """A sentence on what was read."""

    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Choices:
    """What settles a file's doubts. None leaves it to the file."""

    column: str | None = None
    unit: str | None = None
    time_zone: str | None = None  # the clock to put the hours on
    file_time_zone: str | None = None  # the clock that the file's times are written in
    year: int | None = None
    spikes: str | None = None  # "fill" or "keep"


_SCENARIO_KEYS = {
    "column": "load_column",
    "unit": "load_unit",
    "time_zone": "time_zone",
    "file_time_zone": "file_time_zone",
    "year": "load_year",
    "spikes": "load_spikes",
}


def scenario_key(choice: str) -> str:
    """The key of `[grid]` that makes a choice."""
    return _SCENARIO_KEYS[choice]


@dataclass(frozen=True)
class Request:
    use: FileUse
    choices: Choices = Choices()
    resources: frozenset[str] = frozenset()  # of the caller's own, which may have a column
    is_beside_a_load: bool = False  # whose choices these are, so that they overrule nothing here

    @property
    def options_given(self) -> list[str]:
        return [
            self.option(name) for name, value in vars(self.choices).items() if value is not None
        ]

    @property
    def is_of_a_command(self) -> bool:
        return self.use in ("dispatch", "bill")

    @property
    def wants_load_alone(self) -> bool:
        return self.use in ("load", "bill")

    def option(self, choice: str) -> str:
        """A choice as this caller's user spells it."""
        if self.is_of_a_command:
            return f"--{choice.replace('_', '-')}"
        return f"grid.{scenario_key(choice)}"


class Clock(NamedTuple):
    """The clock that a file's hours were put on."""

    utc_offset: timedelta | None = None  # None if neither the file nor the user says
    is_local: bool = True  # False for UTC with no sign of the local time


@dataclass(frozen=True)
class Hours:
    """Consecutive hours of standard time, with none missing."""

    start: datetime | None  # None if the file has no dates
    load: list[float] | None  # mean power, in the file's unit
    kw_per_unit: float | None
    shares: Mapping[str, list[float]] = field(default_factory=dict)  # of installed power
    notes: tuple[Note, ...] = ()
    clock: Clock = field(default_factory=Clock)
