"""The grid at a glance: one day, and one year with the outlook at its end."""

from datetime import date
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.errors import InputError
from city_sim.core.words import month_span, percent
from city_sim.results.plots.power import in_use
from city_sim.results.plots.style import (
    BLUE,
    GREEN,
    ORANGE,
    RED,
    RUNG_COLOURS,
    SUPPLY_COLOURS,
    Chart,
    heading,
    is_narrow,
    literal,
    new_chart,
    nothing_to_show,
    tidy,
    with_legend,
)
from city_sim.results.plots.timeline import as_thousands
from city_sim.results.quotes import recorded_quotes
from city_sim.results.run_tables import RunTables
from city_sim.scenario.scenario import setup_of

_SERVED = "#AAAAAA"  # a rung's own colour would read as a source in the legend


def today(results: RunTables, on: date | None) -> Chart:
    days = results.grid_daily
    chosen = days.tail(1) if on is None else days.filter(date=on)
    if chosen.is_empty():
        raise InputError(f"{on} is not in the run, from {days['date'][0]} to {days['date'][-1]}.")
    day = chosen.row(0, named=True)
    if is_narrow():
        chart = new_chart(5.6)
        panels = chart.subplot_mosaic("S;R;C", height_ratios=[1, 2.4, 1.8])
    else:
        chart = new_chart(3.9)
        panels = chart.subplot_mosaic("SSC;RR.", height_ratios=[1.3, 2.2])
    stack, rungs = panels["S"], panels["R"]
    fill = 0.72 if is_narrow() else 0.88  # the rungs' names take much of a phone's width
    rungs.sharex(stack)
    stack.tick_params(labelbottom=False)
    left = 0.0
    for name, colour in in_use(chosen, SUPPLY_COLOURS).items():
        stack.barh(
            "supply", day[f"{name}_kwh"], left=left, color=colour, label=name.replace("_", " ")
        )
        left += day[f"{name}_kwh"]
    if not left:
        stack.set_yticks([])
    stack.axvline(day["demand_kwh"], color="black", label="demand")
    headline, detail = _power_delivered(day)
    heading(stack, detail, fill)
    lines = stack.get_title("left").count("\n") + 1
    above: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    stack.annotate(headline, (0, 1), (0, 10 + 12 * lines), fontsize=13, weight="bold", **above)
    left = 0.0
    for name in RUNG_COLOURS:
        served, asked = day[f"{name}_kwh"], day[f"{name}_demand_kwh"]
        label = f"{name}, {percent(served / asked, 0)}" if asked else name
        rungs.barh(label, served, left=left, color=_SERVED)
        if served < asked * (1 - 1e-9):
            rungs.barh(
                label,
                asked - served,
                left=left + served,
                fill=False,
                hatch="///",
                ec=RED,
                label="not served",
            )
        left += asked
    rungs.invert_yaxis()
    who = "Who got it, in order" if is_narrow() else "Who got it, down the ladder"
    heading(rungs, f"{who}. Dark homes: {day['dark_homes']:,}", fill)
    rungs.set_xlabel("kWh")
    rungs.xaxis.set_major_formatter(EngFormatter(sep=""))
    for axes in (stack, rungs):
        tidy(axes, grid="x")
    _award_on(panels["C"], results, day["date"])
    return with_legend(chart)


def _power_delivered(day: dict[str, Any]) -> tuple[str, str]:
    """The page's headline, and the line below it."""
    delivered, demand = day["delivered_kwh"], day["demand_kwh"]
    if not demand:
        return "No power was asked for", str(day["date"])
    carbon = f", at {day['carbon_g_per_kwh']:.0f} g CO₂e per kWh" if delivered else ""
    return (
        f"Power delivered: {percent(delivered / demand)}",
        f"{day['date']}: {delivered:,.0f} of {demand:,.0f} kWh{carbon}",
    )


def _award_on(axes: Axes, results: RunTables, on: date) -> None:
    """The award as it stood that evening: it is judged only when a month closes."""
    closed = results.grid_monthly.filter(pl.col("month").dt.month_end() <= on)
    if closed.is_empty():
        return nothing_to_show(axes, "Clean Current: no file", "No month has closed yet.")
    energy = setup_of(results.scenario).params["energy"]
    return _clean_current(axes, closed.row(-1, named=True), energy)


