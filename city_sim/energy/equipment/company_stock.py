"""The equipment of private companies and their premises."""

import numpy as np

from city_sim.core.names import Rung
from city_sim.core.tables import Flags, Floats, Ints
from city_sim.energy.equipment.stock import Needs, Stock, Technology


class CompanyStock(Stock):
    """Panels stay with the premises. A generator moves with its company, and ends with it."""

    owner = "company"
    technologies = (Technology.ROOFTOP_SOLAR, Technology.BACKUP_GENERATOR)

    def has(self, technology: Technology, rows: Ints) -> Flags:
        if self._checked(technology) == Technology.BACKUP_GENERATOR:
            return np.asarray(self.town.companies.rows["generator_kw"][rows] > 0)
        return np.asarray(self.town.buildings.rows["solar_kw"][self._buildings(rows)] > 0)

    def can_take(self, technology: Technology, rows: Ints) -> Flags:
        """A private company with a building of its own."""
        self._checked(technology)
        companies, sites = self.town.companies.rows, self._buildings(rows)
        found = companies["open"][rows] & ~companies["civic"][rows]
        found &= self.grid.draws.rungs[sites] >= Rung.SHOPS
        return np.asarray(found & (self.town.buildings.rows["homes"][sites] == 0))

    def needs(self, rows: Ints, fitted: tuple[Technology, Floats] | None = None) -> Needs:
        buildings, sites = self.town.buildings.rows, self._buildings(rows)
        none = np.zeros(len(rows))
        more_kw = fitted[1] if fitted and fitted[0] == Technology.ROOFTOP_SOLAR else 0
        return Needs(
            rungs=self.grid.draws.rungs[sites].astype(np.int64),
            draws=self.demand.building_draws(sites, True) * buildings["draw_factor"][sites, None],
            solar_kw=buildings["solar_kw"][sites] + more_kw,
            battery_kwh=none,
            heat_fuel=none,
            heating=none.astype(np.int64),
            electric_driving=none,
        )

    def _buildings(self, rows: Ints) -> Ints:
        return np.asarray(self.town.companies.rows["building"][rows], np.int64)

    def _roof_kw(self, rows: Ints) -> Floats:
        buildings, sites = self.town.buildings.rows, self._buildings(rows)
        tiles = buildings["width"][sites] * buildings["depth"][sites]
        return np.asarray(tiles * self.values["most_solar_kw_per_tile"])

    def _install(self, technology: Technology, rows: Ints, sizes: Floats) -> None:
        if technology == Technology.BACKUP_GENERATOR:
            self.town.companies.rows["generator_kw"][rows] += sizes
        else:
            self.town.buildings.rows["solar_kw"][self._buildings(rows)] += sizes
