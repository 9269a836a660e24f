"""Growing up, retiring, being born and dying."""

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR, MONTHS_PER_YEAR
from city_sim.core.draws import Stream, happens
from city_sim.core.kernel import kernel
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.economy.companies.closures import leave_work
from city_sim.state.layouts import SpellEnd, Status
from city_sim.state.residents import age_of, draw_traits, take_adult_status
from city_sim.state.town import Town

_OLDEST_AGE = 150  # the end of the table of risks


def update_ages_births_and_deaths(town: Town) -> None:
    """People come of age, retire and die, and children are born."""
    people, households, companies = town.people.rows, town.households.rows, town.companies.rows
    risks = monthly_death_chances(town.params)
    homes = _age_everyone(risks, people, households, companies, town.spells, town.world)
    rows = town.people.add(len(homes), town.marks(households["id"][homes]))
    _add_newborns(rows, homes, town.people.rows, town.world)


def monthly_death_chances(params: Record) -> Floats:
    """By year of age. Gompertz's law: the risk doubles every few years."""
    doublings = np.minimum((np.arange(_OLDEST_AGE + 1) + 0.5) / params.mortality.doubling_years, 64)
    risks: Floats = params.mortality.yearly_at_birth * 2.0**doublings / MONTHS_PER_YEAR
    return risks


@kernel
def retires(person: Record, params: Record) -> bool:
    """Of those past the age: everyone, but for an owner who founded their company in retirement."""
    age_at_start = (person.hired_on + params.new_hire_training_days - person.born) / DAYS_PER_YEAR
    late_founder = person.status == Status.OWNER and age_at_start >= params.retirement_age
    return bool(person.status != Status.RETIRED and not late_founder)


@kernel
def _age_everyone(
    risks: Floats, people: Rows, households: Rows, companies: Rows, spells: Rows, world: Record
) -> Ints:
    """Returns the household of each baby due."""
    params, now, births = world.params, world.now, 0
    homes = np.empty(len(people), np.int64)
    youngest, oldest = params.childbearing_ages[0], params.childbearing_ages[1]
    # Fertility counts children for each woman, and half of the adults are women.
    birth_chance = params.fertility / 2 / max(1.0, (oldest - youngest) * MONTHS_PER_YEAR)
    for person in people:
        read_ahead(person)
        if not person.alive:
            continue
        age, household = age_of(person, now), households[person.household]
        if happens(now, Stream.DEATH, person.id, risks[min(int(age), _OLDEST_AGE)]):
            leave_work(person, SpellEnd.DIED, companies, household, spells, world)
            person.alive = False
            world.tally.deaths += 1
            world.residents -= 1
        elif person.status == Status.CHILD:
            if age >= params.adult_age:
                take_adult_status(person, False, world)
        elif age >= params.retirement_age and retires(person, params):
            leave_work(person, SpellEnd.RETIRED, companies, household, spells, world)
            person.status = Status.RETIRED
        elif youngest <= age < oldest and happens(now, Stream.BIRTH, person.id, birth_chance):
            homes[births] = person.household
            births += 1
    return homes[:births]


@kernel
def _add_newborns(rows: Ints, homes: Ints, people: Rows, world: Record) -> None:
    for index in range(len(rows)):
        baby = people[rows[index]]
        baby.household, baby.born = homes[index], world.now.day
        baby.lives_with_parents = True
        draw_traits(baby, world)
    world.tally.births += len(rows)
    world.residents += len(rows)
