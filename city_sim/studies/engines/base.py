"""What every engine does: map a module-level function over tuples of arguments."""

import os
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from city_sim.core.system.users_code import failure_text

Result = TypeVar("Result")
Arguments = Iterable[tuple[Any, ...]]


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a call that raised, or whose process died."""

    reason: str


class StudyStoppedError(RuntimeError):
    """No more runs can be made or stored, though nothing is wrong with the study."""


class Engine(ABC):
    workers = 1  # how many calls it makes at once

    @abstractmethod
    def map(
        self, function: Callable[..., Result], arguments: Arguments
    ) -> Iterator[tuple[int, Result | Failure]]:
        """Gives each call's position and outcome as it ends. Reads `arguments` only as needed."""

    def close(self) -> None:  # noqa: B027 - an engine may have nothing to release
        """Abandons the calls under way."""


class ThisProcess(Engine):
    def map(
        self, function: Callable[..., Result], arguments: Arguments
    ) -> Iterator[tuple[int, Result | Failure]]:
        return enumerate(attempt(function, each) for each in arguments)


def attempt(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result | Failure:
    try:
        return function(*arguments)
    except Exception as error:
        if os.environ.get("CITY_SIM_DEBUG"):
            traceback.print_exc()
        return Failure(failure_text(error))
