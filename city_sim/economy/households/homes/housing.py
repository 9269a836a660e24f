"""Who lives where: rent arrears, eviction, shelters, and moving house."""

from enum import IntEnum

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH
from city_sim.core.draws import Stream, uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import whole_cents
from city_sim.core.prefetch import ROWS_AHEAD, prefetch, read_ahead
from city_sim.core.rings import make_ring, pick_from_ring
from city_sim.core.tables import NO_ROW, Ints, Record, Rows
from city_sim.economy.households.homes.owning import faces_foreclosure, thinks_of_selling
from city_sim.state.layouts import Housing, IncomeClass
from city_sim.state.residents import take_home
from city_sim.state.town import Town


class Listing(IntEnum):
    """The lists on which an empty home appears."""

    ANY = 0
    SAFE = 1
    FINEST = 2


@kernel
def disapproval(home: Record, params: Record) -> float:
    """Unloved neighbours and coal smoke, together."""
    return float(home.aura + home.pollution * params.pollution_disapproval)


@kernel
def has_crime(home: Record, world: Record) -> bool:
    memory = world.params.crime_memory_months * DAYS_PER_MONTH
    return bool(home.last_crime_on and world.now.day - home.last_crime_on < memory)


@kernel
def is_safe(home: Record, world: Record) -> bool:
    noticed = disapproval(home, world.params) > world.params.disapproval_noticed
    return not noticed and not has_crime(home, world)


@kernel
def is_finest(home: Record, world: Record) -> bool:
    return bool(
        home.premium and disapproval(home, world.params) == 0 and not has_crime(home, world)
    )


@kernel
def is_content(household: Record, home: Record, world: Record) -> bool:
    """The rich want the finest homes, upper and middle incomes a safe one, and the rest a roof."""
    if household.income_class == IncomeClass.HIGH_NET_WORTH:
        return is_finest(home, world)
    return bool(household.income_class == IncomeClass.LOWER) or is_safe(home, world)


@kernel
def asking_rent_cents(home: Record, districts: Rows) -> int:
    return whole_cents(home.rent_cents * districts[home.district].home_rent_level)


@kernel
def prefetch_home(households: Rows, row: int, buildings: Rows) -> None:
    """Homes lie scattered in memory, and waiting for each took half of a pass over households."""
    read_ahead(households[row])
    if row + ROWS_AHEAD < len(households):
        prefetch(buildings[households[row + ROWS_AHEAD].home])


@kernel
def can_afford(household: Record, rent_cents: int, params: Record) -> bool:
    rich = household.income_class == IncomeClass.HIGH_NET_WORTH
    return bool(rich or rent_cents <= household.usual_income_cents * params.affordable_rent_share)


def homes_to_let(town: Town) -> Rows:
    rows, lists = _list_empty_homes(town.buildings.rows, town.world)
    return make_ring(town.now, Stream.HOME_PLACE, rows, town.buildings.rows["id"][rows], lists)


@kernel
def _list_empty_homes(buildings: Rows, world: Record) -> tuple[Ints, Ints]:
    rows, lists = np.empty(2 * len(buildings), np.int64), np.empty(2 * len(buildings), np.int64)
    count = 0
    for row in range(len(buildings)):
        home = buildings[row]
        read_ahead(home)
        if home.households < home.homes and home.alive and home.works_from <= world.now.day:
            for which, listed in (
                (Listing.ANY, not home.premium),
                (Listing.SAFE, not home.premium and is_safe(home, world)),
                (Listing.FINEST, is_finest(home, world)),
            ):
                if listed:
                    rows[count], lists[count] = row, which.value
                    count += 1
    return rows[:count], lists[:count]


@kernel
def find_home(
    seeker_id: int,
    which: Listing,
    most_cents: int,
    to_let: Rows,
    buildings: Rows,
    districts: Rows,
    world: Record,
) -> int:
    """The cheapest of a few empty homes on one of the lists, if any is within the budget."""
    found = NO_ROW
    for look in range(world.params.homes_looked_at):
        row = pick_from_ring(
            to_let, which.value, uniform(world.now, Stream.HOME_LOOK, seeker_id, look)
        )
        if row != NO_ROW and buildings[row].households < buildings[row].homes:
            rent = asking_rent_cents(buildings[row], districts)
            if rent <= most_cents:
                found, most_cents = row, rent - 1
    return found


