"""Who comes to own a home: the rule `HomeTenure`."""

import math

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR
from city_sim.core.draws import named_uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import whole_cents
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.economy.households.homes.housing import can_afford, is_content
from city_sim.economy.households.homes.owning import owners_costs_cents
from city_sim.state.layouts import Housing
from city_sim.state.residents import age_of


@kernel
def oldest_ages(people: Rows, household_count: int, now: Record) -> Floats:
    ages = np.zeros(household_count)
    for person in people:
        if person.alive:
            ages[person.household] = max(ages[person.household], age_of(person, now))
    return ages


@kernel
def keenness(household: Record, age: float, rule: Record, key: int, now: Record) -> float:
    """Log odds of owning, from age and income, plus a logistic draw for all else."""
    draw, elasticity = named_uniform(now, key, household.id, 0), rule.ownership_elasticity
    odds = elasticity.age * math.log1p(age)
    odds += elasticity.income * math.log1p(max(0, household.usual_income_cents))
    return float(odds + math.log(draw / (1 - draw)))


@kernel
def mortgage_cents(home: Record, rule: Record) -> int:
    return whole_cents(home.rent_cents * rule.mortgage_share_of_rent)


@kernel
def can_afford_to_buy(household: Record, home: Record, rule: Record, world: Record) -> bool:
    """For a household with no mortgage yet."""
    costs = owners_costs_cents(household, home, world) + mortgage_cents(home, rule)
    return can_afford(household, costs, world.params)


@kernel
def become_homeowner(
    household: Record, home: Record, years_to_pay: float, rule: Record, world: Record
) -> None:
    household.owns_home = True
    if years_to_pay > 0:
        household.mortgage_cents = mortgage_cents(home, rule)
        household.mortgage_until = world.now.day + round(years_to_pay * DAYS_PER_YEAR)


@kernel
def would_be_buyers(
    households: Rows, ages: Floats, buildings: Rows, rule: Record, key: int, world: Record
) -> tuple[Ints, Floats]:
    """Renters who like their home, owe nothing and could pay for it, and how keen each is."""
    rows, keen, count = np.empty(len(households), np.int64), np.empty(len(households)), 0
    for row in range(len(households)):
        household = households[row]
        rents = household.alive and household.housing == Housing.HOUSED and not household.owns_home
        if not rents or household.arrears_cents:
            continue
        home = buildings[household.home]
        if is_content(household, home, world) and can_afford_to_buy(household, home, rule, world):
            is_new = household.budget_cents == 0  # it has not yet been through a close
            keen[count] = keenness(household, ages[row], rule, key, world.now)
            keen[count] += is_new * math.log(rule.newcomer_odds_multiple)
            rows[count] = row
            count += 1
    return rows[:count], keen[:count]


@kernel
def buy_homes(rows: Ints, households: Rows, buildings: Rows, rule: Record, world: Record) -> None:
    for row in rows:
        household = households[row]
        become_homeowner(household, buildings[household.home], rule.mortgage_years, rule, world)
