"""Moving house and leaving town. Homes are let and metered by the month, so both await its end."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from city_sim.agents.base import Directory, TableAgent
from city_sim.agents.stories.tracer import HOUSEHOLD
from city_sim.core.errors import InputError, whole_number
from city_sim.core.ids import is_named
from city_sim.core.seeds import LARGEST_SEED
from city_sim.core.tables import NO_ROW
from city_sim.core.words import dollars
from city_sim.economy.households.homes import housing
from city_sim.state.layouts import Housing
from city_sim.state.residents import take_home
from city_sim.state.town import Town


def require_step(agent: TableAgent, name: str) -> None:
    if name not in agent.model._schedule:
        raise InputError(f"{agent!r} would do that in the step {name}, which a rule has replaced.")


def building_row(town: Town, building: object) -> int:
    """Of one that stands."""
    wanted, rows = whole_number("building", building, 1, LARGEST_SEED), town.standing()
    rows = rows[is_named(town.buildings.rows["id"][rows], wanted)]
    if not len(rows):
        raise InputError(f"No building {wanted} stands. See the ids of city.frames.buildings.")
    return int(rows[0])


def leave(household: TableAgent) -> Callable[[], None]:
    turn, record = household._registry.turn, household._record
    require_step(household, "households_leave")

    def act() -> None:
        turn.follow(HOUSEHOLD, household._row)
        if not record.leaving:
            turn.tell(HOUSEHOLD, household._row, "home", "It gave notice that it would leave town.")
        record.leaving = True

    return act


def move(household: TableAgent, building: object) -> Callable[[], None]:
    town, turn, record = household._town, household._registry.turn, household._record
    require_step(household, "households_move")
    others = Counter(to for key, (_, to) in turn.moves.items() if key != household.id)
    with _holding(town, others):
        row = _look_for_a_home(household) if building is None else building_row(town, building)
        home = town.buildings.rows[row]
        if record.housing == Housing.HOUSED and record.home == row:
            raise InputError(f"{household!r} already lives in building {home.id}.")
        if home.households >= home.homes:
            raise InputError(f"Building {home.id} has no empty home.")

    def act() -> None:
        turn.follow(HOUSEHOLD, household._row)
        turn.moves[household.id] = household._row, row
        text = f"It gave notice that it would move to building {home.id}."
        turn.tell(HOUSEHOLD, household._row, "home", text)

    return act


def _look_for_a_home(household: TableAgent) -> int:
    town, record = household._town, household._record
    buildings, districts = town.buildings.rows, town.roads.districts
    to_let = housing.homes_to_let(town)
    row = housing.better_home(record, False, to_let, buildings, districts, town.world)
    if row == NO_ROW or (row == record.home and record.housing == Housing.HOUSED):
        raise InputError(
            f"{household!r} saw no other empty home today that suits its class and its purse. "
            "Name a building, or try again on another day."
        )
    return int(row)


@contextmanager
def _holding(town: Town, homes: Counter[int]) -> Iterator[None]:
    """Keeps this many homes in each building from being let."""
    rows, counts = np.array([*homes], np.int64), np.array([*homes.values()], np.int32)
    town.buildings.rows["households"][rows] += counts
    try:
        yield
    finally:
        town.buildings.rows["households"][rows] -= counts


def households_move(registry: Directory) -> None:
    """Households that need a better or cheaper home look for one. Long arrears mean eviction."""
    town, moves = registry.town, registry.turn.moves
    if not moves:
        housing.households_move(town)
        return
    # Those who gave notice go last, or their own rule might move them on at once.
    registry.turn.moves = {}
    with _holding(town, Counter(to for _, to in moves.values())):
        housing.households_move(town)
    registry.tracer.look_at_households()
    for household_id, (row, to) in moves.items():
        _move_in(registry, household_id, row, to)
    registry.tracer.look_at_households(quietly=True)


def _move_in(registry: Directory, household_id: int, row: int, to: int) -> None:
    town, turn = registry.town, registry.turn
    household, home = town.households.rows[row], town.buildings.rows[to]
    what = f"The move of household {household_id} to building {home.id}"
    if not household.alive or household.id != household_id:
        turn.came_to_nothing(what, "It had left town")
    elif not home.alive or home.households >= home.homes:
        why = "Its last empty home had been let" if home.alive else "It had been demolished"
        turn.came_to_nothing(what, why)
        turn.tell(HOUSEHOLD, row, "home", f"It could not move to building {home.id}. {why}.")
    else:
        gave_up = ", and gave up the home that it owned" * bool(household.owns_home)
        housing.give_up_home(household, town.buildings.rows)
        take_home(household, to, town.buildings.rows)
        household.unsettled_months = 0
        town.world.tally.households_moved += 1
        text = f"It moved to building {home.id}, at a rent of {dollars(household.rent_cents)}"
        turn.tell(HOUSEHOLD, row, "home", f"{text}{gave_up}.")
