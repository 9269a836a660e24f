"""An hourly file's load and shares, as arrays for a dispatch."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from city_sim.core.errors import InputError
from city_sim.core.tables import Floats
from city_sim.core.units import KW_PER_MW
from city_sim.dispatch.resources import STANDARD_RESOURCES, WEATHER_DRIVEN
from city_sim.dispatch.year import Year
from city_sim.files.hourly.joining import read_each_download, side_by_side
from city_sim.files.hourly.request import Hours, Note, Request
from city_sim.files.hourly.source import HourlyFile


@dataclass(frozen=True, eq=False)
class HourlyData:
    """What the file held. Rows are consecutive hours, whatever the clocks did."""

    origin: str
    start: datetime | None
    load_mw: Floats | None
    availability: dict[str, Floats]
    notes: tuple[Note, ...]

    @classmethod
    def of(cls, hours: Hours, origin: str) -> "HourlyData":
        """A load in no unit is left as it is."""
        mw_per_unit = (hours.kw_per_unit or KW_PER_MW) / KW_PER_MW
        return cls(
            origin,
            hours.start,
            None if hours.load is None else np.array(hours.load) * mw_per_unit,
            {name: np.array(shares) for name, shares in hours.shares.items()},
            tuple(Note(f"{origin}: {text}", is_warning) for text, is_warning in hours.notes),
        )

    def as_year(self) -> Year:
        """With the standard resources, less any sun or wind that has no column."""
        if self.load_mw is None or not self.load_mw.any():
            raise InputError(
                f'{self.origin} has no load. Give it a column such as "load_mw", or put it in a '
                "folder with a file of load, and name the folder."
            )
        resources = tuple(
            resource
            for name, resource in STANDARD_RESOURCES.items()
            if name in self.availability or name not in WEATHER_DRIVEN
        )
        return Year(self.load_mw, self.availability, resources, notes=self.notes)


def hourly_data(file: HourlyFile, request: Request) -> HourlyData:
    downloads = read_each_download(file, request)
    origin, hours = downloads[0]
    if hours.load is not None and hours.kw_per_unit is None:
        raise InputError(
            f'{origin}: the load\'s column must name its unit, as in "load_mw" or '
            f'"Load (GW)". Or give it with {request.option("unit")}, such as MW.'
        )
    notes = (
        Note(f"{part}: {text}", is_warning)
        for part, each in downloads
        for text, is_warning in each.notes
    )
    return replace(HourlyData.of(side_by_side(downloads), file.origin), notes=tuple(notes))
