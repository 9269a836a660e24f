"""Crime: a few of those who cannot cover their basics steal from their neighbours."""

from typing import Any

import numpy as np

from city_sim.core.draws import Stream, happens, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents
from city_sim.core.prefetch import read_ahead
from city_sim.core.rings import make_ring, pick_from_ring
from city_sim.core.tables import NO_ROW, Ints, Record, Rows
from city_sim.economy.labour.jobs import draws_benefit
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.rule import step
from city_sim.state.layouts import Housing, Status


class Crime(BuiltInRule):
    """Its parameters are under `params.housing`."""

    @step(after="seek_work_in_hardship")
    def steal(self, _: Any) -> None:
        """A few of those in hardship take cash from a home nearby."""
        town = self.town
        people, households = town.people.rows, town.households.rows
        offenders = _find_offenders(town.in_hardship, people, town.world)
        if not len(offenders):
            return
        # Only the offenders' own districts can be hit, and each month a sample of their homes.
        districts = len(town.roads.districts)
        targets = _homes_at_risk(offenders, people, households, districts, town.world)
        ids, where = households["id"][targets], households["district"][targets]
        ring = make_ring(town.now, Stream.VICTIM_PLACE, targets, ids, where)
        _steal(offenders, ring, people, households, town.buildings.rows, town.world)


@kernel
def turns_to_crime(person: Record, world: Record) -> bool:
    """For an adult whose household could not cover its basics. The benefit protects from this."""
    has_pension = (person.status == Status.RETIRED) | (person.status == Status.RETIRED_EARLY)
    if draws_benefit(person, world) or has_pension or person.status == Status.ON_DISABILITY:
        return False
    return happens(world.now, Stream.CRIME, person.id, world.params.monthly_crime_chance)


@kernel
def _find_offenders(in_hardship: Ints, people: Rows, world: Record) -> Ints:
    offenders, count = np.empty(len(in_hardship), np.int64), 0
    for row in in_hardship:
        offenders[count] = row
        count += turns_to_crime(people[row], world)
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
        read_ahead(each)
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
