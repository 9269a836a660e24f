"""The one style of every chart, at its usual width and at a phone's."""

import io
import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import dates as mdates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from city_sim.core.words import FIFTH_NAMES

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, SKY, GREEN, YELLOW = "#0072B2", "#56B4E9", "#009E73", "#F0E442"
ORANGE, RED, PURPLE, GREY = "#E69F00", "#D55E00", "#CC79A7", "#555555"
PALE = "#DDDDDD"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GREY, YELLOW)  # for lines with no fixed colour
SOURCE_COLOURS = {
    "rooftop": "#B8860B",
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
SUPPLY_COLOURS = SOURCE_COLOURS | {"exported": GREEN}
FIFTH_COLOURS = {
    f"{name} fifth" if place == 0 else name: mpl.colormaps["viridis"](place * 0.23)
    for place, name in enumerate(FIFTH_NAMES)
}
WIDTH_INCHES, NARROW_INCHES = 8.0, 4.0
SMALLEST_POINTS = 9  # which is 11 px when a narrow chart fills a screen 390 px wide
_CHARACTERS_PER_INCH, _KEY_CHARACTERS = 13, 5  # the second is the room that a legend's key takes
_NARROW = ContextVar("narrow", default=False)


class Chart(Figure):
    """A figure that shows itself in a notebook, without pyplot."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


@contextmanager
def narrow() -> Iterator[None]:
    """Charts that are made and saved inside this are laid out for a phone."""
    before = _NARROW.set(True)
    try:
        with mpl.rc_context({"font.size": SMALLEST_POINTS}):
            yield
    finally:
        _NARROW.reset(before)


def is_narrow() -> bool:
    return _NARROW.get()


def new_chart(height_inches: float = 3.0) -> Chart:
    width = NARROW_INCHES if is_narrow() else WIDTH_INCHES
    return Chart(figsize=(width, height_inches), layout="constrained")


def new_panels(
    count: int, across: int, row_inches: float, narrow_across: int = 1, **shared: Any
) -> tuple[Chart, list[Axes]]:
    """A chart of like panels, with fewer to a row on a phone. `shared` is `sharex` or `sharey`."""
    across = min(count, narrow_across if is_narrow() else across)
    down = math.ceil(count / across)
    chart = new_chart(0.5 + row_inches * down)
    panels = list(chart.subplots(down, across, squeeze=False, **shared).flat)
    for spare in panels[count:]:
        spare.remove()
    return chart, panels[:count]


def tidy(axes: Axes, grid: Any = "y") -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color=PALE, linewidth=0.6)
    axes.set_axisbelow(True)
    return axes


def heading(axes: Axes, text: str, fill: float = 0.88) -> None:
    """A panel's title, wrapped. `fill` is how much of its columns the panel itself takes up."""
    place = axes.get_subplotspec()
    share = len(place.colspan) / place.get_gridspec().ncols if place else 1
    room = round(fill * share * _characters_across())
    axes.set_title(literal(textwrap.fill(text, room)), loc="left", fontsize="medium", y=1)


def _characters_across() -> int:
    return round(_CHARACTERS_PER_INCH * (NARROW_INCHES if is_narrow() else WIDTH_INCHES))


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
    room = _characters_across()
    names = [textwrap.fill(name, room - _KEY_CHARACTERS) for name in keys]
    columns = next(
        (count for count in range(columns, 1, -1) if _legend_characters(names, count) <= room), 1
    )
    rows = math.ceil(len(names) / columns)
    chart.set_figheight(chart.get_figheight() + 0.19 * (rows - 1))  # so the panels keep their room
    chart.legend(
        keys.values(),
        names,
        loc="outside upper left",
        ncols=math.ceil(len(names) / rows),
        frameon=False,
        columnspacing=1.0,
        handlelength=1.3,
    )
    return chart


def _legend_characters(names: list[str], columns: int) -> int:
    """matplotlib fills a legend column by column, and each is as wide as its longest name."""
    lengths = np.array_split([len(name) for name in names], min(columns, len(names)))
    return sum(int(column.max()) + _KEY_CHARACTERS for column in lengths)


def literal(text: str) -> str:
    """Text as it should be drawn: matplotlib reads what lies between dollar signs as maths."""
    return text.replace("$", r"\$")


def day_number(day: date) -> float:
    return float(mdates.date2num(day))  # type: ignore[no-untyped-call]


def day_numbers(days: Sequence[date]) -> NDArray[np.float64]:
    return np.asarray(mdates.date2num(days))  # type: ignore[no-untyped-call]


def dates_along(axes: Axes, most_ticks: int = 8) -> Axes:
    most_ticks = min(most_ticks, 6) if is_narrow() else most_ticks
    locator = mdates.AutoDateLocator(minticks=2, maxticks=most_ticks)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(
        mdates.ConciseDateFormatter(locator, show_offset=False)  # type: ignore[no-untyped-call]
    )
    return axes
