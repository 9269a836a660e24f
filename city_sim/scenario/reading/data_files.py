"""The hourly files that `[grid]` names. A resolved scenario keeps what it needs of each."""

from collections.abc import Mapping
from dataclasses import fields
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from city_sim.core.errors import InputError, did_you_mean
from city_sim.files.hourly import kept
from city_sim.files.hourly.joining import read_file
from city_sim.files.hourly.reading import read_hours
from city_sim.files.hourly.request import Choices, FileUse, Hours, Request, scenario_key
from city_sim.files.hourly.source import HourlyFile
from city_sim.files.hourly.tables.splitting import table_in_text
from city_sim.files.text import MEGABYTE, folded
from city_sim.scenario.reading.finding import InputFile

FILE_KEYS: tuple[FileUse, ...] = ("weather", "load")
# The keys that hold a file's contents, each with a word for that file.
KEPT_KEYS = {f"grid.{key}_csv": str(key) for key in FILE_KEYS} | {"climate.file_csv": "climate"}
_NO_FILE = {"weather": ("seeded", "flat"), "load": ("none",)}
_LARGEST_WEATHER_KEPT_WHOLE_BYTES = 2 * MEGABYTE


class DataFiles:
    """Finds files from one folder, and reads each once, so that a later edit changes no run."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: dict[str, HourlyFile] = {}

    @property
    def digests(self) -> dict[str, str]:
        return {name: file.digest for name, file in self._read.items()}

    @property
    def inputs(self) -> list[InputFile]:
        return [InputFile("data", Path(name).name, sha) for name, sha in self.digests.items()]

    def named(self, key: str, name: str, origin: str) -> HourlyFile | None:
        """None where the name is a word that stands for no file."""
        words = _NO_FILE[key]
        if folded(name) in words:
            return None
        try:
            return self.read(name)
        except InputError as error:
            takes = ", ".join(f'"{word}"' for word in words)
            raise InputError(
                f"{origin}: grid.{key}: {error}{did_you_mean(name, words)} It takes {takes} or an "
                "hourly file."
            ) from None

    def read(self, name: str) -> HourlyFile:
        if name not in self._read:
            self._read[name] = HourlyFile.at(self._folder / name)
        return self._read[name]


def with_kept_hours(grid: dict[str, Any], key: FileUse, file: HourlyFile | None) -> dict[str, Any]:
    """The section with `load_csv` or `weather_csv` as its choices give it.

    `file` is None in a scenario that stands alone, whose choices then cannot change.
    """
    name, text, request = grid.get(key), grid.get(f"{key}_csv"), _request(grid, key)
    if name is None or (text is None and file is None):
        if key == "load" and text is not None:
            raise InputError('these hours belong to no file. Name one in grid.load, or "none".')
        if key == "load" and name is not None:
            raise InputError(f"a scenario that stands alone must keep the hours of {name}.")
        return grid
    if text is not None:
        changed = kept.changed_choices(text, name, request.choices) if kept.is_kept(text) else []
        if changed and file is None:
            raise InputError(
                f"only the hours that were read from {name} are kept here, so "
                f"{', '.join(map(request.option, changed))} cannot change. Name the file again, "
                f"as with --set grid.{key}=FILE."
            )
        text = None if changed else text
    if text is None and file is not None:
        if key == "weather":
            text = file.text_within(_LARGEST_WEATHER_KEPT_WHOLE_BYTES)
        text = text or kept.kept_text(read_file(file, request), request.choices)
    grid = grid | {f"{key}_csv": text}
    hours = hours_of(grid, key) if key == "load" and grid.get("load_level") == "file" else None
    if hours and hours.kw_per_unit is None:
        raise InputError(
            f'{name} names no unit, which load_level = "file" needs. Set grid.load_unit, such as '
            '"MW".'
        )
    return grid


def hours_of(grid: Mapping[str, Any], key: FileUse) -> Hours | None:
    """The hours of a resolved section's load or weather file, if it has one."""
    text = grid.get(f"{key}_csv")
    return None if text is None else _hours(text, grid[key], _request(grid, key))


def file_notes(grid: Mapping[str, Any]) -> list[tuple[str, bool]]:
    """What was read from each file, as sentences, each with whether it is a warning."""
    return [
        (f"{PurePath(grid[key]).name}: {note.text}", note.is_warning)
        for key in FILE_KEYS
        if (hours := hours_of(grid, key))
        for note in hours.notes
    ]


@lru_cache(maxsize=4)
def _hours(text: str, origin: str, request: Request) -> Hours:
    if kept.is_kept(text):
        return kept.kept_hours(text, origin)
    return read_hours(table_in_text(text, origin), request)


def _request(grid: Mapping[str, Any], key: FileUse) -> Request:
    """The keys that begin `load_` choose within the load file or, with none, the weather file."""
    keys = {each.name: scenario_key(each.name) for each in fields(Choices)}
    if key == "weather" and grid.get("load") is not None:
        keys = {choice: name for choice, name in keys.items() if not name.startswith("load_")}
    choices = Choices(**{choice: grid.get(name) for choice, name in keys.items()})
    is_beside_a_load = key == "weather" and grid.get("load") not in (None, grid.get("weather"))
    return Request(key, choices, is_beside_a_load=is_beside_a_load)
