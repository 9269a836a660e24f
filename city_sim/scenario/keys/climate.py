"""A scenario's `[climate]`: a weather file, or a built-in climate."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from city_sim.core.errors import InputError
from city_sim.files.text import MEGABYTE
from city_sim.files.weather_year import kept_weather
from city_sim.scenario.keys.entries import Entry


def _sound(text: str) -> str:
    try:
        kept_weather(text)
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None
    return text


class ClimateSection(Entry):
    like: Literal["cold", "mixed", "hot_humid", "hot_dry"] | None = None
    file: Annotated[str, Field(min_length=1, max_length=4_096)] | None = None
    # The file's hours, so that a resolved scenario stands alone.
    file_csv: Annotated[str, Field(max_length=MEGABYTE), AfterValidator(_sound)] | None = None
    new_each_year: bool | None = None  # of a file: draw years like its own, in place of it

    @model_validator(mode="after")
    def _has_one_source(self) -> "ClimateSection":
        if (self.like is None) == (self.file is None):
            raise ValueError('give either file or like, such as like = "mixed", and not both')
        if self.file and self.file_csv is None:
            raise ValueError(f"a scenario that stands alone must keep the hours of {self.file}")
        if self.like and self.new_each_year is False:
            raise ValueError("a built-in climate is new each year. Only a file's can repeat")
        return self
