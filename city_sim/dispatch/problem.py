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
class Plant:
    resource: Resource
    lower: Floats
    upper: Floats
    ramps: tuple[float, float]


@dataclass(frozen=True)
class Problem:
    """Sources are spill (a negative output), then pools of plants, then unserved load."""

    unit_mw: float
    edges: Ints
    load: Floats
    pools: list[list[Plant]]  # a pool's plants differ in nothing that the dispatch weighs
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
class Solution:
    """A problem's solution, in its units. A store may here charge and discharge at once."""

    output: Floats  # by source and hour
    charge: Floats  # by store and hour
    discharge: Floats
    level: Floats


def pose(year: Year, gw: Mapping[str, float]) -> Problem:
    unit_mw = float(year.load_mw.max()) / _PEAK
    installed = [(resource, mw / unit_mw) for resource, mw in year.installed(gw)]
    stores = [(each, power) for each, power in installed if each.stores]
    load, edges = year.load_mw / unit_mw, year.week_edges
    pools: dict[object, list[Plant]] = {}
    for each, power in installed:
        if not each.stores:
            plant = _plant(each, power, year.available(each.name), edges)
            alike = each.name if each.is_slow else (each.cost_usd_per_mwh, each.emitting)
            pools.setdefault(alike, []).append(plant)
    lower, upper = np.zeros((2, len(pools) + 2, len(load)))
    ramp_up, ramp_down = np.full((2, len(pools) + 2), np.inf)
    for source, pool in enumerate(pools.values(), start=1):
        for plant in pool:
            lower[source] += plant.lower
            upper[source] += plant.upper
        ramp_up[source], ramp_down[source] = pool[0].ramps
    lower[SPILL] = np.minimum(0.0, load - lower.sum(axis=0))
    upper[UNSERVED] = load
    kinds = [pool[0].resource for pool in pools.values()]
    costs = [0.0, *(each.cost_usd_per_mwh for each in kinds), year.lost_load_usd_per_mwh]
    return Problem(
        unit_mw=unit_mw,
        edges=edges,
        load=load,
        pools=list(pools.values()),
        costs=np.array(costs, dtype=np.float64),
        emitting=np.array([False, *(each.emitting for each in kinds), False]),
        ramp_up=ramp_up,
        ramp_down=ramp_down,
        lower=lower,
        upper=upper,
        store_names=[store.name for store, _ in stores],
        stores=[store_record(store, power) for store, power in stores],
        store_available=np.array([year.available(store.name) for store, _ in stores]),
    )


def output_by_plant(problem: Problem, schedule: Solution) -> dict[str, Floats]:
    """The plants of a pool are turned down in equal proportion."""
    outputs = {}
    for source, pool in enumerate(problem.pools, start=1):
        lower, room = problem.lower[source], problem.upper[source] - problem.lower[source]
        used = np.divide(schedule.output[source] - lower, room, out=0 * room, where=room > 0)
        for plant in pool:
            outputs[plant.resource.name] = plant.lower + used * (plant.upper - plant.lower)
    return outputs


def _plant(resource: Resource, power: float, available: Floats, edges: Ints) -> Plant:
    upper = power * available
    lower = np.minimum(power * resource.minimum_share, upper)
    if not resource.is_slow:
        return Plant(resource, lower, upper, (np.inf, np.inf))
    ramps = power * resource.ramp_up, power * resource.ramp_down
    _ease_minimum(lower, *ramps, edges)
    return Plant(resource, lower, upper, ramps)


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
