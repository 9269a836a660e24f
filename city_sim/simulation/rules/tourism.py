"""Visitors: attractions draw them, hotel rooms hold them, and they spend by the night."""

from typing import Any

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents
from city_sim.core.names import LODGING, Sector
from city_sim.core.tables import NO_ROW, Floats, Ints, Record, Rows
from city_sim.economy.companies.earnings import sales_tax_rate
from city_sim.economy.markets.prices import list_price_usd
from city_sim.scenario.keys.events import CloseCompanies, Demolish
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step


class Tourism(BuiltInRule):
    """Its parameters are under `params.economy`, and its state is `world.tourism`."""

    def start(self, city: Any) -> None:
        """The first guests are part-way through their stays."""
        self.count_attractions(city)
        tourism, stay = self.town.world.tourism, self.town.params.average_tourist_stay_days
        tourism.guests[:stay] = min(tourism.daily_arrivals, tourism.rooms / stay)

    @step(after="apply_todays_events")
    def notice_closures(self, city: Any) -> None:
        """A hotel or an attraction that an event takes away is missed at once."""
        todays = self.town.setup.events_on(self.town.today)
        if any(isinstance(event, CloseCompanies | Demolish) for event in todays):
            self.count_attractions(city)

    @step(after="note_open_roads")
    def guests_come_and_go(self, _: Any) -> None:
        """Guests whose stay is up check out, and the day's visitors take the free rooms."""
        _check_in(self.town.world)

    @step(after="companies_buy_services")
    def visitors_spend(self, _: Any) -> None:
        """Visitors pay for the month's rooms, meals, shopping and shows."""
        town = self.town
        scales = [town.listings.outside_demand_scale(each, town.today) for each in Sector]
        _spend(np.array(scales), town.world)

    @step(after="developers_build")
    def count_attractions(self, _: Any) -> None:
        """Sets next month's visitors from the lit attractions, and its rooms from open hotels."""
        _advertise(self.town.facilities, self.town.buildings.rows, self.town.world)


@kernel
def _advertise(facilities: Ints, buildings: Rows, world: Record) -> None:
    """From now on, the draw is that of the lit attractions, and the rooms those of open hotels.

    Fewer come where rooms are dear.
    """
    tourism = world.tourism
    tourism.daily_arrivals = tourism.rooms = 0.0
    for row in facilities:
        building = buildings[row]
        in_use = building.sectors == 0 or building.tenant != NO_ROW
        if in_use and building.alive and building.works_from <= world.now.day + 1:
            tourism.daily_arrivals += building.attraction * building.power_share
            tourism.rooms += building.rooms
    markets = world.markets
    tourism.daily_arrivals /= markets.price_level[LODGING] ** markets.visitors_price_elasticity


@kernel
def _check_in(world: Record) -> None:
    """Those whose stay is up check out, and the day's visitors take what rooms are free."""
    tourism, stay = world.tourism, world.params.average_tourist_stay_days
    guests, leaving = tourism.guests, world.now.day % stay
    guests[leaving] = 0.0
    staying = 0.0
    for arrived in range(stay):
        staying += guests[arrived]
    guests[leaving] = max(0.0, min(tourism.daily_arrivals, tourism.rooms - staying))
    tourism.visitors += guests[leaving]
    tourism.nights += staying + guests[leaving]
    tourism.nights_turned_away += (tourism.daily_arrivals - guests[leaving]) * stay


@kernel
def _spend(scales_by_sector: Floats, world: Record) -> None:
    """A night buys a room, meals and shopping. Any more of a visitor's budget goes on shows."""
    params, ledger, nights = world.params, world.ledger, world.tourism.nights
    room = params.hotel_nightly_rate * world.markets.price_level[LODGING]
    meal_usd = list_price_usd(Sector.I.value, params)
    goods_usd = list_price_usd(Sector.G.value, params)
    meals = params.hospitality_demand_units_per_tourist_per_month * meal_usd / DAYS_PER_MONTH
    shopping = params.retail_demand_units_per_tourist_per_month * goods_usd / DAYS_PER_MONTH
    shows = max(0.0, params.average_spend_per_tourist_per_day - room - meals - shopping)
    for market, sector, usd in (
        (LODGING, Sector.I, room),
        (Sector.I.value, Sector.I, meals),
        (Sector.G.value, Sector.G, shopping),
        (Sector.R.value, Sector.R, shows),
    ):
        bought_usd = nights * usd * scales_by_sector[sector.value]
        spent = to_cents(bought_usd * (1 + sales_tax_rate(sector.value, world)))
        pay(ledger, ledger.outside, ledger.tills[market], Purpose.VISITOR_SPENDING, spent)
