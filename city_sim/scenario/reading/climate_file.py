"""The weather file that `[climate]` names. A resolved scenario keeps its hours."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.hourly.source import HourlyFile
from city_sim.files.text import LARGEST_FILE_BYTES, MEGABYTE
from city_sim.files.weather_year import kept_weather
from city_sim.scenario.keys.climate import ClimateSection
from city_sim.scenario.reading.data_files import DataFiles


def implied_by(given: dict[str, Any], files: DataFiles, origin: str) -> dict[str, Any]:
    """The keys that follow from these: a file and a built-in climate each replace the other."""
    if "file" in given:
        name, text = given["file"], given.get("file_csv")
        if isinstance(name, str) and "file_csv" not in given:
            try:
                text = _kept_text(files.read(name))
            except InputError as error:
                raise InputError(f"{origin}: climate.file: {error}") from None
        return {"like": given.get("like"), "file_csv": text}
    if "like" in given:
        return {"file": None, "file_csv": None, "new_each_year": given.get("new_each_year")}
    return {}


@lru_cache(maxsize=4)
def _kept_text(file: HourlyFile) -> str:
    from city_sim.files.weather_stations import read_weather  # pvlib is slow to import

    text = file.text_within(LARGEST_FILE_BYTES)
    if text is None:
        raise InputError(
            f"{file.origin} must be one EPW, TMY3 or NSRDB file as downloaded, not a workbook or "
            f"a folder, of up to {LARGEST_FILE_BYTES // MEGABYTE} MB."
        )
    return read_weather(text, file.origin).text


def weather_notes(climate: ClimateSection | None) -> Iterator[str]:
    """What was read from its file."""
    if climate and climate.file_csv:
        year = kept_weather(climate.file_csv)
        celsius, solar = year.series["temperature_c"], year.series["solar"]
        yield from year.notes
        yield (
            f"It runs from {min(celsius):.0f} to {max(celsius):.0f} °C, with a mean of "
            f"{sum(celsius) / len(celsius):.1f}. Each kW of panels gives {sum(solar):,.0f} kWh."
        )