def year(results: RunTables, number: int | None) -> Chart:
    months = results.grid_monthly
    months = (
        months.tail(MONTHS_PER_YEAR)
        if number is None
        else months.filter(pl.col("month").dt.year() == number)
    )
    if months.is_empty():
        raise InputError(f"No month of {number} has closed in this run.")
    if is_narrow():
        chart = new_chart(7.4)
        panels = chart.subplot_mosaic("Y;J;Q;C", height_ratios=[2.6, 0.6, 1.2, 1])
    else:
        chart = new_chart(5.6)
        panels = chart.subplot_mosaic("YYY;JQC", height_ratios=[1.7, 1])
    end, energy = months.row(-1, named=True), setup_of(results.scenario).params["energy"]
    _months(panels["Y"], results.grid_daily, months["month"])
    _january(panels["J"], end, energy["reserve_margin_bands"])
    _quotes(panels["Q"], recorded_quotes(results, end), end)
    _clean_current(panels["C"], end, energy)
    return with_legend(chart)


def _months(axes: Axes, days: pl.DataFrame, months: pl.Series) -> None:
    means = days.group_by(month=pl.col("date").dt.month_start()).agg(pl.col("^.*_kwh$").mean())
    means = means.filter(pl.col("month").is_in(months.to_list())).sort("month")
    names, bottom = [f"{month:%b}" for month in months], np.zeros(len(months))
    for name, colour in in_use(means, SUPPLY_COLOURS).items():
        axes.bar(
            names, means[f"{name}_kwh"], bottom=bottom, color=colour, label=name.replace("_", " ")
        )
        bottom += means[f"{name}_kwh"].to_numpy()
    axes.plot(names, means["demand_kwh"], "o-", color="black", lw=1, ms=4, label="demand")
    axes.plot(names, means["supply_kwh"], "--", color=BLUE, lw=1, label="could supply")
    axes.set_ylabel("kWh on a mean day")
    if is_narrow():
        axes.set_xticks(names[:: 1 + len(names) // 7])
    as_thousands(tidy(axes))
    heading(axes, month_span(months[0], months[-1]))


def _january(axes: Axes, end: dict[str, Any], bands: dict[str, float]) -> None:
    spare = end["january_spare"]
    if spare is None:
        return nothing_to_show(axes, "January spare", "Nothing draws power.")
    low, high = min(bands["tight"], spare) - 0.15, max(bands["comfortable"], spare) + 0.15
    edges = (low, bands["tight"], bands["comfortable"], high)
    for left, right, colour in zip(edges, edges[1:], (RED, ORANGE, GREEN), strict=False):
        axes.barh(0, right - left, left=left, color=colour, alpha=0.55, height=0.5)
    axes.plot(spare, 0.36, "v", color="black", ms=10)
    axes.set(yticks=[], ylim=(-0.3, 0.6), xlim=(low, high), xlabel="brownout | tight | comfortable")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right", "left"]].set_visible(False)
    return heading(axes, f"January spare by the day: {percent(spare, 0, signed=True)}")


def _quotes(axes: Axes, quotes: dict[str, tuple[float, float]], end: dict[str, Any]) -> None:
    if not quotes:
        why = "Fewer than two backup\nsources, so no choice."
        if end["cheapest_quote_usd"] is not None:
            why = "This run's were not\nworked out by the hour."
        return nothing_to_show(axes, "Backup quotes", why)
    costs = [usd for usd, _ in quotes.values()]
    labels = [literal(f"${usd:,.0f}\n{grams:.0f} g/kWh") for usd, grams in quotes.values()]
    axes.bar_label(
        axes.bar([f"{order}\nfirst" for order in quotes], costs, color=[ORANGE, GREEN]),
        labels,
        fontsize=9,
    )
    axes.set(yticks=[], ylim=(0, 1.8 * max(costs) or 1))
    axes.spines[["top", "right", "left"]].set_visible(False)
    return heading(axes, "Backup on a January day")


def _clean_current(axes: Axes, end: dict[str, Any], energy: dict[str, Any]) -> None:
    lacking = end["award_held_back_by"].split(", ")
    residents, grams, share = (
        energy[f"clean_current_{name}"]
        for name in ("residents", "carbon_g_per_kwh", "delivered_share")
    )
    tests = {
        "months": f"{end['award_months']} of {MONTHS_PER_YEAR} months",
        "residents": f"{int(end['award_residents']):,} of {residents:,} residents",
        "carbon": f"{end['award_g_per_kwh']:.1f} g/kWh, at most {grams:g}",
        "delivery": f"{percent(end['award_delivered_share'])} lit, at least {share * 100:g}%",
    }
    for place, (name, text) in enumerate(tests.items()):
        mark, colour = ("✗", RED) if name in lacking else ("✓", GREEN)
        if end["award_status"] == "won":
            mark = "·"  # an award is kept, whatever the figures do afterwards
        axes.text(0, 0.8 - place * 0.24, mark, color=colour, fontsize=12, fontweight="bold")
        axes.text(0.1, 0.8 - place * 0.24, text, fontsize=9)
    axes.set_axis_off()
    heading(axes, f"Clean Current: {end['award_status'].replace('_', ' ')}")
