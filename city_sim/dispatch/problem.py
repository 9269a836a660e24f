"""A portfolio and a year as the arrays that both solvers read."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from city_sim.core.tables import Flags, Floats, Ints, Record
from city_sim.dispatch.resources import Resource
from city_sim.dispatch.storage import store_record
from city_sim.dispatch.year import Year

SPILL, UNSERVED = 0, -1  # the first and last source
_PEAK = 100.0  # every problem is scaled to this, so that tolerances suit a village or a country


@dataclass(frozen=True)
class Problem:
    """Sources are spill (a negative output), then the generators, then unserved load."""

    unit_mw: float
    edges: Ints
    load: Floats
    generators: list[Resource]
    costs: Floats  # by source
    emitting: Flags
    ramp_up: Floats  # infinite where it cannot bind
    ramp_down: Floats
    lower: Floats  # by source and hour
    upper: Floats
    store_names: list[str]
    stores: list[Record]
    store_available: Floats  # by store and hour


@dataclass(frozen=True)
class Schedule:
    """A problem's solution, in its units. A store may here charge and discharge at once."""

    output: Floats  # by source and hour
    charge: Floats  # by store and hour
    discharge: Floats
    level: Floats


def pose(year: Year, gw: Mapping[str, float]) -> Problem:
    unit_mw = float(year.load_mw.max()) / _PEAK
    installed = [(resource, mw / unit_mw) for resource, mw in year.installed(gw)]
    plants = [(each, power) for each, power in installed if not each.stores]
    stores = [(each, power) for each, power in installed if each.stores]
    load, edges = year.load_mw / unit_mw, year.week_edges
    lower, upper = np.zeros((2, len(plants) + 2, len(load)))
    ramp_up, ramp_down = np.full((2, len(plants) + 2), np.inf)
    for source, (plant, power) in enumerate(plants, start=1):
        upper[source] = power * year.available(plant.name)
        lower[source] = np.minimum(power * plant.minimum_share, upper[source])
        if min(plant.ramp_up, plant.ramp_down) < 1:
            ramp_up[source], ramp_down[source] = power * plant.ramp_up, power * plant.ramp_down
            _ease_minimum(lower[source], ramp_up[source], ramp_down[source], edges)
    lower[SPILL] = np.minimum(0.0, load - lower.sum(axis=0))
    upper[UNSERVED] = load
    costs = [0.0, *(plant.cost_usd_per_mwh for plant, _ in plants), year.lost_load_usd_per_mwh]
    return Problem(
        unit_mw=unit_mw,
        edges=edges,
        load=load,
        generators=[plant for plant, _ in plants],
        costs=np.array(costs, dtype=np.float64),
        emitting=np.array([False, *(plant.emitting for plant, _ in plants), False]),
        ramp_up=ramp_up,
        ramp_down=ramp_down,
        lower=lower,
        upper=upper,
        store_names=[store.name for store, _ in stores],
        stores=[store_record(store, power) for store, power in stores],
        store_available=np.array([year.available(store.name) for store, _ in stores]),
    )


def hour_before(edges: Ints) -> Ints:
    """Each hour's predecessor. A week's first hour follows its own last."""
    before = np.arange(-1, edges[-1] - 1)
    before[edges[:-1]] = edges[1:] - 1
    return before


def _ease_minimum(lower: Floats, ramp_up: float, ramp_down: float, edges: Ints) -> None:
    """Lowers a minimum around a dip in availability, so that a slow plant can get there."""
    if lower.min() == lower.max():
        return
    before = hour_before(edges)
    after = np.argsort(before)
    while True:
        eased = np.minimum(lower[before] + ramp_up, lower[after] + ramp_down)
        if (lower <= eased).all():
            return
        np.minimum(lower, eased, out=lower)
