"""The decorator that compiles a rule with numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.registry import CPUDispatcher
from numba.extending import typeof_impl

from city_sim.core.compiler.cache import KernelCache, cache_folder
from city_sim.core.compiler.passes import KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Call = tuple[Any, tuple[Any, ...]]  # a kernel, and the types of its arguments

# numba spells out every field each time that it names a record, which was a sixth of compiling.
numba.types.Record.__repr__ = cache(numba.types.Record.__repr__)


class _EntryPoint(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it. Other kernels get its helper, which is cheaper to compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        options = {"nopython": True, "no_cfunc_wrapper": True}
        as_helper = options | {"no_cpython_wrapper": True}
        self.helper = CPUDispatcher(function, {}, as_helper, KernelCompiler)
        super().__init__(function, {}, options, KernelCompiler)
        if folder := cache_folder():
            self._cache = KernelCache(function, folder, "entry")
            self.helper._cache = KernelCache(function, folder, "helper")

    @property
    def _numba_type_(self) -> Any:
        return numba.types.Dispatcher(self.helper)


def kernel(function: Function) -> Function:
    """Compiles `function` on first use, with a wrapper for Python only if Python calls it."""
    return function if numba.config.DISABLE_JIT else cast(Function, _EntryPoint(function))


@contextmanager
def noting_calls() -> Iterator[dict[Call, None]]:
    """Kernels run uncompiled inside this, and those that Python calls are listed in order."""
    calls: dict[Call, None] = {}
    depth = 0

    def interpret(self: _EntryPoint, *arguments: Any, **named: Any) -> Any:
        nonlocal depth
        if not depth and not named and len(arguments) == self.py_func.__code__.co_argcount:
            calls[self, tuple(map(self.typeof_pyval, arguments))] = None
        depth += 1
        try:
            return self.py_func(*arguments, **named)
        finally:
            depth -= 1

    _EntryPoint.__call__ = interpret
    try:
        with np.errstate(over="ignore"):  # hashes are meant to wrap round
            yield calls
    finally:
        del _EntryPoint.__call__


def quick_to_pass(members: type[IntEnum]) -> None:
    """numba would otherwise go through every member each time that Python hands it one."""
    numba_type = numba.typeof(next(iter(members)))
    typeof_impl.register(members)(lambda *_: numba_type)


class _OnMissing(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback = cache(callback)

    def on_start(self, compiling: Any) -> None:
        if isinstance(compiling.data["dispatcher"], _EntryPoint):  # and no function of a user's
            self._callback()

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def when_compiling(callback: Callable[[], None]) -> Iterator[None]:
    """Calls back, once, if a kernel has to be compiled rather than read from the cache."""
    with event.install_listener("numba:compile", _OnMissing(callback)):
        yield
