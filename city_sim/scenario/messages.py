"""Turns pydantic's findings into sentences that name the key and what it allows."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic_core import ErrorDetails

from city_sim.core.errors import did_you_mean
from city_sim.scenario.catalogue import all_parameters, catalogue
from city_sim.scenario.document import Document
from city_sim.scenario.writing import toml_text

Schema = dict[str, Any]
Key = Sequence[str | int]

_MOST_NAMES_LISTED = 40


@cache
def _schema() -> Schema:
    return Document.model_json_schema()


def _resolved(schema: Schema) -> Schema:
    if "$ref" in schema:
        return _resolved(_schema()["$defs"][schema["$ref"].rpartition("/")[2]])
    if "anyOf" in schema:  # an optional value: the other choice is null, which TOML lacks
        return _resolved(schema["anyOf"][0])
    return schema


def walk(location: Key) -> tuple[list[str | int], Schema]:
    """The key as the user wrote it (pydantic adds an event's kind), and the schema found there."""
    key: list[str | int] = []
    schema = _schema()
    for part in location:
        if "discriminator" in schema:
            schema = _resolved({"$ref": schema["discriminator"]["mapping"][part]})
            continue
        key.append(part)
        if isinstance(part, int):
            schema = _resolved(schema["items"])
        else:
            schema = _resolved(schema.get("properties", {}).get(part) or _any_entry(schema))
    return key, schema


def _any_entry(schema: Schema) -> Schema:
    """For a table whose keys are the user's own, such as `rules`."""
    entries = [*schema.get("patternProperties", {}).values(), schema.get("additionalProperties")]
    return next((each for each in entries if isinstance(each, dict)), {})


def _number(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else str(value)


def _allowed(schema: Schema) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(map(toml_text, schema["enum"]))
    if schema.get("format") == "date":
        return "a date such as 2027-01-01, in the years 1900 to 2999"
    match schema.get("type"):
        case "integer" | "number" as kind:
            noun = "a whole number" if kind == "integer" else "a number"
            word = f', or "{schema["or_word"]}"' if "or_word" in schema else ""
            if "maximum" not in schema:
                return f"{noun} from {_number(schema['minimum'])} up"
            return f"{noun} from {_number(schema['minimum'])} to {_number(schema['maximum'])}{word}"
        case "boolean":
            return "true or false"
        case "string":
            return "text in quotes"
        case "array":
            length = f" of {schema['minItems']}" if "minItems" in schema else ""
            return f"a list{length}, each {_allowed(_resolved(schema['items']))}"
    names = schema.get("properties", ())
    return "a table" + (f" with the keys {_listed(names)}" if names else "")


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES_LISTED:
        return "that `city-sim params` lists"
    return ", ".join(names)


def _unknown_key(name: str, siblings: list[str]) -> str:
    """Looks for the name under the other sections too: a right name in a wrong place is common."""
    elsewhere = [parameter.key for parameter in all_parameters() if parameter.name == name]
    if name in _schema()["properties"]:
        is_section = name in ("city", "grid", "trace", "policy", "params", "buildings", "events")
        elsewhere.append(
            f"a top-level {name}"
            if is_section
            else f"{name} at the top of the file, above the first [section]"
        )
    elif name in catalogue():
        elsewhere.append(f"params.{name}")
    hint = f" Did you mean {elsewhere[0]}?" if elsewhere else did_you_mean(name, siblings)
    return f"unknown key.{hint} Allowed here: the keys {_listed(siblings)}."


def explain(error: ErrorDetails) -> tuple[list[str | int], str]:
    """The key that an error is about, and what is wrong with it."""
    location, given = error["loc"], error["input"]
    if error["type"] in ("extra_forbidden", "invalid_key"):
        key, table = walk(location[:-1])
        return [*key, location[-1]], _unknown_key(str(location[-1]), list(table["properties"]))
    key, schema = walk(location)
    if error["type"] == "value_error":
        return key, f"{error['ctx']['error']}."
    if error["type"] == "too_long" and "minItems" not in schema:
        return key, f"has {len(given):,} entries. It takes at most {schema['maxItems']:,} entries."
    if error["type"] == "missing":
        return key, f"is missing. It takes {_allowed(schema)}."
    if error["type"].startswith("union_tag") and isinstance(given, dict):
        key, schema = [*key, "kind"], {"enum": sorted(schema["discriminator"]["mapping"])}
        if "kind" not in given:
            typed = get_close_matches("kind", map(str, given), n=1)
            hint = f" Is {typed[0]} a misspelling of it?" if typed else ""
            return key, f"is missing.{hint} It takes {_allowed(schema)}."
        given = given["kind"]
    hint = did_you_mean(given, schema.get("enum", ()))
    if schema.get("maximum") == 1 and error["type"] == "less_than_equal" and given <= 100:
        hint = f" Shares are fractions: write {given / 100:g} for {given:g}%."
    if schema.get("type") == "array" and isinstance(given, dict):
        hint = f" Head each entry with double brackets: [[{dotted(key)}]]."
    return key, f"{toml_text(given)} is not allowed.{hint} It takes {_allowed(schema)}."


def dotted(key: Key) -> str:
    """A key as `--set` takes it. Lists count from 0."""
    return ".".join(map(str, key))
