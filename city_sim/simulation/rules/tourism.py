"""Visitors: attractions draw them, hotel rooms hold them, and they spend by the night."""

from city_sim.core.calendar import DAYS_PER_MONTH
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents
from city_sim.core.names import LODGING, Sector
from city_sim.core.tables import NO_ROW, Ints, Record, Rows
from city_sim.economy.companies.earnings import sales_tax_rate
from city_sim.state.town import Town


def advertise(town: Town) -> None:
    _advertise(town.facilities, town.buildings.rows, town.world)


@kernel
def _advertise(facilities: Ints, buildings: Rows, world: Record) -> None:
    """From now on, the draw is that of the lit attractions, and the rooms those of open hotels."""
    tourism = world.tourism
    tourism.daily_arrivals = tourism.rooms = 0.0
    for row in facilities:
        building = buildings[row]
        in_use = building.sectors == 0 or building.tenant != NO_ROW
        if in_use and building.alive and building.works_from <= world.now.day + 1:
            tourism.daily_arrivals += building.attraction * building.power_share
            tourism.rooms += building.rooms


def guests_come_and_go(town: Town) -> None:
    _check_in(town.world)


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


def fill_the_hotels(town: Town) -> None:
    """The first guests are part-way through their stays."""
    advertise(town)
    tourism, stay = town.world.tourism, town.params.average_tourist_stay_days
    tourism.guests[:stay] = min(tourism.daily_arrivals, tourism.rooms / stay)


def visitors_spend(town: Town) -> None:
    _spend(town.world)


@kernel
def _spend(world: Record) -> None:
    """A night buys a room, meals and shopping. Any more of a visitor's budget goes on shows."""
    params, ledger, nights = world.params, world.ledger, world.tourism.nights
    prices, room = params.unit_price_by_sector, params.hotel_nightly_rate
    meals = (
        params.hospitality_demand_units_per_tourist_per_month * prices[Sector.I] / DAYS_PER_MONTH
    )
    shopping = params.retail_demand_units_per_tourist_per_month * prices[Sector.G] / DAYS_PER_MONTH
    shows = max(0.0, params.average_spend_per_tourist_per_day - room - meals - shopping)
    for market, sector, usd in (
        (LODGING, Sector.I, room),
        (Sector.I.value, Sector.I, meals),
        (Sector.G.value, Sector.G, shopping),
        (Sector.R.value, Sector.R, shows),
    ):
        spent = to_cents(nights * usd * (1 + sales_tax_rate(sector.value, world)))
        pay(ledger, ledger.outside, ledger.tills[market], Purpose.VISITOR_SPENDING, spent)


@kernel
def room_units(nights: float, params: Record) -> float:
    """Room nights in the units in which the hospitality trade counts its work."""
    price = params.unit_price_by_sector[Sector.I]
    return float(nights * params.hotel_nightly_rate / price) if price else 0.0
