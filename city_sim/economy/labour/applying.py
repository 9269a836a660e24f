"""The applicants' side of the weekly job market: who looks, where they apply, and how they rank."""

import numpy as np

from city_sim.core.draws import Stream, draw_from, own_luck, uniform
from city_sim.core.ids import serial
from city_sim.core.kernel import kernel
from city_sim.core.ledger import to_cents, whole_cents
from city_sim.core.prefetch import ROWS_AHEAD, prefetch, read_ahead
from city_sim.core.tables import NO_ROW, Flags, Ints, Record, Rows, new_rows, record_type
from city_sim.economy.companies.earnings import offer_wage_cents, salary_cents
from city_sim.economy.labour.jobs import (
    earns_wage,
    for_hours,
    is_jobless,
)
from city_sim.economy.labour.openings import Guide, opening_at, ring_of_openings
from city_sim.economy.labour.screening import share_read
from city_sim.economy.labour.seekers import reservation_wage_cents, search_effort
from city_sim.economy.transport.traffic import connections
from city_sim.state.buildings import centre
from city_sim.state.layouts import Housing, Status
from city_sim.state.residents import prefetch_family
from city_sim.state.town import Town

APPLICANT = record_type(
    person=np.int64, household=np.int64, home=np.int64, asking_cents=np.int64, applications=np.int64
)
APPLICATION = record_type(
    person=np.int64,
    company=np.int64,
    rank=np.float64,
    posted_cents=np.int64,  # for an average worker
    wage_cents=np.int64,  # for this one
    asking_cents=np.int64,
    answered=np.bool_,
)


def find_applicants(town: Town) -> Rows:
    """Who applies this week, each with how often, and the least that they would work for."""
    lookers = job_market_followers(town)
    found = new_rows(APPLICANT, len(lookers))
    people, households = town.people.rows, town.households.rows
    return found[: _find_applicants(found, lookers, people, households, town.world)]


@kernel
def _find_applicants(
    found: Rows, lookers: Ints, people: Rows, households: Rows, world: Record
) -> int:
    count = 0
    for place, row in enumerate(lookers):
        prefetch_family(lookers, place, people, households)
        person = people[row]
        just_started = world.now.month_start <= person.hired_on and person.employer != NO_ROW
        if person.status != Status.DISCOURAGED and not just_started:
            household, applicant = households[person.household], found[count]
            applicant.person, applicant.household = row, person.household
            applicant.home = household.home
            applicant.asking_cents = reservation_wage_cents(person, household, world)
            mean = world.params.applications_per_week * search_effort(person, household, world)
            mean *= share_read(person, world)
            applicant.applications = int(
                mean + uniform(world.now, Stream.APPLICATION, person.id, 0)
            )
            count += 1
    return count


def collect_applications(town: Town, applicants: Rows, wages_cents: Ints) -> Rows:
    """Every application to a company that interviews this week, each company's best first."""
    companies, found = town.companies.rows, np.empty(applicants["applications"].sum(), APPLICATION)
    market = wages_cents, *ring_of_openings(town), connections(town)
    tables = town.people.rows, town.households.rows, companies, town.buildings.rows
    found = found[: _apply(found, applicants, *market, *tables, town.world)]
    by_rank = np.argsort(found["rank"])  # ranks hold a hash, so only repeats tie
    return found.take(by_rank[_grouped(found["company"][by_rank], len(companies))])


@kernel
def _grouped(groups: Ints, count: int) -> Ints:
    """The order that brings each group together, and keeps the order within it."""
    starts, order = np.zeros(count + 1, np.int64), np.empty(len(groups), np.int64)
    for group in groups:
        starts[group + 1] += 1
    for group in range(count):
        starts[group + 1] += starts[group]
    for place in range(len(groups)):
        order[starts[groups[place]]] = place
        starts[groups[place]] += 1
    return order


def job_market_followers(town: Town) -> Ints:
    """Found once a month, and again if an event puts people out of work."""
    if town.lookers is None:
        town.lookers = _find_lookers(town.people.rows, town.world)
    return town.lookers


@kernel
def _find_lookers(people: Rows, world: Record) -> Ints:
    """Everyone who wants work, and the few in work who look around this month."""
    lookers, count = np.empty(len(people), np.int64), 0
    chance = world.params.on_the_job_search_share
    for row in range(len(people)):
        person = people[row]
        read_ahead(person)
        curious = uniform(world.now, Stream.LOOKS_AROUND, person.id, 0) < chance
        looks = is_jobless(person) | (earns_wage(person) & curious)
        lookers[count] = row
        count += person.alive & looks
    return lookers[:count]


