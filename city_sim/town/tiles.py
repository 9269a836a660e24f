"""The town as a picture of tiles, each 10 m square."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from city_sim.core.names import Rung
from city_sim.town.town import Town

TILE_M = 10


class Tile(IntEnum):
    """What stands on a tile. Buildings are told apart by their rung."""

    CIVIC = Rung.CIVIC
    HOMES = Rung.HOMES
    SHOPS = Rung.SHOPS
    INDUSTRY = Rung.INDUSTRY
    POWER = Rung.NONE
    ROAD = 5
    OPEN_LAND = 6
    RIVER = 7


def tile_map(town: Town) -> NDArray[np.uint8]:
    """The map, indexed `[x, y]`. Streets ring each built block and lead from it to the centre."""
    land, buildings = town.land, town.buildings.rows[town.standing()]
    tiles = np.full(land.size, Tile.OPEN_LAND, np.uint8)
    across, up = land.pitch
    centre_x, centre_y = (np.array(land.centre) // land.pitch * land.pitch).astype(int)
    corners = np.stack([buildings["x"], buildings["y"]], axis=1) // land.pitch * land.pitch
    for x, y in np.unique(corners, axis=0).tolist():
        tiles[x : x + across + 1, (y, y + up)] = Tile.ROAD
        tiles[(x, x + across), y : y + up] = Tile.ROAD
        tiles[x, min(y, centre_y) : max(y, centre_y) + 1] = Tile.ROAD
        tiles[min(x, centre_x) : max(x, centre_x) + 1, centre_y] = Tile.ROAD
    if land.river_column is not None:
        river = slice(land.river_column * across + 1, (land.river_column + 1) * across)
        tiles[river] = Tile.RIVER
        roads = town.roads.rows
        for bridge in roads[roads["crosses_river"] & (roads["closed_until"] <= town.day)]:
            tiles[river, int(town.roads.districts[bridge.first].y // up * up)] = Tile.ROAD
    for x, y, width, depth, rung in buildings[["x", "y", "width", "depth", "rung"]].tolist():
        tiles[x : x + width, y : y + depth] = rung
    return tiles
