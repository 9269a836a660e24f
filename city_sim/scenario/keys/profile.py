"""The shape of a scenario's `[profile]`."""

import tomllib
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from city_sim.core.system.resources import data_folder
from city_sim.scenario.catalogue import Parameter
from city_sim.scenario.keys.entries import WHOLE, Entry

INCOME_BAND_EDGES_USD = (10_000, 15_000, 25_000, 35_000, 50_000, 75_000, 100_000, 150_000, 200_000)
# Each is one whole, in shares or in counts, so a later table replaces an earlier one.
MIXES = ("jobs_by_sector", "home_types", "heating_fuel")
_BY_SECTOR = ("wages_usd_year_by_sector", "establishments_by_sector")
_MOST_SHARES_SUM = 1.5


@cache
def profile_keys() -> dict[str, Parameter]:
    """Each key's limits and national figure."""
    text = (data_folder("params") / "profile" / "national.toml").read_text(encoding="utf-8")
    return {name: Parameter("profile", name, **each) for name, each in tomllib.loads(text).items()}


def are_shares(values: list[float]) -> bool:
    return max(values) <= 1 and sum(values) <= _MOST_SHARES_SUM


def _some_weight(given: Any) -> Any:
    values = given if isinstance(given, list) else [*given.model_dump(exclude_none=True).values()]
    parts = len(given if isinstance(given, list) else type(given).model_fields)
    if not any(values) and len(values) in (0, parts):  # any parts left out share the whole
        raise ValueError("at least one of its figures must be above 0")
    small = [value for value in values if 0 < value < 1]
    if max(values) <= 1 and not are_shares(values):
        raise ValueError(f"these shares add up to {sum(values):g}, and should add up to 1")
    is_percentages = abs(sum(values) - 100) < 5
    if small and max(values) > 1 and not is_percentages:
        raise ValueError(
            f"it mixes shares, such as {small[0]:g}, with counts, such as {max(values):g}. Give "
            "one or the other"
        )
    return given


def _field_type(key: Parameter) -> Any:
    number: Any = Annotated[float, Field(ge=key.range[0], le=key.range[1])]
    if key.name == "households":
        return Annotated[int, Field(ge=key.range[0], le=key.range[1]), WHOLE]
    if key.name == "income_bands":
        length = Field(min_length=len(key.value), max_length=len(key.value))
        return Annotated[list[number], length, AfterValidator(_some_weight)]
    if key.name not in (*MIXES, *_BY_SECTOR):
        return number
    parts = key.value if key.name in MIXES else profile_keys()["jobs_by_sector"].value
    fields: dict[str, Any] = dict.fromkeys(parts, (number | None, None))
    table: Any = create_model(key.name, __base__=Entry, **fields)
    return Annotated[table, AfterValidator(_some_weight)] if key.name in MIXES else table


def profile_model() -> type[Entry]:
    fields: dict[str, Any] = {
        name: (_field_type(key) | None, Field(None, description=key.description))
        for name, key in profile_keys().items()
    }
    return create_model("profile", __base__=Entry, **fields)
