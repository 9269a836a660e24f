"""The quick way to SVG, against matplotlib's own."""

import io
import re

import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from city_sim.results.plots.style import dates_along, new_chart, tidy
from city_sim.results.plots.svg import _QuickAxis, as_svg

TEXT = re.compile(r'<text[^>]*rotate\(\S+ (\S+) (\S+)\)"[^>]*>([^<]*)<')


def shared_dates(chart):
    for axes, top in zip(chart.subplots(2, sharex=True), (3, 7000), strict=True):
        tidy(dates_along(axes)).plot([20_000, 21_500], [-1, top])
        axes.set(ylabel="jobs", xlabel="year")


def offsets(chart):
    tidy(chart.subplots()).plot([1e7, 3e7], [2e9, 5e9])


def names_and_a_log_scale(chart):
    axes = tidy(chart.subplots(), "x")
    axes.barh(["a very long name for a bar", "short"], [3, 4000])
    axes.set(xscale="log", ylabel="line")
    axes.invert_yaxis()


def colour_bar(chart):
    axes = chart.subplots()
    chart.colorbar(axes.imshow([[0, 1], [2, 30]], aspect="auto"), label="days")


def made(fill):
    fill(chart := new_chart())
    return chart


def words_in(svg):
    found = TEXT.findall(svg.decode())
    return sorted((words, float(x), float(y)) for x, y, words in found)


@pytest.mark.parametrize("fill", [shared_dates, offsets, names_and_a_log_scale, colour_bar])
def test_every_word_is_where_matplotlib_puts_it(fill):
    with mpl.rc_context({"svg.fonttype": "none"}):
        made(fill).savefig(usual := io.BytesIO(), format="svg")
    expected, found = words_in(usual.getvalue()), words_in(as_svg(made(fill)))
    assert len(expected) > 2
    assert found == [pytest.approx(each, abs=0.5) for each in expected]


def test_marks_and_grid_lines_are_where_matplotlib_puts_them():
    def pixels(chart):
        chart.set_layout_engine("none")
        chart.savefig(picture := io.BytesIO(), format="png", dpi=72)
        return np.asarray(Image.open(picture).convert("L"), dtype=int)

    usual, quick = made(shared_dates), made(shared_dates)
    as_svg(quick)
    assert len(quick.findobj(_QuickAxis)) == 4
    for theirs, ours in zip(usual.axes, quick.axes, strict=True):
        theirs.set_position(ours.get_position())
        for axes in (theirs, ours):
            axes.set(xlabel="", ylabel="")
    assert np.abs(pixels(usual) - pixels(quick)).max() <= 1
