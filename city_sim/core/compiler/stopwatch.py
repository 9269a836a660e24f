"""CPU time, less that of compiling or loading kernels."""

import time
from collections.abc import Callable

from numba.core import event


class _Clock(event.Listener):  # type: ignore[misc]
    """The process's CPU seconds. It stands still while numba holds its compiler's lock."""

    def __init__(self) -> None:
        self._depth, self._stopped_at, self._left_out = 0, 0.0, 0.0

    def read(self) -> float:
        return self._stopped_at if self._depth else time.process_time() - self._left_out

    def on_start(self, _: object) -> None:
        self._stopped_at = self.read()
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._left_out = time.process_time() - self._stopped_at
        self._depth -= 1


_CLOCK = _Clock()
event.register("numba:compiler_lock", _CLOCK)


class Stopwatch:
    """Adds up the time of its `with` blocks."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.by_step: dict[str, float] | None = None  # kept only when it is given a dict

    def __enter__(self) -> None:
        self._started = _CLOCK.read()

    def __exit__(self, *_: object) -> None:
        self.seconds += _CLOCK.read() - self._started

    def take(self, name: str, step: Callable[[], None]) -> None:
        """Calls a step, and notes its time if that is wanted."""
        if self.by_step is None:
            step()
        else:
            before = _CLOCK.read()
            step()
            self.by_step[name] = self.by_step.get(name, 0.0) + _CLOCK.read() - before
