"""What a household's month costs, and what it means to spend."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, to_cents, whole_cents
from city_sim.core.names import Sector
from city_sim.core.tables import Ints, Record, Rows
from city_sim.economy.companies.earnings import sales_tax_rate
from city_sim.economy.households.homes.housing import asking_rent_cents
from city_sim.economy.households.homes.owning import owners_costs_cents
from city_sim.economy.markets.prices import petrol_multiple
from city_sim.energy.demand import dwelling_kwh
from city_sim.energy.metering.account import flat_usd_per_kwh
from city_sim.state.layouts import BASIS_POINTS, Housing
from city_sim.state.town import Town


@kernel
def adult_equivalents(household: Record, params: Record) -> float:
    return float(household.adults + household.children * params.child_cost_share)


@kernel
def power_got_kwh(home: Record, world: Record) -> float:
    """One dwelling's, in the month."""
    params, now = world.params, world.now
    daily_kwh = dwelling_kwh(home, params) * params.seasonal_demand[now.month_of_year]
    daily_kwh *= world.incidents.power_demand
    return float(daily_kwh * now.month_days * home.power_share)


@kernel
def power_bill_usd(household: Record, home: Record, world: Record) -> float:
    """A home pays for the power that it got."""
    if world.homes_are_metered:
        return float(household.power_due_cents / CENTS_PER_USD)
    price_usd = flat_usd_per_kwh(world.policy.home_power_usd_per_kwh, world)
    return float(power_got_kwh(home, world) * price_usd)


@kernel
def checkout_price(sector: Sector, world: Record) -> float:
    """What shoppers now pay, with sales tax, for a dollar's worth at list prices."""
    level: float = world.markets.shoppers_price_level[sector.value]
    return (1 + sales_tax_rate(sector.value, world)) * level


@kernel
def petrol_usd(household: Record, world: Record) -> float:
    usual = household.drivers * world.params.cost_of_living.petrol
    commuting = household.commuters * world.ties.commuting_petrol_usd
    bought = 1 - household.petrol_cut_basis_points / BASIS_POINTS
    if household.electric_drivers:
        bought *= max(0.0, 1 - household.electric_drivers / max(1, household.drivers))
    return float((usual + commuting) * bought * petrol_multiple(world))


@kernel
def basics_cents(household: Record, home: Record, world: Record) -> int:
    """A month's cost of living besides rent, at this month's prices."""
    costs, incidents = world.params.cost_of_living, world.incidents
    goods = (costs.food + costs.clothes) * incidents.freight * checkout_price(Sector.G, world)
    each = goods + costs.phone + costs.fun * checkout_price(Sector.R, world)
    for_the_home = 0.0
    if household.housing == Housing.HOUSED:
        for_the_home = power_bill_usd(household, home, world) + costs.utilities + costs.internet
        for_the_home += household.fuel_bill_cents / CENTS_PER_USD
    petrol = petrol_usd(household, world)
    return to_cents(adult_equivalents(household, world.params) * each + for_the_home + petrol)


@kernel
def budget_cents(household: Record, world: Record) -> int:
    """What it means to spend after rent: a share of its usual income, and at least the basics."""
    share = 1 - world.params.consumer_spending.saving
    usual = whole_cents(max(0, household.usual_income_cents - household.rent_cents) * share)
    return int(max(usual, household.basics_cents))


@kernel
def set_living_costs(household: Record, home: Record, districts: Rows, world: Record) -> None:
    """The month's rent and cost of living."""
    household.spending_cents = household.energy_cents = household.missed_cents = 0
    household.dark_days = household.dark_hours = 0
    household.power_bill_cents = household.missed_power_bill_cents = 0
    if household.housing == Housing.HOUSED:
        household.rent_cents = asking_rent_cents(home, districts)
        if household.owns_home:
            household.rent_cents = owners_costs_cents(household, home, world)
        household.dark_days, household.dark_hours = home.dark_days, home.dark_hours
        if not world.homes_are_metered:
            household.power_kwh = power_got_kwh(home, world)
    else:
        household.power_kwh, household.fuel_bill_cents = 0.0, 0
    household.basics_cents = basics_cents(household, home, world)


def propose_budgets(town: Town) -> Ints:
    """One for each row of the households."""
    return _budgets(town.households.rows, town.buildings.rows, town.roads.districts, town.world)


@kernel
def _budgets(households: Rows, buildings: Rows, districts: Rows, world: Record) -> Ints:
    budgets = np.zeros(len(households), np.int64)
    for row in range(len(households)):
        household = households[row]
        if household.alive:
            set_living_costs(household, buildings[household.home], districts, world)
            budgets[row] = budget_cents(household, world)
    return budgets
