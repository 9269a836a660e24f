"""Turns a chart into SVG for a page, in about half the time that `savefig` takes.

`savefig` spends most of that time on ticks. It makes six artists for each, and works them all out
again for every spine and label, in each pass of the layout. It also measures each word anew for
each figure.
"""

import io
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis, XAxis
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox

_POINTS_PER_INCH = 72  # SVG is drawn in points, so below a pixel is a point
_OFFSET_GAP_POINTS = 3
_SETTINGS: Any = {"svg.hashsalt": "city_sim", "svg.fonttype": "none"}
_Ticks = dict[float, str]  # the label at each place


def as_svg(chart: Figure) -> bytes:
    """Uses the chart up. Like charts give the same bytes, and their text stays text."""
    ticks_in_view = cache(_ticks_in_view)
    for axes in chart.axes:
        for axis in (axes.xaxis, axes.yaxis):
            has_minor_ticks = not isinstance(axis.get_minor_locator(), NullLocator)
            if axes.axison and axis.get_visible() and not has_minor_ticks:
                axes.add_artist(_QuickAxis(axis, ticks_in_view))
                axis.set_visible(False)
        axes.spines[:].set_in_layout(False)
    drawing, image_dpi = io.StringIO(), chart.dpi
    chart.set_dpi(_POINTS_PER_INCH)
    with mpl.rc_context(_SETTINGS):
        canvas = _Canvas(chart, drawing, image_dpi)
        chart.draw(canvas.get_renderer())
        canvas.get_renderer().finalize()
    return drawing.getvalue().encode()


class _Renderer(RendererSVG):
    """Remembers the size of a word from one chart to the next."""

    get_text_width_height_descent: Any = staticmethod(
        lru_cache(4096)(text_to_path.get_text_width_height_descent)
    )


class _Canvas(FigureCanvasBase):
    """Has the layout measure text with the renderer that will draw it."""

    def __init__(self, chart: Figure, drawing: io.StringIO, image_dpi: float) -> None:
        super().__init__(chart)
        width, height = chart.get_size_inches()
        size, facts = (width * chart.dpi, height * chart.dpi), {"Date": None, "Creator": None}
        vectors = _Renderer(*size, drawing, image_dpi=image_dpi, metadata=facts)  # type: ignore[no-untyped-call]
        self._renderer = MixedModeRenderer(chart, width, height, image_dpi, vectors)  # type: ignore[no-untyped-call]

    def get_renderer(self) -> Any:
        return self._renderer


def _ticks_in_view(axis: Axis, _room: int) -> tuple[_Ticks, str]:
    """With their offset. They change only when the layout changes the room for them."""
    places, formatter = list(axis.get_majorticklocs()), axis.get_major_formatter()
    ticks = zip(places, formatter.format_ticks(places), strict=True)
    low, high = sorted(axis.get_view_interval())
    slack = (high - low) * 1e-10
    in_view = {place: label for place, label in ticks if low - slack <= place <= high + slack}
    return in_view, formatter.get_offset()


class _QuickAxis(Artist):
    """Stands in for an axis whose ticks all look alike, and draws them all with its first."""

    def __init__(self, axis: Axis, ticks_in_view: Callable[..., tuple[_Ticks, str]]) -> None:
        super().__init__()
        self._axis, self._tick = axis, axis.get_major_ticks(1)[0]
        self._is_x, self._ticks_in_view = isinstance(axis, XAxis), ticks_in_view
        self.set_zorder(axis.get_zorder())
        self.set_clip_on(False)  # or the layout would pass it by

    def get_window_extent(self, renderer: Any = None) -> Bbox:
        ticks = self._with_tick_labels(self._ticks(), renderer)
        boxes = [ticks, *(text.get_window_extent(renderer) for text in self._titles(ticks))]
        if self._axis.label.get_text():  # more margin at its ends would not help a long one fit
            along = "intervalx" if self._is_x else "intervaly"
            setattr(boxes[1], along, getattr(ticks, along))
        return Bbox.union(boxes)

    def draw(self, renderer: Any) -> None:
        ticks, tick = self._ticks(), self._tick
        places = list(ticks)
        # The grid is one line, with a gap before each tick's part of it.
        grid = np.repeat(places, 3), np.tile([0, 1, np.nan], len(places))
        near, far = (places, np.zeros(len(places))), (places, np.ones(len(places)))
        for line, points in ((tick.gridline, grid), (tick.tick1line, near), (tick.tick2line, far)):
            if places and line.get_visible():
                line.set_data(*(points if self._is_x else points[::-1]))
                line.draw(renderer)
        for label in self._tick_labels(ticks):
            label.draw(renderer)
        if self._axis.label.get_text() or self._axis.offsetText.get_text():
            for text in self._titles(self._with_tick_labels(ticks, renderer)):
                text.draw(renderer)

    def _ticks(self) -> _Ticks:
        """Also sets the offset, such as "1e6", that goes with them."""
        owner = self._axis.get_major_locator().axis  # one of the panels that share these ticks
        assert isinstance(owner, Axis)
        ticks, offset = self._ticks_in_view(owner, owner.get_tick_space())
        self._axis.offsetText.set_text(offset)
        return ticks

    def _tick_labels(self, ticks: _Ticks) -> Iterator[Text]:
        for label in (self._tick.label1, self._tick.label2):
            for place, words in ticks.items() if label.get_visible() else ():
                (label.set_x if self._is_x else label.set_y)(place)
                label.set_text(words)
                yield label

    def _with_tick_labels(self, ticks: _Ticks, renderer: Any) -> Bbox:
        """The box round the panel, this axis's marks and their labels."""
        panel = self._axis.axes.bbox.frozen()
        if ticks and self._tick.tick1line.get_visible():
            panel.p0[int(self._is_x)] -= self._tick.get_tick_padding()
        labels = self._tick_labels(ticks)
        return Bbox.union([panel, *(label.get_window_extent(renderer) for label in labels)])

    def _titles(self, ticks: Bbox) -> list[Text]:
        """The axis's label and then its offset, if it has them, placed clear of that box."""
        axis, gap = self._axis, self._axis.labelpad
        edges = {"left": ticks.x0 - gap, "right": ticks.x1 + gap}
        edges |= {"bottom": ticks.y0 - gap, "top": ticks.y1 + gap}
        (axis.label.set_y if self._is_x else axis.label.set_x)(edges[axis.get_label_position()])
        above, below = axis.axes.bbox.y1 + _OFFSET_GAP_POINTS, ticks.y0 - _OFFSET_GAP_POINTS
        axis.offsetText.set_y(below if self._is_x else above)
        return [text for text in (axis.label, axis.offsetText) if text.get_text()]
