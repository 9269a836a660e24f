"""Hardship, and the few whom it turns to crime."""

import numpy as np

from city_sim.core.draws import Stream, happens, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents
from city_sim.core.rings import make_ring, pick_from_ring
from city_sim.core.tables import NO_ROW, Ints, Record, Rows
from city_sim.economy.labour.jobs import draws_benefit
from city_sim.state.layouts import Housing, Status
from city_sim.state.residents import start_looking
from city_sim.state.town import Town


def face_hardship(town: Town) -> None:
    people, households = town.people.rows, town.households.rows
    offenders = _find_offenders(people, households, town.world)
    if len(offenders):
        # Only the offenders' own districts can be hit, and each month a sample of their homes.
        targets = _homes_at_risk(
            offenders, people, households, len(town.roads.districts), town.world
        )
        ids, districts = households["id"][targets], households["district"][targets]
        ring = make_ring(town.now, Stream.VICTIM_PLACE, targets, ids, districts)
        _steal(offenders, ring, people, households, town.buildings.rows, town.world)


@kernel
def turns_to_crime(person: Record, world: Record) -> bool:
    """For an adult whose household could not cover its basics. The benefit protects from this."""
    if draws_benefit(person, world) or person.status == Status.RETIRED:
        return False
    return happens(world.now, Stream.CRIME, person.id, world.params.monthly_crime_chance)


@kernel
def _find_offenders(people: Rows, households: Rows, world: Record) -> Ints:
    """In a household that went short, adults at home start to look for work, and a few steal."""
    offenders, count = np.empty(len(people), np.int64), 0
    for row in range(len(people)):
        person = people[row]
        if (
            households[person.household].went_short
            and person.alive
            and person.status != Status.CHILD
        ):
            if person.status == Status.AT_HOME:
                start_looking(person, world.now.day + 1)
            if turns_to_crime(person, world):
                offenders[count] = row
                count += 1
    return offenders[:count]


@kernel
def _homes_at_risk(
    offenders: Ints, people: Rows, households: Rows, districts: int, world: Record
) -> Ints:
    prowled = np.zeros(districts, np.bool_)
    for row in offenders:
        prowled[households[people[row].household].district] = True
    targets, count = np.empty(len(households), np.int64), 0
    for row in range(len(households)):
        each = households[row]
        exposed = happens(
            world.now, Stream.EXPOSURE, each.id, world.params.homes_open_to_theft_share
        )
        if exposed and each.alive and each.housing == Housing.HOUSED and prowled[each.district]:
            targets[count] = row
            count += 1
    return targets[:count]


@kernel
def _steal(
    offenders: Ints, targets: Rows, people: Rows, households: Rows, buildings: Rows, world: Record
) -> None:
    """A theft takes cash from a home in the offender's district. Being caught leaves a record."""
    params, now = world.params, world.now
    for row in offenders:
        person = people[row]
        own = households[person.household]
        target = pick_from_ring(targets, own.district, uniform(now, Stream.CRIME, person.id, 1))
        if target == NO_ROW or target == person.household:
            continue
        victim = households[target]
        taken = min(to_cents(params.theft_usd), victim.cash.cents)
        pay(world.ledger, victim.cash, own.cash, Purpose.THEFT, taken)
        buildings[victim.home].last_crime_on = now.day
        world.tally.crimes += 1
        if uniform(now, Stream.CRIME, person.id, 2) < params.caught_chance:
            person.has_record = True
