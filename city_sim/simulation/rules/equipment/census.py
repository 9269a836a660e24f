"""Passes over all households: who has what, by neighbourhood and by income."""

import numpy as np
import scipy  # which loads `ndimage` on first use

from city_sim.core.ids import serial
from city_sim.core.kernel import kernel
from city_sim.core.tables import Flags, Floats, Ints, Record, Rows
from city_sim.economy.households.homes.housing import prefetch_home
from city_sim.economy.households.money.classes import fifth_of
from city_sim.energy.equipment.home_stock import HomeStock
from city_sim.energy.equipment.stock import Technology
from city_sim.state.land import TILE_M
from city_sim.state.layouts import Heating, Housing
from city_sim.state.town import Town
from city_sim.state.world import FIFTHS

OF_HOMES = HomeStock.technologies
_SOLAR, _BATTERY, _HEAT_PUMP, _CAR, _ = range(_COUNT := len(OF_HOMES))
BILL_GROUPS = ("with_solar", "owners_without_solar", "renters_without_solar")
# A technology comes round twice a year, for half of buyers each time, and one at most in a month:
# estimating savings is dear, however few ask.
TURNS, MONTHS_PER_TURN = 2, 6
_CELLS_ACROSS = 3  # in a neighbourhood


@kernel
def _has(household: Record, home: Record, which: int) -> bool:
    if which == _CAR:
        return bool(household.electric_cars > 0)
    if household.housing != Housing.HOUSED:
        return False
    if which == _SOLAR:
        return bool(home.solar_kw > 0)
    if which == _BATTERY:
        return bool(home.battery_kwh > 0)
    return bool(home.heating == Heating.HEAT_PUMP if which == _HEAT_PUMP else home.insulated)


def owns_building(town: Town, rows: Ints, has_tenure: bool) -> Flags:
    """Which of these households may alter their home. Without tenure, all who share no wall."""
    households = town.households.rows
    is_alone = town.buildings.rows["homes"][households["home"][rows]] == 1
    return np.asarray(is_alone & (households["owns_home"][rows] | (not has_tenure)))


def neighbours_shares(
    town: Town, technology: Technology, metres: float, has_tenure: bool, turn: int
) -> tuple[Ints, Floats]:
    """The housed households whose turn it is, and for each the share of its neighbours who have it.

    For a car the neighbours are those who drive, and otherwise those who own a house.
    """
    tiles = max(1, round(metres / TILE_M / _CELLS_ACROSS))
    tables = town.households.rows, town.buildings.rows
    rows, cells, own, counts = _look_around(
        *tables, OF_HOMES.index(technology), tiles, has_tenure, turn
    )
    square = np.ones((1, _CELLS_ACROSS, _CELLS_ACROSS))
    around = scipy.ndimage.correlate(counts, square, mode="constant")
    peers, have = around.reshape(2, -1).take(cells, axis=1) - own
    return rows, have / np.maximum(1, peers)


@kernel
def _look_around(
    households: Rows, buildings: Rows, which: int, tiles: int, has_tenure: bool, turn: int
) -> tuple[Ints, Ints, Ints, Ints]:
    """With each one's cell and what it adds to that cell's counts, and then every cell's counts."""
    size, count, across, down = len(households), 0, 1, 1
    places, own = np.zeros((size, 2), np.int32), np.zeros((size, 2), np.int8)
    rows = np.empty(size, np.int64)
    for row in range(size):
        prefetch_home(households, row, buildings)
        household = households[row]
        if household.alive and household.housing == Housing.HOUSED:
            home = buildings[household.home]
            is_peer = home.homes == 1 and (household.owns_home or not has_tenure)
            own[row, 0] = household.drivers > 0 if which == _CAR else is_peer
            own[row, 1] = own[row, 0] and _has(household, home, which)
            places[row, 0], places[row, 1] = home.x // tiles, home.y // tiles
            across, down = max(across, places[row, 0] + 1), max(down, places[row, 1] + 1)
            rows[count] = row
            count += serial(household.id) % TURNS == turn
    counts = np.zeros((2, across, down), np.int64)
    for row in range(size):
        counts[0, places[row, 0], places[row, 1]] += own[row, 0]
        counts[1, places[row, 0], places[row, 1]] += own[row, 1]
    cells, theirs = np.empty(count, np.int64), np.empty((2, count), np.int64)
    for at in range(count):
        cells[at] = places[rows[at], 0] * down + places[rows[at], 1]
        theirs[0, at], theirs[1, at] = own[rows[at], 0], own[rows[at], 1]
    return rows[:count], cells, theirs, counts


@kernel
def fifths_of(rows: Ints, households: Rows, cuts: Floats) -> Ints:
    fifths = np.zeros(len(rows), np.int64)
    for index in range(len(rows)):
        fifths[index] = fifth_of(households[rows[index]], cuts)
    return fifths


@kernel
def count_adoption(households: Rows, buildings: Rows, cuts: Floats) -> tuple[Ints, Floats]:
    """Who has each technology, by fifth; and households, kWh and cents billed, by bill group."""
    have, bills = np.zeros((_COUNT, FIFTHS), np.int64), np.zeros((3, 3))
    for row in range(len(households)):
        prefetch_home(households, row, buildings)
        household = households[row]
        if not household.alive:
            continue
        home, fifth = buildings[household.home], fifth_of(household, cuts)
        for which in range(_COUNT):
            have[which, fifth] += _has(household, home, which)
        if household.housing == Housing.HOUSED:
            group = 0 if home.solar_kw > 0 else 1 if household.owns_home else 2
            bills[0, group] += 1
            bills[1, group] += household.power_kwh
            bills[2, group] += household.power_bill_cents + household.missed_power_bill_cents
    return have, bills
