"""Hiring, laying off, quitting and closing. Each function is a `Plan`, given its arguments."""

from collections.abc import Callable

import numpy as np

from city_sim.agents import answers
from city_sim.agents.base import TableAgent
from city_sim.agents.stories import reasons
from city_sim.agents.stories.tracer import COMPANY, HOUSEHOLD
from city_sim.core.errors import InputError
from city_sim.core.ledger import to_cents
from city_sim.core.names import label
from city_sim.core.tables import Record, new_rows
from city_sim.core.words import dollars
from city_sim.economy.companies.closures import close_companies
from city_sim.economy.companies.earnings import offer_wage_cents
from city_sim.economy.labour import applying, hiring, seekers
from city_sim.economy.labour.jobs import earns_wage, end_job, is_jobless, pay_outside_wage
from city_sim.economy.transport.traffic import connections
from city_sim.state.layouts import CloseReason, JobEnd, Status
from city_sim.state.residents import start_looking
from city_sim.state.town import Town

MOST_SPELLS_A_RESIDENT = 3  # ended in one month; half of the room that the books keep for them


def _private(company: TableAgent) -> Record:
    if company._record.civic:
        raise InputError(f"{company!r} is a city department, which the treasury runs.")
    return company._record


def _resident(company: TableAgent, person: object) -> Record:
    if not (isinstance(person, TableAgent) and person._table_name == "people"):
        raise InputError(f"{person!r:.80} is not a person, such as a job seeker or one of staff.")
    if person.model is not company.model:
        raise InputError(f"{person!r} belongs to another city, such as a fork.")
    return person._record


def hire(
    company: TableAgent, person: TableAgent, wage_usd: object, accepts: Callable[[int], bool]
) -> Callable[[], bool]:
    """`accepts` puts a wage, in cents, to the person."""
    town, turn, tracer = company._town, company._registry.turn, company._registry.tracer
    employer, worker = _private(company), _resident(company, person)
    _check_hire(company, person)
    offers = new_rows(applying.APPLICATION, 1)
    offer, household = offers[0], town.households.rows[worker.household]
    offer.person, offer.company = person._row, company._row
    offer.wage_cents = _wage_cents(town, employer, worker, wage_usd)
    offer.asking_cents = seekers.reservation_wage_cents(worker, household, town.world)

    def act() -> bool:
        turn.follow(HOUSEHOLD, worker.household)
        accepted = accepts(int(offer.wage_cents))
        _check_hire(company, person)  # a subclass's answer may itself have acted
        text = reasons.offer_text(tracer, offer, accepted)
        turn.tell(COMPANY, company._row, "offer", text)
        turn.tell(HOUSEHOLD, worker.household, "offer", text)
        if accepted:
            employer.planned_staff = max(employer.planned_staff, employer.staff + 1)
            employer.openings = max(employer.openings, 1)
        hiring.hire(town, offers, np.array([accepted]))
        turn.look_at(worker.household)
        return accepted

    return act


def _check_hire(company: TableAgent, person: TableAgent) -> None:
    town, employer, worker = company._town, company._record, person._record
    if not (is_jobless(worker) or earns_wage(worker)):
        status = label(Status(worker.status))
        raise InputError(f"{person!r} is not in the job market: their status is {status}.")
    if worker.employer == company._row:
        raise InputError(f"{person!r} already works at {company!r}.")
    if employer.staff >= town.buildings.rows["seats"][employer.building]:
        raise InputError(f"{company!r} has no empty seat.")
    if not connections(town)[town.households.rows["district"][worker.household], employer.district]:
        raise InputError(f"No open road leads from the home of {person!r} to {company!r}.")
    if town.world.spells_ended >= MOST_SPELLS_A_RESIDENT * len(town.people.rows):
        raise InputError(f"A month has room for {MOST_SPELLS_A_RESIDENT} hires to each resident.")


def _wage_cents(town: Town, company: Record, person: Record, wage_usd: object) -> int:
    if wage_usd is None:
        posted = max(company.wage_offer_cents, offer_wage_cents(company, town.world))
        return applying.own_offer_cents(person, company, posted, town.world)
    cents = answers.given("wage_usd", wage_usd, answers.cents)
    if cents < (least := to_cents(town.policy.minimum_wage_usd)):
        raise InputError(f"{dollars(cents)} a month is below the minimum wage of {dollars(least)}.")
    return cents


def lay_off(company: TableAgent, person: TableAgent) -> Callable[[], None]:
    employer, worker = _private(company), _resident(company, person)
    if worker.employer != company._row:
        raise InputError(f"{person!r} does not work at {company!r}.")
    if worker.status == Status.OWNER:
        raise InputError(f"{person!r} owns {company!r}, and leaves only if it closes.")

    def act() -> None:
        _end_job(person, JobEnd.LAID_OFF)
        employer.planned_staff = min(employer.planned_staff, employer.staff)
        employer.openings = employer.offers_left = 0
        text = f"It laid off person {worker.id}, and planned for {employer.planned_staff} staff."
        company._registry.turn.tell(COMPANY, company._row, "staff", text)

    return act


def quit_job(person: TableAgent) -> Callable[[], None]:
    town, turn, worker = person._town, person._registry.turn, person._record
    if worker.status == Status.OWNER:
        raise InputError(f"{person!r} owns their company. Call its close().")
    if not earns_wage(worker):
        raise InputError(f"{person!r} has no job to quit.")

    def in_town() -> None:
        turn.tell(COMPANY, worker.employer, "staff", f"Person {worker.id} quit.")
        _end_job(person, JobEnd.QUIT)
        town.world.tally.quits += 1

    def outside() -> None:
        turn.follow(HOUSEHOLD, worker.household)
        pay_outside_wage(worker, town.households.rows[worker.household], town.day, town.world)
        worker.job_end = JobEnd.QUIT
        start_looking(worker, town.day)
        _join_the_job_market(town, person._row)
        text = f"Person {worker.id} quit their job outside town. They get no benefit."
        turn.tell(HOUSEHOLD, worker.household, "work", text)
        turn.look_at(worker.household, quietly=True)

    return in_town if worker.status == Status.EMPLOYED else outside


def _end_job(person: TableAgent, why: JobEnd) -> None:
    town, turn, worker = person._town, person._registry.turn, person._record
    turn.follow(HOUSEHOLD, worker.household)
    household = town.households.rows[worker.household]
    end_job(worker, town.companies.rows[worker.employer], household, why, town.world)
    _join_the_job_market(town, person._row)
    turn.look_at(worker.household)


def _join_the_job_market(town: Town, row: int) -> None:
    """Listing all who look for work afresh would change everyone else's draws."""
    if town.lookers is not None:
        town.lookers = np.union1d(town.lookers, [row])


def close(company: TableAgent) -> Callable[[], None]:
    registry, record = company._registry, _private(company)

    def act() -> None:
        people = registry.town.people.rows
        for home in people["household"][people["alive"] & (people["employer"] == company._row)]:
            registry.turn.follow(HOUSEHOLD, home)
        # As when an event closes it, the part of the month that has passed is settled.
        close_companies(registry.town, np.array([company._row]), CloseReason.EVENT)
        record.close_reason = CloseReason.OWN_DECISION
        registry.grid.buildings_changed()
        registry.tracer.look_at_households()

    return act
