"""The rule book's demand: a building draws by its size, whoever is in it, in any weather."""

from datetime import date

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.kernel import kernel
from city_sim.core.names import RUNG_COUNT, USE_COUNT, Rung, Use
from city_sim.core.tables import NO_ROW, Floats, Ints, Record, Rows
from city_sim.energy.demand import full_draw_kwh
from city_sim.energy.uses.shifting import shifted_hours
from city_sim.energy.weather import Forecaster, hours_across_years
from city_sim.state.layouts import Housing
from city_sim.state.town import Town

JANUARY_DAYS = 31
JANUARY_HOURS = JANUARY_DAYS * HOURS_PER_DAY


class FlatDemand:
    """A customer's load is its draw for each use, in kWh a day, times that use's shape.

    Shapes are indexed by time, rung and use. `EndUseDemand` has more uses, and its own shapes.
    """

    uses: int = Use.LARGE_LOAD + 1
    follows_households = False

    def __init__(self, town: Town, forecaster: Forecaster) -> None:
        self.town, self.forecaster = town, forecaster
        if town.setup.rule("TimeOfUseShifting"):
            self.uses = USE_COUNT
        self.cheapness: Floats | None = None  # by rung, month and hour of a tariff's timetable
        self.mean_shape: Floats = np.ones((RUNG_COUNT, self.uses))  # over a usual year
        self.empty_levels: Floats = np.ones(RUNG_COUNT)  # the share that premises draw when to let
        self.empty_levels[Rung.INDUSTRY] = 0
        self.fuel_draws: Floats = np.zeros((0, 2))  # for heat and water, by `household_draws`
        self._years: dict[tuple[int, object], tuple[Floats, Floats]] = {}

    def building_draws(self, rows: Ints, less_households: bool) -> Floats:
        """By use. With `less_households`, only what is not on some household's own meter."""
        draws = np.zeros((len(rows), self.uses))
        _building_draws(draws, rows, less_households, self.town.buildings.rows, self.town.params)
        return draws

    def household_draws(self) -> tuple[Floats, Ints]:
        """For each row of the households: its draw by use, and its home or else NO_ROW."""
        households = self.town.households.rows
        draws, homes = np.zeros((len(households), self.uses)), np.empty(len(households), np.int64)
        _household_draws(draws, homes, households, self.town.params)
        return draws, homes

    def hours(self, year: int) -> Floats:
        return self._year(year)[0]

    def days(self, year: int) -> Floats:
        """Each day's mean shape."""
        return self._year(year)[1]

    def hours_from(self, day: date, days: int) -> Floats:
        hours: Floats = hours_across_years(self.hours, day, days)
        return hours

    def usual_hours(self, year: int) -> Floats:
        """A year's shapes with no cold snap or heat wave, for sizing."""
        return self.hours(year)

    def january(self) -> Floats:
        """A January day's shape. With a load file, that of the mean day of this year's January."""
        load, shape = self.forecaster.load, self.mean_shape.copy()
        shape *= load.year(self.town.today.year)[:JANUARY_DAYS].mean() if load else 1.0
        shape[:, Use.LARGE_LOAD] = 1
        return shape

    def set_cheapness(self, cheapness: Floats | None) -> None:
        """From now on, what is shifted takes these hours."""
        self.cheapness, self._years = cheapness, {}

    def _year(self, year: int) -> tuple[Floats, Floats]:
        key = year, self._circumstances()
        if key not in self._years:
            self._years = {was: each for was, each in self._years.items() if was[0] == year - 1}
            hours, days = self._make_year(year)
            hours[:, :, Use.LARGE_LOAD] = days[:, :, Use.LARGE_LOAD] = 1
            if self.cheapness is not None:
                hours[:, :, Use.SHIFTED] = shifted_hours(
                    hours[:, :, Use.SHIFTED], self.cheapness, year
                )
            self._years[key] = hours, days
        return self._years[key]

    def _circumstances(self) -> object:
        """While this stays the same, so do a year's shapes."""
        return None

    def _make_year(self, year: int) -> tuple[Floats, Floats]:
        hours = self.forecaster.load_shapes(year)[:, :, None] * self.mean_shape
        load = self.forecaster.load
        levels = load.year(year).mean(axis=1) if load else np.ones(len(hours) // HOURS_PER_DAY)
        return hours, levels[:, None, None] * self.mean_shape


@kernel
def is_housed(household: Record) -> bool:
    return bool(household.alive and household.housing == Housing.HOUSED)


@kernel
def _building_draws(
    draws: Floats, rows: Ints, less_households: bool, buildings: Rows, params: Record
) -> None:
    for index in range(len(rows)):
        building = buildings[rows[index]]
        if building.large_load_kw:
            draws[index, Use.LARGE_LOAD.value] = building.large_load_kw * HOURS_PER_DAY
        elif building.rung != Rung.NONE:
            lived_in = building.households * params.residential_kwh_per_unit_day * less_households
            draws[index, Use.EVERYDAY.value] = full_draw_kwh(building, params) - lived_in


@kernel
def _household_draws(draws: Floats, homes: Ints, households: Rows, params: Record) -> None:
    for row in range(len(households)):
        household = households[row]
        homes[row] = household.home if is_housed(household) else NO_ROW
        if is_housed(household) and not household.disconnected:
            draws[row, Use.EVERYDAY.value] = params.residential_kwh_per_unit_day
