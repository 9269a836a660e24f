"""Grown children who take a home of their own."""

import numpy as np

from city_sim.core.draws import Stream, happens
from city_sim.core.ids import as_key, serial
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Holder, Purpose, pay, whole_cents
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import NO_ROW, Ints, Record, Rows
from city_sim.economy.households.homes.housing import Listing, find_home, homes_to_let
from city_sim.economy.labour.jobs import earns_wage
from city_sim.state.layouts import Status
from city_sim.state.residents import draw_cushion, take_home
from city_sim.state.town import Town

_PERSON_SHIFT = 32  # keeps a person's draws apart from those of the household with the same id


def young_adults_leave_home(town: Town) -> None:
    """Some grown children in work take a home of their own, if they can afford one."""
    people, buildings, districts = town.people.rows, town.buildings.rows, town.roads.districts
    leavers, homes = _find_first_homes(
        people, town.households.rows, homes_to_let(town), buildings, districts, town.world
    )
    rows = town.households.add(len(leavers), town.marks(people["id"][leavers]))
    _set_up_home(leavers, homes, rows, people, town.households.rows, buildings, town.world)


@kernel
def _find_first_homes(
    people: Rows, households: Rows, to_let: Rows, buildings: Rows, districts: Rows, world: Record
) -> tuple[Ints, Ints]:
    """A grown child in work may take a home of their own, if they can afford one."""
    params, count = world.params, 0
    leavers, homes = np.empty(len(to_let), np.int64), np.empty(len(to_let), np.int64)
    for row in range(len(people)):
        person = people[row]
        read_ahead(person)
        if not person.lives_with_parents & earns_wage(person) & person.alive:
            continue
        parents = households[person.household]
        urge = happens(
            world.now, Stream.LEAVING_HOME, person.id, params.monthly_leaving_home_chance
        )
        if urge and parents.adults > 1 and count < len(leavers):
            take_home_pay = person.wage_cents * (1 - world.policy.income_tax)
            budget = whole_cents(take_home_pay * params.affordable_rent_share)
            home = find_home(
                as_key(serial(person.id) << _PERSON_SHIFT),
                Listing.ANY,
                budget,
                to_let,
                buildings,
                districts,
                world,
            )
            if home != NO_ROW:
                buildings[home].households += 1  # held until the household exists
                parents.adults -= 1
                leavers[count], homes[count] = row, home
                count += 1
    return leavers[:count], homes[:count]


@kernel
def _set_up_home(
    leavers: Ints,
    homes: Ints,
    rows: Ints,
    people: Rows,
    households: Rows,
    buildings: Rows,
    world: Record,
) -> None:
    """They take their earnings with them: last month's pay, and its part in the usual income."""
    for index in range(len(rows)):
        person, own = people[leavers[index]], households[rows[index]]
        parents = households[person.household]
        own.cash.holder = own.nest_egg.holder = Holder.HOUSEHOLDS
        draw_cushion(own, world)
        own.usual_income_cents = whole_cents(person.wage_cents * (1 - world.policy.income_tax))
        parents.usual_income_cents -= min(own.usual_income_cents, parents.usual_income_cents)
        own.usual_tax_cents = person.wage_cents - own.usual_income_cents
        parents.usual_tax_cents -= min(own.usual_tax_cents, parents.usual_tax_cents)
        taken = min(own.usual_income_cents, parents.cash.cents)
        pay(world.ledger, parents.cash, own.cash, Purpose.LEAVING_HOME, taken)
        buildings[homes[index]].households -= 1
        take_home(own, homes[index], buildings)
        person.household, person.lives_with_parents = rows[index], False
        own.adults, own.workers, own.drivers = 1, 1, person.drives
        parents.drivers -= person.drives
        parents.workers -= 1
        own.commuters = person.status == Status.WORKS_OUTSIDE
        parents.commuters -= own.commuters
