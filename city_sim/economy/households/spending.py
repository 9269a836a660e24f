"""A household's month: what it needs, what it spends, and what it saves."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents, whole_cents
from city_sim.core.names import Sector
from city_sim.core.prefetch import read_whole_ahead
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.economy.companies.earnings import sales_tax_rate
from city_sim.economy.households.classes import is_high_net_worth
from city_sim.economy.households.housing import asking_rent_cents, prefetch_home
from city_sim.economy.households.owning import owners_costs_cents, pay_for_own_home
from city_sim.economy.households.shopping import optional_shares
from city_sim.economy.markets.prices import petrol_multiple
from city_sim.energy.demand import dwelling_kwh
from city_sim.energy.metering.account import flat_usd_per_kwh, power_account
from city_sim.state.layouts import BASIS_POINTS, Housing, IncomeClass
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


def households_spend(town: Town, budgets: Ints | None = None) -> None:
    """Without `budgets`, each works out its own on the way, which saves a pass over them all."""
    budgets = np.empty(0, np.int64) if budgets is None else budgets
    places = town.buildings.rows, town.roads.districts
    _spend(town.households.rows, budgets, *optional_shares(town), *places, town.world)


@kernel
def draw_on_savings(household: Record, needed_cents: int, world: Record) -> None:
    available = min(needed_cents - household.cash.cents, household.nest_egg.cents)
    if available > 0:
        pay(world.ledger, household.nest_egg, household.cash, Purpose.WITHDRAWALS, available)


@kernel
def pay_rent(household: Record, world: Record) -> None:
    """Rent comes first. What is missed is owed, and paid from whatever the basics leave."""
    ledger, cash = world.ledger, household.cash
    paid = pay(ledger, cash, ledger.outside, Purpose.RENT, household.rent_cents)
    household.rent_paid_cents, missed = paid, household.rent_cents - paid
    household.missed_cents += missed
    repaid = min(household.arrears_cents, cash.cents - household.basics_cents)
    if repaid > 0:
        household.arrears_cents -= pay(ledger, cash, ledger.outside, Purpose.RENT_ARREARS, repaid)
    household.arrears_cents += missed


@kernel
def pay_for_wealth(household: Record, world: Record) -> None:
    """Security, lawyers and assistants, bought once a household from office support firms."""
    ledger, cents = world.ledger, to_cents(world.params.high_net_worth_expenses)
    tax = whole_cents(cents * world.policy.sales_tax)
    spent = pay(ledger, household.nest_egg, ledger.tills[Sector.N], Purpose.PRIVATE_SERVICES, cents)
    spent += pay(ledger, household.nest_egg, ledger.treasury, Purpose.SALES_TAX, tax)
    household.spending_cents += spent


@kernel
def _spend(
    households: Rows,
    budgets: Ints,
    shares: Floats,
    away_share: float,
    buildings: Rows,
    districts: Rows,
    world: Record,
) -> None:
    for row in range(len(households)):
        prefetch_home(households, row, buildings)
        household = households[row]
        read_whole_ahead(household)
        if not household.alive:
            continue
        home, cash = buildings[household.home], household.cash
        set_living_costs(household, home, districts, world)
        needed = household.rent_cents + household.basics_cents
        owed = household.arrears_cents + household.instalment_cents
        draw_on_savings(household, needed + owed, world)
        household.went_short = cash.cents < needed
        if household.owns_home:
            pay_for_own_home(household, home, world)
        else:
            pay_rent(household, world)
        before = cash.cents
        budget = budgets[row] if len(budgets) else budget_cents(household, world)
        household.budget_cents = budget
        income_usd = max(0, household.usual_income_cents - household.rent_cents) / CENTS_PER_USD
        if household.instalment_cents:
            pay_instalment(household, world)
        buy_necessities(household, home, income_usd, world)
        budget -= household.missed_power_bill_cents  # it keeps what it put off, and spends no more
        if world.markets.health_care_share:
            buy_health_care(household, budget - (before - cash.cents), income_usd, world)
        left_usd = min(cash.cents, max(0, budget - (before - cash.cents))) / CENTS_PER_USD
        spend_the_rest(household, left_usd, income_usd, shares, away_share, world)
        household.spending_cents += before - cash.cents
        if household.income_class == IncomeClass.HIGH_NET_WORTH:
            pay_for_wealth(household, world)
    _send_away_freight_and_online_orders(world)


@kernel
def _send_away_freight_and_online_orders(world: Record) -> None:
    ledger = world.ledger
    shops = ledger.tills[Sector.G]
    pay(ledger, shops, ledger.outside, Purpose.FREIGHT_SURCHARGE, world.markets.freight_cents)
    online = whole_cents(shops.cents * world.params.consumer_spending.online)
    pay(ledger, shops, ledger.outside, Purpose.ONLINE_ORDERS, online)
    world.markets.freight_cents = 0


@kernel
def _buy(household: Record, seller: Record, purpose: Purpose, usd: float, world: Record) -> int:
    """A purchase stops at the cash in hand; unlike a bill, what goes unbought is not owed."""
    cents = min(to_cents(usd), household.cash.cents)
    return pay(world.ledger, household.cash, seller, purpose, cents)


@kernel
def _pay_bill(household: Record, payee: Record, purpose: Purpose, usd: float, world: Record) -> int:
    paid = pay(world.ledger, household.cash, payee, purpose, to_cents(usd))
    household.missed_cents += to_cents(usd) - paid
    return paid


@kernel
def _pay_for_power(household: Record, usd: float, world: Record) -> int:
    """A bill that it puts off is missed, whatever cash it has."""
    utility, paid = power_account(world), 0
    if household.puts_off_power_bill:
        flow = household.cash.holder, utility.holder, Purpose.POWER_BILLS.value
        world.ledger.missed_cents[flow] += to_cents(usd)
        household.missed_cents += to_cents(usd)
    else:
        paid = _pay_bill(household, utility, Purpose.POWER_BILLS, usd, world)
    household.power_bill_cents, household.missed_power_bill_cents = paid, to_cents(usd) - paid
    return paid


@kernel
def buy_necessities(household: Record, home: Record, income_usd: float, world: Record) -> None:
    """Groceries first, then the home's bills, petrol and clothes."""
    ledger, incidents = world.ledger, world.incidents
    costs, shares = world.params.cost_of_living, world.params.consumer_spending
    people, shops = adult_equivalents(household, world.params), ledger.tills[Sector.G]
    taxed = people * checkout_price(Sector.G, world)
    # Better food than the basics never takes the money for a bill.
    spare_usd = (household.cash.cents - household.basics_cents) / CENTS_PER_USD / incidents.freight
    food = taxed * costs.food
    food += max(0.0, min(income_usd * shares.groceries - food, spare_usd))
    goods = _buy(household, shops, Purpose.GROCERIES, food * incidents.freight, world)
    utilities = people * costs.phone
    if household.housing == Housing.HOUSED:
        utilities = utilities + costs.utilities + costs.internet
        paid = _pay_for_power(household, power_bill_usd(household, home, world), world)
        if household.fuel_bill_cents:
            fuel = household.fuel_bill_cents / CENTS_PER_USD
            fuel_paid = _pay_bill(household, ledger.outside, Purpose.HEATING_FUEL, fuel, world)
            household.fuel_bill_cents = fuel_paid
        household.energy_cents += paid + household.fuel_bill_cents
    _pay_bill(household, ledger.outside, Purpose.UTILITIES, utilities, world)
    petrol = petrol_usd(household, world)
    household.energy_cents += _buy(household, ledger.outside, Purpose.PETROL, petrol, world)
    clothes = max(taxed * costs.clothes, income_usd * shares.clothes)
    goods += _buy(household, shops, Purpose.CLOTHES, clothes * incidents.freight, world)
    if incidents.freight > 1:
        world.markets.freight_cents += int(goods * (1 - 1 / incidents.freight))


