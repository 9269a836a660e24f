"""Puts buildings on the map."""

import math
from zlib import crc32

import numpy as np
from scipy.spatial import KDTree

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Rung, Sector, Side, Source, Weather
from city_sim.core.tables import NO_ROW, Floats, Ints, Record, Rows
from city_sim.core.words import counted
from city_sim.scenario.keys.entries import Blueprint, Building
from city_sim.state.land import Point
from city_sim.state.town import Town

GENERATED = -1
_COPIED_FIELDS = (
    "homes",
    "seats",
    "beds",
    "places",
    "cells",
    "buses",
    "height_m",
    "output_kwh_day",
    "carries_kwh_day",
    "power_kw",
    "stores_kwh",
    "process_kwh_per_seat_day",
    "attraction",
    "rooms",
    "parking",
    "water_m3_day",
    "disapproval",
    "premium",
    "shelter",
    "bus_stop",
    "vocation",
    "investor_backed",
)


@kernel
def tiles_apart(first: Record, second: Record) -> float:
    """The straight line between two footprints' centres."""
    (x, y), (other_x, other_y) = centre(first), centre(second)
    east, north = x - other_x, y - other_y
    return math.sqrt(east * east + north * north)


@kernel
def centre(building: Record) -> tuple[float, float]:
    return building.x + building.width / 2, building.y + building.depth / 2


def centres(buildings: Rows, rows: Ints) -> Floats:
    return _centres(buildings, np.array(rows, np.int64))


@kernel
def _centres(buildings: Rows, rows: Ints) -> Floats:
    found = np.empty((len(rows), 2))
    for place, row in enumerate(rows):
        found[place, 0], found[place, 1] = centre(buildings[row])
    return found


def within_reach(buildings: Rows, rows: Ints, others: Ints, tiles: float) -> Ints:
    """Those of `rows` that are about this near to any of the others, erring on the side of more."""
    if not (len(rows) and len(others)):
        return rows[:0]
    nearest, _ = KDTree(centres(buildings, others)).query(centres(buildings, rows))
    return rows[np.flatnonzero(nearest <= tiles + 1)]


@kernel
def share_of_month_stood(building: Record, now: Record) -> float:
    """At a month's close: the share of its days on which the building was standing."""
    until = now.day + 1 if building.alive else building.demolished_on
    return float(max(0, until - max(building.works_from, now.month_start)) / now.month_days)


def add_buildings(town: Town, kind: str, plan: Blueprint, corners: Ints) -> Ints:
    """Adds a finished building at each corner, and returns their rows."""
    rows = town.buildings.add(len(corners), town.marks(crc32(kind.encode()), *corners.T))
    has_own_rent = plan.rent_usd != town.setup.blueprints[kind].rent_usd
    rent_level = 1.0 if has_own_rent else float(town.world.markets.rent_level)
    values = {name: getattr(plan, name) for name in _COPIED_FIELDS} | {
        "kind": list(town.setup.blueprints).index(kind),
        "rung": Rung[plan.rung.upper()],
        "source": Source[plan.supplies.upper()],
        "weather": Weather[plan.weather.upper()],
        "sectors": sum(1 << Sector[letter] for letter in set(plan.sectors)),
        "entry": GENERATED,
        "district": town.roads.district_at(corners),
        "x": corners[:, 0],
        "y": corners[:, 1],
        "width": plan.size[0],
        "depth": plan.size[1],
        "cost_cents": round(plan.cost_usd * CENTS_PER_USD),
        "upkeep_cents": round(plan.upkeep_usd * CENTS_PER_USD),
        "rent_cents": round(plan.rent_usd * CENTS_PER_USD * rent_level),
        "ordered_on": town.day,
        "works_from": town.day,
        "power_share": 1.0,
    }
    for name, value in values.items():
        town.buildings.rows[name][rows] = value
    return rows


