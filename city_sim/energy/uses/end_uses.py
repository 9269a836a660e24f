"""Demand that follows who lives and works in each building, and the weather."""

from city_sim.core.calendar import HOURS_PER_DAY, day_of_year
from city_sim.core.names import USE_COUNT, Rung, Use
from city_sim.core.tables import Floats, Ints
from city_sim.energy.climate.climate import USUAL_YEAR, Climate
from city_sim.energy.equipment.cars import charging_hours
from city_sim.energy.uses.dwellings import Dwellings, add_empty_homes
from city_sim.energy.uses.flat import JANUARY_HOURS, FlatDemand
from city_sim.energy.uses.shapes import Values, mains_water_c, use_shapes
from city_sim.energy.uses.workplaces import Workplaces
from city_sim.energy.weather import Forecaster, by_day
from city_sim.state.town import Town
from city_sim.state.world import record_of


class EndUseDemand(FlatDemand):
    """With a load file, each use keeps its usual year's energy and takes the file's hours."""

    uses = USE_COUNT
    follows_households = True

    def __init__(
        self, town: Town, forecaster: Forecaster, climate: Climate, values: Values
    ) -> None:
        super().__init__(town, forecaster)
        self._climate, self.values = climate, values
        params = record_of("EndUses", values)
        self.dwellings = Dwellings(town, values, params)
        self._workplaces = Workplaces(town, values)
        self.empty_levels[[Rung.SHOPS, Rung.INDUSTRY]] = values["empty_share"]["premises"]
        weather = climate.usual_year()
        self._mains_c = mains_water_c(weather, values["hot_water"]["mains_swing"])
        self._usual = use_shapes(weather, USUAL_YEAR, self._mains_c, values)
        self._usual[:, :, Use.LARGE_LOAD] = 1
        self._cars = town.setup.rule("OwnEquipment")
        self._usual_managed_share = 0.0
        self._add_cars(self._usual, USUAL_YEAR, self._usual_managed_share)
        self.mean_shape = self._usual.mean(axis=0)
        self._january: Floats = self._usual[:JANUARY_HOURS].mean(axis=0)

    def building_draws(self, rows: Ints, less_households: bool) -> Floats:
        assert less_households
        draws, share = self._workplaces.draws(rows), self.values["empty_share"]["homes"]
        add_empty_homes(draws, rows, self.dwellings.by_building, self.town.buildings.rows, share)
        return draws

    def household_draws(self) -> tuple[Floats, Ints]:
        draws, self.fuel_draws, homes = self.dwellings.lived_in()
        return draws, homes

    def fuel_days(self) -> Floats:
        """The shapes of heating and of hot water, for each of the month's days so far."""
        today = self.town.today
        shapes = self._in_weather(today.year) if self.forecaster.load else self.hours(today.year)
        end = (day_of_year(today) + 1) * HOURS_PER_DAY
        month = shapes[end - today.day * HOURS_PER_DAY : end]
        return by_day(month[:, Rung.HOMES, [Use.HEATING, Use.WATER_HEATING]])

    def usual_hours(self, year: int) -> Floats:
        if self._usual_managed_share != self._managed_share:
            self._usual_managed_share = self._managed_share
            self._add_cars(self._usual, USUAL_YEAR, self._managed_share)
        return self.hours(year) if self.forecaster.load else self._usual

    def january(self) -> Floats:
        return super().january() if self.forecaster.load else self._january

    @property
    def _managed_share(self) -> float:
        return float(self.town.policy["managed_charging_share"])

    def _add_cars(self, hours: Floats, year: int, managed_share: float) -> None:
        if self._cars is not None:
            hours[:, :, Use.CAR_CHARGING] = charging_hours(year, managed_share, self._cars)[:, None]

    def _circumstances(self) -> object:
        return self._climate.events_begun, self._managed_share

    def _in_weather(self, year: int) -> Floats:
        return use_shapes(self._climate.year(year), year, self._mains_c, self.values)

    def _make_year(self, year: int) -> tuple[Floats, Floats]:
        """Cars keep their own hours, even with a load file."""
        if self.forecaster.load:
            hours, days = super()._make_year(year)
            self._add_cars(hours, year, self._managed_share)
            days[:, :, Use.CAR_CHARGING] = by_day(hours[:, :, Use.CAR_CHARGING])
            return hours, days
        hours = self._in_weather(year)
        self._add_cars(hours, year, self._managed_share)
        return hours, by_day(hours)
