"""Types that the models of study files and boards share."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict

from city_sim.files.values import parse_number

Model = TypeVar("Model", bound=BaseModel)


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def read_number(given: Any) -> Any:
    """Text is read as in any other file, so "5%" is 0.05 and "1,500" is ambiguous."""
    if isinstance(given, bool):
        raise ValueError("it should be a number")
    return parse_number(given) if isinstance(given, str) else given


# It goes after any bounds, which the schema, and so a message, would otherwise lack.
FROM_TEXT = BeforeValidator(read_number)
Number = Annotated[float, FROM_TEXT]


def choosing_among(names: Iterable[str], model: type[Model]) -> type[Model]:
    """Fills a generic model's one type with a choice of names that are known only as it runs."""
    return cast(type[Model], cast(Any, model)[Literal[tuple(names)]])
