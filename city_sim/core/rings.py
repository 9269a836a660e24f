"""Picks among many options at random, by a hash of the option rather than its place in a list.

Options are scattered round a circle, and a draw takes the next one along. Adding or removing an
option changes only the picks that land on it, and a pick costs one binary search.
"""

import numpy as np

from city_sim.core.draws import Stream, uniforms
from city_sim.core.kernel import kernel
from city_sim.core.tables import NO_ROW, Ints, Record, Rows, new_rows, record_type

RING = record_type(point=np.float64, row=np.int64)


def make_ring(now: Record, stream: Stream, rows: Ints, ids: Ints, groups: Ints | int = 0) -> Rows:
    """One circle for each group, such as a sector; group `g` lies between `g` and `g + 1`."""
    points = groups + uniforms(now, stream, np.ascontiguousarray(ids))
    order = np.argsort(points)  # hashes do not tie, so it need not be the slower, stable sort
    ring = new_rows(RING, len(rows))
    ring["point"], ring["row"] = points[order], rows[order]
    return ring


@kernel
def _first_from(ring: Rows, point: float) -> int:
    """A binary search written without branches, which random draws would always mislead."""
    low, length = 0, len(ring)
    while length > 1:
        half = length >> 1
        low += half * (ring[low + half - 1].point < point)
        length -= half
    return low + (length == 1 and ring[low].point < point)


@kernel
def pick_from_ring(ring: Rows, group: int, draw: float) -> int:
    """The row of the group's option that `draw` lands on, or NO_ROW if the group has none."""
    for point in (group + draw, float(group)):  # past the last option, go round to the first
        index = _first_from(ring, point)
        if index < len(ring) and ring[index].point < group + 1:
            return int(ring[index].row)
    return NO_ROW
