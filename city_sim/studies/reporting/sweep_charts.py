"""The charts of a study that varies keys: a sweep, or a calibration's search."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from city_sim.results.plots import style
from city_sim.results.plots.style import BLUE, GREY, ORANGE, SKY, Chart, literal, new_chart, tidy
from city_sim.studies.metrics import Metric
from city_sim.studies.reporting.charts import (
    DASHES,
    MARKERS,
    in_units,
    legend_label,
    line_styles,
    margins,
)
from city_sim.studies.reporting.wording.inputs import heading_of, value_text

_PANELS_ACROSS = 3
_MOST_RANKED = 20
_INDEX_LABELS = {"mu_star": "Mean absolute effect", "total": "Total", "first_order": "Alone"}
Labels = Mapping[str, str]  # each key to draw, in words


def _panels(labels: Labels) -> tuple[Chart, list[Axes]]:
    across = 2 if len(labels) == 4 else min(len(labels), _PANELS_ACROSS)
    chart, panels = style.new_panels(len(labels), across, 2.4, sharey=True)
    room = 45 if style.is_narrow() else 90 // across
    for axes, label in zip(panels, labels.values(), strict=True):
        tidy(axes).set_xlabel(literal(textwrap.fill(heading_of(label), room)))
    return chart, panels


def _along(axes: Axes, values: pl.Series) -> Any:
    """Each value's place on the x axis. Words and dates stand side by side."""

    def text(value: Any) -> str:
        return literal(value_text(values.name, value, brief=True))

    if values.dtype.is_numeric():
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=values.dtype.is_integer()))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: text(round(value, 12))))
        return values.to_numpy()
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    shown = list(places)[:: 1 + len(places) // (12 if style.is_narrow() else 20)]
    texts = [
        text(value[:29] + "…" * (len(value) > 29) if isinstance(value, str) else value)
        for value in shown
    ]
    turned: Any = {"rotation": 35, "ha": "right"} if sum(map(len, texts)) > 24 else {}
    axes.set_xticks([places[value] for value in shown], texts, **turned)
    axes.set_xlim(-0.5, len(places) - 0.5)
    return np.array([places[value] for value in values])


def response_chart(means: pl.DataFrame, labels: Labels, metric: Metric, grid: bool) -> Chart:
    """A grid of two keys has one panel, with a line for each value of the second."""
    keys = list(labels)
    by_second = grid and len(keys) == 2 and means[keys[1]].n_unique() <= 6
    chart, panels = _panels({keys[0]: labels[keys[0]]} if by_second else labels)
    for axes, key in zip(panels, keys, strict=False):
        placed = means.with_columns(place=pl.Series(_along(axes, means[key]))).sort("place")
        joined = (by_second or (grid and len(keys) == 1)) and means[key].dtype.is_numeric()
        lines = placed.partition_by(keys[1]) if by_second else [placed]
        for number, (rows, (colour, _)) in enumerate(zip(lines, line_styles(), strict=False)):
            second = keys[-1]
            name = f"{heading_of(labels[second])}: {value_text(second, rows[second][0], True)}"
            axes.errorbar(
                rows["place"].to_numpy(),
                rows["mean"].to_numpy(),
                yerr=margins(rows),
                fmt=MARKERS[number % 4] + (DASHES[number % 4] if joined else ""),
                markersize=4,
                elinewidth=0.8,
                color=colour,
                label=legend_label(name) if by_second else "",
                rasterized=rows.height > 1_000,
            )
    in_units(panels[0].yaxis, metric)
    return style.with_legend(chart, 2) if by_second else chart


def ranked_chart(indices: pl.DataFrame, metric: Metric, labels: Labels) -> Chart:
    shown = indices.filter(
        pl.col("index").is_in(list(_INDEX_LABELS)), pl.col("rank") <= _MOST_RANKED
    )
    kinds = shown.partition_by("index")
    chart = new_chart(1.0 + kinds[0].height * (0.3 + 0.12 * len(kinds)))
    axes, height = tidy(chart.subplots(), "x"), 0.7 / len(kinds)
    for number, (rows, colour) in enumerate(zip(kinds, (SKY, ORANGE), strict=False)):
        axes.barh(
            np.arange(rows.height) + (number - (len(kinds) - 1) / 2) * height,
            rows["value"].to_numpy(),
            height,
            xerr=margins(rows, "value"),
            color=colour,
            ecolor=GREY,
            label=_INDEX_LABELS[rows["index"][0]],
        )
    room = 22 if style.is_narrow() else 40
    names = [literal(textwrap.fill(heading_of(labels[key]), room)) for key in kinds[0]["key"]]
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    is_morris = len(kinds) == 1
    in_units(axes.xaxis, metric if is_morris else Metric("Variance", "share"), change=is_morris)
    axes.xaxis.set_major_locator(MaxNLocator(2 if style.is_narrow() else 5))
    return style.with_legend(chart)


def search_chart(
    trials: pl.DataFrame, labels: Labels, score: pl.Expr, metric: Metric | None
) -> Chart:
    """Each trial's score against its number and each key. Without a metric it is a loss."""
    chart, panels = _panels({"trial": "trial", **labels})
    scored = trials.drop_nulls("loss").with_columns(score=score)
    for axes, key in zip(panels, ["trial", *labels], strict=True):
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
        in_units(panels[0].yaxis, metric)
    elif (scored["score"] > 0).all():
        panels[0].set_yscale("log")
    return style.with_legend(chart)
