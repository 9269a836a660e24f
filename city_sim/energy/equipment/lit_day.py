"""A day on which every site gets all that it asks for, which is most days, and must be quick."""

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.kernel import kernel
from city_sim.core.names import RUNG_COUNT, Rung
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.energy.equipment.hours import Flow, simulate_hours

_SITES_AT_ONCE = 256  # whose draws then stay in the processor's nearest cache


def plain_roofs(sites: Rows, draws: Floats, levels: Floats) -> tuple[Floats, Floats, Ints]:
    """Of sites with panels alone, sorted by rung: kW, draws by use, and where each rung ends."""
    ends = np.searchsorted(sites["rung"], np.arange(RUNG_COUNT + 1))
    return sites["solar_kw"] * (levels > 0), np.ascontiguousarray(draws.T * levels), ends


@kernel
def simulate_plain_roofs(
    kw: Floats, draws: Floats, ends: Ints, loads: Floats, sun: Floats, flows: Floats
) -> Floats:
    """As `simulate_hours`, for many sites at a time. It returns its first two, by hour and rung."""
    found, sunshine = np.zeros((2, HOURS_PER_DAY, RUNG_COUNT)), sun.sum()
    for rung in range(RUNG_COUNT):
        for first in range(ends[rung], ends[rung + 1], _SITES_AT_ONCE):
            sizes = kw[first : min(first + _SITES_AT_ONCE, ends[rung + 1])]
            load, used, all_kw = np.empty(len(sizes)), np.zeros(len(sizes)), sizes.sum()
            for hour in range(len(sun)):
                if sun[hour] == 0.0:
                    continue
                load[:] = 0.0
                for use in range(loads.shape[2]):
                    shape, own = loads[hour, rung, use], draws[use][first:]
                    for index in range(len(sizes) * (shape != 0.0)):
                        load[index] += own[index] * shape
                shining, total = sun[hour], 0.0
                for index in range(len(sizes)):
                    kwh = min(load[index], sizes[index] * shining)
                    used[index] += kwh
                    total += kwh
                found[0, hour, rung] += total
                found[1, hour, rung] += max(0.0, all_kw * shining - total)
            for index in range(len(sizes)):
                made, site = sizes[index] * sunshine, first + index
                flows[site, Flow.MADE.value] += made
                flows[site, Flow.SAVED.value] += used[index]
                flows[site, Flow.EXPORTED.value] += max(0.0, made - used[index])
    return found


@kernel
def simulate_lit_day(
    kw: Floats,
    draws_by_use: Floats,
    ends: Ints,
    batteries: Rows,
    draws: Floats,
    levels: Floats,
    loads: Floats,
    sun: Floats,
    plan: Ints,
    stored_kwh: Floats,
    flows: Floats,
    terms: Record,
) -> Floats:
    """The same with the sites that have batteries, which come next among all sites."""
    found = simulate_plain_roofs(kw, draws_by_use, ends, loads, sun, flows)
    first, end = len(kw), len(kw) + len(batteries)
    by_site = simulate_hours(
        batteries,
        draws[first:end],
        levels[first:end],
        np.zeros(len(batteries), np.int64),
        np.ones((1, HOURS_PER_DAY)),
        loads,
        sun,
        plan,
        stored_kwh[first:end],
        flows[first:end],
        terms,
    )
    for part in range(len(found)):
        for index in range(len(batteries)):
            for hour in range(HOURS_PER_DAY):
                found[part, hour, Rung.HOMES.value] += by_site[part, index, hour]
    return found


@kernel
def write_periods(by_rung: Floats, periods: Rows) -> None:
    """Writes those hours into a day's periods, each as a daily rate."""
    hours = HOURS_PER_DAY // len(periods)
    for at in range(len(periods)):
        for rung in range(RUNG_COUNT):
            own = offered = 0.0
            for hour in range(at * hours, (at + 1) * hours):
                own, offered = own + by_rung[0, hour, rung], offered + by_rung[1, hour, rung]
            periods[at].own_kwh[rung] = own * len(periods)
            periods[at].offered_kwh[rung] = offered * len(periods)
