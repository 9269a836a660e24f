"""Turns pydantic's errors into sentences that name the key and what it allows."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from city_sim.core.errors import did_you_mean
from city_sim.files.toml import toml_text
from city_sim.files.validation.schemas import Key, Schema, Shape, locate

Fault = tuple[Key, str]

_LONGEST_VALUE_SHOWN = 200
# Errors about conditions that `Wording.allowed` does not state, so pydantic's own words are used.
_UNSTATED = ("string_pattern_mismatch", "multiple_of", "is_instance_of", "set_type")
_BOUNDS = {
    "minimum": "of at least",
    "exclusiveMinimum": "above",
    "maximum": "of at most",
    "exclusiveMaximum": "below",
}


def dotted(key: Key) -> str:
    """A key as `--set` takes it. Lists count from 0."""
    return ".".join(map(escaped, key))


def escaped(part: str | int) -> str:
    return str(part) if str(part).isprintable() else repr(part)


class Wording:
    """The sentences for a TOML file. Another kind of file overrides the parts that differ."""

    a_date = "a date such as 2027-01-01"

    def key(self, key: Key) -> str:
        return dotted(key)

    def value(self, value: Any) -> str:
        text = toml_text(value)
        return text if len(text) <= _LONGEST_VALUE_SHOWN else f"{text[:_LONGEST_VALUE_SHOWN]}..."

    def listed(self, names: Sequence[str]) -> str:
        return ", ".join(names)

    def key_hint(self, name: str, siblings: Sequence[str]) -> str:
        return did_you_mean(name, siblings)

    def share_hint(self, given: float, top: float) -> str:
        """For a number above the top of its range."""
        if top == 1 < given <= 100:
            return f" Shares are fractions: write {given / 100:g} for {given:g}%."
        return ""

    def explain(self, model: type[BaseModel], error: ErrorDetails) -> Fault:
        """The key that an error is about, and what is wrong with it."""
        kind, location, given = error["type"], error["loc"], error["input"]
        if kind in ("extra_forbidden", "invalid_key"):
            key, table = locate(model, location[:-1])
            names = list(table.schema.get("properties", ()))
            hint = self.key_hint(str(location[-1]), names)
            allowed = f" Allowed here: the keys {self.listed(names)}." if names else ""
            return [*key, location[-1]], f"unknown key.{hint}{allowed}"
        key, shape = locate(model, location)
        if kind == "value_error":
            return key, self._refused_by_a_validator(key, error, shape)
        if kind == "missing":
            return key, f"is missing.{self._takes(shape)}"
        if kind == "too_long" and "minItems" not in shape.schema:
            most = error["ctx"]["max_length"]
            return key, f"has {len(given):,} entries. It takes at most {most:,} entries."
        if kind.startswith("union_tag") and isinstance(given, dict):
            name, shape = shape.tag()
            key = [*key, name]
            if name not in given:
                typed = get_close_matches(name, map(str, given), n=1)
                hint = f" Is {typed[0]} a misspelling of it?" if typed else ""
                return key, f"is missing.{hint}{self._takes(shape)}"
            given = given[name]
        takes = "" if kind in _UNSTATED else self._takes(shape)
        takes = takes or f" {error['msg'].replace('Input should', 'It should')}."
        return key, f"{self.value(given)} is not allowed.{self._hint(key, given, shape)}{takes}"

    def _refused_by_a_validator(self, key: Key, error: ErrorDetails, shape: Shape) -> str:
        given, reason = error["input"], str(error["ctx"]["error"])
        shown = self.value(given)
        if key and not isinstance(given, dict) and shown.strip("'\"") not in reason:
            reason = f"{shown} is not allowed: {reason}"
        wants_a_number = shape.alternatives[0].schema.get("type") in ("integer", "number")
        return f"{reason}.{self._takes(shape) * (wants_a_number and isinstance(given, str | bool))}"

    def _hint(self, key: Key, given: Any, shape: Shape) -> str:
        kind, top = shape.schema.get("type"), shape.top
        if kind == "number" and type(given) in (int, float) and top is not None and given > top:
            return self.share_hint(given, top)
        if kind == "array" and isinstance(given, dict):
            return self.list_hint(key)
        words = [word for each in shape.alternatives for word in each.choices]
        return did_you_mean(given, [word for word in words if isinstance(word, str)])

    def list_hint(self, key: Key) -> str:
        """For a table where a list belongs."""
        return f" Head each entry with double brackets: [[{dotted(key)}]]."

    def _takes(self, shape: Shape) -> str:
        return f" It takes {allowed}." if (allowed := self.allowed(shape)) else ""

    def allowed(self, shape: Shape, within_a_list: bool = False) -> str:
        """Nothing, for a shape that there are no words for."""
        schema = shape.schema
        if "anyOf" in schema:
            each = [self.allowed(one, within_a_list) for one in shape.alternatives]
            return ", or ".join(filter(None, each))
        if shape.choices:
            return "one of " + ", ".join(map(self.value, shape.choices))
        if "format" in schema:
            return self.a_date if schema["format"] == "date" else ""
        match schema.get("type", "object" if "discriminator" in schema else None):
            case "integer" | "number" as kind:
                noun = "a whole number" if kind == "integer" else "a number"
                word = f', or "{schema["or_word"]}"' if "or_word" in schema else ""
                return f"{noun}{_range(schema)}{word}"
            case "boolean":
                return "true or false"
            case "string":
                length = _count(schema.get("minLength"), schema.get("maxLength"))
                return "text in quotes" + (f", of {length} characters" if length else "")
            case "array":
                length = _count(schema.get("minItems"), schema.get("maxItems"))
                entries = "" if within_a_list else self._entries(shape)
                return "a list" + (f" of {length}" if "minItems" in schema else "") + entries
            case "object":
                names = list(schema.get("properties", ()))
                return "a table of keys " + (f"({self.listed(names)})" if names else "and values")
        return ""

    def _entries(self, shape: Shape) -> str:
        places = range(len(shape.schema.get("prefixItems", ())) or 1)
        each = [self.allowed(shape.entry(at), within_a_list=True) for at in places]
        if not all(each):
            return ""
        return f", each {each[0]}" if len(set(each)) == 1 else f": {', then '.join(each)}"


def _number(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else str(value)


def _range(schema: Schema) -> str:
    bounds = {name: _number(schema[name]) for name in _BOUNDS if name in schema}
    if bounds.keys() == {"minimum", "maximum"}:
        return f" from {bounds['minimum']} to {bounds['maximum']}"
    if bounds.keys() == {"minimum"}:
        return f" from {bounds['minimum']} up"
    both = " and".join(f" {_BOUNDS[name]} {bound}" for name, bound in bounds.items())
    return both.replace("and of", "and")


def _count(least: int | None, most: int | None) -> str:
    if most is None:
        return "" if least is None else f"{least:,} or more"
    if least is None:
        return f"up to {most:,}"
    return f"{most:,}" if least == most else f"{least:,} to {most:,}"
