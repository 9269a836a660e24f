"""The town's equipment at work, from day to day and from month to month."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.core.calendar import HOURS_PER_DAY, day_of_year, days_in_month
from city_sim.core.names import RUNG_COUNT, Rung, Use
from city_sim.core.tables import NO_ROW, Floats, Ints, Rows
from city_sim.energy.climate.climate import Climate
from city_sim.energy.equipment.cars import cars_driven, home_charging_kwh_day
from city_sim.energy.equipment.credits import Credits
from city_sim.energy.equipment.days import Days
from city_sim.energy.equipment.hours import ONE_PRICE, Flow
from city_sim.energy.equipment.prices import Prices
from city_sim.energy.equipment.sites import Month, equipped_sites
from city_sim.energy.tariffs.load import timetable_cells
from city_sim.energy.uses.draws import Draws
from city_sim.energy.uses.shapes import Values
from city_sim.scenario.tariffs.tariff import CUSTOMERS
from city_sim.state.town import Town
from city_sim.state.world import record_of

_KEPT = ("refitted", "charge_shares", "backed_ids", "backed_shares")


class Equipment:
    """Who owns what is in the town's tables. This holds what is at work this month."""

    def __init__(self, town: Town, climate: Climate, draws: Draws, values: Values) -> None:
        self._town, self._climate, self._draws, self.values = town, climate, draws, values
        self.terms = record_of("OwnEquipment", values)
        self.prices = Prices(town, values["battery_round_trip"])
        self.month: Month | None = None  # None in a month with no sites
        self.days: Days | None = None
        self.credits = {name: Credits() for name in CUSTOMERS}
        self.refitted: Ints = np.zeros(0, np.int64)  # homes, since this month's draws were set
        self.charge_shares: Floats = np.zeros(0)  # by building, how full its batteries were left
        # Workplaces with equipment, by id, and the share of its load that each had on the last day.
        self.backed_ids: Ints = np.zeros(0, np.int64)
        self.backed_shares: Floats = np.zeros(0)
        self.typical_years: dict[object, Any] = {}  # the cache of `typical.typical_year`

    def put_cars_on_the_road(self) -> None:
        """Sets the month's home charging, and the petrol that it replaces."""
        households, draws = self._town.households.rows, self._draws
        rows = np.flatnonzero(households["electric_cars"])
        households["electric_drivers"][rows] = cars_driven(households, rows)
        rows = rows[rows < len(draws.homes)]
        rows = rows[(draws.homes[rows] != NO_ROW) & ~households["disconnected"][rows]]
        kwh = home_charging_kwh_day(households, rows, self._town.world, self.values)
        draws.households[rows, Use.CAR_CHARGING] = kwh

    def catch_up(self) -> bool:
        """Puts to work what was installed since the last close, and says if there was any."""
        if not len(self.refitted):
            return False
        self._draws.refit(np.unique(self.refitted))
        self.put_cars_on_the_road()
        self.refitted = self.refitted[:0]
        return True

    def begin_month(self) -> None:
        town, today = self._town, self._town.today
        sites, companies, draws = equipped_sites(town, self._draws)
        if not len(sites):
            return
        days = days_in_month(today)
        first, hours = day_of_year(today) * HOURS_PER_DAY, days * HOURS_PER_DAY
        sun = self._climate.year(today.year)["solar"][first : first + hours]
        plan = np.full(hours, ONE_PRICE)
        if sites["battery_kwh"].any():
            cells = timetable_cells(today.weekday(), 0, hours)
            plan = self.prices.battery_plan()[today.month - 1, cells]
        opening_kwh = sites["battery_kwh"] * self._charge_by_building()[sites["building"]]
        self._work(
            Month(
                sites=sites,
                companies=companies,
                draws=draws,
                opening_kwh=opening_kwh,
                stored_kwh=opening_kwh.copy(),
                flows=np.zeros((len(sites), len(Flow))),
                unlit_days=np.zeros(len(sites)),
                sun=sun * self.values["roof_yield_share"],
                plan=plan,
                is_live=np.ones(hours),
                spared_kwh=np.zeros((days, RUNG_COUNT)),
            )
        )

    def _work(self, month: Month) -> None:
        self.month, self.days = month, Days(self._town, month, self.terms)

    def _charge_by_building(self) -> Floats:
        """A new battery comes charged."""
        new = len(self._town.buildings.rows) - len(self.charge_shares)
        return np.concatenate([self.charge_shares, np.ones(new)])

    def end_day(self) -> None:
        """Once the ladder has been served."""
        self.backed_ids, self.backed_shares = self.backed_ids[:0], self.backed_shares[:0]
        if self.month is None or self.days is None or self.days.flows is None:
            return
        self.days.keep_homes_lit()
        sites = self.month.sites
        at_work = np.flatnonzero(sites["rung"] != Rung.HOMES)
        ids = self._town.buildings.rows["id"][sites["building"][at_work]]
        self.backed_ids, self.backed_shares = np.sort(ids), self.days.shares[at_work[ids.argsort()]]

    def with_backup(self, buildings: Rows, shares: Floats) -> Floats:
        """The last day's shares of power, given those that the grid alone delivered."""
        if not len(self.backed_ids):
            return shares
        places = np.searchsorted(self.backed_ids[:-1], buildings["id"])
        is_backed = self.backed_ids[places] == buildings["id"]
        return np.where(is_backed, self.backed_shares[places], shares)

    def set_power_shares(self) -> None:
        """At the close, a workplace's share of power counts what it made for itself."""
        if self.month is not None:
            at_work = self.month.sites["rung"] != Rung.HOMES
            shares = 1 - self.month.unlit_days[at_work] / len(self.month.spared_kwh)
            self._town.buildings.rows["power_share"][self.month.sites["building"][at_work]] = shares

    def end_month(self) -> None:
        if self.month is not None and (sizes := self.month.sites["battery_kwh"]).any():
            rows, shares = self.month.sites["building"], self._charge_by_building()
            held, size = (
                np.bincount(rows, kwh, len(shares)) for kwh in (self.month.stored_kwh, sizes)
            )
            self.charge_shares = np.divide(held, size, out=shares, where=size > 0)
        self.month = self.days = None

    def arrays(self) -> dict[str, NDArray[Any]]:
        """For a checkpoint. Only a fork has a month under way."""
        found = {name: getattr(self, name) for name in _KEPT}
        for name, part in (("month", self.month), *self.credits.items()):
            found |= {f"{name}.{key}": each for key, each in vars(part).items()} if part else {}
        return {f"equipment.{name}": each for name, each in found.items() if each.size}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        def of(prefix: str, names: list[str]) -> dict[str, Any]:
            keys = {name: f"equipment.{prefix}{name}" for name in names}
            return {name: arrays[key].copy() for name, key in keys.items() if key in arrays}

        vars(self).update(of("", list(_KEPT)))
        for name in self.credits:
            self.credits[name] = Credits(**of(f"{name}.", [each.name for each in fields(Credits)]))
        if month := of("month.", [each.name for each in fields(Month)]):
            self._work(Month(**month))
