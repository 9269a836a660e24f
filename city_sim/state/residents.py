"""Makes households: the first residents, and later the newcomers."""

import math
from typing import NamedTuple

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR
from city_sim.core.draws import Stream, normal, pick_weighted, uniform, uniforms
from city_sim.core.ids import as_key
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Holder, Purpose, pay, to_cents
from city_sim.core.prefetch import ROWS_AHEAD, prefetch
from city_sim.core.tables import Flags, Floats, Ints, Record, Rows
from city_sim.state.layouts import Housing, Status
from city_sim.state.town import Town

COUPLE = 2
_RAREST_TALENT = 1e-4


class Members(NamedTuple):
    """The people of some households, each household's in turn with its head first."""

    ages: Floats
    lives_with_parents: Flags


_TO_BE_DRAWN = Members(np.zeros(0), np.zeros(0, np.bool_))


def draw_household_sizes(town: Town, count: int) -> Ints:
    """The sizes of the next `count` households to be made."""
    ids = town.households.next_id + np.arange(count)
    shares = np.cumsum(town.params.household_size_weights)
    draws = uniforms(town.now, Stream.HOUSEHOLD_SIZE, as_key(ids)) * shares[-1]
    sizes: Ints = np.searchsorted(shares, draws) + 1
    return sizes


def add_households(
    town: Town,
    sizes: Ints,
    wealthy: Flags,
    newcomers: bool,
    members: Members | None = None,
    bound_for: Ints | int = 0,
) -> Ints:
    """Makes a household of each size, with its people and savings but no home yet.

    `bound_for` has the id of the building that each is about to move into.
    """
    heads = town.people.next_id + np.cumsum(sizes) - sizes  # whose serial numbers decide their ages
    ages_are_drawn = members is None
    rows = town.households.add(len(sizes), town.marks(bound_for, sizes, heads, ages_are_drawn))
    families = np.repeat(town.households.rows["id"][rows], sizes)
    person_rows = town.people.add(len(families), town.marks(families))
    people, households = town.people.rows, town.households.rows
    ages, lives_with_parents = members or _TO_BE_DRAWN
    _fill_households(
        rows, sizes, wealthy, ages, person_rows, newcomers, people, households, town.world
    )
    if members:
        people["lives_with_parents"][person_rows] = lives_with_parents
    return rows


@kernel
def prefetch_family(rows: Ints, place: int, people: Rows, households: Rows) -> None:
    """In a pass over a list of people, asks for those who come next and for their households."""
    if place + 2 * ROWS_AHEAD < len(rows):
        prefetch(people[rows[place + 2 * ROWS_AHEAD]])
        prefetch(households[people[rows[place + ROWS_AHEAD]].household])


@kernel
def take_home(household: Record, building_row: int, buildings: Rows) -> None:
    home = buildings[building_row]
    home.households += 1
    household.home, household.district = building_row, home.district
    household.housing, household.rent_cents = Housing.HOUSED, home.rent_cents


@kernel
def take_homes(rows: Ints, building_rows: Ints, households: Rows, buildings: Rows) -> None:
    for index in range(len(rows)):
        take_home(households[rows[index]], building_rows[index], buildings)


@kernel
def draw_cushion(household: Record, world: Record) -> None:
    cushion = world.params.cash_cushion
    spread = cushion.spread * normal(world.now, Stream.CASH_CUSHION, household.id)
    household.cushion_months = cushion.typical_months * math.exp(spread)


@kernel
def age_of(person: Record, now: Record) -> float:
    return float((now.day - person.born) / DAYS_PER_YEAR)


@kernel
def draw_traits(person: Record, world: Record) -> None:
    """What a person is born with."""
    params, now = world.params, world.now
    spread = params.founder_optimism.spread * normal(now, Stream.TRAITS, person.id)
    person.optimism = max(0.0, params.founder_optimism.typical + spread)
    person.drives = uniform(now, Stream.TRAITS, person.id, 2) < params.driver_share
    person.altruist = uniform(now, Stream.TRAITS, person.id, 3) < params.altruist_worker_share
    person.has_degree = uniform(now, Stream.TRAITS, person.id, 5) < params.degree_share
    person.talent = uniform(now, Stream.TRAITS, person.id, 6)


@kernel
def talent_odds(person: Record) -> float:
    """Talent is a rank. Powers of its odds have the long top of real incomes."""
    rank = min(max(np.float64(person.talent), _RAREST_TALENT), 1 - _RAREST_TALENT)
    return float(rank / (1 - rank))


@kernel
def take_after(partner: Record, head: Record, world: Record) -> None:
    if uniform(world.now, Stream.TRAITS, partner.id, 7) < world.likeness.partners:
        partner.talent, partner.has_degree = head.talent, head.has_degree


