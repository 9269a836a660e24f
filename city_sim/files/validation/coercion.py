"""Reads a value as its author meant it, where that is beyond doubt: "0.2", "Cleanest "."""

from datetime import datetime, time
from typing import Any

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from city_sim.files.text import as_choice, as_truth
from city_sim.files.validation.schemas import Key, Shape, locate
from city_sim.files.values import AmbiguousError, parse_number, parse_time

_LARGEST_EXACT_FLOAT = 2**53
_TOP_OF_A_MULTIPLIER = 10  # a percentage makes sense in this range, as it does for a share


def coerced(model: type[BaseModel], error: ErrorDetails) -> tuple[Key, Any] | None:
    """The key that an error is about and a value to try there, if there is one.

    Raises AmbiguousError, with the fix, for a number or date that could be read two ways.
    """
    kind, given = error["type"], error["input"]
    if kind in ("extra_forbidden", "invalid_key", "missing") or "[key]" in error["loc"]:
        return None
    key, shape = locate(model, error["loc"])
    if kind == "tuple_type" and isinstance(given, list):
        return key, tuple(given)
    if kind == "union_tag_invalid" and isinstance(given, dict):
        name, shape = shape.tag()
        key, given = [*key, name], given[name]
    for alternative in shape.alternatives:
        value = _as_meant(given, alternative)
        if value is not given and (type(value) is not type(given) or value != given):
            return key, value
    return None


def with_value(node: Any, key: Key, value: Any) -> Any:
    """A copy of nested tables and lists, with this value at this key."""
    if not key:
        return value
    part, rest = key[0], key[1:]
    if isinstance(node, dict):
        return node | {part: with_value(node.get(part), rest, value)}
    if isinstance(node, list | tuple) and isinstance(part, int):
        return type(node)([*node[:part], with_value(node[part], rest, value), *node[part + 1 :]])
    return node


def _as_meant(given: Any, shape: Shape) -> Any:
    if hasattr(given, "tolist"):  # from numpy
        given = given.tolist()
    if isinstance(given, str):
        try:
            given = _from_text(given, shape)
        except AmbiguousError:
            raise
        except ValueError:
            return given
    if isinstance(given, datetime) and shape.schema.get("format") == "date":
        return given.date() if given.time() == time() else given
    if isinstance(given, float) and shape.schema.get("type") == "integer":
        return int(given) if given.is_integer() and abs(given) < _LARGEST_EXACT_FLOAT else given
    return given


def _from_text(text: str, shape: Shape) -> Any:
    schema = shape.schema
    for choice in (*shape.choices, schema.get("or_word")):
        if isinstance(choice, str) and as_choice(choice) == as_choice(text):
            return choice
    if schema.get("type") == "boolean":
        return text if (truth := as_truth(text)) is None else truth
    if "%" in text and not takes_a_percentage(shape):
        return text
    if schema.get("type") in ("integer", "number"):
        return int(text) if text.strip().isdecimal() else parse_number(text)
    return parse_time(text) if schema.get("format") == "date" else text


def takes_a_percentage(shape: Shape) -> bool:
    return shape.top is not None and (0 < shape.top <= 1 or shape.top == _TOP_OF_A_MULTIPLIER)
