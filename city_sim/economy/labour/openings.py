"""The week's openings, on a ring as in `core.rings`, laid out to be picked from very often."""

import numpy as np
from numpy.typing import NDArray

from city_sim.core.draws import Stream, uniform
from city_sim.core.ids import as_key, serial
from city_sim.core.kernel import kernel
from city_sim.core.tables import Floats, Ints, Record, Rows, record_type
from city_sim.state.buildings import centre
from city_sim.state.town import Town

OPENING = record_type(point=np.float64, x=np.float64, y=np.float64, company=np.int64)
Guide = NDArray[np.int32]  # the first opening at or after the start of each equal arc
_SEAT_BITS = 24  # an opening's key is its company's serial number and then its seat


def ring_of_openings(town: Town) -> tuple[Rows, Guide]:
    """If there are any, the first is repeated at the end, for draws that go round to it."""
    companies = town.companies.rows
    employers, points = _scatter(companies, town.now)
    ring = np.empty(len(points) + bool(len(points)), OPENING)
    arcs = 4 << len(points).bit_length()  # a power of two, so that a draw's arc is exact
    guide = np.zeros(arcs, np.int32)
    _lay_out(ring, guide, np.argsort(points), employers, points, companies, town.buildings.rows)
    return ring, guide


@kernel
def _scatter(companies: Rows, now: Record) -> tuple[Ints, Floats]:
    count = 0
    for company in companies:
        count += company.openings
    employers, points, count = np.empty(count, np.int64), np.empty(count), 0
    for row in range(len(companies)):
        for seat in range(companies[row].openings):
            key = as_key(serial(companies[row].id) << _SEAT_BITS | seat)
            employers[count], points[count] = row, uniform(now, Stream.OPENING_PLACE, key, 0)
            count += 1
    return employers, points


@kernel
def _lay_out(
    ring: Rows,
    guide: Guide,
    order: Ints,
    employers: Ints,
    points: Floats,
    companies: Rows,
    buildings: Rows,
) -> None:
    for place in range(len(ring)):
        is_repeat = place == len(order)
        opening, index = ring[place], order[0 if is_repeat else place]
        opening.point, opening.company = points[index] + is_repeat, employers[index]
        opening.x, opening.y = centre(buildings[companies[opening.company].building])
        next_arc = int(opening.point * len(guide)) + 1
        if next_arc < len(guide):
            guide[next_arc] += 1
    for arc in range(1, len(guide)):
        guide[arc] += guide[arc - 1]


@kernel
def opening_at(ring: Rows, guide: Guide, draw: float) -> int:
    """The place on the ring of the opening that a draw lands on."""
    place = int(guide[int(draw * len(guide))])
    place += int(ring[place].point < draw)  # one step is common, and a branch is often misguessed
    while ring[place].point < draw:
        place += 1
    return place
