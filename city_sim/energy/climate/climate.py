"""The town's weather in any year: a file's or a drawn one, with cold snaps and heat waves."""

from datetime import date
from typing import Any

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, days_of
from city_sim.core.names import WEATHER_COUNT, Weather
from city_sim.core.tables import Floats, Rows, new_rows, record_type
from city_sim.energy.climate.generator import generate_year
from city_sim.energy.climate.normals import built_in_normals, normals_of
from city_sim.files.weather_year import kept_weather
from city_sim.scenario.keys.events import ExtremeWeather
from city_sim.state.town import Town

WEATHER_HOUR = record_type(
    temperature_c=np.float64,
    humidity=np.float64,  # kg of water to a kg of dry air
    sun_w_m2=np.float64,
    # As shares of installed power:
    solar=np.float64,
    wind=np.float64,
    offshore_wind=np.float64,
)
_PLANTS_FOLLOW = {
    "solar_pv": "solar",
    "distributed_solar": "solar",
    "onshore_wind": "wind",
    "offshore_wind": "offshore_wind",
}
_USUAL_SEED, USUAL_YEAR = 0, 2001
_ONSET_HOURS = 12  # over which an event builds up, and again dies down
_LEAP_DAY = 59
_YEARS_KEPT = 4


class Climate:
    """It follows from the scenario and the seed, so it keeps no state."""

    def __init__(self, town: Town, values: dict[str, Any]) -> None:
        section = town.setup.climate
        assert section is not None
        self._town, self.values = town, values
        self._file = kept_weather(section.file_csv) if section.file_csv else None
        self._repeats = self._file is not None and not section.new_each_year
        self.normals = normals_of(self._file) if self._file else built_in_normals(str(section.like))
        self._years: dict[tuple[int, int], Rows] = {}

    @classmethod
    def of(cls, town: Town) -> "Climate | None":
        values = town.setup.rule("Climate")
        return None if values is None else cls(town, values)

    @property
    def events_begun(self) -> int:
        """While this stays the same, so does `year`."""
        return len(self._town.listings.extreme_weather(self._town.day))

    def year(self, year: int) -> Rows:
        """Only events that have begun are in it, so that none is felt before its date."""
        events = self._town.listings.extreme_weather(self._town.day)
        key = year, len(events)
        if key not in self._years:
            self._years = dict(list(self._years.items())[-_YEARS_KEPT:])
            self._years[key] = self._hours(int(self._town.now.seed), year, events)
        return self._years[key]

    def usual_year(self) -> Rows:
        """365 days with no event, and the same on every seed."""
        return self._hours(_USUAL_SEED, USUAL_YEAR, [])

    def plant_output(self, hours: Rows) -> Floats:
        """For each hour and kind of `Weather`, a plant's output as a multiple of its rating."""
        output = np.ones((len(hours), WEATHER_COUNT))
        for name, field in _PLANTS_FOLLOW.items():
            output[:, Weather[name.upper()]] = hours[field] / self.values["capacity_factors"][name]
        return output

    def degrees_c(self, event: ExtremeWeather) -> float:
        """What the event adds to the temperature."""
        usual = self.values["event_degrees_c"][event.kind]
        size = float(usual if event.degrees_c is None else event.degrees_c)
        return size if event.kind == "heat_wave" else -size

    def _hours(self, seed: int, year: int, events: list[ExtremeWeather]) -> Rows:
        series = (
            self._files_year(year) if self._repeats else generate_year(self.normals, seed, year)
        )
        hours = new_rows(WEATHER_HOUR, len(series["solar"]))
        since_new_year = np.arange(len(hours)) + 0.5
        celsius = series["temperature_c"].copy()
        for event in events:
            start, end = (
                (day - date(year, 1, 1)).days * HOURS_PER_DAY for day in (event.on, event.ends)
            )
            inside = np.minimum(since_new_year - start, end - since_new_year)
            celsius += self.degrees_c(event) * np.clip(inside / _ONSET_HOURS, 0, 1)
        hours["temperature_c"] = celsius
        hours["humidity"] = _humidity(np.minimum(series["dew_point_c"], celsius))
        hours["sun_w_m2"], hours["solar"] = series["sun_w_m2"], series["solar"]
        breeze = series["wind_m_s"] / (self.normals.wind_m_s.mean() or 1)
        for field, site in (("wind", "onshore_wind"), ("offshore_wind", "offshore_wind")):
            speed = breeze * self.values["hub_wind_m_s"][site]
            hours[field] = _turbine_output(speed, **self.values["turbine_m_s"])
        return hours

    def _files_year(self, year: int) -> dict[str, Floats]:
        """A leap day that the file lacks is like the day before."""
        assert self._file is not None
        held, wanted = len(self._file.series["solar"]) // HOURS_PER_DAY, len(days_of(year))
        days = np.arange(wanted)
        days[_LEAP_DAY:] += held - wanted
        return {
            name: np.reshape(each, (held, HOURS_PER_DAY))[days].ravel()
            for name, each in self._file.series.items()
        }


def _humidity(dew_point_c: Floats) -> Floats:
    """By the Magnus formula, at sea level."""
    dew_point_c = np.clip(dew_point_c, -80, 50)
    vapour_hpa = 6.112 * np.exp(17.62 * dew_point_c / (243.12 + dew_point_c))
    return np.asarray(0.622 * vapour_hpa / (1013.25 - vapour_hpa))


def _turbine_output(speed_m_s: Floats, starts: float, full: float, stops: float) -> Floats:
    """A whole farm's output rises with about the square of the wind, not a lone rotor's cube."""
    share = (speed_m_s**2 - starts**2) / max(full**2 - starts**2, 1e-9)
    return np.asarray(np.clip(share, 0, 1) * (speed_m_s < stops))
