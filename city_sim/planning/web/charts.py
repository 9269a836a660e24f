"""A dispatch as shapes for SVG. Labels are kept apart, so that they stay legible on phones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from city_sim.core.calendar import DAYS_PER_WEEK, HOURS_PER_DAY
from city_sim.core.tables import Floats
from city_sim.core.units import MW_PER_GW
from city_sim.dispatch.result import Dispatch, in_stack_order
from city_sim.dispatch.year import by_day
from city_sim.planning.units import PowerUnit, figure

HEIGHT = 1_000


@dataclass(frozen=True)
class StackedLayer:
    name: str  # a resource's, or one that no resource can have
    path: str
    mwh: float  # given to the grid, or for spill thrown away


@dataclass(frozen=True)
class SvgPlot:
    steps: int
    layers: list[StackedLayer]
    demand: str
    demand_mwh: float
    ticks: list[tuple[float, str]]  # each one's percentage of the way down, and its label
    marks: list[tuple[float, str]]  # the same, across


def year_plot(dispatch: Dispatch, unit: PowerUnit) -> SvgPlot:
    """By the day."""
    days, weeks = len(dispatch.year.load_mw) // HOURS_PER_DAY, dispatch.year.weeks
    marked = range(1, weeks + 1, max(1, weeks // 4))
    marks = [(100 * DAYS_PER_WEEK * (week - 1) / days, f"Week {week}") for week in marked]
    return _plot(dispatch, unit, by_day, marks)


def week_plot(dispatch: Dispatch, unit: PowerUnit, week: int) -> SvgPlot:
    """By the hour."""
    start, stop = dispatch.year.week_edges[week - 1 : week + 1]
    days = (stop - start) // HOURS_PER_DAY
    marks = [(100 * day / days, f"Day {day + 1}") for day in range(days)]
    return _plot(dispatch, unit, lambda mw: mw[start:stop, None], marks)


def _plot(
    dispatch: Dispatch,
    unit: PowerUnit,
    by_step: Callable[[Floats], Floats],
    marks: list[tuple[float, str]],
) -> SvgPlot:
    """`by_step` gives a row of hours for each step. Charging and spill are stacked below zero."""
    running = in_stack_order(dispatch)
    names = [*(one.name for one in running), "-unserved", "-spilled"]
    hourly = [dispatch.output_mw[one.name] for one in running]
    mw = np.array([by_step(each) for each in (*hourly, dispatch.unserved_mw, -dispatch.spilled_mw)])
    load = by_step(dispatch.year.load_mw)
    scale = unit.per_gw / MW_PER_GW
    above, below = (
        np.pad(part.mean(2).cumsum(0), ((1, 0), (0, 0))) * scale
        for part in (mw.clip(min=0), mw.clip(max=0))
    )
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(below.min(), above.max())
    top, bottom = max(ticks), min(ticks)

    def down(values: Floats) -> Floats:
        return (top - values) / (top - bottom) * HEIGHT

    layers = []
    for index, name in enumerate(names):
        bands = (down(stack[index : index + 2]) for stack in (above, below))
        if path := "".join(_band(*band) for band in bands if (band[0] != band[1]).any()):
            energy = -mw[index].sum() if name == "-spilled" else mw[index].clip(min=0).sum()
            layers.append(StackedLayer(name, path, float(energy)))
    levels = [(100 * (top - tick) / (top - bottom), figure(tick + 0.0)) for tick in ticks]
    demand = f"M0 {_stairs(down(load.mean(1) * scale), 1)}"
    return SvgPlot(len(load), layers, demand, float(load.sum()), levels, marks)


def _stairs(heights: Floats, direction: int) -> str:
    return f"h{direction}V".join(map(str, heights.round().astype(int).tolist())) + f"h{direction}"


def _band(base: Floats, top: Floats) -> str:
    return f"M0 {_stairs(top, 1)}V{_stairs(base[::-1], -1)}Z"
