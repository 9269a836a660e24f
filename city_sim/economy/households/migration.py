"""Households that leave town, and those that come for its jobs."""

from enum import IntEnum, auto

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH
from city_sim.core.draws import Stream, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents
from city_sim.core.prefetch import read_ahead, read_whole_ahead
from city_sim.core.tables import Flags, Ints, Record, Rows
from city_sim.economy.companies.closures import leave_work
from city_sim.economy.households.homes.housing import give_up_home, is_finest
from city_sim.economy.households.money.saving import settle_in
from city_sim.state import residents
from city_sim.state.layouts import Housing, IncomeClass, SpellEnd
from city_sim.state.town import Town


class Leaving(IntEnum):
    STAYS = 0
    OWN_REASONS = auto()
    NO_WORK = auto()
    UNPAID_BILLS = auto()
    NO_SUITABLE_HOME = auto()


@kernel
def reason_to_leave(household: Record, world: Record) -> Leaving:
    """A few move for reasons of their own, and more after long joblessness or unpaid bills.

    The well-off go for certain once they have looked long enough for a home that suits them.
    """
    params = world.params
    if not world.migration:
        return Leaving.STAYS
    choosy = household.income_class >= IncomeClass.UPPER
    if choosy and household.unsettled_months >= params.months_seeking_a_suitable_home:
        return Leaving.NO_SUITABLE_HOME
    if household.owners:
        return Leaving.STAYS
    chances, ties = params.monthly_leaving_chance, world.ties
    mobility = ties.owners_leaving_multiple if household.owns_home else 1.0
    push = mobility * ties.hardship_multiple
    draw = uniform(world.now, Stream.DEPARTURE, household.id, 0)
    draw -= chances.background * mobility * ties.own_reasons_multiple
    if draw < 0:
        return Leaving.OWN_REASONS
    if household.longest_spell_days >= params.jobless_months_before_leaving * DAYS_PER_MONTH:
        draw -= push * (chances.with_a_job_seeker if household.workers else chances.with_no_earner)
        if draw < 0:
            return Leaving.NO_WORK
    put_off = household.missed_power_bill_cents if household.puts_off_power_bill else 0
    in_trouble = household.missed_cents > put_off or household.housing != Housing.HOUSED
    if in_trouble and draw < push * chances.with_unpaid_bills:
        return Leaving.UNPAID_BILLS
    return Leaving.STAYS


@kernel
def leaves_town(household: Record, world: Record) -> bool:
    return reason_to_leave(household, world) != Leaving.STAYS


def propose_departures(town: Town, rows: Ints) -> Flags:
    return _departures(rows, town.households.rows, town.world)


@kernel
def _departures(rows: Ints, households: Rows, world: Record) -> Flags:
    leaving = np.empty(len(rows), np.bool_)
    for index in range(len(rows)):
        read_whole_ahead(households[rows[index]])
        leaving[index] = leaves_town(households[rows[index]], world)
    return leaving


def depart(town: Town, rows: Ints, leaving: Flags) -> None:
    """Leavers take their savings with them. So do the heirs of a household with no adult left."""
    people, households = town.people.rows, town.households.rows
    households["leaving"][rows[leaving | (households["adults"][rows] == 0)]] = True
    _depart(people, households, town.companies.rows, town.buildings.rows, town.spells, town.world)


@kernel
def _depart(
    people: Rows, households: Rows, companies: Rows, buildings: Rows, spells: Rows, world: Record
) -> None:
    ledger = world.ledger
    for person in people:
        read_ahead(person)
        read_ahead(households[person.household])
        if person.alive and households[person.household].leaving:
            leave_work(
                person, SpellEnd.LEFT_TOWN, companies, households[person.household], spells, world
            )
            person.alive = False
            world.tally.departures += 1
            world.residents -= 1
    for household in households:
        read_ahead(household)
        if household.leaving:
            purpose = Purpose.LEAVERS_SAVINGS if household.adults else Purpose.ESTATES
            pay(ledger, household.cash, ledger.outside, purpose, household.cash.cents)
            pay(ledger, household.nest_egg, ledger.outside, purpose, household.nest_egg.cents)
            give_up_home(household, buildings)
            household.alive = household.leaving = False


def newcomers_arrive(town: Town) -> None:
    """Each empty home may draw a household, the likelier the more openings there are per seeker."""
    if not town.setup.city["migration"]:
        return
    openings = town.companies.rows["openings"].sum()
    seekers = town.world.markets.seekers
    openings_share = openings / max(1, openings + seekers)
    pull, exponent = town.params.monthly_arrival_chance, town.params.arrival_exponent
    let_empty_homes(town, pull["background"] + pull["with_openings"] * openings_share**exponent)


def let_empty_homes(town: Town, chance: float) -> None:
    """Each empty home draws a household from elsewhere with this chance."""
    all_homes = int(town.roads.districts["homes"].sum())  # as surveyed at this close
    homes = _homes_let(town.buildings.rows, all_homes, float(chance), town.world)
    sizes = residents.draw_household_sizes(town, len(homes))
    buildings = town.buildings.rows
    # Only the wealthy are let into the finest homes.
    wealthy, ids = buildings["premium"][homes], buildings["id"][homes]
    rows = residents.add_households(town, sizes, wealthy, newcomers=True, bound_for=ids)
    households = town.households.rows
    households["usual_income_cents"][rows] = to_cents(town.params.newcomer_usual_income_usd)
    residents.take_homes(rows, homes, households, buildings)
    settle_in(rows, households, buildings, town.world)
    town.world.tally["arrivals"] += sizes.sum()


@kernel
def _homes_let(buildings: Rows, all_homes: int, chance: float, world: Record) -> Ints:
    homes, count = np.empty(all_homes, np.int64), 0
    for row in range(len(buildings)):
        building = buildings[row]
        read_ahead(building)
        vacant = building.households < building.homes
        if vacant and building.alive and building.works_from <= world.now.day:
            appeal = 1.0
            if building.premium:
                appeal = world.params.wealthy_newcomer_share * is_finest(building, world)
            for home in range(building.households, building.homes):
                if uniform(world.now, Stream.ARRIVAL, building.id, home) < chance * appeal:
                    homes[count] = row
                    count += 1
    return homes[:count]
