"""Validates, coerces what was plainly meant, and refuses the rest."""

from dataclasses import dataclass
from typing import Any, Generic

from pydantic import ValidationError

from city_sim.core.errors import InputError
from city_sim.files.validation.coercion import coerced, with_value
from city_sim.files.validation.field_types import Model
from city_sim.files.validation.messages import Fault, Wording
from city_sim.files.validation.schemas import Key, locate
from city_sim.files.values import AmbiguousError

MOST_FAULTS_SHOWN = 10
_TOML = Wording()


@dataclass(frozen=True)
class Examined(Generic[Model]):
    values: Any  # as given, but for those that were coerced
    valid: Model | None
    faults: list[Fault]


def validated(
    model: type[Model], values: Any, key: Key = (), origin: str = "", wording: Wording = _TOML
) -> Model:
    """Raises InputError. `origin` names the values' file, and `key` is where they stand in it."""
    found = examined(model, values, wording)
    if found.valid is None:
        raise refusal([(origin, [*key, *within], why) for within, why in found.faults], wording)
    return found.valid


def refusal(faults: list[tuple[str, Key, str]], wording: Wording = _TOML) -> InputError:
    """An error with a line for each fault, which is given as its origin, key and reason."""
    lines = [
        ": ".join(filter(None, (origin, wording.key(key), why)))
        for origin, key, why in faults[:MOST_FAULTS_SHOWN]
    ]
    if len(faults) > MOST_FAULTS_SHOWN:
        lines.append(f"... and {len(faults) - MOST_FAULTS_SHOWN} more.")
    return InputError("\n".join(lines))


def examined(model: type[Model], values: Any, wording: Wording = _TOML) -> Examined[Model]:
    """For a caller that itself finds where each fault came from."""
    tried: set[Key] = set()
    while True:
        try:
            return Examined(values, model.model_validate(values), [])
        except ValidationError as error:
            errors = error.errors()
        faults: list[Fault] = []
        fixes: dict[Key, Any] = {}
        for each in errors:
            try:
                fix = coerced(model, each)
            except AmbiguousError as doubt:
                faults.append((locate(model, each["loc"])[0], f"{doubt}."))
                continue
            if fix and tuple(fix[0]) not in tried:
                fixes[tuple(fix[0])] = fix[1]
            elif not fixes:
                faults.append(wording.explain(model, each))
        if not fixes:
            return Examined(values, None, _causes(faults))
        tried.update(fixes)
        for key, value in fixes.items():
            values = with_value(values, key, value)


def _causes(faults: list[Fault]) -> list[Fault]:
    """One fault for a key, and none for a list or table that has a fault within it.

    Pydantic reports each choice of a union, and calls a list too short if its only entry is bad.
    """
    outer = {tuple(key[:depth]) for key, _ in faults for depth in range(len(key))}
    first: dict[Key, Fault] = {}
    for key, why in faults:
        if tuple(key) not in outer:
            first.setdefault(tuple(key), (key, why))
    return list(first.values())