@kernel
def lower_if_alone(person: Record, world: Record) -> None:
    """Those who earn least are likeliest to live alone, so some have the least of three draws."""
    if uniform(world.now, Stream.TRAITS, person.id, 7) < world.likeness.partners:
        for draw in range(8, 10):
            person.talent = min(person.talent, uniform(world.now, Stream.TRAITS, person.id, draw))


@kernel
def start_looking(person: Record, day: int) -> None:
    person.status = Status.SEEKING
    person.jobless_since = person.last_offer_on = day


@kernel
def take_adult_status(person: Record, heads_household: bool, world: Record) -> None:
    """The head of a household always wants work until retirement; other adults may not."""
    params, now = world.params, world.now
    if age_of(person, now) >= params.retirement_age:
        person.status = Status.RETIRED
    elif heads_household or uniform(now, Stream.TRAITS, person.id, 4) < params.participation_share:
        start_looking(person, now.day)
    else:
        person.status = Status.AT_HOME


@kernel
def draw_savings_usd(person: Record, wealthy: bool, world: Record) -> float:
    """A bracket by generation, then a spot within it. The top bracket has a Pareto tail."""
    params, now = world.params, world.now
    generation = 0
    for index, starts_at in enumerate(params.generation_starting_ages):
        if age_of(person, now) >= starts_at:
            generation = index
    weights = params.immigrant_savings_weights_by_generation[generation]
    rank = uniform(now, Stream.SAVINGS, person.id, 0)
    if uniform(now, Stream.SAVINGS, person.id, 2) < world.likeness.savings:
        rank = float(person.talent)
    bracket = pick_weighted(weights, rank)
    spot = uniform(now, Stream.SAVINGS, person.id, 1)
    floors = params.immigrant_savings_buckets
    if wealthy or bracket == len(floors) - 1:
        least = params.high_net_worth_threshold if wealthy else floors[bracket]
        tail = least * spot ** (-1.0 / params.savings_pareto_exponent)
        return float(min(tail, max(least, params.savings_cap_usd)))
    low, high = floors[bracket], floors[bracket + 1]
    return float(high * spot if low == 0.0 else low * (high / low) ** spot)


@kernel
def _draw_age(person: Record, place: int, size: int, head_age: float, world: Record) -> float:
    """The first two members are adults of about one age; the rest are their children."""
    params = world.params
    draw = uniform(world.now, Stream.AGE, person.id, 0)
    if place >= COUPLE:
        return float(draw * params.oldest_child_at_home_age)
    if place > 0:
        return float(max(params.adult_age, head_age + (2 * draw - 1) * params.partner_age_gap))
    if size > COUPLE:
        youngest, oldest = params.parent_ages[0], params.parent_ages[1]
    else:
        weights, bands = params.small_household_age_weights, params.small_household_age_bands
        band = pick_weighted(weights, uniform(world.now, Stream.AGE, person.id, 1))
        youngest, oldest = bands[band], bands[band + 1]
    return float(max(params.adult_age, youngest + draw * (oldest - youngest)))


@kernel
def _fill_households(
    household_rows: Ints,
    sizes: Ints,
    wealthy: Flags,
    ages: Floats,  # empty if they are to be drawn
    person_rows: Ints,
    newcomers: bool,
    people: Rows,
    households: Rows,
    world: Record,
) -> None:
    params, now, ledger = world.params, world.now, world.ledger
    purpose = Purpose.NEWCOMERS_SAVINGS if newcomers else Purpose.STARTING_MONEY
    filled = 0
    world.residents += len(person_rows)
    for index in range(len(household_rows)):
        household = households[household_rows[index]]
        household.cash.holder = household.nest_egg.holder = Holder.HOUSEHOLDS
        draw_cushion(household, world)
        head_age = 0.0
        for place in range(sizes[index]):
            person = people[person_rows[filled]]
            filled += 1
            age = _draw_age(person, place, sizes[index], head_age, world)
            if len(ages):
                age = ages[filled - 1]
            elif place == 0:
                if newcomers and age >= params.retirement_age:  # they come for work
                    draw = uniform(now, Stream.AGE, person.id, 2)
                    age = params.adult_age + draw * params.newcomer_age_span
                head_age = age
            person.household = household_rows[index]
            person.born = now.day - math.ceil(age * DAYS_PER_YEAR)
            draw_traits(person, world)
            if sizes[index] == 1:
                lower_if_alone(person, world)
            elif place == 1 and age >= params.adult_age:
                take_after(person, people[person_rows[filled - COUPLE]], world)
            person.lives_with_parents = place >= COUPLE
            household.children += age < params.adult_age
            if age >= params.adult_age:
                household.adults += 1
                household.drivers += person.drives
                take_adult_status(person, place == 0, world)
                savings = to_cents(draw_savings_usd(person, wealthy[index] and place == 0, world))
                pay(ledger, ledger.outside, household.nest_egg, purpose, savings)
