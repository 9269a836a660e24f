"""An hourly file's load and shares, as arrays for a dispatch."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from city_sim.core.errors import InputError
from city_sim.core.tables import Floats
from city_sim.dispatch.resources import STANDARD_RESOURCES, WEATHER_DRIVEN
from city_sim.dispatch.year import Year
from city_sim.files.hourly.reading import read_hours
from city_sim.files.hourly.request import Choices, Hours, Note, Request
from city_sim.files.hourly.source import HourlyFile
from city_sim.files.hourly.times.stamps import TYPICAL_LEAP_YEAR, TYPICAL_YEAR, YEAR_LENGTHS

_KW_PER_MW = 1_000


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
        mw_per_unit = (hours.kw_per_unit or _KW_PER_MW) / _KW_PER_MW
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

    def with_shares_of(self, other: "HourlyData") -> "HourlyData":
        """Each hour takes the other's of that date and time or, failing that, the day before's."""
        if twice := self.availability.keys() & other.availability.keys():
            raise InputError(f"{other.origin} is a second file for {min(twice)}. Keep one.")
        row_of = {f"{time:%m%d%H}": row for row, time in enumerate(other._times())}
        rows = []
        for time in self._times():
            days = (f"{time - timedelta(back):%m%d%H}" for back in range(3))
            if (row := next((row_of[day] for day in days if day in row_of), None)) is None:
                raise InputError(f"{other.origin} has no hours for {time:%d %B}, as the load has.")
            rows.append(row)
        shares = {name: hourly[rows] for name, hourly in other.availability.items()}
        return replace(
            self, availability=self.availability | shares, notes=self.notes + other.notes
        )

    def _times(self) -> list[datetime]:
        count = len(
            next(iter(self.availability.values())) if self.load_mw is None else self.load_mw
        )
        year = TYPICAL_LEAP_YEAR if count == YEAR_LENGTHS[-1] else TYPICAL_YEAR
        start = self.start or datetime(year, 1, 1)
        return [start + timedelta(hours=hour) for hour in range(count)]


def read_hourly_csv(
    path: Path, own_names: Collection[str] = (), choices: Choices | None = None
) -> HourlyData:
    """`own_names` are resources, beyond the standard ones, whose columns are to be read."""
    return hourly_data(
        HourlyFile.at(path), Request("dispatch", choices or Choices(), frozenset(own_names))
    )


def hourly_data(file: HourlyFile, request: Request) -> HourlyData:
    hours = read_hours(file.table, request)
    if hours.load is not None and hours.kw_per_unit is None:
        raise InputError(
            f'{file.origin}: the load\'s column must name its unit, as in "load_mw" or '
            f'"Load (GW)". Or give it with {request.option("unit")}, such as MW.'
        )
    return HourlyData.of(hours, file.origin)
