"""Hands out free land. The map is a street grid, and land is taken a whole block at a time."""

import math

import numpy as np

from city_sim.core.names import Side
from city_sim.core.tables import Ints

TILE_M = 10
_SEARCHES_KEPT = 8
Point = tuple[float, float]


class Land:
    """Which blocks are taken. Tiles count east and north from the map's lowest corner."""

    def __init__(self, block_size: list[int]) -> None:
        self.block = np.array(block_size)
        self.pitch = self.block + 1  # a block and the street beside it
        self.taken = np.zeros((1, 1), np.bool_)
        self.centre: Point = (0.0, 0.0)
        self.river_column: int | None = None
        self._searched = self.taken
        self._untried: dict[tuple[float, ...], Ints] = {}  # plots, by their span and the point

    @property
    def size(self) -> Ints:
        """The map's width and depth in tiles."""
        tiles: Ints = np.array(self.taken.shape) * self.pitch + 1
        return tiles

    def survey_square(self, blocks: float) -> None:
        """Starts the map as a square of about this many blocks, with the town in its middle."""
        side = math.sqrt(blocks * self.pitch.prod())
        self._grow_to(np.ceil(side / self.pitch).astype(np.int64))
        self.centre = (self.size[0] / 2, self.size[1] / 2)

    def dig_river(self, x: float) -> None:
        """The river takes the whole column of blocks at `x`, however far the map grows."""
        self.river_column = int(x // self.pitch[0])
        self.taken[self.river_column] = True

    def edge(self, side: Side) -> Point:
        (x, y), (width, depth) = self.centre, self.size
        return [(x, depth), (width, y), (x, 0), (0, y)][side]

    def reserve(self, corner: Ints, size: Ints) -> None:
        """Takes every block that this rectangle of tiles touches."""
        low = np.maximum(corner, 0) // self.pitch
        high = (corner + size - 1) // self.pitch + 1
        self._grow_to(high)
        self.taken[low[0] : high[0], low[1] : high[1]] = True

    def lots_per_plot(self, size: Ints) -> int:
        return int(np.maximum(self.block // size, 1).prod()) if self.fits_a_block(size) else 1

    def fits_a_block(self, size: Ints) -> bool:
        return bool((size <= self.block).all())

    def place(self, size: Ints, count: int, near: Point) -> Ints:
        """The lowest corners of `count` new footprints, on the free land nearest to a point."""
        span = -(-(size + 1) // self.pitch)
        plots = self.claim(span, -(-count // self.lots_per_plot(size)), near)
        return self.divide(plots, size)[:count]

    def divide(self, plots: Ints, size: Ints) -> Ints:
        """The lowest corner of each lot of this size, plot by plot."""
        across, up = self.block // size if self.fits_a_block(size) else (1, 1)
        lots = np.argwhere(np.ones((across, up))) * size
        corners: Ints = ((plots * self.pitch + 1)[:, None, :] + lots).reshape(-1, 2)
        return corners

    def claim(self, span: Ints, count: int, near: Point) -> Ints:
        """Takes `count` free plots of `span` blocks, nearest first. The map grows to fit."""
        plots = self._claim_free(span, count, near)
        while len(plots) < count:
            shape = np.array(self.taken.shape)
            self._grow_to(shape + np.maximum(span, shape // 8))
            plots = np.concatenate([plots, self._claim_free(span, count - len(plots), near)])
        return plots

    def _claim_free(self, span: Ints, count: int, near: Point) -> Ints:
        """Land is never given back, so a search goes on from where the last like it stopped."""
        search = (*span.tolist(), *near)
        if self._searched is not self.taken:  # the map has grown, or been restored
            self._searched, self._untried = self.taken, {}
        untried = self._untried.pop(search, None)
        if untried is None:
            untried = self._free_plots(span, near)
        plots, claimed = [untried[:0]], 0
        while claimed < count and len(untried):
            tried, untried = untried[: count - claimed], untried[count - claimed :]
            plots.append(self._take_if_free(tried, *span))
            claimed += len(plots[-1])
        self._untried = dict([*self._untried.items(), (search, untried)][-_SEARCHES_KEPT:])
        return np.concatenate(plots)

    def _free_plots(self, span: Ints, near: Point) -> Ints:
        """Nearest first. They may overlap one another."""
        across, up = span
        # A summed-area table gives the number of taken blocks under every possible plot at once.
        sums = np.pad(self.taken.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
        under = (
            sums[across:, up:] - sums[:-across, up:] - sums[across:, :-up] + sums[:-across, :-up]
        )
        free = np.argwhere(under == 0)
        distances = (((free + span / 2) * self.pitch - near) ** 2).sum(axis=1)
        return free[np.argsort(distances, kind="stable")]

    def _take_if_free(self, plots: Ints, across: int, up: int) -> Ints:
        if across == up == 1:
            free: Ints = plots[~self.taken[tuple(plots.T)]]
            self.taken[tuple(free.T)] = True
            return free
        got = np.zeros(len(plots), np.bool_)
        for index, (x, y) in enumerate(plots.tolist()):
            plot = self.taken[x : x + across, y : y + up]
            if not plot.any():
                plot[:] = got[index] = True
        return plots[got]

    def _grow_to(self, shape: Ints) -> None:
        extra = np.maximum(shape - self.taken.shape, 0)
        if not extra.any():
            return
        self.taken = np.pad(self.taken, ((0, extra[0]), (0, extra[1])))
        if self.river_column is not None:
            self.taken[self.river_column] = True
