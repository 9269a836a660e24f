"""What a household pays and buys in a month, in the order in which its cash goes."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents, whole_cents
from city_sim.core.names import Sector
from city_sim.core.prefetch import read_whole_ahead
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.economy.households.homes.housing import prefetch_home
from city_sim.economy.households.homes.owning import pay_for_own_home
from city_sim.economy.households.money.living_costs import (
    adult_equivalents,
    budget_cents,
    checkout_price,
    petrol_usd,
    power_bill_usd,
    set_living_costs,
)
from city_sim.economy.households.money.saving import draw_on_savings
from city_sim.economy.households.money.shopping import optional_shares
from city_sim.energy.metering.account import power_account
from city_sim.state.layouts import Housing, IncomeClass
from city_sim.state.town import Town


def households_spend(town: Town, budgets: Ints | None = None) -> None:
    """Without `budgets`, each works out its own on the way, which saves a pass over them all."""
    budgets = np.empty(0, np.int64) if budgets is None else budgets
    places = town.buildings.rows, town.roads.districts
    _spend(town.households.rows, budgets, *optional_shares(town), *places, town.world)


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
