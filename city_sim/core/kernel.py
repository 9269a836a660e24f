"""The decorator that compiles a rule with numba, and the cache that keeps the result."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import typeof_impl
from platformdirs import user_cache_path

from city_sim.core.resources import PACKAGE

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNEL_PACKAGES = ("core", "town", "dispatch", "grid", "economy")


@cache
def cache_folder() -> Path | None:
    """Where compiled kernels are kept, or None where nothing is writable.

    numba's own cache misses an edit to a callee in another file, so the folder is named by a hash
    of every source that a kernel can reach.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for package in _KERNEL_PACKAGES:
        for source in sorted((PACKAGE / package).rglob("*.py")):
            digest.update(source.read_bytes())
    root = Path(os.environ.get("CITY_SIM_CACHE") or user_cache_path("city_sim"))
    folder = root / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def kernel(function: Function) -> Function:
    """Compiles `function` on first use."""
    folder = cache_folder()
    # numba reads this setting while decorating; putting it back leaves users' own kernels alone.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or "")
    try:
        compile_it = numba.njit(cache=folder is not None, no_cfunc_wrapper=True)
        return cast(Function, compile_it(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def quick_to_pass(members: type[IntEnum]) -> None:
    """numba would otherwise go through every member each time that Python hands it one."""
    numba_type = numba.typeof(next(iter(members)))
    typeof_impl.register(members)(lambda *_: numba_type)


class _Listener(event.Listener):  # type: ignore[misc]
    """Calls back at the start and end of the outermost of numba's nested events."""

    def __init__(self, started: Callable[[], None], ended: Callable[[], None]) -> None:
        self._started, self._ended, self._depth = started, ended, 0

    def on_start(self, _: object) -> None:
        if self._depth == 0:
            self._started()
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._ended()


@contextmanager
def when_compiling(callback: Callable[[], None]) -> Iterator[None]:
    """Calls back, once, if a kernel has to be compiled rather than read from the cache."""
    with event.install_listener("numba:compile", _Listener(cache(callback), lambda: None)):
        yield


class Stopwatch:
    """Adds up the CPU time of its `running` blocks, less that of compiling or loading kernels."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.by_step: dict[str, float] | None = None  # kept only when it is given a dict

    def take(self, steps: list[Callable[[], None]]) -> None:
        """Calls each step, inside a `running` block."""
        for step in steps:
            if self.by_step is None:
                step()
            else:
                name, before = getattr(step, "func", step).__name__, self._reading()
                step()
                self.by_step[name] = self.by_step.get(name, 0.0) + self._reading() - before

    def _reading(self) -> float:
        return self.seconds + time.process_time()

    def _start(self) -> None:
        self.seconds -= time.process_time()

    def _stop(self) -> None:
        self.seconds += time.process_time()

    @contextmanager
    def running(self) -> Iterator[None]:
        with event.install_listener("numba:compiler_lock", _Listener(self._stop, self._start)):
            self._start()
            try:
                yield
            finally:
                self._stop()
