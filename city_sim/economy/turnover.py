"""How people lose jobs, leave them, and give up looking."""

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH
from city_sim.core.draws import Luck, happens
from city_sim.core.kernel import kernel
from city_sim.core.tables import Record, Rows
from city_sim.economy.jobs import draws_benefit, end_job
from city_sim.town.layouts import Status
from city_sim.town.residents import start_looking
from city_sim.town.town import Town


def lay_off_and_quit(town: Town) -> None:
    _lay_off_and_quit(town.people.rows, town.households.rows, town.companies.rows, town.world)


@kernel
def quit_chance(person: Record, household: Record, company: Record, world: Record) -> float:
    """A small background chance, and a ramp to certainty as take-home pay falls to nothing."""
    params = world.params
    paid_share = (
        1 - company.unpaid_wages_cents / company.wages_cents if company.wages_cents else 1.0
    )
    take_home = person.wage_cents * paid_share * (1 - world.policy.income_tax)
    floor = params.job_quit_floor_fraction * household.basics_cents / max(1, household.adults)
    too_little = 1 - take_home / floor if take_home < floor else 0.0
    return float(max(params.monthly_quit_chance, too_little))


@kernel
def dismissal_chance(company: Record, world: Record) -> float:
    """A company that lost money last month lets people go more readily."""
    params = world.params
    losing = params.dismissal_multiplier_in_loss if company.loss_months else 1.0
    return float(params.monthly_dismissal_chance * losing)


@kernel
def _lay_off_and_quit(people: Rows, households: Rows, companies: Rows, world: Record) -> None:
    now = world.now
    not_yet_seen = np.empty(len(companies), np.int64)
    for row in range(len(companies)):
        not_yet_seen[row] = companies[row].staff - (companies[row].owner >= 0)
    for person in people:
        if not person.alive or person.status != Status.EMPLOYED:
            continue
        company, household = companies[person.employer], households[person.household]
        # Drawing against those not yet seen lays off exactly the surplus, each with like odds.
        surplus_share = (company.staff - company.planned_staff) / not_yet_seen[person.employer]
        not_yet_seen[person.employer] -= 1
        if happens(now, Luck.QUIT, person.id, quit_chance(person, household, company, world)):
            end_job(person, company, household, False, world)
            world.tally.quits += 1
        elif (surplus_share > 0 and happens(now, Luck.LAYOFF, person.id, surplus_share)) or happens(
            now, Luck.DISMISSAL, person.id, dismissal_chance(company, world)
        ):
            end_job(person, company, household, True, world)


def lose_and_regain_heart(town: Town) -> None:
    _lose_and_regain_heart(town.people.rows, town.world)


@kernel
def _lose_and_regain_heart(people: Rows, world: Record) -> None:
    """After half a year with no offer and no benefit, some stop looking. Some later start again."""
    params, now = world.params, world.now
    for person in people:
        if not person.alive:
            continue
        if person.status == Status.SEEKING:
            months = (now.day - person.last_offer_on) / DAYS_PER_MONTH
            if (
                months >= params.months_before_discouragement
                and not draws_benefit(person, world)
                and happens(
                    now, Luck.DISCOURAGEMENT, person.id, params.monthly_discouragement_chance
                )
            ):
                person.status = Status.DISCOURAGED
        elif person.status == Status.DISCOURAGED and happens(
            now, Luck.DISCOURAGEMENT, person.id, params.monthly_return_to_search_chance
        ):
            jobless_since = person.jobless_since
            start_looking(person, now.day)
            person.jobless_since = jobless_since
            person.wage_cents = 0  # those who come back no longer ask for their old wage
