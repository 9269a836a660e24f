"""Starting a job, being paid for it, and leaving it."""

import math

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents, whole_cents
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import NO_ROW, Flags, Ints, Record, Rows
from city_sim.state.layouts import BASIS_POINTS, FULL_TIME, JobEnd, SpellEnd, Status
from city_sim.state.residents import start_looking


@kernel
def for_hours(full_time_cents: int, person: Record) -> int:
    """A part-time worker's share of a month's amount."""
    return full_time_cents * int(person.hours_percent) // FULL_TIME


@kernel
def hours_share(person: Record) -> float:
    return float(person.hours_percent / FULL_TIME)


@kernel
def benefit_cents(person: Record, world: Record) -> int:
    """A month's unemployment benefit, if they have a claim."""
    return for_hours(to_cents(world.policy.unemployment_benefit_usd), person)


@kernel
def start_job(person: Record, company: Record, company_row: int, wage_cents: int, day: int) -> None:
    person.status, person.employer, person.trade = Status.EMPLOYED, company_row, company.sector
    person.wage_cents, person.output_factor = wage_cents, person.skill * company.size_factor
    person.hired_on = person.paid_until = day
    person.benefit_until = person.absent_months = person.unpaid_basis_points = 0
    company.staff += 1


@kernel
def count_work(person: Record, company: Record, until: int, world: Record) -> None:
    """Adds the unpaid days before `until` to the company's month. A trainee makes nothing."""
    days = world.now.month_days
    trained_on = person.hired_on + world.params.new_hire_training_days
    months = max(0, until - max(person.paid_until, trained_on)) / days
    company.labour += months * person.output_factor * hours_share(person)
    if person.status != Status.OWNER:
        months = (until - person.paid_until) / days
        company.paid_labour += months * person.output_factor * hours_share(person)
    company.wages_cents += wages_owed_cents(person, until, world)


@kernel
def wages_owed_cents(person: Record, until: int, world: Record) -> int:
    if person.status == Status.OWNER:
        return 0
    return whole_cents(person.wage_cents * ((until - person.paid_until) / world.now.month_days))


@kernel
def pay_earnings(
    payer: Record, household: Record, purpose: Purpose, cents: int, world: Record
) -> int:
    """Pays a household and takes income tax on what arrived. Returns the amount before tax."""
    ledger = world.ledger
    paid = pay(ledger, payer, household.cash, purpose, cents)
    tax = whole_cents(paid * world.policy.income_tax)
    tax = pay(ledger, household.cash, ledger.treasury, Purpose.INCOME_TAX, tax)
    household.income_cents += paid - tax
    household.tax_cents += tax
    return paid


@kernel
def pay_wage(person: Record, company: Record, household: Record, until: int, world: Record) -> int:
    """Pays for the days before `until`, and returns what the employer could not."""
    owed = wages_owed_cents(person, until, world)
    payer = world.ledger.treasury if company.civic else company.account
    missed = owed - pay_earnings(payer, household, Purpose.WAGES, owed, world)
    company.missed_cents += missed
    company.unpaid_wages_cents += missed
    person.unpaid_basis_points = math.ceil(missed / owed * BASIS_POINTS) if missed else 0
    person.paid_until = until
    return missed


@kernel
def pay_outside_wage(person: Record, household: Record, until: int, world: Record) -> None:
    """Pays an out-commuter for the days before `until`. They are taxed where they live."""
    owed = wages_owed_cents(person, until, world)
    pay_earnings(world.ledger.outside, household, Purpose.OUTSIDE_WAGES, owed, world)
    person.paid_until = until


@kernel
def end_job(person: Record, company: Record, household: Record, why: JobEnd, world: Record) -> None:
    """Settles the days worked and starts the search. Being let go may start a benefit claim."""
    today, let_go = world.now.day, why >= JobEnd.LAID_OFF
    if person.paid_until < today:
        count_work(person, company, today, world)
        pay_wage(person, company, household, today, world)
    if person.status == Status.OWNER:
        company.owner = NO_ROW
    elif let_go:
        claim_benefit(person, world)
    person.employer, person.last_employer_id, person.job_end = NO_ROW, company.id, why
    company.staff -= 1
    world.tally.separations += 1
    world.tally.layoffs += let_go
    start_looking(person, person.paid_until)


@kernel
def claim_benefit(person: Record, world: Record) -> None:
    """Opens a claim for someone just let go and paid off, if they had the job long enough."""
    params, left_on = world.params, person.paid_until
    months_there = (left_on - person.hired_on + 1) / DAYS_PER_MONTH
    if round(months_there, 1) >= params.benefit_qualifying_months:
        person.benefit_until = left_on + round(
            params.unemployment_benefit_max_months * DAYS_PER_MONTH
        )
        person.benefit_payments_left = params.unemployment_benefit_max_months


@kernel
def earns_wage(person: Record) -> bool:
    """An employee, in the town or outside it."""
    return bool((person.status == Status.EMPLOYED) | (person.status == Status.WORKS_OUTSIDE))


@kernel
def is_working(person: Record) -> bool:
    return bool(person.alive & (person.employer != NO_ROW))


@kernel
def staff_of(chosen: Flags, people: Rows) -> Ints:
    """The rows of all who work for the chosen companies, owners included."""
    rows, count = np.empty(len(people), np.int64), 0
    for row in range(len(people) if len(chosen) else 0):
        person = people[row]
        read_ahead(person)
        rows[count] = row
        count += is_working(person) & chosen[person.employer]
    return rows[:count]


@kernel
def draws_benefit(person: Record, world: Record) -> bool:
    """A claim pays only while its holder keeps looking."""
    claim_open = person.benefit_payments_left > 0 and world.now.day <= person.benefit_until
    is_paid = world.policy.unemployment_benefit_usd > 0
    return bool(person.status == Status.SEEKING and claim_open and is_paid)


@kernel
def is_jobless(person: Record) -> bool:
    return bool(Status.SEEKING <= person.status <= Status.DISCOURAGED)


@kernel
def end_spell(person: Record, outcome: SpellEnd, spells: Rows, world: Record) -> None:
    """Puts a finished spell out of work on record. One that never began is left out."""
    if is_jobless(person) and person.jobless_since <= world.now.day:
        if world.spells_ended == len(spells):
            raise IndexError("more spells ended in a month than there is room to record")
        spell = spells[world.spells_ended]
        world.spells_ended += 1
        spell.person, spell.began, spell.ended = person.id, person.jobless_since, world.now.day
        spell.outcome, spell.job_end = outcome, person.job_end
        spell.from_work = person.last_employer_id > 0 or person.job_end == JobEnd.OUTSIDE_JOB_ENDED
        spell.had_benefit = person.benefit_until > 0


@kernel
def is_staffed(building: Record, companies: Rows) -> bool:
    """A service stops when the department that runs it has nobody left."""
    return bool(building.tenant == NO_ROW or companies[building.tenant].staff > 0)
