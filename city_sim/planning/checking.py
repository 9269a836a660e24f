"""Validates a file's settings, and words each fault with the key that the user wrote."""

import reprlib
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from city_sim.core.errors import InputError, did_you_mean

Model = TypeVar("Model", bound=BaseModel)

_MOST_FAULTS = 8


def check_version(settings: dict[str, Any], newest: int, origin: str) -> None:
    """Comes first, since a later format would otherwise be refused for its unknown keys."""
    version = settings.get("format_version", newest)
    if str(version).strip().removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise InputError(
            f"{origin} has format_version {reprlib.repr(version)}, and this release reads from 1 "
            f"to {newest}. Upgrade city_sim if the file is from a later one."
        )


def checked(model: type[Model], settings: Any, origin: str) -> Model:
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        found = error.errors()
        # A list whose only entry is faulty is also reported as too short.
        causes = [each for each in found if each["type"] != "too_short"] or found
        faults = [f"{origin}: {_explain(model, each)}" for each in causes[:_MOST_FAULTS]]
        raise InputError("\n".join(faults)) from None


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    location, given = error["loc"], error["input"]
    key = _key(location)
    if error["type"] == "extra_forbidden":
        names = _keys_beside(model, location)
        hint = did_you_mean(location[-1], names)
        return f"{key}: unknown key.{hint} Allowed here: {', '.join(names)}."
    if error["type"] == "missing":
        return f"{key} is missing."
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if error["type"] in ("model_type", "dict_type"):
        reason = "it should be a table of keys and values"
    elif error["type"] == "tuple_type":
        reason = "it should be a list"
    elif error["type"] == "less_than_equal" and error["ctx"]["le"] <= 1:
        reason += ". Shares are fractions: write 0.05 for 5%"
    return f"{key}: {reprlib.repr(given)} is not allowed: {reason}." if key else f"{reason}."


def _key(location: tuple[int | str, ...]) -> str:
    """A list's entries are counted from 1, as stages are: `stages (entry 4).year`."""
    parts = (
        f" (entry {part + 1})"
        if isinstance(part, int)
        else f".{part if part.isprintable() else repr(part)}"
        for part in location
        if part != "[key]"
    )
    return "".join(parts).removeprefix(".")


def _keys_beside(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for part in location[:-1]:
        if isinstance(part, str) and part in model.model_fields:
            kind = model.model_fields[part].annotation
            kinds = [each for each in (kind, *get_args(kind)) if hasattr(each, "model_fields")]
            model = kinds[0] if kinds else model  # type: ignore[assignment]
    return list(model.model_fields)