@kernel
def own_offer_cents(person: Record, company: Record, posted_cents: int, world: Record) -> int:
    """What an opening would pay this person: their own salary, raised as the posted wage is."""
    factor = person.skill * company.size_factor
    if factor == 1:
        return for_hours(posted_cents, person)
    raised = posted_cents / max(1, offer_wage_cents(company, world))
    own = whole_cents(salary_cents(factor, company, world) * raised)
    return for_hours(max(own, to_cents(world.policy.minimum_wage_usd)), person)


@kernel
def earns_the_minimum(person: Record, company: Record, world: Record) -> bool:
    """No private company takes on someone who would bring in less than the legal minimum wage."""
    worth_cents = company.worth_cents * np.float64(person.skill) * company.size_factor
    return bool(company.civic or worth_cents >= to_cents(world.policy.minimum_wage_usd))


@kernel
def applicant_rank(person: Record, household: Record, company: Record, world: Record) -> float:
    """Lower is better: the right skills first, then former staff, then the shortest spell.

    A criminal record, or having no address, moves it down. A shelter bed is an address.
    """
    marks = int(person.has_record) + int(household.housing == Housing.ON_THE_STREET)
    spell = 0 if earns_wage(person) else world.now.day - person.jobless_since
    tie_break = uniform(world.now, Stream.SHORTLIST, person.id, serial(company.id))
    within_tier = 1 - 1 / (1 + spell + tie_break)
    tier = 2 * (person.trade != company.sector) + (person.last_employer_id != company.id)
    return float(tier + within_tier + marks * world.params.ranks_lost_per_mark)


@kernel
def _apply(
    found: Rows,
    applicants: Rows,
    wages_cents: Ints,
    ring: Rows,
    guide: Guide,
    connected: Flags,
    people: Rows,
    households: Rows,
    companies: Rows,
    buildings: Rows,
    world: Record,
) -> int:
    """Of a few openings seen, an application goes to the nearest that pays enough, if any does."""
    count, looks, last = 0, world.params.openings_seen_per_application, len(applicants) - 1
    draws, seen = np.empty(looks), np.empty(looks, np.int64)
    distances = np.empty(looks)  # squared
    for place in range(len(applicants) if len(ring) else 0):
        coming = applicants[min(place + ROWS_AHEAD, last)]
        prefetch(people[coming.person])
        prefetch(households[coming.household])
        prefetch(buildings[coming.home])
        applicant = applicants[place]
        person, asking = people[applicant.person], applicant.asking_cents
        household, luck = households[person.household], own_luck(world.now, person.id)
        x, y = centre(buildings[applicant.home])
        for application in range(applicant.applications):
            for look in range(looks):
                draws[look] = draw_from(luck, Stream.APPLICATION, application * looks + look + 1)
            for look in range(looks):  # short loops let the processor overlap more of each
                seen[look] = opening_at(ring, guide, draws[look])
            for look in range(looks):
                opening = ring[seen[look]]
                east, north = opening.x - x, opening.y - y
                seen[look], distances[look] = opening.company, east * east + north * north
            chosen, chosen_wage = NO_ROW, 0
            for _ in range(looks):
                nearest, least = 0, np.inf
                for look in range(looks):
                    nearest = look if distances[look] < least else nearest
                    least = min(least, distances[look])
                row, distances[nearest] = seen[nearest], np.inf
                if earns_the_minimum(person, companies[row], world):
                    wage = own_offer_cents(person, companies[row], wages_cents[row], world)
                    if wage >= asking or chosen == NO_ROW:
                        chosen, chosen_wage = row, wage
                    if wage >= asking:
                        break
            if chosen == NO_ROW:
                continue
            company = companies[chosen]
            reachable = connected[household.district, company.district]
            if reachable and company.offers_left > 0 and chosen != person.employer:
                entry = found[count]
                entry.person, entry.company = applicant.person, chosen
                entry.rank = applicant_rank(person, household, company, world)
                entry.posted_cents, entry.wage_cents = wages_cents[chosen], chosen_wage
                entry.asking_cents, entry.answered = asking, False
                count += 1
    return count
