"""The charts of comparisons, sweeps and calibrations."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import cycle, product
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from city_sim.results.plots import style
from city_sim.results.plots.style import BLUE, GREY, ORANGE, SKY, Chart, literal, new_chart, tidy
from city_sim.studies.intervals import changes, estimate
from city_sim.studies.metrics import SERIES, Metric

_FAN_PERCENTILES = (10, 50, 90)
_MARKERS, _DASHES = "osD^", ("-", "--", ":", "-.")
_PANELS_ACROSS = 3
_MOST_RANKED = 20
_INDEX_LABELS = {"mu_star": "Mean absolute effect", "total": "Total", "first_order": "Alone"}


def _looks() -> Any:
    """A colour and a dash for each line in turn."""
    colours = [colour for colour in style.SERIES if colour not in (GREY, style.YELLOW)]
    return cycle((colour, dash) for dash, colour in product(_DASHES, colours))


def _label(text: str) -> str:
    # matplotlib leaves a label that starts with an underscore out of the legend.
    return literal(f" {text}" if text.startswith("_") else text)[:80]


def _in_units(axis: Axis, metric: Metric, change: bool = False) -> None:
    def text(value: float, _: int) -> str:
        low, high = axis.get_view_interval()
        # Enough figures to tell neighbouring ticks apart.
        figures = 3 + max(0, int(np.log10(max(abs(low), abs(high)) / abs(high - low))))
        return literal(metric.text(round(value, 12), change, min(figures, 9)))

    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(text))


def _margins(rows: pl.DataFrame, middle: str = "mean") -> Any:
    reach = np.abs([rows[end].to_numpy() - rows[middle].to_numpy() for end in ("low", "high")])
    return np.nan_to_num(reach)


def _band(axes: Axes, days: Any, rows: Any, colour: str, dash: str, label: str = "") -> None:
    low, middle, high = rows
    axes.fill_between(days, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(days, middle, dash, color=colour, label=label, marker="o" if len(days) == 1 else "")


def fan_chart(monthly: pl.DataFrame, series: str, base: str) -> Chart:
    chart, metric, looks = new_chart(3.0), SERIES[series], _looks()
    levels, gaps = chart.subplots(1, 2)
    runs = {
        str(name): {
            seed: each[series] for (seed,), each in rows.group_by("seed", maintain_order=True)
        }
        for (name,), rows in monthly.group_by("scenario", maintain_order=True)
    }
    days = [style.day_number(day) for day in monthly["month"].unique(maintain_order=True)]
    for name, by_seed in runs.items():
        colour, dash = (GREY, "-") if name == base else next(looks)
        fan = np.percentile(list(by_seed.values()), _FAN_PERCENTILES, axis=0)
        days = days[: fan.shape[1]]
        _band(levels, days, fan, colour, dash, _label(name))
        both = [seed for seed in by_seed if seed in runs.get(base, {})]
        if name != base and both:
            change = changes(*([runs[each][seed] for seed in both] for each in (base, name)))
            mean, low, high = np.array([astuple(estimate(month)) for month in change.T], float).T
            _band(gaps, days, (low, mean, high), colour, dash)
    gaps.axhline(0, color=GREY, linewidth=0.8)
    for axes, title in ((levels, metric.label), (gaps, "Difference from the base")):
        style.dates_along(tidy(axes), 5).set_title(title, loc="left", fontsize="medium")
        _in_units(axes.yaxis, metric, change=axes is gaps)
        if len(days) == 1:  # or matplotlib would span four years
            axes.set_xlim(days[0] - 45, days[0] + 45)
    return style.with_legend(chart, 3 if max(map(len, runs), default=0) < 30 else 1)


def groups_chart(
    groups: pl.DataFrame, measures: Mapping[str, Metric], names: Mapping[str, str]
) -> Chart:
    variants = groups.partition_by("scenario")
    chart = new_chart(1.2 + len(names) * (0.2 + 0.07 * len(variants)))
    panels = chart.subplots(1, len(measures), sharey=True)
    for axes, (measure, metric) in zip(panels, measures.items(), strict=True):
        for number, (variant, (colour, _)) in enumerate(zip(variants, _looks(), strict=False)):
            rows = variant.filter(measure=measure)
            offset = 0.7 * ((number + 0.5) / len(variants) - 0.5)
            axes.errorbar(
                rows["mean"].to_numpy(),
                np.arange(rows.height) + offset,
                xerr=_margins(rows),
                fmt=_MARKERS[number % 4],
                markersize=4,
                color=colour,
                label=_label(rows["scenario"][0]),
            )
        axes.axvline(0, color=GREY, linewidth=0.8)
        tidy(axes, "x").set_title(metric.label, loc="left", fontsize="medium")
        _in_units(axes.xaxis, metric, change=True)
        axes.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        axes.tick_params(axis="x", labelsize="small")
    panels[0].set_yticks(range(len(names)), list(names.values()))
    panels[0].invert_yaxis()
    return style.with_legend(chart, 3)


def _panels(keys: Sequence[str]) -> tuple[Chart, list[Axes]]:
    across = 2 if len(keys) == 4 else min(len(keys), _PANELS_ACROSS)
    down = -(-len(keys) // across)
    chart = new_chart(0.4 + 2.5 * down)
    panels = list(chart.subplots(down, across, sharey=True, squeeze=False).flat)
    for axes in panels[len(keys) :]:
        axes.remove()
    for axes, key in zip(panels, keys, strict=False):
        lines = textwrap.wrap(key.replace(".", ". "), 90 // across)
        tidy(axes).set_xlabel(literal("\n".join(lines).replace(". ", ".")), fontsize="small")
        axes.tick_params(axis="x", labelsize="small")
    return chart, panels[: len(keys)]


def _along(axes: Axes, values: pl.Series) -> Any:
    """Each value's place on the x axis. Words and dates stand side by side."""
    if values.dtype.is_numeric():
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=values.dtype.is_integer()))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        return values.to_numpy()
    texts = values.cast(pl.String).fill_null("not set").to_list()
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    shown = list(places)[:: 1 + len(places) // 20]
    turned: Any = {"rotation": 30, "ha": "right"} if sum(map(len, shown)) > 24 else {}
    axes.set_xticks([places[text] for text in shown], [literal(t[:30]) for t in shown], **turned)
    axes.set_xlim(-0.5, len(places) - 0.5)
    return np.array([places[text] for text in texts])


def response_chart(means: pl.DataFrame, keys: Sequence[str], metric: Metric, grid: bool) -> Chart:
    """A grid of two keys has one panel, with a line for each value of the second."""
    by_second = grid and len(keys) == 2 and means[keys[1]].n_unique() <= 6
    chart, panels = _panels(keys[:1] if by_second else keys)
    for axes, key in zip(panels, keys, strict=False):
        placed = means.with_columns(place=pl.Series(_along(axes, means[key]))).sort("place")
        joined = (by_second or (grid and len(keys) == 1)) and means[key].dtype.is_numeric()
        lines = placed.partition_by(keys[1]) if by_second else [placed]
        for number, (rows, (colour, _)) in enumerate(zip(lines, _looks(), strict=False)):
            value = rows[keys[1]].cast(pl.String)[0] if by_second else None
            axes.errorbar(
                rows["place"].to_numpy(),
                rows["mean"].to_numpy(),
                yerr=_margins(rows),
                fmt=_MARKERS[number % 4] + (_DASHES[number % 4] if joined else ""),
                markersize=4,
                elinewidth=0.8,
                color=colour,
                label=_label(f"{keys[1]} = {value}") if by_second else "",
                rasterized=rows.height > 1_000,
            )
    _in_units(panels[0].yaxis, metric)
    return style.with_legend(chart, 2) if by_second else chart


def ranked_chart(indices: pl.DataFrame, metric: Metric) -> Chart:
    shown = indices.filter(
        pl.col("index").is_in(list(_INDEX_LABELS)), pl.col("rank") <= _MOST_RANKED
    )
    kinds = shown.partition_by("index")
    chart = new_chart(1.0 + kinds[0].height * (0.2 + 0.12 * len(kinds)))
    axes, height = tidy(chart.subplots(), "x"), 0.7 / len(kinds)
    for number, (rows, colour) in enumerate(zip(kinds, (SKY, ORANGE), strict=False)):
        axes.barh(
            np.arange(rows.height) + (number - (len(kinds) - 1) / 2) * height,
            rows["value"].to_numpy(),
            height,
            xerr=_margins(rows, "value"),
            color=colour,
            ecolor=GREY,
            label=_INDEX_LABELS[rows["index"][0]],
        )
    axes.set_yticks(range(kinds[0].height), map(literal, kinds[0]["key"]), fontsize="small")
    axes.invert_yaxis()
    is_morris = len(kinds) == 1
    _in_units(axes.xaxis, metric if is_morris else Metric("Variance", "share"), change=is_morris)
    return style.with_legend(chart)


def search_chart(
    trials: pl.DataFrame, keys: Sequence[str], score: pl.Expr, metric: Metric | None
) -> Chart:
    """Each trial's score against its number and each key. Without a metric it is a loss."""
    chart, panels = _panels(["trial", *keys])
    scored = trials.drop_nulls("loss").with_columns(score=score)
    for axes, key in zip(panels, ["trial", *keys], strict=True):
        placed = scored.with_columns(place=pl.Series(_along(axes, scored[key])))
        within = placed.filter("within_limits")
        for rows, marker, colour, size, label in (
            (placed.filter(~pl.col("within_limits")), "x", GREY, 14, "Outside the limits"),
            (within, "o", BLUE, 14, "Trial"),
            (within.sort("loss", "trial").head(1), "*", ORANGE, 140, "Best"),
        ):
            if rows.height:
                axes.scatter(rows["place"], rows["score"], size, colour, marker=marker, label=label)
    if metric:
        _in_units(panels[0].yaxis, metric)
    elif (scored["score"] > 0).all():
        panels[0].set_yscale("log")
    return style.with_legend(chart)


def series_chart(
    days: Sequence[float], runs: Any, observed: Sequence[tuple[int, float]], metric: Metric
) -> Chart:
    chart = new_chart(2.8)
    axes = style.dates_along(tidy(chart.subplots()))
    fan = runs.min(axis=0), runs.mean(axis=0), runs.max(axis=0)
    _band(axes, days, fan, BLUE, "-", "Fitted model, on unused seeds")
    months, values = zip(*observed, strict=True)
    axes.plot([days[month] for month in months], values, "o", color=ORANGE, label="Observed")
    _in_units(axes.yaxis, metric)
    return style.with_legend(chart)
