"""Validates settings against a pydantic model."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from city_sim.core.errors import InputError, did_you_mean

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], values: dict[str, Any], key: Sequence[str] = ()) -> Model:
    """`key` is where the values stand in their file."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            where = ".".join(map(str, [*key, *fault["loc"]]))
            if fault["type"] == "extra_forbidden":
                hint = did_you_mean(fault["loc"][-1], model.model_fields)
                why = f"unknown key.{hint} Allowed here: the keys {', '.join(model.model_fields)}."
            elif fault["type"] == "missing":
                why = "is missing."
            else:
                why = f"{fault['input']!r} is not allowed. {fault['msg']}."
            lines.append(f"{where}: {why}")
        raise InputError("\n".join(lines)) from None
