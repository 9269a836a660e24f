"""Coal smoke: how much falls on each building."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.state.buildings import centres, tiles_apart

_MOST_SQUARES_ACROSS = 512
_AROUND = np.argwhere(np.ones((3, 3))) - 1  # a square and its eight neighbours


def spread_smoke(buildings: Rows, chimneys: Ints, params: Record) -> None:
    """Sets every building's pollution from the coal that these plants burned in the month.

    The map is cut into squares at least as wide as smoke carries, and each square lists the
    chimneys in it and beside it, so that a building is measured against those alone.
    """
    if not len(chimneys):
        buildings["pollution"] = 0
        return
    sites = centres(buildings, chimneys)
    widest = np.ptp(sites, axis=0).max() / _MOST_SQUARES_ACROSS
    side = float(max(params.coal_pollution_radius_tiles, widest))
    corner = sites.min(axis=0) - 1.5 * side  # leaves a whole square round the outermost
    places = ((sites - corner) // side).astype(np.int64)
    shape = places.max(axis=0) + 2
    squares = ((places[:, None] + _AROUND) @ [shape[1], 1]).ravel()
    # A stable sort keeps each list in the order of the rows, and so each sum the same to the bit.
    listed = np.repeat(chimneys, len(_AROUND))[np.argsort(squares, kind="stable")]
    starts = np.append(0, np.bincount(squares, minlength=shape.prod()).cumsum())
    _spread(buildings, listed, starts, corner, shape, side, params)


@kernel
def pollution_from(plant: Record, building: Record, params: Record) -> float:
    """1 beside a standard coal plant at full output, falling in a straight line to 0."""
    nearness = 1 - tiles_apart(plant, building) / params.coal_pollution_radius_tiles
    return float(max(0.0, nearness) * plant.burned_kwh / params.coal_full_dispatch_kwh_month)


@kernel
def _spread(
    buildings: Rows,
    listed: Ints,
    starts: Ints,
    corner: Floats,
    shape: Ints,
    side: float,
    params: Record,
) -> None:
    for building in buildings:
        building.pollution = 0.0
        east = (building.x + building.width / 2 - corner[0]) / side
        north = (building.y + building.depth / 2 - corner[1]) / side
        if 0 <= east < shape[0] and 0 <= north < shape[1]:
            square = int(east) * shape[1] + int(north)
            for row in listed[starts[square] : starts[square + 1]]:
                building.pollution += pollution_from(buildings[row], building, params)