def add_listed(town: Town, building: Building, entry: int, first: int, count: int) -> Ints:
    """Adds `count` of a scenario entry's buildings, from its `first`."""
    plan = building.plan(town.setup.blueprints)
    faces = Side[building.faces.upper()]
    if building.at is None:
        corners = find_sites(town, Source[plan.supplies.upper()], np.array(plan.size), count, faces)
    else:
        reserve_site(town, building)
        corners = building.at + np.outer(np.arange(first, first + count), [plan.size[0], 0])
        _move_aside(town, corners[0], corners[-1] + plan.size)
    rows = add_buildings(town, building.kind, plan, corners)
    buildings = town.buildings.rows
    buildings["entry"][rows], buildings["faces"][rows] = entry, faces
    buildings["pinned"][rows] = building.at is not None
    return rows


def reserve_site(town: Town, building: Building) -> None:
    """Keeps other buildings off the tiles that an entry's `at` names."""
    plan = building.plan(town.setup.blueprints)
    if building.at is None or building.count == 0:
        return
    clearance = _clearance(town, Source[plan.supplies.upper()])
    size = np.array([plan.size[0] * building.count, plan.size[1]])
    town.land.reserve(np.array(building.at) - clearance, size + 2 * clearance)


def find_sites(town: Town, source: Source, size: Ints, count: int, faces: Side) -> Ints:
    """Free land: the map's edge for towers, a corner for plants, the centre for the rest."""
    width, depth = town.land.size
    places: dict[Source, Point] = {
        Source.WIND: (0, depth),
        Source.SOLAR: (0, 0),
        Source.NUCLEAR: (width, depth),
        Source.COAL: (width, 0),
        Source.GAS: (width, 0),
        Source.CLEAN_FIRM: (width, depth),
        Source.BATTERY: (0, 0),
        Source.TOWER: town.land.edge(faces),
        Source.NONE: town.land.centre,
    }
    clearance = _clearance(town, source)
    return town.land.place(size + 2 * clearance, count, places[source]) + clearance


def _clearance(town: Town, source: Source) -> int:
    """Open land round a wind farm, so that only a building placed on purpose can shade it."""
    return math.ceil(town.params.wind_shadow_radius_tiles) if source == Source.WIND else 0


def _move_aside(town: Town, low: Ints, high: Ints) -> None:
    """Moves whatever stands on a site that an order names.

    Reserving the site from day one would let an event change the town before its date.
    """
    buildings = town.buildings.rows
    in_the_way = np.flatnonzero(
        buildings["alive"]
        & ~buildings["pinned"]
        & (buildings["x"] < high[0])
        & (buildings["x"] + buildings["width"] > low[0])
        & (buildings["y"] < high[1])
        & (buildings["y"] + buildings["depth"] > low[1])
    )
    if not len(in_the_way):
        return
    for row in in_the_way:
        moved = buildings[row]
        size = np.array([moved.width, moved.depth])
        moved.x, moved.y = find_sites(town, Source(moved.source), size, 1, Side(moved.faces))[0]
        moved.district = town.roads.district_at(np.array([[moved.x, moved.y]]))[0]
    for table, link in ((town.households.rows, "home"), (town.companies.rows, "building")):
        inside = np.isin(table[link], in_the_way)
        table["district"][inside] = buildings["district"][table[link][inside]]
    moved_off = counted(len(in_the_way), "building")
    town.note("building", f"{moved_off} moved off the site at {low.tolist()}.")


def named(town: Town, word: str) -> Ints:
    """The standing buildings of this kind, or with this name, oldest first."""
    buildings, kinds = town.buildings.rows, list(town.setup.blueprints)
    matches = buildings["kind"] == (kinds.index(word) if word in kinds else NO_ROW)
    if entries := town.listings.entries_named.get(word):
        matches |= np.isin(buildings["entry"], entries)
    rows = np.flatnonzero(matches)
    return oldest_first(
        town, rows[buildings["alive"][rows] & (buildings["works_from"][rows] <= town.day)]
    )


def oldest_first(town: Town, rows: Ints) -> Ints:
    """Buildings finished on one day are as old as their order in the scenario."""
    buildings = town.buildings.rows
    keys = [buildings[name][rows] for name in ("id", "entry", "works_from")]
    order: Ints = np.lexsort(keys)
    return rows[order]
