"""How people lose jobs, leave them, and give up looking."""

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH
from city_sim.core.draws import Stream, happens
from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Ints, Record, Rows
from city_sim.economy.labour.applying import job_market_followers
from city_sim.economy.labour.jobs import draws_benefit, end_job
from city_sim.economy.labour.seekers import has_a_vocation, quit_floor_cents
from city_sim.state.census import any_of, with_status
from city_sim.state.layouts import BASIS_POINTS, JobEnd, Status
from city_sim.state.residents import start_looking
from city_sim.state.town import Town

_EMPLOYED = any_of(Status.EMPLOYED)


def lay_off_and_quit(town: Town) -> None:
    """Some workers quit or are dismissed, and companies lay off any beyond their plan."""
    _lay_off_and_quit(town.people.rows, town.households.rows, town.companies.rows, town.world)


@kernel
def background_quit_chance(person: Record, world: Record) -> float:
    params = world.params
    is_new = world.now.day - person.hired_on < params.settling_in_months * DAYS_PER_MONTH
    return float(
        params.monthly_quit_chance * (params.turnover_multiplier_when_new if is_new else 1.0)
    )


@kernel
def share_of_pay_expected(person: Record) -> float:
    """Going by their own last payday."""
    return float(1 - person.unpaid_basis_points / BASIS_POINTS)


@kernel
def quit_chance(person: Record, household: Record, company: Record, world: Record) -> float:
    """The largest of three: a background chance, too little pay to live on, and a basic income."""
    params, chance = world.params, background_quit_chance(person, world)
    take_home = person.wage_cents * (1 - world.policy.income_tax)
    take_home *= share_of_pay_expected(person)
    floor = quit_floor_cents(person, household, params)
    if take_home < floor:
        chance = max(chance, 1 - take_home / floor)
    floor = world.policy.basic_income_usd * CENTS_PER_USD * params.ubi_surf_quit_floor_fraction
    if take_home < floor and not has_a_vocation(person, company):
        chance = max(chance, params.ubi_surf_quit_max_monthly * (1 - take_home / floor))
    return float(chance)


@kernel
def dismissal_chance(person: Record, company: Record, world: Record) -> float:
    """Months of absence end a job. Otherwise the new are most at risk, and more so after a loss."""
    params = world.params
    if person.absent_months >= params.absent_months_before_dismissal:
        return 1.0
    is_new = world.now.day - person.hired_on < params.settling_in_months * DAYS_PER_MONTH
    losing = params.dismissal_multiplier_in_loss if company.loss_months else 1.0
    new = params.turnover_multiplier_when_new if is_new else 1.0
    return float(params.monthly_dismissal_chance * losing * new)


@kernel
def _lay_off_and_quit(people: Rows, households: Rows, companies: Rows, world: Record) -> None:
    now = world.now
    not_yet_seen = np.empty(len(companies), np.int64)
    for row in range(len(companies)):
        not_yet_seen[row] = companies[row].staff - (companies[row].owner >= 0)
    for row in with_status(people, _EMPLOYED):
        person = people[row]
        company, household = companies[person.employer], households[person.household]
        read_ahead(person)
        read_ahead(household)
        # Drawing against those not yet seen lays off exactly the surplus, each with like odds.
        surplus_share = (company.staff - company.planned_staff) / not_yet_seen[person.employer]
        not_yet_seen[person.employer] -= 1
        if happens(now, Stream.QUIT, person.id, quit_chance(person, household, company, world)):
            anyway = happens(now, Stream.QUIT, person.id, background_quit_chance(person, world))
            end_job(
                person, company, household, JobEnd.QUIT if anyway else JobEnd.PAY_TOO_LOW, world
            )
            world.tally.quits += 1
        elif surplus_share > 0 and happens(now, Stream.LAYOFF, person.id, surplus_share):
            end_job(person, company, household, JobEnd.LAID_OFF, world)
        elif happens(now, Stream.DISMISSAL, person.id, dismissal_chance(person, company, world)):
            absent = person.absent_months >= world.params.absent_months_before_dismissal
            why = JobEnd.COULD_NOT_GET_THERE if absent else JobEnd.DISMISSED
            end_job(person, company, household, why, world)


def update_discouragement(town: Town) -> None:
    """Some of the long unemployed stop looking for work, and some who had stopped start again."""
    _update_discouragement(job_market_followers(town), town.people.rows, town.world)


@kernel
def _update_discouragement(rows: Ints, people: Rows, world: Record) -> None:
    """After half a year with no offer and no benefit, some stop looking. Some later start again."""
    params, now = world.params, world.now
    for row in rows:
        person = people[row]
        if person.status == Status.SEEKING:
            months = (now.day - person.last_offer_on) / DAYS_PER_MONTH
            if (
                months >= params.months_before_discouragement
                and not draws_benefit(person, world)
                and happens(
                    now, Stream.DISCOURAGEMENT, person.id, params.monthly_discouragement_chance
                )
            ):
                person.status = Status.DISCOURAGED
        elif person.status == Status.DISCOURAGED and happens(
            now, Stream.DISCOURAGEMENT, person.id, params.monthly_return_to_search_chance
        ):
            jobless_since = person.jobless_since
            start_looking(person, now.day)
            person.jobless_since = jobless_since
            person.wage_cents = 0  # or those with savings would ask for it, in vain, for years
