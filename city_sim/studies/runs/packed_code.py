"""Carries a user's code to workers, which have neither the user's files nor their notebook."""

import io
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, get_type_hints

import cloudpickle

from city_sim.core.errors import InputError
from city_sim.files.text import MEGABYTE
from city_sim.studies.folders.code_digest import is_users_module

if TYPE_CHECKING:
    from city_sim.simulation.own_code.code import Code

MOST_BYTES = 100 * MEGABYTE  # it goes with every run
_CACHED: Any = type(lru_cache(abs))


@dataclass(frozen=True)
class PackedCode:
    """It is packed once, so every run gets the code as it was when the study began."""

    code: "Code"
    digest: str
    packed: bytes

    @classmethod
    def of(cls, code: "Code", digest: str, travels: bool) -> "PackedCode":
        return cls(code, digest, _packed(code) if travels else b"")

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self.packed, self.digest, sys.version_info[:2])


def _packed(code: "Code") -> bytes:
    advice = "Let it refer to less outside itself, or run with jobs=1 (--jobs 1)."
    # Annotations that are written as text name things in a module, which the worker lacks.
    hints = {each: get_type_hints(each, include_extras=True) for each in code.rule_classes}
    try:
        with _users_modules_by_value():
            _Pickler(file := io.BytesIO()).dump((code, hints))
    except Exception as error:
        raise InputError(f"Your code cannot be sent to workers: {error}\n{advice}") from error
    if len(packed := file.getvalue()) > MOST_BYTES:
        raise InputError(
            f"Your code and its data come to {len(packed) / MEGABYTE:,.0f} MB, and workers are "
            f"sent at most {MOST_BYTES // MEGABYTE} MB. {advice}"
        )
    return packed


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A function under `functools.cache` would otherwise go by its name alone."""
        if isinstance(value, _CACHED) and is_users_module(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


@contextmanager
def _users_modules_by_value() -> Iterator[None]:
    """Only what the code refers to is packed. Installed libraries go by name."""
    names = sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
    found = {sys.modules[name] for name in names if is_users_module(name)}
    modules = [each for each in found if each.__name__ in names]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _unpacked(packed: bytes, digest: str, python: tuple[int, int]) -> PackedCode:
    if python != sys.version_info[:2]:
        raise RuntimeError(f"your code needs a worker with Python {python[0]}.{python[1]}")
    code, hints = pickle.loads(packed)
    for rule, of_all_its_bases in hints.items():
        for base in (each for each in rule.__mro__ if not each.__module__.startswith("city_sim.")):
            if own := getattr(base, "__annotations__", None):
                base.__annotations__ = {name: of_all_its_bases[name] for name in own}
    return PackedCode(code, digest, packed)
