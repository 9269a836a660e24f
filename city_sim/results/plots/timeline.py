"""Charts with the run's dates along the bottom and its events marked."""

from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, FuncFormatter

from city_sim.core.calendar import add_months
from city_sim.core.words import money
from city_sim.results.plots.style import (
    GREEN,
    GREY,
    PURPLE,
    RED,
    Chart,
    dates_along,
    day_number,
    literal,
    new_chart,
    tidy,
)
from city_sim.results.results import Results
from city_sim.scenario.events import ClimateDisaster, Incident, Outage
from city_sim.scenario.scenario import setup_of

_SHADES = {"oil_crisis": RED, "recession": PURPLE, "tech_boom": GREEN}


def time_axes(results: Results, axes: Axes, unit: str = "", most_ticks: int = 8) -> Axes:
    """An event that lasts is shaded, and any other is a dotted line."""
    setup, end = setup_of(results.scenario), add_months(results.city_monthly["month"][-1], 1)
    events = [event for event in setup.events if event.on < end]
    brief = [
        event for event in events if not isinstance(event, Incident | Outage | ClimateDisaster)
    ]
    kinds = list(dict.fromkeys(event.kind.replace("_", " ") for event in brief))
    for event in events:
        if isinstance(event, Incident | Outage | ClimateDisaster):
            span = day_number(event.on), day_number(min(end, event.ends))
            colour, name = _SHADES.get(event.kind, GREY), event.kind.replace("_", " ")
            axes.axvspan(*span, color=colour, alpha=0.13, linewidth=0, label=name)
        else:
            name = " or ".join(kinds) if len(kinds) < 3 else "event"
            axes.axvline(day_number(event.on), color=GREY, lw=0.9, linestyle=":", label=name)
    axes.set_xlim(day_number(setup.start), day_number(end))
    axes.set_ylabel(literal(unit))
    return tidy(dates_along(axes, most_ticks))


def time_chart(results: Results, unit: str) -> tuple[Chart, Axes]:
    chart = new_chart()
    return chart, time_axes(results, chart.add_subplot(), unit)


def monthly(axes: Axes, table: pl.DataFrame, column: str | pl.Expr, **style: Any) -> None:
    """A month's figure holds for the whole month, so it is drawn as a step."""
    months, values = table["month"], table.select(column).to_series()
    edges = [day_number(month) for month in (*months, add_months(months[-1], 1))]
    axes.stairs(values.cast(pl.Float64).to_numpy(), edges, baseline=None, linewidth=1.5, **style)


def as_percent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda share, _: f"{round(share * 100, 6) + 0:g}%".replace("-", "−"))
    )


def as_thousands(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))


def dollar_ticks() -> FuncFormatter:
    return FuncFormatter(lambda usd, _: literal(money(usd)))
