"""Jobs, sectors, households by income, and one company's books."""

import textwrap
from itertools import groupby
from typing import Any

import polars as pl
from matplotlib import colormaps

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import counted, money
from city_sim.results.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SECTOR_COLOURS,
    SMALLEST_POINTS,
    YELLOW,
    Chart,
    day_number,
    heading,
    is_narrow,
    literal,
    new_chart,
    new_panels,
    nothing_to_show,
    with_legend,
)
from city_sim.results.plots.timeline import as_percent, dollar_ticks, monthly, time_axes
from city_sim.results.results import Results
from city_sim.results.stories import company_history
from city_sim.scenario.scenario import setup_of

_FIFTHS = ("poorest fifth", "second", "middle", "fourth", "richest")


def jobs(results: Results) -> Chart:
    chart, city = new_chart(4.6), results.city_monthly
    count, rates = chart.subplots(2, sharex=True, height_ratios=[1, 1.4])
    monthly(time_axes(results, count, "jobs"), city, "employed", color=GREY, label="jobs")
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
    openings = pl.col("vacancies") / (pl.col("employed") + pl.col("unemployed")).clip(1)
    monthly(rates, city, openings, color=GREEN, label="openings")
    as_percent(rates)
    rates.set_ylim(bottom=0)
    return with_legend(chart)


def sector_cards(results: Results) -> Chart:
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


def who_is_hurt(results: Results) -> Chart:
    chart = new_chart(5.6)
    spending, months = pl.col("spending_usd"), results.city_monthly["month"]
    # The half-year before the first event, or else the second half of the first year.
    events = [event.on.replace(day=1) for event in setup_of(results.scenario).events]
    calm = months.filter(months < min(events)) if events else months.head(MONTHS_PER_YEAR)
    calm = calm.tail(MONTHS_PER_YEAR // 2) if len(calm) else months.head(1)
    usual = spending.filter(pl.col("month").is_in(calm.to_list())).mean()
    measures = {
        "Power and petrol, share of income": pl.col("energy_burden"),
        f"Spending, against the months to {calm[-1]:%b %Y}": spending / usual - 1,
        "Households missing a payment": pl.col("missing_payments") / pl.col("households"),
        "Dark hours in the month, a household": pl.col("dark_hours"),
    }
    panels = chart.subplots(2, 2, sharex=True).flat
    for axes, (title, measure) in zip(panels, measures.items(), strict=True):
        heading(time_axes(results, axes, most_ticks=6), title)
        for place, name in enumerate(_FIFTHS):
            fifth, colour = (
                results.fifths_monthly.filter(fifth=place + 1),
                colormaps["viridis"](place * 0.23),
            )
            monthly(axes, fifth, measure, color=colour, label=name, zorder=9 - place)
        if not title.startswith("Dark"):
            as_percent(axes)
        if not title.startswith("Spending"):
            axes.set_ylim(0, max(1 if title.startswith("Dark") else 0.01, axes.get_ylim()[1]))
    return with_legend(chart)


def company_ledger(results: Results, company_id: int) -> Chart:
    history, chart = company_history(results, company_id), new_chart(5.0)
    months = history.months
    if months.is_empty():
        nothing_to_show(chart.add_subplot(), history.title, "It has no closed month yet.")
        return chart
    books, staff, shares = chart.subplots(3, sharex=True, height_ratios=[2.2, 1, 1])
    for axes, unit in ((books, "a month"), (staff, "jobs"), (shares, "share got")):
        time_axes(results, axes, unit)
        for hard, run in groupby(
            months.select("month", "hard_to_reach").rows(), lambda row: row[1]
        ):
            days = [month for month, _ in run]
            if hard:
                span = day_number(days[0]), day_number(add_months(days[-1], 1))
                axes.axvspan(*span, color=YELLOW, alpha=0.45, lw=0, label="hard to reach")
    monthly(books, months, "revenue_usd", color=BLUE, label="sales")
    monthly(books, months, "wages_usd", color=ORANGE, label="wages")
    monthly(books, months, "profit_usd", color=GREEN, label="profit")
    books.axhline(0, color="black", lw=0.6)
    books.yaxis.set_major_formatter(dollar_ticks())
    monthly(staff, months, "jobs", color=GREY)
    staff.set_ylim(0, 1 + 1.1 * months["jobs"].to_numpy().max())
    monthly(shares, months, "power_share", color=PURPLE, label="power")
    monthly(shares, months, "worker_access", color="black", ls="--", label="workers arriving")
    shares.set_ylim(0, 1.08)
    as_percent(shares)
    shares.set_xlim(day_number(months["month"][0]), day_number(add_months(months["month"][-1], 1)))
    heading(books, history.title)
    return with_legend(chart)
