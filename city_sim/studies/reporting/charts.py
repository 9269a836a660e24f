"""The charts of runs over time and of groups, and what all of a study's charts share."""

from collections.abc import Mapping
from dataclasses import astuple
from itertools import cycle, product
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from city_sim.core.words import money
from city_sim.results.plots import style
from city_sim.results.plots.style import BLUE, GREY, ORANGE, Chart, literal, new_chart, tidy
from city_sim.studies.metrics import SERIES, Metric
from city_sim.studies.statistics.intervals import changes, estimate

_FAN_PERCENTILES = (10, 50, 90)
_LONG_USD = 10_000  # written in full, such ticks would run into each other
MARKERS, DASHES = "osD^", ("-", "--", ":", "-.")


def line_styles() -> Any:
    """A colour and a dash for each line in turn."""
    colours = [colour for colour in style.SERIES if colour not in (GREY, style.YELLOW)]
    return cycle((colour, dash) for dash, colour in product(DASHES, colours))


def legend_label(text: str) -> str:
    # matplotlib leaves a label that starts with an underscore out of the legend.
    return literal(f" {text}" if text.startswith("_") else text)[:80]


def in_units(axis: Axis, metric: Metric, change: bool = False) -> None:
    def text(value: float, _: int) -> str:
        low, high = axis.get_view_interval()
        # Enough figures to tell neighbouring ticks apart.
        figures = 3 + max(0, int(np.log10(max(abs(low), abs(high)) / abs(high - low))))
        return literal(metric.text(round(value, 12), change, min(figures, 9)))

    axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(text))


def margins(rows: pl.DataFrame, middle: str = "mean") -> Any:
    reach = np.abs([rows[end].to_numpy() - rows[middle].to_numpy() for end in ("low", "high")])
    return np.nan_to_num(reach)


def _band(axes: Axes, days: Any, rows: Any, colour: str, dash: str, label: str = "") -> None:
    low, middle, high = rows
    axes.fill_between(days, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(days, middle, dash, color=colour, label=label, marker="o" if len(days) == 1 else "")


def fan_chart(monthly: pl.DataFrame, series: str, base: str) -> Chart:
    metric, unused_styles = SERIES[series], line_styles()
    chart, (levels, gaps) = style.new_panels(2, 2, 1.9 if style.is_narrow() else 2.5)
    runs = {
        str(name): {
            seed: each[series] for (seed,), each in rows.group_by("seed", maintain_order=True)
        }
        for (name,), rows in monthly.group_by("scenario", maintain_order=True)
    }
    days = [style.day_number(day) for day in monthly["month"].unique(maintain_order=True)]
    for name, by_seed in runs.items():
        colour, dash = (GREY, "-") if name == base else next(unused_styles)
        fan = np.percentile(list(by_seed.values()), _FAN_PERCENTILES, axis=0)
        days = days[: fan.shape[1]]
        _band(levels, days, fan, colour, dash, legend_label(name))
        both = [seed for seed in by_seed if seed in runs.get(base, {})]
        if name != base and both:
            change = changes(*([runs[each][seed] for seed in both] for each in (base, name)))
            mean, low, high = np.array([astuple(estimate(month)) for month in change.T], float).T
            _band(gaps, days, (low, mean, high), colour, dash)
    gaps.axhline(0, color=GREY, linewidth=0.8)
    for axes, title in ((levels, metric.label), (gaps, "Difference from the base")):
        style.heading(style.dates_along(tidy(axes), 5), title)
        in_units(axes.yaxis, metric, change=axes is gaps)
        if len(days) == 1:  # or matplotlib would span four years
            axes.set_xlim(days[0] - 45, days[0] + 45)
    return style.with_legend(chart, 3)


def groups_chart(
    groups: pl.DataFrame, measures: Mapping[str, Metric], names: Mapping[str, str]
) -> Chart:
    variants = groups.partition_by("scenario")
    row_inches = 0.6 + len(names) * (0.14 + 0.05 * len(variants))
    across = 2 if len(measures) == 4 else 3
    chart, panels = style.new_panels(len(measures), across, row_inches, sharey=True)
    for axes, (measure, metric) in zip(panels, measures.items(), strict=True):
        for number, (variant, (colour, _)) in enumerate(zip(variants, line_styles(), strict=False)):
            rows = variant.filter(measure=measure)
            offset = 0.7 * ((number + 0.5) / len(variants) - 0.5)
            axes.errorbar(
                rows["mean"].to_numpy(),
                np.arange(rows.height) + offset,
                xerr=margins(rows),
                fmt=MARKERS[number % 4],
                markersize=4,
                color=colour,
                label=legend_label(rows["scenario"][0]),
            )
        axes.axvline(0, color=GREY, linewidth=0.8)
        style.heading(tidy(axes, "x"), metric.label)
        in_units(axes.xaxis, metric, change=True)
        axes.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        if metric.unit == "usd" and np.abs(axes.get_xlim()).max() >= _LONG_USD:
            axes.xaxis.set_major_formatter(lambda usd, _: literal("+" * int(usd > 0) + money(usd)))
    panels[0].set_yticks(range(len(names)), list(names.values()))
    panels[0].invert_yaxis()
    return style.with_legend(chart, 3)


def series_chart(months: pl.DataFrame, metric: Metric) -> Chart:
    chart = new_chart(2.8)
    axes = style.dates_along(tidy(chart.subplots()))
    days = [style.day_number(day) for day in months["month"]]
    fan = [months[name].to_numpy() for name in ("least", "mean", "most")]
    _band(axes, days, fan, BLUE, "-", "Fitted model, on unused seeds")
    axes.plot(days, months["observed"].to_numpy(), "o", color=ORANGE, label="Observed")
    in_units(axes.yaxis, metric)
    return style.with_legend(chart)
