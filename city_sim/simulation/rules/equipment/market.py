"""What equipment would cost each home, and what it would save."""

from dataclasses import dataclass

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import named_uniforms
from city_sim.core.ledger import to_cents_each
from city_sim.core.tables import Flags, Floats, Ints, Record, Rows
from city_sim.energy.equipment.home_stock import HomeStock
from city_sim.energy.equipment.savings import yearly_saving_usd
from city_sim.energy.equipment.stock import Technology
from city_sim.simulation.rules.equipment import willingness
from city_sim.simulation.rules.equipment.census import owns_building
from city_sim.simulation.rules.equipment.quotes import QUOTE
from city_sim.state.town import Town

_OWN_PLACE, _LANDLORDS_PLACE, _CARS_AGE = range(3)


@dataclass(frozen=True)
class HomeMarket:
    town: Town
    stock: HomeStock
    terms: Record  # the parameters of `EquipmentPurchases`
    has_tenure: bool
    price_level: float
    key: int  # of the draws that last a lifetime

    def is_landlords(self, technology: Technology, rows: Ints) -> Flags:
        """Whether the choice lies with the owner of a let home, or of a building with several."""
        if technology == Technology.ELECTRIC_CAR:
            return np.zeros(len(rows), np.bool_)
        return ~owns_building(self.town, rows, self.has_tenure)

    def places(self, rows: Ints, is_landlords: Flags) -> Floats:
        """Each buyer's in the queue. The same one serves for every technology."""
        homes = self.town.households.rows["home"][rows]
        landlords = self._draws(_LANDLORDS_PLACE, self.town.buildings.rows["id"][homes])
        own = self._draws(_OWN_PLACE, self.town.households.rows["id"][rows])
        return np.where(is_landlords, landlords, own)

    def one_to_a_building(self, technology: Technology, rows: Ints) -> Ints:
        """The places, in order, of the first of these households in each building."""
        if technology == Technology.ELECTRIC_CAR:
            return np.arange(len(rows))
        return np.sort(np.unique(self.town.households.rows["home"][rows], return_index=True)[1])

    def quotes(self, technology: Technology, rows: Ints, dark_hours: Floats) -> Rows:
        """For households that it suits, before any help or loan."""
        quotes, terms = np.zeros(len(rows), QUOTE), self.terms
        quotes["row"], quotes["dark_hours"] = rows, dark_hours
        is_landlords = quotes["is_landlords"] = self.is_landlords(technology, rows)
        homes = quotes["homes"] = self.stock.units(technology, rows)
        size = quotes["size"] = self.stock.usual_size(technology, rows)
        quotes["price_cents"] = to_cents_each(self._price_usd(technology, rows, size) * homes)
        usd = yearly_saving_usd(self.stock, technology, rows, size)
        if technology == Technology.HOME_BATTERY:
            usd = usd + terms.dark_hour_usd * willingness.expected_dark_hours(dark_hours, terms)
        usd = usd * np.where(is_landlords, terms.landlords_share_of_saving, 1)
        if technology == Technology.ROOFTOP_SOLAR:
            usd -= terms.solar_upkeep_usd_per_kw_year * size
        quotes["saving_usd"] = (usd * homes).round(2)
        quotes["accepted_years"] = willingness.accepted_years(
            self.places(rows, is_landlords), terms
        )
        return quotes

    def _price_usd(self, technology: Technology, rows: Ints, size: Floats) -> Floats:
        terms, name = self.terms, technology.value
        if technology == Technology.ROOFTOP_SOLAR:
            return size * float(terms.solar_usd_per_kw * self.price_level)
        if technology == Technology.HOME_BATTERY:
            return size * float(terms.battery_usd_per_kwh * self.price_level)
        if technology == Technology.INSULATION:
            return size * float(terms.price_usd[name])
        if technology == Technology.HEAT_PUMP:
            life, age = self.stock.values["heating_life_years"], self.stock.heating_age_years(rows)
        else:
            life, age = terms.car_life_years, self._car_age_years(rows)
        # The last year of its life counts as none, since a buyer thinks of it only once a year.
        usd: Floats = terms.early_replacement_usd[name] * np.maximum(0, life - 1 - age) / life
        return usd + float(terms.price_usd[name] * self.price_level)

    def _car_age_years(self, rows: Ints) -> Floats:
        life, years = self.terms.car_life_years, self.town.now.months_closed / MONTHS_PER_YEAR
        first = self._draws(_CARS_AGE, self.town.households.rows["id"][rows]) * life
        return np.asarray((first + years) % life)

    def _draws(self, option: int, ids: Ints) -> Floats:
        return named_uniforms(self.town.lifelong, self.key + option, ids)
