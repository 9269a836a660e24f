"""The month's wages, pensions, benefits and basic income."""

import math
from itertools import takewhile

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents, whole_cents
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Flags, Ints, Record, Rows
from city_sim.core.words import counted, dollars
from city_sim.economy.companies.earnings import salary_cents
from city_sim.economy.government.water import runs_water_works
from city_sim.economy.labour.jobs import (
    benefit_cents,
    count_work,
    draws_benefit,
    for_hours,
    is_working,
    pay_outside_wage,
    pay_wage,
)
from city_sim.state.census import WORKS_IN_TOWN, any_of, with_status
from city_sim.state.layouts import Status
from city_sim.state.residents import prefetch_family, talent_odds
from city_sim.state.town import Town

_ADULT = ~any_of(Status.CHILD)
_MAY_CLAIM = any_of(Status.RETIRED, Status.RETIRED_EARLY, Status.ON_DISABILITY, Status.SEEKING)


def civic_pay_floor_cents(living_costs_cents: float, income_tax: float, params: Record) -> int:
    """Public pay keeps ahead of living costs after tax, but makes up for tax only up to a cap."""
    floor = living_costs_cents * params.job_acceptance_floor_fraction
    kept = 1 - min(income_tax, params.civic_wage_tax_gross_up_cap)
    return whole_cents(floor * params.civic_wage_floor_headroom / kept)


def publish_living_costs(town: Town) -> None:
    """One adult's mean rent and basics, which set the public pay floor."""
    costs = _single_living_costs_cents(town.households.rows)
    floor = civic_pay_floor_cents(costs, town.policy.income_tax, town.params)
    town.world.markets.civic_pay_floor_cents = floor


@kernel
def _single_living_costs_cents(households: Rows) -> float:
    total = count = 0
    for household in households:
        read_ahead(household)
        alone = household.alive & (household.adults + household.children == 1)
        total += alone * (household.rent_cents + household.basics_cents)
        count += alone
    return total / max(1, count)


def accrue_wages(town: Town) -> None:
    """Adds up the work that each company got this month, and the wages that it owes."""
    _accrue_wages(town.people.rows, town.companies.rows, town.world)


@kernel
def _accrue_wages(people: Rows, companies: Rows, world: Record) -> None:
    """Salaries never fall, and rise to a new legal minimum or public rate on the next payroll."""
    minimum, civic_cents, civic_staff = to_cents(world.policy.minimum_wage_usd), 0, 0
    for row in with_status(people, WORKS_IN_TOWN):
        person = people[row]
        company = companies[person.employer]
        read_ahead(person)
        least = salary_cents(person.output_factor, company, world) if company.civic else minimum
        person.wage_cents = max(person.wage_cents, for_hours(least, person))
        civic_cents += company.civic * person.wage_cents
        civic_staff += company.civic
        count_work(person, company, world.now.day + 1, world)
    world.markets.mean_civic_wage_cents = whole_cents(civic_cents / max(1, civic_staff))


def pay_wages(town: Town) -> None:
    """Employers pay wages. The city pays last, with the tax on the others' wages in hand.

    If it is short, it pays each in full until the money is gone: first those who keep the water
    running, and then the longest-serving.
    """
    people, companies = town.people.rows, town.companies.rows
    state = people, town.households.rows, companies, town.world
    others, public_staff = _split_payroll(people, np.append(companies["civic"], False))
    _pay_staff(others, *state)
    if companies["wages_cents"][companies["civic"]].sum() > town.ledger.treasury.cents:
        can_wait = ~runs_water_works(town, people["employer"][public_staff])
        public_staff = public_staff[np.lexsort((people["hired_on"][public_staff], can_wait))]
    unpaid, missed_cents = _pay_staff(public_staff, *state)
    if unpaid:
        _note_missed_wages(town, unpaid, missed_cents)


def _note_missed_wages(town: Town, unpaid: int, missed_cents: int) -> None:
    """Each such month is logged, and the first after a year without one is a warning."""
    text = (
        f"The treasury could not pay {counted(unpaid, 'public employee')} in full: "
        f"{dollars(missed_cents)} of wages were missed."
    )
    a_year_ago = add_months(town.today, -MONTHS_PER_YEAR)
    recent = takewhile(lambda notice: notice.date > a_year_ago, reversed(town.log))
    is_news = all(notice.topic != "wages" for notice in recent)
    if is_news:
        text += (
            " Those left with too little to live on quit, and departments hire only as far as the "
            "treasury's cash goes."
        )
    town.note("wages", text, warning=is_news)


