"""The one style of every chart."""

import io
import math
from datetime import date
from typing import Any

import matplotlib as mpl
from matplotlib import dates as mdates
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, SKY, GREEN, YELLOW = "#0072B2", "#56B4E9", "#009E73", "#F0E442"
ORANGE, RED, PURPLE, GREY = "#E69F00", "#D55E00", "#CC79A7", "#555555"
PALE = "#DDDDDD"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GREY, YELLOW)  # for lines with no fixed colour
SOURCE_COLOURS = {
    "wind": SKY,
    "solar": YELLOW,
    "nuclear": PURPLE,
    "clean_firm": BLUE,
    "coal": GREY,
    "gas": RED,
    "imported": ORANGE,
    "battery": "#332288",
}
RUNG_COLOURS = {"civic": PURPLE, "homes": ORANGE, "shops": SKY, "industry": BLUE}
# No twelve colours can be told apart by everyone, so a sector's letter always goes with its own.
SECTOR_COLOURS = {
    "A": "#117733",
    "C": "#332288",
    "F": "#B8860B",
    "G": BLUE,
    "I": "#CC6677",
    "J": "#2A8F82",
    "K": "#882255",
    "L": "#80802A",
    "N": GREY,
    "P": "#AA4499",
    "Q": RED,
    "R": "#5588BB",
}
WIDTH_INCHES = 8.0
_LEGEND_CHARACTERS, _KEY_CHARACTERS = 104, 6  # that fit across a chart, and that a key takes


class Chart(Figure):
    """A figure that shows itself in a notebook, without pyplot."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


def new_chart(height_inches: float = 3.0, layout: Any = "constrained") -> Chart:
    return Chart(figsize=(WIDTH_INCHES, height_inches), layout=layout)


def tidy(axes: Axes, grid: Any = "y") -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color=PALE, linewidth=0.6)
    axes.set_axisbelow(True)
    return axes


def heading(axes: Axes, text: str) -> None:
    axes.set_title(literal(text), loc="left", fontsize=10)


def nothing_to_show(axes: Axes, title: str, why: str) -> None:
    heading(axes, title)
    axes.text(0, 0.5, why, color=GREY, va="center")
    axes.set_axis_off()


def with_legend(chart: Chart, columns: int = 9) -> Chart:
    """One legend above the chart, naming each label once."""
    keys = {
        name: handle
        for axes in chart.axes
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not keys:
        return chart
    rows = math.ceil(sum(len(name) + _KEY_CHARACTERS for name in keys) / _LEGEND_CHARACTERS)
    chart.legend(
        keys.values(),
        keys,
        loc="outside upper left",
        ncols=min(columns, math.ceil(len(keys) / rows)),
        frameon=False,
        columnspacing=1.0,
        handlelength=1.3,
    )
    return chart


def literal(text: str) -> str:
    """Text as it should be drawn: matplotlib reads what lies between dollar signs as maths."""
    return text.replace("$", r"\$")


def day_number(day: date) -> float:
    return float(mdates.date2num(day))  # type: ignore[no-untyped-call]


def dates_along(axes: Axes, most_ticks: int = 8) -> Axes:
    locator = mdates.AutoDateLocator(minticks=2, maxticks=most_ticks)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(
        mdates.ConciseDateFormatter(locator, show_offset=False)  # type: ignore[no-untyped-call]
    )
    return axes


def as_svg(chart: Figure) -> bytes:
    drawing = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "city_sim"}):  # the same chart gives the same bytes
        chart.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return drawing.getvalue()
