"""Finds, in a model's JSON Schema, what is allowed at the place of one of pydantic's errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

Schema = dict[str, Any]
Key = Sequence[str | int]

_NAME_AT_FAULT = "[key]"  # ends the location of an error in a key itself


class _Forgiving(GenerateJsonSchema):
    """A rule's parameter may have a type or a default that JSON cannot express."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def handle_invalid_for_json_schema(self, *_: Any, **__: Any) -> Schema:
        return {}


@lru_cache(maxsize=32)
def schema_of(model: type[BaseModel]) -> Schema:
    return model.model_json_schema(schema_generator=_Forgiving)


@dataclass(frozen=True)
class Shape:
    """What one value may be: a part of a schema, with the whole to which it may refer."""

    schema: Schema
    whole: Schema

    def inner(self, schema: Any) -> "Shape":
        schema = schema if isinstance(schema, dict) else {}
        if "$ref" in schema:
            return self.inner(self.whole["$defs"][schema["$ref"].rpartition("/")[2]])
        # Null is the other choice of an optional value, and TOML lacks it.
        choices = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
        if len(choices) == 1:
            return self.inner(choices[0])
        return Shape(schema | {"anyOf": choices} if choices else schema, self.whole)

    def entry(self, part: str | int) -> "Shape":
        schema = self.schema
        if schema.get("type") == "array":
            in_order = dict(enumerate(schema.get("prefixItems", ())))
            return self.inner(in_order.get(int(part), schema.get("items")))
        others = [*schema.get("patternProperties", {}).values(), schema.get("additionalProperties")]
        return self.inner(schema.get("properties", {}).get(part, others[0]))

    @property
    def alternatives(self) -> list["Shape"]:
        return [self.inner(each) for each in self.schema.get("anyOf", ())] or [self]

    @property
    def choices(self) -> list[Any]:
        schema = self.schema
        return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))

    @property
    def top(self) -> float | None:
        return self.schema.get("maximum", self.schema.get("exclusiveMaximum"))

    def tag(self) -> tuple[str, "Shape"]:
        """For tables of several kinds: the key that tells them apart, and its choices."""
        told_by = self.schema["discriminator"]
        return told_by["propertyName"], self.inner({"enum": sorted(told_by["mapping"])})


def locate(model: type[BaseModel], location: Key) -> tuple[list[str | int], Shape]:
    """The key as the user wrote it, and its shape. Pydantic adds the choice it tried in a union."""
    whole = schema_of(model)
    key: list[str | int] = []
    shape, parts = Shape(whole, whole).inner(whole), list(location)
    while parts:
        part = parts.pop(0)
        if "discriminator" in shape.schema:
            shape = shape.inner({"$ref": shape.schema["discriminator"]["mapping"][str(part)]})
        elif part == _NAME_AT_FAULT:
            shape = shape.inner(shape.schema.get("propertyNames"))
        elif "anyOf" not in shape.schema:
            key.append(part)
            if parts[:1] != [_NAME_AT_FAULT]:
                shape = shape.entry(part)
        elif parts:
            kind = "array" if isinstance(parts[0], int) else "object"
            fitting = [each for each in shape.alternatives if each.schema.get("type") == kind]
            shape = fitting[0] if len(fitting) == 1 else shape.inner({})
    return key, shape