@kernel
def _split_payroll(people: Rows, is_civic: Flags) -> tuple[Ints, Ints]:
    """The rows of those whom the city does not pay, and of those whom it does.

    `is_civic` is by company, with one more at its end for those who have no employer.
    """
    others, public_staff = np.empty(len(people), np.int64), np.empty(len(people), np.int64)
    count = public = 0
    for row in range(len(people)):
        person = people[row]
        read_ahead(person)
        in_work = person.alive & (is_working(person) | (person.status == Status.WORKS_OUTSIDE))
        is_public = person.alive & is_civic[person.employer]
        others[count] = public_staff[public] = row
        public += is_public
        count += in_work & (not is_public)
    return others[:count], public_staff[:public]


@kernel
def _pay_staff(
    staff: Ints, people: Rows, households: Rows, companies: Rows, world: Record
) -> tuple[int, int]:
    """Returns how many went short, and by how much in all."""
    unpaid = missed_cents = 0
    for place, row in enumerate(staff):
        prefetch_family(staff, place, people, households)
        person = people[row]
        household = households[person.household]
        if person.status == Status.WORKS_OUTSIDE:
            pay_outside_wage(person, household, world.now.day + 1, world)
            continue
        missed = pay_wage(person, companies[person.employer], household, world.now.day + 1, world)
        unpaid += missed > 0
        missed_cents += missed
    return unpaid, missed_cents


@kernel
def pension_factor(person: Record, world: Record) -> float:
    """Their pension over the mean. In a town with a profile, the more talented draw more."""
    pensions = world.markets.pensions
    if pensions.exponent == 0:
        return 1.0
    angle = math.pi * pensions.exponent
    earned = talent_odds(person) ** pensions.exponent * math.sin(angle) / angle  # its mean is 1
    return float(pensions.flat_share + (1 - pensions.flat_share) * earned)


@kernel
def pension_usd(person: Record, world: Record) -> float:
    return float(world.policy.pension_usd * pension_factor(person, world))


@kernel
def early_pension_cents(person: Record, world: Record) -> int:
    return whole_cents(world.ties.early_pension_cents * pension_factor(person, world))


@kernel
def disability_benefit_cents(person: Record, world: Record) -> int:
    """It follows past earnings as a pension does, between a floor and twice the usual benefit."""
    ties = world.ties
    earned = whole_cents(ties.disability_benefit_cents * min(2.0, pension_factor(person, world)))
    return int(max(ties.least_disability_benefit_cents, earned))


def pay_benefits(town: Town) -> None:
    """Pays pensions, the unemployment benefit and any basic income."""
    _pay_benefits(town.people.rows, town.households.rows, town.world)


@kernel
def _pay_benefits(people: Rows, households: Rows, world: Record) -> None:
    """Pensions, the unemployment benefit and a basic income for each adult. None is taxed."""
    ledger, policy, outside = world.ledger, world.policy, world.ledger.outside
    treasury = ledger.treasury
    grant = to_cents(policy.basic_income_usd)
    claimants = with_status(people, _ADULT if grant else _MAY_CLAIM)
    for place, row in enumerate(claimants):
        prefetch_family(claimants, place, people, households)
        person = people[row]
        household = households[person.household]
        cash, received = household.cash, 0
        if person.status == Status.RETIRED:
            pension = to_cents(pension_usd(person, world))
            from_outside = whole_cents(pension * policy.pension_outside_share)
            received += pay(ledger, outside, cash, Purpose.PENSIONS, from_outside)
            received += pay(ledger, treasury, cash, Purpose.PENSIONS, pension - from_outside)
        elif person.status == Status.RETIRED_EARLY:
            cents = early_pension_cents(person, world)
            received += pay(ledger, outside, cash, Purpose.PENSIONS, cents)
        elif person.status == Status.ON_DISABILITY:
            cents = disability_benefit_cents(person, world)
            received += pay(ledger, outside, cash, Purpose.DISABILITY_BENEFIT, cents)
        elif draws_benefit(person, world):
            cents = benefit_cents(person, world)
            received += pay(ledger, treasury, cash, Purpose.UNEMPLOYMENT_BENEFIT, cents)
            person.benefit_payments_left -= 1
        if grant:
            received += pay(ledger, treasury, cash, Purpose.BASIC_INCOME, grant)
        household.income_cents += received
