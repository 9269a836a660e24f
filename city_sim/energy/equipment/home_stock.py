"""The equipment of households and their homes."""

from functools import cached_property

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR
from city_sim.core.names import Rung, Use
from city_sim.core.tables import Flags, Floats, Ints, Rows
from city_sim.energy.equipment.cars import cars_driven, driving, home_charging_kwh_day
from city_sim.energy.equipment.stock import Needs, Stock, Technology
from city_sim.energy.uses.dwellings import HEATING_AGE
from city_sim.state.layouts import Heating, Housing

_SIZES = {Technology.ROOFTOP_SOLAR: "solar_kw", Technology.HOME_BATTERY: "battery_kwh"}


class HomeStock(Stock):
    """A car goes with its household. All else stays with the building."""

    owner = "household"
    technologies = tuple(each for each in Technology if each != Technology.BACKUP_GENERATOR)

    def has(self, technology: Technology, rows: Ints) -> Flags:
        if self._checked(technology) == Technology.ELECTRIC_CAR:
            return np.asarray(self.town.households.rows["electric_cars"][rows] > 0)
        buildings, homes = self.town.buildings.rows, self._buildings(rows)
        if technology == Technology.HEAT_PUMP:
            found = buildings["heating"][homes] == Heating.HEAT_PUMP
        else:
            found = buildings[_SIZES.get(technology, "insulated")][homes] > 0
        return np.asarray(found & self._is_housed(rows))

    def can_take(self, technology: Technology, rows: Ints) -> Flags:
        households = self.town.households.rows
        if self._checked(technology) == Technology.ELECTRIC_CAR:
            has_driver = households["electric_cars"][rows] < households["drivers"][rows]
            return np.asarray(self._is_housed(rows) & has_driver)
        found = self._is_housed(rows) & (self.grid.draws.rungs[self._buildings(rows)] == Rung.HOMES)
        return np.asarray(found if technology in _SIZES else found & ~self.has(technology, rows))

    def heating_age_years(self, rows: Ints) -> Floats:
        """Heating is renewed like for like when it has had its life."""
        life, since = self.values["heating_life_years"], self.town.buildings.rows["heating_since"]
        fitted_on = since[self._buildings(rows)]
        first_on = self.town.setup.start.toordinal()
        first_on -= self._lifelong(HEATING_AGE, rows) * life * DAYS_PER_YEAR
        days = self.town.day - np.where(fitted_on > 0, fitted_on, first_on)
        return np.asarray(days / DAYS_PER_YEAR % life)

    def needs(self, rows: Ints, fitted: tuple[Technology, Floats] | None = None) -> Needs:
        households, world = self.town.households.rows.take(rows), self.town.world
        buildings, each = self.town.buildings.rows.take(households["home"]), np.arange(len(rows))
        households["home"], households["disconnected"] = each, False
        if fitted is not None:
            self._fit(fitted[0], households, buildings, each, fitted[1])
        draws, fuels = self.demand.dwellings.needs(households, buildings)
        draws[:, Use.CAR_CHARGING] = home_charging_kwh_day(households, each, world, self.values)
        homes = np.maximum(1, buildings["homes"])
        return Needs(
            rungs=np.full(len(rows), Rung.HOMES.value),
            draws=draws * buildings["draw_factor"][:, None],
            solar_kw=buildings["solar_kw"] / homes,
            battery_kwh=buildings["battery_kwh"] / homes,
            heat_fuel=fuels[:, 0],
            heating=buildings["heating"].astype(np.int64),
            electric_driving=driving(households, each, cars_driven(households, each), world),
        )

    def _is_housed(self, rows: Ints) -> Flags:
        return np.asarray(self.town.households.rows["housing"][rows] == Housing.HOUSED)

    def _buildings(self, rows: Ints) -> Ints:
        return np.asarray(self.town.households.rows["home"][rows], np.int64)

    @cached_property
    def _roof_kw_by_kind(self) -> Floats:
        by_type = self.values["most_solar_kw_by_home_type"]
        return np.array([by_type[name] for name in self.demand.dwellings.types], np.float64)

    def _roof_kw(self, rows: Ints) -> Floats:
        kinds = self.town.buildings.rows["kind"][self._buildings(rows)]
        return np.asarray(self._roof_kw_by_kind[kinds])

    def _install(self, technology: Technology, rows: Ints, sizes: Floats) -> None:
        owners = rows if technology == Technology.ELECTRIC_CAR else self._buildings(rows)
        once, town = np.unique(owners, return_index=True)[1], self.town
        self._fit(technology, town.households.rows, town.buildings.rows, rows[once], sizes[once])
        if technology in (Technology.HEAT_PUMP, Technology.INSULATION):
            self.demand.dwellings.refit(owners[once])
        if technology not in _SIZES and not self.grid.state["days_recorded"]:
            self.equipment.refitted = np.append(self.equipment.refitted, self._buildings(rows))

    def _fit(
        self, technology: Technology, households: Rows, buildings: Rows, rows: Ints, sizes: Floats
    ) -> None:
        homes = households["home"][rows]
        if technology in _SIZES:
            buildings[_SIZES[technology]][homes] += sizes * buildings["homes"][homes]
        elif technology == Technology.ELECTRIC_CAR:
            households["electric_cars"][rows] += 1
        elif technology == Technology.INSULATION:
            buildings["insulated"][homes] = True
            for need, share in self.values["insulation_saves"].items():
                buildings[f"{need}_saved"][homes] = share
        else:
            homes = homes[buildings["heating"][homes] != Heating.HEAT_PUMP]
            buildings["replaced_heating"][homes] = buildings["heating"][homes]
            buildings["heating"][homes] = Heating.HEAT_PUMP
            buildings["heating_since"][homes] = self.town.day
