"""Growing up, retiring, being born and dying."""

import math

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import Luck, happens
from city_sim.core.kernel import kernel
from city_sim.core.tables import Ints, Record, Rows
from city_sim.economy.closing import leave_work
from city_sim.town.layouts import Status
from city_sim.town.residents import age_of, draw_traits, take_adult_status
from city_sim.town.town import Town


def live_a_month(town: Town) -> None:
    homes = _age_everyone(town.people.rows, town.households.rows, town.companies.rows, town.world)
    rows = town.people.add(len(homes))
    _welcome_babies(rows, homes, town.people.rows, town.world)


@kernel
def monthly_death_chance(age: float, params: Record) -> float:
    """Gompertz's law: the risk doubles every few years."""
    risk = params.mortality
    yearly = risk.yearly_at_birth * math.exp(age * math.log(2.0) / risk.doubling_years)
    return float(yearly / MONTHS_PER_YEAR)


@kernel
def _age_everyone(people: Rows, households: Rows, companies: Rows, world: Record) -> Ints:
    """Returns the household of each baby due."""
    params, now, births = world.params, world.now, 0
    homes = np.empty(len(people), np.int64)
    youngest, oldest = params.childbearing_ages[0], params.childbearing_ages[1]
    # Fertility counts children for each woman, and half of the adults are women.
    birth_chance = params.fertility / 2 / max(1.0, (oldest - youngest) * MONTHS_PER_YEAR)
    for person in people:
        if not person.alive:
            continue
        age, household = age_of(person, now), households[person.household]
        if happens(now, Luck.DEATH, person.id, monthly_death_chance(age, params)):
            leave_work(person, companies, household, world)
            person.alive = False
            world.tally.deaths += 1
        elif person.status == Status.CHILD:
            if age >= params.adult_age:
                take_adult_status(person, False, world)
        elif person.status != Status.RETIRED and age >= params.retirement_age:
            leave_work(person, companies, household, world)
            person.status = Status.RETIRED
        elif youngest <= age < oldest and happens(now, Luck.BIRTH, person.id, birth_chance):
            homes[births] = person.household
            births += 1
    return homes[:births]


@kernel
def _welcome_babies(rows: Ints, homes: Ints, people: Rows, world: Record) -> None:
    for index in range(len(rows)):
        baby = people[rows[index]]
        baby.household, baby.born = homes[index], world.now.day
        draw_traits(baby, world)
    world.tally.births += len(rows)