@kernel
def pay_instalment(household: Record, world: Record) -> None:
    """A loan is paid from what the basics leave, and comes out of the month's budget."""
    ledger, cash, purpose = world.ledger, household.cash, Purpose.LOAN_INSTALMENTS
    cents = max(0, min(household.instalment_cents, cash.cents - household.basics_cents))
    household.instalment_cents -= pay(ledger, cash, ledger.outside, purpose, cents)
    ledger.missed_cents[cash.holder, ledger.outside.holder, purpose.value] += (
        household.instalment_cents
    )
    household.missed_cents += household.instalment_cents


@kernel
def buy_health_care(household: Record, left_cents: int, income_usd: float, world: Record) -> None:
    """It comes after the necessities, and before anything optional."""
    usd = min(max(0, left_cents) / CENTS_PER_USD, income_usd * world.markets.health_care_share)
    _buy(household, world.ledger.tills[Sector.Q], Purpose.HEALTH_CARE, usd, world)


@kernel
def spend_the_rest(
    household: Record,
    left_usd: float,
    income_usd: float,
    shares: Floats,
    away_share: float,
    world: Record,
) -> None:
    """Banking, then everything optional. When that is squeezed, fun is cut first and hardest."""
    params, tills = world.params, world.ledger.tills
    fun_each = params.cost_of_living.fun * checkout_price(Sector.R, world)
    basic_fun = min(left_usd, adult_equivalents(household, params) * fun_each)
    banking = min(left_usd - basic_fun, income_usd * params.household_finance_share_of_income)
    optional = left_usd - banking
    for_goods, for_services = shares[Sector.G.value], shares[Sector.N.value]
    for_meals, for_shows = shares[Sector.I.value], shares[Sector.R.value]
    for_the_rest = for_goods + for_services + shares[Sector.K.value] + away_share
    all_shares = for_the_rest + for_meals + for_shows
    meals = shows = goods = services = 0.0
    if all_shares * income_usd > 0:
        ease = min(1.0, optional / (all_shares * income_usd))
        if params.fun_cut_exponent != 1:  # a power is slow
            ease **= params.fun_cut_exponent
        for_fun = optional * ease / all_shares
        meals, shows = for_fun * for_meals, for_fun * for_shows
    shows = max(shows, basic_fun)
    meals = min(meals, max(0.0, optional - shows))
    away = max(0.0, optional - meals - shows)
    if for_the_rest > 0:
        rest = away / for_the_rest
        goods, services, away = rest * for_goods, rest * for_services, rest * away_share
        banking += rest * shares[Sector.K.value]
    _buy(household, tills[Sector.K], Purpose.BANKING, banking, world)
    _buy(household, tills[Sector.G], Purpose.SHOPPING, goods, world)
    _buy(household, tills[Sector.N], Purpose.PRIVATE_SERVICES, services, world)
    _buy(household, world.ledger.outside, Purpose.OUT_OF_TOWN_SPENDING, away, world)
    _buy(household, tills[Sector.I], Purpose.MEALS_OUT, meals, world)
    _buy(household, tills[Sector.R], Purpose.SHOWS, shows, world)


