"""What it costs to own a home, and how one is lost. Only the rule `HomeTenure` makes owners."""

from city_sim.core.draws import Stream, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, whole_cents
from city_sim.core.names import Sector
from city_sim.core.tables import Record


@kernel
def mortgage_due_cents(household: Record, world: Record) -> int:
    return int(household.mortgage_cents) if world.now.day <= household.mortgage_until else 0


@kernel
def property_costs_cents(home: Record, world: Record) -> int:
    """Insurance, fees and property tax. They go to the outside, as a landlord's do."""
    return whole_cents(home.rent_cents * world.ties.property_cost_share)


@kernel
def upkeep_cents(home: Record, world: Record) -> int:
    """An owner spends as much with builders as a landlord would."""
    return whole_cents(home.rent_cents * world.params.landlords_building_share_of_rent)


@kernel
def owners_bills_cents(household: Record, home: Record, world: Record) -> int:
    return mortgage_due_cents(household, world) + property_costs_cents(home, world)


@kernel
def owners_costs_cents(household: Record, home: Record, world: Record) -> int:
    """A month's, in place of rent. They do not follow the district's asking rents."""
    return owners_bills_cents(household, home, world) + upkeep_cents(home, world)


@kernel
def pay_for_own_home(household: Record, home: Record, world: Record) -> None:
    """Bills come first, and what is missed is owed. Upkeep waits if the basics need the cash."""
    ledger, cash = world.ledger, household.cash
    household.mortgage_cents = mortgage_due_cents(household, world)
    bills = owners_bills_cents(household, home, world)
    paid = pay(ledger, cash, ledger.outside, Purpose.MORTGAGES, household.mortgage_cents)
    paid += pay(
        ledger, cash, ledger.outside, Purpose.PROPERTY_COSTS, bills - household.mortgage_cents
    )
    repaid = max(0, min(household.arrears_cents, cash.cents - household.basics_cents))
    pay(ledger, cash, ledger.outside, Purpose.OWNERS_ARREARS, repaid)
    household.arrears_cents += bills - paid - repaid
    household.missed_cents += bills - paid
    upkeep = max(0, min(upkeep_cents(home, world), cash.cents - household.basics_cents))
    pay(ledger, cash, ledger.tills[Sector.F], Purpose.HOME_UPKEEP, upkeep)
    household.rent_cents, household.rent_paid_cents = bills + upkeep, paid + upkeep


@kernel
def faces_foreclosure(household: Record, home: Record, world: Record) -> bool:
    most_cents = owners_bills_cents(household, home, world) * world.ties.foreclosure_months
    return bool(household.arrears_cents > most_cents)


@kernel
def thinks_of_selling(household: Record, world: Record) -> bool:
    """Only in such a month does an owner ask, as a renter always does, whether to move house."""
    draw = uniform(world.now, Stream.DEPARTURE, household.id, 1)
    return bool(draw < world.ties.owners_moving_chance)
