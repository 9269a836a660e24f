"""Keeps compiled kernels on disk, each under a hash of all the code that it reaches.

numba's own cache misses an edit to a callee in another file. With this one an edit recompiles just
the kernels that reach it, and installs of the same code share their files.
"""

import hashlib
import inspect
import os
import pickle
import secrets
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumType
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import is_jitted
from platformdirs import user_cache_path

from city_sim.core.compiler import passes
from city_sim.core.compiler.pruning import prune_kernels, prune_old_caches

files_used: set[str] = set()  # the names of those that this process has loaded or saved


@cache
def cache_folder() -> Path | None:
    """Where compiled kernels are kept, or None where nothing is writable."""
    folder = Path(os.environ.get("CITY_SIM_CACHE") or user_cache_path("city_sim"), "kernels")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


def _tools() -> tuple[Any, ...]:
    options = numba.config.BOUNDSCHECK, numba.config.OPT, passes.VERSION
    return sys.version_info[:2], numba.__version__, np.__version__, *options


def toolchain() -> str:
    """All but the code that decides which files a process can load: its libraries and its CPU."""
    return f"{cpu_target.target_context.codegen().magic_tuple()} {_tools()}"


def fingerprint(function: FunctionType) -> str:
    """A hash of a function, and of every constant and kernel that it reaches."""
    hashes, waiting = {}, [function]
    while waiting:
        if (each := waiting.pop()) not in hashes:
            hashes[each], callees = _own_hash_and_callees(each)
            waiting += callees
    return hashlib.sha256(" ".join(hashes.values()).encode()).hexdigest()


@cache
def _own_hash_and_callees(function: FunctionType) -> tuple[str, list[FunctionType]]:
    parts: list[Any] = [function.__module__, function.__qualname__, function.__defaults__]
    for code in _code_within(function.__code__):
        parts += [code.co_code, code.co_exceptiontable, code.co_names, code.co_argcount]
        parts += [each for each in code.co_consts if not isinstance(each, CodeType)]
        parts += _values_named(function.__globals__, code.co_names)
    own = hashlib.sha256(_spelt_out(tuple(parts)).encode()).hexdigest()
    return own, [each.py_func for each in parts if is_jitted(each)]


def _code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_within(constant)


def _values_named(namespace: dict[str, Any], names: tuple[str, ...]) -> Iterator[Any]:
    """The globals with these names, and likewise the members of our own modules among them."""
    for value in (namespace[name] for name in names if name in namespace):
        yield value
        if isinstance(value, ModuleType) and value.__name__.startswith("city_sim."):
            yield from (vars(value)[name] for name in names if name in vars(value))


def _spelt_out(value: Any) -> str:
    """What numba freezes of a value, in words that are the same in every process."""
    if is_jitted(value) or isinstance(value, ModuleType):
        return str(value.__name__)
    if isinstance(value, FunctionType):  # its module tells numba what to compile in its place
        return inspect.getsource(sys.modules[value.__module__])
    if isinstance(value, EnumType):
        return repr(value.__members__)
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    if isinstance(value, frozenset):
        return repr(sorted(map(repr, value)))
    return repr([*map(_spelt_out, value)]) if isinstance(value, tuple) else repr(value)


class KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature of a kernel, so that processes need no lock between them."""

    def __init__(self, function: Any, folder: Path, role: str) -> None:
        self._function, self._folder, self._role = function, folder, role

    def load_overload(self, signature: Any, context: Any) -> Any:
        prune_old_caches(self._folder.parent)
        rtsys.initialize(context)  # a full `refresh` would import all that only compiling needs
        path = self._path(signature, context.codegen())
        try:
            stored = pickle.loads(path.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        files_used.add(path.name)
        with suppress(OSError):
            os.utime(path)
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        prune_kernels(self._folder)  # only as it grows, so a rare user keeps their kernels
        path = self._path(signature, compiled.codegen)
        draft = self._folder / f"{secrets.token_hex(8)}.draft"
        with suppress(OSError):  # a full disk costs only another compile
            draft.write_bytes(serialize.dumps(compiled._replace(type_annotation=None)._reduce()))
            draft.replace(path)
            files_used.add(path.name)

    def _path(self, signature: Any, codegen: Any) -> Path:
        code = f"{fingerprint(self._function)} {self._role} {signature}"
        key = f"{code} {codegen.magic_tuple()} {_tools()}"
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return self._folder / f"{self._function.__name__}-{digest}.kernel"