def update_incomes_and_savings(town: Town) -> None:
    """Closes each household's income for the month, and moves its spare cash into savings."""
    _update_incomes_and_savings(town.households.rows, town.world)


@kernel
def cash_wanted_cents(household: Record) -> int:
    """Next month's spending, and the household's own cushion on top."""
    return whole_cents(household.usual_income_cents * (1.0 + float(household.cushion_months)))


@kernel
def _update_incomes_and_savings(households: Rows, world: Record) -> None:
    """Usual income drifts towards what came in, and cash beyond the cushion is put away."""
    for household in households:
        read_whole_ahead(household)
        if not household.alive:
            continue
        # A rule's levy can take more than came in.
        household.last_income_cents, household.income_cents = max(0, household.income_cents), 0
        surprise = household.last_income_cents - household.usual_income_cents
        household.usual_income_cents += whole_cents(surprise / world.params.usual_income_months)
        more_tax, household.tax_cents = household.tax_cents - household.usual_tax_cents, 0
        household.usual_tax_cents += whole_cents(more_tax / world.params.usual_income_months)
        spare = household.cash.cents - cash_wanted_cents(household)
        if spare > 0:
            pay(world.ledger, household.cash, household.nest_egg, Purpose.SAVING, spare)


@kernel
def settle_in(rows: Ints, households: Rows, buildings: Rows, world: Record) -> None:
    """For households that have just arrived: part of their savings is cash."""
    for row in rows:
        household = households[row]
        household.basics_cents = basics_cents(household, buildings[household.home], world)
        draw_on_savings(household, cash_wanted_cents(household), world)
        if is_high_net_worth(household, world.params):
            household.income_class = IncomeClass.HIGH_NET_WORTH
