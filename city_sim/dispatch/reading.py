"""Finds and reads a year of hourly data, in either layout."""

from collections.abc import Collection
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.dispatch.genx import read_genx_folder
from city_sim.dispatch.hourly_csv import read_hourly_csv
from city_sim.dispatch.year import Year


def read_year(path: str | Path, own_names: Collection[str] = ()) -> Year:
    """A folder in GenX's layout, a plain hourly CSV file, or a folder holding one such file.

    `own_names` are resources, beyond the standard ones, that may have a column in a plain file.
    """
    path = Path(path)
    try:
        if not path.is_dir():
            return read_hourly_csv(path, own_names).as_year()
        sheets = [each for each in path.iterdir() if each.suffix.casefold() == ".csv"]
        if len(sheets) == 1 and not sheets[0].stem.casefold().endswith(("_data", "_variability")):
            return read_hourly_csv(sheets[0], own_names).as_year()
        return read_genx_folder(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
