"""The town from above: what stands where, dark homes, coal smoke and traffic."""

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from city_sim.core.tables import Floats
from city_sim.results.plots.style import (
    PALE,
    RED,
    RUNG_COLOURS,
    Chart,
    heading,
    is_narrow,
    new_panels,
)
from city_sim.results.run_tables import RunTables
from city_sim.state.land import TILE_M

_KM_PER_TILE = TILE_M / 1000
_MOST_PIXELS = 500
_USES = RUNG_COLOURS | {"none": RED}


def town_map(results: RunTables) -> Chart:
    chart, panels = new_panels(4, 2, 3.0 if is_narrow() else 3.65, sharex=True, sharey=True)
    (uses, dark, smoke, traffic), buildings = panels, results.buildings
    plan = _Plan(buildings)
    for axes in (dark, smoke, traffic):
        plan.paint(axes, np.zeros(buildings.height), ListedColormap([PALE]), 1)
    for axes in panels:
        _river(axes, results.roads)
    codes = buildings["rung"].replace_strict(list(_USES), range(len(_USES)), return_dtype=pl.Int64)
    plan.paint(uses, codes.to_numpy(), ListedColormap(list(_USES.values())), len(_USES) - 1)
    towers = buildings.drop_nulls("faces").select(pl.col("x", "y") * _KM_PER_TILE)
    marks = uses.plot(towers["x"], towers["y"], "^", color=RED, label="tower", clip_on=False)
    marks[0].set_in_layout(False)  # with no towers, it would claim the chart's far corner
    keys = [
        Patch(color=colour, label=name.replace("none", "plant")) for name, colour in _USES.items()
    ]
    columns = 3 if is_narrow() else 6
    chart.legend(handles=[*keys, *marks], loc="outside upper left", ncols=columns, frameon=False)
    heading(uses, "Buildings, by rung")
    homes = pl.col("homes") > 0
    for axes, column, title, unit in (
        (dark, "dark_days", "Dark homes", "days dark in the run"),
        (smoke, "pollution", "Coal smoke", "last month; 1 is beside a plant"),
    ):
        shown = pl.col(column) > 0
        shown &= homes if column == "dark_days" else pl.lit(True)
        values = buildings.select(pl.when(shown).then(column).cast(pl.Float64)).to_numpy()[:, 0]
        most = float(np.nanmax(values, initial=0))
        heading(axes, title if most else f"{title}: none")
        if most:
            colours = ListedColormap(colormaps["magma_r"](np.linspace(0.15, 1, 64)))
            chart.colorbar(plan.paint(axes, values, colours, most), label=unit, shrink=0.7)
    _traffic(chart, traffic, results.roads)
    uses.set(xlim=plan.extent[:2], ylim=plan.extent[2:])
    chart.supxlabel("km east", fontsize=10)
    chart.supylabel("km north", fontsize=10)
    return chart


class _Plan:
    """Which building covers each pixel. A large town has several tiles to a pixel."""

    def __init__(self, buildings: pl.DataFrame) -> None:
        x, y, width, depth = buildings.select("x", "y", "width", "depth").to_numpy().T
        size = np.array([(x + width).max(initial=1), (y + depth).max(initial=1)])
        step = 1 + int(size.max()) // _MOST_PIXELS
        shape = size // step + 1
        self._covered_by = np.full(shape, -1)
        boxes = np.stack([x, x + width - 1, y, y + depth - 1], axis=1) // step
        for row, (west, east, south, north) in enumerate(boxes.tolist()):
            self._covered_by[west : east + 1, south : north + 1] = row
        east_km, north_km = shape * step * _KM_PER_TILE
        self.extent = (0.0, float(east_km), 0.0, float(north_km))

    def paint(
        self, axes: Axes, values: Floats, colours: ListedColormap, most: float
    ) -> ScalarMappable:
        pixels = np.append(values.astype(float), np.nan)[self._covered_by].T
        return axes.imshow(
            pixels,
            origin="lower",
            extent=self.extent,
            cmap=colours,
            vmin=0,
            vmax=most,
            interpolation="none",
        )


def _river(axes: Axes, roads: pl.DataFrame) -> None:
    bridge = roads.filter("crosses_river").row(0, named=True)
    x = (bridge["first_x"] + bridge["second_x"]) / 2 * _KM_PER_TILE
    axes.axvline(x, color="#CFE6F5", lw=6, zorder=-1)


def _traffic(chart: Chart, axes: Axes, roads: pl.DataFrame) -> None:
    used = roads.filter(pl.col("peak_load") > 0)
    ends = used.select("first_x", "first_y", "second_x", "second_y").to_numpy() * _KM_PER_TILE
    fullness = (used["peak_load"] / used["capacity"]).fill_nan(0).to_numpy()
    lines = LineCollection(
        list(ends.reshape(-1, 2, 2)),
        array=fullness,
        cmap="viridis_r",
        norm=Normalize(0, 1.25, clip=True),
        linewidths=1 + 3 * np.minimum(fullness, 1.25),
    )
    axes.add_collection(lines, autolim=False)
    chart.colorbar(
        lines, label="load over capacity", shrink=0.7, format=PercentFormatter(1), extend="max"
    )
    heading(axes, "Main roads, each in its busiest month")
