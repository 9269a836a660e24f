"""The figures of the charts, from the run's own tables. Time is in days since the first."""

from collections.abc import Callable
from datetime import date
from typing import Any

import polars as pl
from matplotlib.ticker import MaxNLocator

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.units import KWH_PER_MWH
from city_sim.core.words import in_words, money, percent
from city_sim.results.plots.style import BLUE, RED
from city_sim.results.results import Results
from city_sim.scenario.keys.events import Blackout, Event, Incident, Lasting
from city_sim.scenario.scenario import setup_of

_MOST_YEAR_LABELS = 5
Series = tuple[str, str, pl.DataFrame]  # a label, a colour, and a frame of dates and values


def charts(results: Results, today: date) -> dict[str, Any]:
    days, start = results.grid_daily, results.scenario.start
    close = pl.col("month").dt.month_end()
    months, fifths = results.city_monthly, results.fifths_monthly

    def monthly(column: str) -> list[Series]:
        return [("", BLUE, months.select(close, column))]

    def power(column: str) -> pl.DataFrame:
        return days.select("date", pl.col(column) / KWH_PER_MWH)

    def burden(fifth: int) -> pl.DataFrame:
        return fifths.filter(fifth=fifth).select(close, "energy_burden")

    demand = [("asked", RED, power("demand_kwh")), ("got", BLUE, power("delivered_kwh"))]
    burdens = [("poorest", RED, burden(1)), ("richest", BLUE, burden(5))]
    budgets = [
        ("earn", BLUE, months.select(close, "household_income_usd")),
        ("spend", RED, months.select(close, "household_spending_usd")),
    ]
    drawn: list[tuple[str, Callable[[float], str], list[Series]]] = [
        ("Power, MWh a day", _number, demand),
        ("Dark homes", _number, [("", RED, days.select("date", "dark_homes"))]),
        ("Unemployment", percent, monthly("unemployment_rate")),
        ("Energy burden, by fifth", percent, burdens),
        ("All households, a month", money, budgets),
        ("Treasury", money, monthly("treasury_usd")),
    ]
    return {
        "charts": [_chart(*each, start) for each in drawn],
        "events": [_band(each, start, today) for each in setup_of(results.scenario).events],
        **_time_axis(start, today),
    }


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _chart(
    title: str, worded: Callable[[float], str], lines: list[Series], start: date
) -> dict[str, Any]:
    drawn = []
    for label, colour, frame in lines:
        dates, values = frame.fill_nan(None).drop_nulls().get_columns()
        days = (dates - start).dt.total_days() + 1  # a day's figure stands at its end
        latest = worded(values[-1]) if len(values) else ""
        line = {"label": label, "colour": colour, "latest": latest}
        drawn.append(line | {"days": days.to_list(), "values": values.to_list()})
    every: list[Any] = [value for line in drawn for value in line["values"]]
    most = max(every, default=0) or (1 if worded is not percent else 0.1)
    ticks = MaxNLocator(3, integer=most == 1).tick_values(min([0, *every]), most) if every else []
    labels = [{"value": float(each), "label": worded(each).replace(".0%", "%")} for each in ticks]
    return {"title": title, "lines": drawn, "ticks": labels}


def _time_axis(start: date, today: date) -> dict[str, Any]:
    """It lengthens a year at a time, so that the lines are seen to grow."""
    years = 1
    while add_months(start, years * MONTHS_PER_YEAR) < today:
        years += 1
    end = add_months(start, years * MONTHS_PER_YEAR)
    if years == 1:
        marks = {f"{on:%b}": on for on in (add_months(start, n) for n in range(0, 12, 3))}
    else:
        januaries = [date(year, 1, 1) for year in range(start.year, end.year + 1)]
        within = [on for on in januaries if start <= on < end]
        marks = {str(on.year): on for on in within[:: -(-len(within) // _MOST_YEAR_LABELS)]}
    dates = [{"label": label, "day": (on - start).days} for label, on in marks.items()]
    return {"days": (end - start).days, "dates": dates}


def _band(event: Event, start: date, today: date) -> dict[str, Any]:
    """As much of it as has been lived through."""
    ends = event.ends if isinstance(event, Incident | Blackout | Lasting) else event.on
    return {
        "label": f"{in_words(event.kind).capitalize()}, {event.on}",
        "first": (event.on - start).days,
        "last": (min(ends, today) - start).days,
    }