@kernel
def give_up_home(household: Record, buildings: Rows) -> None:
    """It keeps the building as its place on the map. Landlords write off the arrears."""
    home = buildings[household.home]
    if household.housing == Housing.HOUSED:
        home.households -= 1
    elif household.housing == Housing.SHELTERED:
        home.sheltered -= household.beds_held
    household.housing, household.owns_home = Housing.ON_THE_STREET, False
    household.mortgage_cents = household.mortgage_until = 0
    household.rent_cents = household.arrears_cents = household.beds_held = 0


@kernel
def faces_eviction(household: Record, params: Record) -> bool:
    most_cents = household.rent_cents * params.eviction_months
    return bool(not household.owns_home and household.arrears_cents > most_cents)


def households_move(town: Town) -> None:
    """Households that need a better or cheaper home look for one. Long arrears mean eviction."""
    buildings, districts = town.buildings.rows, town.roads.districts
    shelters = town.facilities[buildings["shelter"][town.facilities]]
    _move(town.households.rows, homes_to_let(town), shelters, buildings, districts, town.world)


@kernel
def _move(
    households: Rows, to_let: Rows, shelters: Ints, buildings: Rows, districts: Rows, world: Record
) -> None:
    params = world.params
    for place in range(len(households)):
        prefetch_home(households, place, buildings)
        household = households[place]
        if not household.alive:
            continue
        housed = household.housing == Housing.HOUSED
        content = housed and is_content(household, buildings[household.home], world)
        if household.owns_home:
            if faces_foreclosure(household, buildings[household.home], world):
                give_up_home(household, buildings)
                world.tally.foreclosures += 1
                housed = content = False
            elif not thinks_of_selling(household, world):
                household.unsettled_months *= not content
                continue
        household.unsettled_months = 0 if content else household.unsettled_months + 1
        if (
            content
            and not household.arrears_cents
            and can_afford(household, household.rent_cents, params)
        ):
            continue
        row = better_home(household, content, to_let, buildings, districts, world)
        if row != NO_ROW:
            give_up_home(household, buildings)
            take_home(household, row, buildings)
            household.unsettled_months = 0
            world.tally.households_moved += 1
        elif housed and faces_eviction(household, params):
            give_up_home(household, buildings)
            world.tally.evictions += 1
        if household.housing == Housing.ON_THE_STREET:
            seek_shelter(household, shelters, buildings, world)


@kernel
def better_home(
    household: Record, content: bool, to_let: Rows, buildings: Rows, districts: Rows, world: Record
) -> int:
    """A home that suits its class and purse, or, if it is only short of money, a cheaper one."""
    params, standing = world.params, household.income_class
    housed = household.housing == Housing.HOUSED
    budget = whole_cents(household.usual_income_cents * params.affordable_rent_share)
    which = Listing.ANY if standing == IncomeClass.LOWER else Listing.SAFE
    if standing == IncomeClass.HIGH_NET_WORTH:
        which, budget = Listing.FINEST, household.nest_egg.cents + household.cash.cents
    elif content:
        budget = whole_cents(household.rent_cents * (1 - params.saving_worth_a_move))
    elif not housed:
        budget = max(budget, whole_cents(household.nest_egg.cents / params.savings_months_to_rent))
    row = find_home(household.id, which, budget, to_let, buildings, districts, world)
    if row == NO_ROW and not housed:
        return find_home(household.id, Listing.ANY, budget, to_let, buildings, districts, world)
    return row


@kernel
def seek_shelter(household: Record, shelters: Ints, buildings: Rows, world: Record) -> None:
    """A shelter takes a household whole, if it has a bed for each member."""
    size = household.adults + household.children
    for row in shelters:
        shelter = buildings[row]
        is_open = shelter.alive and shelter.works_from <= world.now.day
        if is_open and shelter.sheltered + size <= shelter.places:
            shelter.sheltered += size
            household.housing, household.beds_held = Housing.SHELTERED, size
            household.home, household.district = row, shelter.district
            return
