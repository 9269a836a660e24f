"""The employers' side of the weekly job market: openings, offers, and hires."""

import numpy as np

from city_sim.core.draws import Stream, happens
from city_sim.core.kernel import kernel
from city_sim.core.ledger import whole_cents
from city_sim.core.tables import NO_ROW, Flags, Record, Rows
from city_sim.economy.companies.earnings import offer_wage_cents
from city_sim.economy.labour.jobs import (
    end_job,
    end_spell,
    pay_outside_wage,
    start_job,
)
from city_sim.state.layouts import JobEnd, SpellEnd, Status
from city_sim.state.town import Town


def review_openings(town: Town) -> None:
    """Each company sets this week's openings and their wage, and whether it interviews for them."""
    _review_openings(town.companies.rows, town.world)


@kernel
def review_offer(company: Record, world: Record) -> None:
    """A new opening starts at the trade's wage, and rises weekly once it has stood a month.

    An opening whose worker would cost more than they bring in is withdrawn, even when sold out.
    """
    params, today = world.params, world.now.day
    usual = offer_wage_cents(company, world)
    wanted = max(0, company.planned_staff - company.staff)
    if not company.civic and usual > company.worth_cents:
        wanted = 0
    if wanted == 0 or company.openings == 0:
        company.wage_offer_cents, company.empty_since = usual, today
    elif not company.civic and today - company.empty_since >= params.days_empty_before_raise:
        raised = whole_cents(company.wage_offer_cents * (1 + params.weekly_offer_raise))
        company.wage_offer_cents = min(raised, company.worth_cents)
    company.wage_offer_cents = max(company.wage_offer_cents, usual)
    company.openings = wanted


@kernel
def _review_openings(companies: Rows, world: Record) -> None:
    for company in companies:
        if company.open:
            review_offer(company, world)
            chance = world.params.weekly_hiring_decision_chance
            interviews = happens(world.now, Stream.OPENING_DECIDES, company.id, chance)
            company.offers_left = company.openings * interviews


def make_offers(town: Town, applications: Rows) -> Rows:
    """One round: each seat goes to the best applicant who is not already weighing an offer."""
    people, companies = town.people.rows, town.companies.rows
    return applications.compress(_choose_applicants(applications, people, companies, town.day))


@kernel
def _choose_applicants(applications: Rows, people: Rows, companies: Rows, today: int) -> Flags:
    chosen = np.zeros(len(applications), np.bool_)
    for index in range(len(applications)):
        application = applications[index]
        person, company = people[application.person], companies[application.company]
        if application.answered or company.offers_left <= 0:
            continue
        just_hired = person.employer != NO_ROW and person.hired_on == today
        if not (person.weighing_offer or just_hired):
            chosen[index] = application.answered = person.weighing_offer = True
            company.offers_left -= 1
    return chosen


def hire(town: Town, offers: Rows, accepted: Flags) -> None:
    people, households, companies = town.people.rows, town.households.rows, town.companies.rows
    _hire(offers, accepted, people, households, companies, town.spells, town.world)


@kernel
def _hire(
    offers: Rows,
    accepted: Flags,
    people: Rows,
    households: Rows,
    companies: Rows,
    spells: Rows,
    world: Record,
) -> None:
    today = world.now.day
    for index in range(len(offers)):
        offer = offers[index]
        person, company = people[offer.person], companies[offer.company]
        person.weighing_offer = False
        if not accepted[index]:
            if offer.wage_cents >= offer.asking_cents:
                person.last_offer_on = today  # a lower offer gives no heart to go on looking
            company.offers_left += 1
            continue
        end_spell(person, SpellEnd.HIRED, spells, world)
        if person.employer != NO_ROW:
            end_job(
                person,
                companies[person.employer],
                households[person.household],
                JobEnd.BETTER_JOB,
                world,
            )
            world.tally.quits += 1
        elif person.status == Status.WORKS_OUTSIDE:
            pay_outside_wage(person, households[person.household], today, world)
        start_job(person, company, offer.company, offer.wage_cents, today)
        world.budget.new_wages_cents += offer.wage_cents * company.civic
        company.openings -= 1
        company.wage_offer_cents = offer_wage_cents(company, world)
        company.empty_since = today
        world.tally.hires += 1
