"""Tells one version of a user's code from another, so that a study never mixes their runs.

A pickle would not serve: it differs between processes, and with every moved line. This follows
the user's classes to the functions and values that they use. Libraries count by name alone.
"""

import copyreg
import sys
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

from city_sim.core.system.users_code import is_users_file, names_in
from city_sim.studies.folders.fingerprint import checksum, digest

_PICKLE_PROTOCOL = 4
_PYTHONS_OWN = ("__dict__", "__weakref__", "_abc_impl")


def is_users_module(name: str) -> bool:
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return name == "__main__" or (str(file).endswith(".py") and is_users_file(file))


def code_digest(code: object) -> str:
    return digest(_Outline().of(code))


class _Outline:
    """Gives anything as plain lists and text."""

    def __init__(self) -> None:
        self._open: set[int] = set()
        self._done: dict[int, tuple[object, str]] = {}  # kept alive, so that no id is used again

    def of(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if isinstance(value, bytes):
            return checksum(value)
        if id(value) in self._open:
            return "itself"
        if id(value) not in self._done:
            self._open.add(id(value))
            self._done[id(value)] = value, digest([self.of(part) for part in self._parts(value)])
            self._open.remove(id(value))
        return self._done[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        match value:
            case list() | tuple():
                return list(value)
            case dict():
                return list(value.items())
            case set() | frozenset():
                return sorted(map(self.of, value))
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
            case type() | FunctionType() | ModuleType():
                return _definition(value)
            case classmethod() | staticmethod():
                return [type(value), value.__func__]
            case property():
                return [value.fget, value.fset]
            case cached_property():
                return [value.func]
        return _as_pickle_sees_it(value)


def _definition(value: type | FunctionType | ModuleType) -> list[Any]:
    if isinstance(value, ModuleType):
        return _members(value) if is_users_module(value.__name__) else [value.__name__]
    if isinstance(value, type):
        is_own = is_users_module(value.__module__) or value.__module__ not in sys.modules
        return [value.__name__, *([value.__bases__, *_members(value)] if is_own else [])]
    if not is_users_module(str(value.__globals__.get("__name__"))):
        return [value.__qualname__, getattr(value, "__wrapped__", None)]
    used = sorted(set(names_in(value.__code__)) & value.__globals__.keys())
    return [
        *(value.__code__, value.__defaults__, value.__kwdefaults__, vars(value)),
        [cell.cell_contents for cell in value.__closure__ or ()],
        {name: value.__globals__[name] for name in used},
    ]


def _members(owner: type | ModuleType) -> list[Any]:
    """Without what Python notes of it, such as its file and its first line."""
    return [
        (name, member)
        for name, member in vars(owner).items()
        if name not in _PYTHONS_OWN
        and (not name.startswith("__") or isinstance(member, FunctionType))
    ]


def _as_pickle_sees_it(value: Any) -> list[Any]:
    if hasattr(type(value), "__call__") and hasattr(value, "__wrapped__"):  # noqa: B004
        return [value.__wrapped__]  # a function under a cache or a compiler
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        parts = reducer(value) if reducer else value.__reduce_ex__(_PICKLE_PROTOCOL)
    except Exception:  # a lock or an open file, say
        return [type(value)]
    if isinstance(parts, str):
        return [parts]
    return [list(part) if isinstance(part, Iterator) else part for part in parts]
