"""A file of one simulated solar or wind plant's output, whose size its preamble gives."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from city_sim.core.errors import InputError
from city_sim.files.hourly.headers import LOAD_WORDS, LoadUnit, split_words, unit_in, words
from city_sim.files.hourly.tables.table import TextTable

_OUTPUT_WORDS = ({"ac"}, {"electricity"}, {"national"}, {"output", "generation", "production"})
_RESOURCE_WORDS = {
    "solar_pv": {"pv", "solar", "pvwatts", "pvgis", "photovoltaic", "tilt"},
    "onshore_wind": {"wind", "turbine"},
}
_SIZE_KW = re.compile(
    r'(?:system size \(kw\)|nominal power.*?\(kwp\)|"capacity"?|,capacity)\W{1,5}(\d+(?:\.\d+)?)',
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PlantOutput:
    resource: str
    column: str
    unit: LoadUnit
    size_kw: float | None


def plant_output(table: TextTable, measures: list[str]) -> PlantOutput | None:
    if any(split_words(name) & LOAD_WORDS for name in measures):
        return None
    marked = (name for marks in _OUTPUT_WORDS for name in measures if marks & set(words(name)))
    column = next(marked, "P" if "P" in measures else None)
    if column is None:
        return None
    is_inverter = {"ac", "output"} <= set(words(column))
    for said in (f"{column} {'pv' * is_inverter}", table.preamble, PurePath(table.origin).name):
        kinds = [name for name, marks in _RESOURCE_WORDS.items() if marks & set(words(said))]
        if len(kinds) == 1:
            size = _SIZE_KW.search(table.preamble)
            unit = unit_in(column) or LoadUnit("" if column == "P" else "k", is_energy=False)
            return PlantOutput(kinds[0], column, unit, float(size[1]) or None if size else None)
    if column == "electricity" and "local_time" in table.header:
        raise InputError(
            f'{table.origin} does not say what "electricity" is. Rename it solar, wind or load.'
        )
    return None
