"""Jobs, sectors, and households by income."""

import textwrap
from typing import Any

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import counted, money
from city_sim.results.plots.style import (
    BLUE,
    FIFTH_COLOURS,
    GREEN,
    GREY,
    ORANGE,
    SECTOR_COLOURS,
    SMALLEST_POINTS,
    Chart,
    day_number,
    heading,
    is_narrow,
    literal,
    new_chart,
    new_panels,
    with_legend,
)
from city_sim.results.plots.timeline import as_percent, monthly, time_axes
from city_sim.results.run_tables import RunTables
from city_sim.results.tables.ratios import burden, with_town_jobs

_DRIFT = "Such groups drift towards the middle, with or without an event."


def _share(column: str, whole: pl.Expr) -> pl.Expr:
    return pl.when(whole > 0).then(pl.col(column) / whole)


def jobs(results: RunTables) -> Chart:
    chart, city = new_chart(4.6), results.city_monthly
    count, rates = chart.subplots(2, sharex=True, height_ratios=[1, 1.4])
    time_axes(results, count, "jobs")
    monthly(count, with_town_jobs(city), "jobs", color=GREY, label="jobs")
    if city["working_outside"].sum():
        monthly(count, city, "employed", color=GREY, linestyle="--", label="with jobs outside town")
    time_axes(results, rates, "share of the labour force")
    monthly(rates, city, "unemployment_rate", color=BLUE, label="unemployed")
    monthly(
        rates,
        city,
        "broad_unemployment_rate",
        color=ORANGE,
        label="with the discouraged",
        zorder=0.9,
    )
    openings = _share("vacancies", pl.col("employed") + pl.col("unemployed"))
    monthly(rates, city, openings, color=GREEN, label="openings")
    as_percent(rates)
    rates.set_ylim(bottom=0)
    return with_legend(chart)


def sector_cards(results: RunTables) -> Chart:
    chart, panels = new_panels(len(SECTOR_NAMES), 3, 1.7, narrow_across=2, sharex=True)
    for axes, (letter, name) in zip(panels, SECTOR_NAMES.items(), strict=True):
        months, colour = results.sectors_monthly.filter(sector=letter), SECTOR_COLOURS[letter]
        monthly(time_axes(results, axes, most_ticks=4), months, "jobs", color=colour)
        last, sales = months.row(-1, named=True), months["revenue_usd"].tail(MONTHS_PER_YEAR)
        facts = [counted(last["companies"], "employer")]
        if sales.sum():
            facts.append(f"{money(sales.to_numpy().mean())} a month")
        # A phone's card has room for two or three words to a line.
        lines = facts if is_narrow() else [", ".join(facts)]
        name = textwrap.fill(name, 15) if is_narrow() else name
        badge = {"boxstyle": "square,pad=0.3", "fc": colour, "lw": 0}
        at: Any = {"xy": (0, 1), "xycoords": "axes fraction", "textcoords": "offset points"}
        at["fontsize"], above = SMALLEST_POINTS, 7 + 11 * len(lines)
        axes.annotate(letter, xytext=(-14, above), color="white", weight="bold", bbox=badge, **at)
        axes.annotate(name, xytext=(0, above), weight="bold", **at)
        axes.annotate(literal("\n".join(lines)), xytext=(0, 6), color=GREY, **at)
        axes.locator_params("y", nbins=3, integer=True)
        axes.set_ylim(0, 1 + 1.15 * months["jobs"].to_numpy().max())
        axes.tick_params(labelsize=SMALLEST_POINTS)
    chart.supylabel("jobs", fontsize=10)
    return with_legend(chart)


def who_is_hurt(results: RunTables) -> Chart:
    """Follows the cohorts. A run folder from 0.1.0 has only the fifths of each month."""
    table = results.cohorts_monthly
    if table.is_empty():
        table, grouped_on = results.fifths_monthly, results.scenario.start
        who = "Fifths by income, ranked afresh each month."
    else:
        grouped_on = table["grouped_on"][0]
        who = f"The same households, by income on {grouped_on.day} {grouped_on:%b %Y}. {_DRIFT}"
    months = table["month"].unique().sort()
    before = months.filter(months < grouped_on.replace(day=1))
    # With nothing before the grouping, later months could already hold the shock.
    calm = before if len(before) else months.head(1)
    usual_spending = pl.col("spending_usd").filter(pl.col("month").is_in(calm.to_list())).mean()
    period = " to ".join(dict.fromkeys(f"{month:%b %Y}" for month in (calm[0], calm[-1])))
    spending = f"Spending, against {period}"
    energy = burden(pl.col("energy_usd"), pl.col("income_usd"))
    if table.filter(energy.is_null(), pl.col("households") > 0).height:
        who += " A gap is a month whose income did not cover home energy and petrol."
    dark = "Dark hours in the month, a household"
    measures = {
        "Home energy and petrol, share of income": energy,
        spending: _share("spending_usd", usual_spending) - 1,
        "Households missing a payment": _share("missing_payments", pl.col("households")),
    }
    if table["dark_hours"].sum() or "left" not in table.columns:
        measures[dark] = pl.col("dark_hours")
    else:
        gone = _share("left", pl.col("left") + pl.col("households"))
        since = pl.col("month") >= grouped_on.replace(day=1)
        measures[f"Gone since {grouped_on:%b %Y}, for any reason"] = pl.when(since).then(gone)
    chart, panels = new_panels(len(measures), 2, 1.9 if is_narrow() else 2.6, sharex=True)
    for axes, (title, measure) in zip(panels, measures.items(), strict=True):
        heading(time_axes(results, axes, most_ticks=6), title)
        axes.set_xlim(left=day_number(months[0]))
        for place, (name, colour) in enumerate(FIFTH_COLOURS.items()):
            fifth = table.filter(fifth=place + 1)
            monthly(axes, fifth, measure, color=colour, label=name, zorder=9 - place)
        if title != dark:
            as_percent(axes)
        if title != spending:
            axes.set_ylim(0, max(1 if title == dark else 0.01, axes.get_ylim()[1]))
    chart.supxlabel(
        textwrap.fill(who, 52 if is_narrow() else 120), fontsize=SMALLEST_POINTS, color=GREY
    )
    return with_legend(chart)
