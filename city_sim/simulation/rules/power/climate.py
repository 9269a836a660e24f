"""The record of the weather. `energy.climate` makes it, and the grid feels it."""

from datetime import timedelta
from pathlib import PurePath
from typing import Any

from city_sim.core.calendar import HOURS_PER_DAY, day_of_year
from city_sim.scenario.reading.climate_file import weather_notes
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.outputs import Output


class Climate(BuiltInRule):
    _is_fixed = True
    weather_daily = Output(
        mean_c=float, low_c=float, high_c=float, solar_kwh_per_kw=float, wind_kwh_per_kw=float
    )

    def start(self, _: Any) -> None:
        """Logs what was read from a weather file."""
        section = self.town.setup.climate
        for text in weather_notes(section):
            self.town.note("weather", f"{PurePath((section and section.file) or '').name}: {text}")

    def monthly(self, _: Any) -> None:
        """Records each of the month's days."""
        assert self.grid.climate is not None
        today = self.town.today
        year = self.grid.climate.year(today.year).reshape(-1, HOURS_PER_DAY)
        days = year[: day_of_year(today) + 1][-today.day :]
        self.weather_daily.add(
            date=[today - timedelta(back) for back in reversed(range(today.day))],
            mean_c=days["temperature_c"].mean(axis=1),
            low_c=days["temperature_c"].min(axis=1),
            high_c=days["temperature_c"].max(axis=1),
            solar_kwh_per_kw=days["solar"].sum(axis=1),
            wind_kwh_per_kw=days["wind"].sum(axis=1),
        )
