"""Reads a value as its author meant it, where that is beyond doubt: "0.2", "Cleanest "."""

from datetime import datetime, time
from typing import Any

from pydantic_core import ErrorDetails

from city_sim.core.names import Side, labels
from city_sim.files.text import as_choice, as_truth, folded
from city_sim.files.values import AmbiguousError, parse_number, parse_time
from city_sim.scenario.messages import Key, Schema, walk

_SHARES_MOST = (1, 10)  # the tops of the ranges in which a percentage makes sense


def coerced(error: ErrorDetails) -> tuple[Key, Any] | None:
    """The key that an error is about and a value to try there, if there is one.

    Raises ValueError, with the fix, for a number or date that could be read two ways.
    """
    if error["type"] in ("extra_forbidden", "invalid_key", "missing"):
        return None
    (key, schema), given = walk(error["loc"]), error["input"]
    if error["type"] == "union_tag_invalid":
        key, given = [*key, "kind"], given["kind"]
        schema = {"enum": list(schema["discriminator"]["mapping"])}
    value = _as_meant(given, schema)
    return (
        None if type(value) is type(given) and (value is given or value == given) else (key, value)
    )


def _as_meant(given: Any, schema: Schema) -> Any:
    if isinstance(given, str):
        choices = schema.get("enum") or [schema.get("or_word", "")]
        for choice in filter(None, choices):
            if as_choice(choice) == as_choice(given):
                return choice
        if schema.get("type") == "boolean":
            return given if (truth := as_truth(given)) is None else truth
        if "%" in given and schema.get("maximum", 0) not in _SHARES_MOST:
            return given
        try:
            if schema.get("type") in ("integer", "number"):
                return int(given) if given.strip().isdecimal() else parse_number(given)
            given = parse_time(given) if schema.get("format") == "date" else given
        except AmbiguousError:
            raise
        except ValueError:
            return given
    if isinstance(given, datetime) and schema.get("format") == "date" and given.time() == time():
        return given.date()
    return given


def with_exact_names(settings: dict[str, Any]) -> dict[str, Any]:
    """Spells the kinds, sides, roads and buildings that events name as they are spelt elsewhere."""
    events = [dict(event) for event in settings["events"]]
    entries = [*settings["buildings"], *(e["building"] for e in events if e["kind"] == "build")]
    names = [*settings["params"]["buildings"], *labels(Side), *(e.get("name", "") for e in entries)]
    exact = {as_choice(name): name for name in names}
    for event in events:
        for key in ("plant", "tower", "building"):
            if isinstance(event.get(key), str) and event[key] not in names:
                event[key] = exact.get(as_choice(event[key]), event[key])
        if "road" in event:
            road = folded(event["road"])
            event["road"] = (
                road
                if road.startswith("bridge")
                else "-".join(sorted(road.upper().replace(" ", "").split("-"), key=_district_order))
            )
    return settings | {"events": events}


def _district_order(name: str) -> tuple[str, int, str]:
    return name[:1], len(name), name
