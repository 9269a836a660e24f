"""Exact least-cost weeks for any generators and one store, where ramps are left out.

Give stored energy a worth. The store then charges from every cheaper source and displaces every
dearer one, within its limits, and so follows one path through the week. Only two worths for each
source matter. The cheapest schedule lies between neighbouring paths, and is traced back from the
week's end: dynamic programming on a convex, piecewise linear cost.
"""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.tables import Floats, Ints, Record
from city_sim.dispatch.storage import level_change, output_for

_CLOSED = 1e-13  # of the store's capacity: how nearly a week must end as it began
_MOST_TRIES = 120  # every second one halves the range, so this exhausts a float's digits


def worth_steps(costs: Floats, store: Record) -> Ints:
    """For each worth, rising: how many of the cheapest sources charge, and how many stay on."""
    displaces_below = (costs - store.cost) * store.discharge_efficiency
    charges_above = costs / store.charge_efficiency
    charging = np.argsort(np.append(displaces_below, charges_above), kind="stable") >= len(costs)
    counts = np.cumsum(np.column_stack([charging, ~charging]), axis=0)
    return np.vstack([[0, 0], counts]).astype(np.int64)


@kernel
def _follow_each_worth(
    spare: Floats, available: Floats, store: Record, steps: Ints, paths: Floats, changes: Floats
) -> None:
    """`spare[hour, n]` is what the n cheapest sources could give beyond the load."""
    hours, worths = changes.shape
    drift = np.zeros(worths)
    for hour in range(hours):
        for step in range(worths):
            charge = min(store.power, max(0.0, spare[hour, steps[step, 0]]))
            discharge = min(store.power * available[hour], max(0.0, -spare[hour, steps[step, 1]]))
            changes[hour, step] = level_change(store, discharge - charge)
            drift[step] += changes[hour, step]
    # One lap from full, or from empty if the week drains the store, reaches the repeating path.
    for step in range(worths):
        paths[hours, step] = store.capacity if drift[step] > 0.0 else 0.0
    for _ in range(2):
        for step in range(worths):
            paths[0, step] = paths[hours, step]
        for hour in range(hours):
            for step in range(worths):
                level = paths[hour, step] + changes[hour, step]
                paths[hour + 1, step] = min(store.capacity, max(0.0, level))


@kernel
def _trace_back(paths: Floats, changes: Floats, level: float, levels: Floats) -> float:
    """Fills in the cheapest way to end the week at `level`, and returns where it starts."""
    hours, worths = changes.shape
    for hour in range(hours - 1, -1, -1):
        levels[hour] = level
        step = 1
        while step < worths - 1 and paths[hour, step] + changes[hour, step] < level:
            step += 1
        low = paths[hour, step - 1] + changes[hour, step - 1]
        high = paths[hour, step] + changes[hour, step]
        between = min(1.0, max(0.0, (level - low) / (high - low))) if high > low else 0.0
        level = paths[hour, step - 1] + between * (paths[hour, step] - paths[hour, step - 1])
    return level


@kernel
def schedule_store(
    spare: Floats, available: Floats, store: Record, steps: Ints, levels: Floats, output: Floats
) -> None:
    """Fills in a week's levels, as at each hour's end, and the store's output."""
    hours = len(available)
    paths, changes = np.empty((hours + 1, len(steps))), np.empty((hours, len(steps)))
    _follow_each_worth(spare, available, store, steps, paths, changes)
    low, high = paths[0, 0], paths[0, len(steps) - 1]
    end = (low + high) / 2
    for attempt in range(_MOST_TRIES):
        start = _trace_back(paths, changes, end, levels)
        if abs(start - end) <= _CLOSED * store.capacity:
            break
        low, high = (start, high) if start > end else (low, start)
        end = (low + high) / 2 if attempt % 2 else start
    for hour in range(hours):
        output[hour] = output_for(store, levels[hour] - levels[(hour + hours - 1) % hours])


@kernel
def fill_in_merit_order(lower: Floats, upper: Floats, load: Floats, output: Floats) -> None:
    """Runs each source at its minimum, and then the cheapest first."""
    sources, hours = lower.shape
    for hour in range(hours):
        left = load[hour]
        for source in range(sources):
            left -= lower[source, hour]
        for source in range(sources):
            extra = max(0.0, min(left, upper[source, hour] - lower[source, hour]))
            output[source, hour] = lower[source, hour] + extra
            left -= extra
