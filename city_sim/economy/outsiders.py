"""What people from beyond the city spend in its markets."""

from city_sim.core.kernel import kernel
from city_sim.core.ledger import Holder, Purpose, pay, to_cents, whole_cents
from city_sim.core.names import Sector
from city_sim.core.tables import Record, Rows
from city_sim.economy.worth import sales_tax_rate
from city_sim.town.town import Town


def outsiders_spend(town: Town) -> None:
    _outsiders_spend(town.buildings.rows, town.world)


@kernel
def _outsiders_spend(buildings: Rows, world: Record) -> None:
    """Visitors shop and eat, landlords buy services and repairs, and contractors hire locally."""
    params, ledger = world.params, world.ledger
    outside, tills, prices = ledger.outside, ledger.tills, params.unit_price_by_sector
    tourists = occupied_homes = building_work = 0.0
    for building in buildings:
        occupied_homes += building.households
        if building.works_from <= world.now.day:
            tourists += building.attraction * building.power_share
        first = max(building.ordered_on, world.now.month_start)
        days_on_site = min(building.works_from, world.now.day + 1) - first
        if days_on_site > 0:
            daily = building.cost_cents / (building.works_from - building.ordered_on)
            building_work += days_on_site * daily * params.local_share_of_building_orders
    for sector, units in (
        (Sector.G, params.retail_demand_units_per_tourist_per_month),
        (Sector.I, params.hospitality_demand_units_per_tourist_per_month),
    ):
        spent = to_cents(
            tourists * units * prices[sector] * (1 + sales_tax_rate(sector.value, world))
        )
        pay(ledger, outside, tills[sector], Purpose.VISITOR_SPENDING, spent)
    services = to_cents(occupied_homes * params.property_service_units_per_home * prices[Sector.L])
    pay(ledger, outside, tills[Sector.L], Purpose.PROPERTY_SERVICES, services)
    rents = ledger.paid_cents[Holder.HOUSEHOLDS, Holder.OUTSIDE, Purpose.RENT]
    building_work += rents * params.landlords_building_share_of_rent
    pay(ledger, outside, tills[Sector.F], Purpose.BUILDING_WORK, whole_cents(building_work))
