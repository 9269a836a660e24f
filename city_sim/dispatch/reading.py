"""Finds and reads a year of hourly data: a file, a folder of files, or a GenX folder."""

import warnings
from collections.abc import Collection
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.dispatch.genx.reading import read_genx_folder
from city_sim.dispatch.genx.sheets import is_of_genx
from city_sim.dispatch.hourly_data import hourly_data
from city_sim.dispatch.year import Year
from city_sim.files.hourly.reading import resources_alone
from city_sim.files.hourly.request import Choices, Request
from city_sim.files.hourly.source import HourlyFile, data_files_in


def read_year(
    path: str | Path,
    own_names: Collection[str] = (),
    *,
    column: str | None = None,
    unit: str | None = None,
    time_zone: str | None = None,
    file_time_zone: str | None = None,
    year: int | None = None,
    spikes: str | None = None,
) -> Year:
    """An hourly file, a folder of one for the load and others for sun and wind, or a GenX folder.

    `own_names` are resources, beyond the standard ones, that may have a column. The rest are the
    options of `plan dispatch`. What was read is in the year's `notes`, and a doubt is also a
    `UserWarning`.
    """
    choices = Choices(column, unit, time_zone, file_time_zone, year, spikes)
    return warn_of_doubts(read_data(Path(path), own_names, choices))


def warn_of_doubts(year: Year) -> Year:
    for note in year.notes:
        if note.is_warning:
            warnings.warn(note.text, stacklevel=3)
    return year


def read_data(path: Path, own_names: Collection[str], choices: Choices) -> Year:
    """As `read_year`, for a caller that shows the notes itself."""
    request = Request("dispatch", choices, frozenset(own_names))
    if choices.spikes not in (None, "fill", "keep"):
        raise InputError(f'{request.option("spikes")} is "fill" or "keep", not {choices.spikes!r}.')
    try:
        if not path.is_dir():
            return hourly_data(HourlyFile.at(path), request).as_year()
        if (files := data_files_in(path)) and not any(map(is_of_genx, path.iterdir())):
            return _from_files(path, files, request)
        if given := request.options_given:
            raise InputError(f"{path} is read as a GenX folder, which takes no {given[0]}.")
        return read_genx_folder(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _from_files(folder: Path, paths: list[Path], request: Request) -> Year:
    """The files of load are joined, and each other file gives sun or wind."""
    sheets = [path for path in paths if path.suffix.casefold() == ".csv"]
    if len(sheets) == 1 and sheets != paths:
        (table,) = HourlyFile.at(sheets[0]).tables.values()
        if not resources_alone(table, request):
            # A workbook or archive beside the one CSV file of load is what that was made from.
            paths = [path for path in paths if ".csv" in path.name.casefold()]
    return hourly_data(HourlyFile.of(paths, folder), request).as_year()
