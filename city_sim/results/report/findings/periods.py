"""The stretches of a run that its sentences speak of."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.words import counted, month_span
from city_sim.results.run_tables import RunTables
from city_sim.scenario.keys.events import Blackout, Event, Incident, OpenRoad
from city_sim.scenario.scenario import setup_of
from city_sim.scenario.timeline import in_order


@dataclass(frozen=True)
class Months:
    """Whole months, each named by its first day."""

    first: date
    last: date

    @classmethod
    def of(cls, table: pl.DataFrame) -> Self:
        return cls(table["month"][0], table["month"][-1])

    @classmethod
    def last_year_of(cls, table: pl.DataFrame) -> Self:
        """The last twelve months that have rows, or all of them if there are fewer."""
        months = table["month"].unique().sort().tail(MONTHS_PER_YEAR)
        return cls(months[0], months[-1])

    def rows(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.filter(pl.col("month").is_between(self.first, self.last))

    def a_year_earlier(self) -> "Months":
        return Months(*(add_months(each, -MONTHS_PER_YEAR) for each in (self.first, self.last)))

    @property
    def during(self) -> str:
        """As an adverb: "in May 2028", or "from May to July 2028"."""
        return f"{'in' if self.first == self.last else 'from'} {self}"

    def __str__(self) -> str:
        return month_span(self.first, self.last)


def whole_run(results: RunTables) -> Months:
    return Months.of(results.city_monthly)


def first_year_of(results: RunTables, on: date, ends: date = date.max) -> Months:
    """The months that something touched, up to twelve and as far as the run goes."""
    first = on.replace(day=1)
    lasts = add_months(first, MONTHS_PER_YEAR - 1), (ends - timedelta(1)).replace(day=1)
    return Months(first, min(*lasts, whole_run(results).last))


def end_of_run(results: RunTables) -> date:
    """The day after the last month that closed."""
    return add_months(whole_run(results).last, 1)


def first_and_last_years(results: RunTables) -> list[Months]:
    """Neither, in a run too short to hold both."""
    months = results.city_monthly
    years = [months.head(MONTHS_PER_YEAR), months.tail(MONTHS_PER_YEAR)]
    return [*map(Months.of, years)] if months.height >= 2 * MONTHS_PER_YEAR else []


def closed_days(results: RunTables) -> pl.DataFrame:
    """`grid_daily` without the days of a month that is still open."""
    return results.grid_daily.filter(pl.col("date") < end_of_run(results))


def short_days(results: RunTables) -> pl.DataFrame:
    return closed_days(results).filter(pl.col("short_hours") > 0)


def past_events(results: RunTables) -> list[tuple[int, Event]]:
    """Those of the closed months as they applied, each with its place in the scenario's list."""
    end = end_of_run(results)
    return [each for each in in_order(setup_of(results.scenario)) if each[1].on < end]


def months_told(results: RunTables, grouped_on: date) -> Months:
    """To the end of the last incident, or a year past any other event; or else of the run."""
    run = whole_run(results)
    lasts = [
        (event.ends - timedelta(1)).replace(day=1)
        if isinstance(event, Incident)
        else first_year_of(results, event.on).last
        for _, event in past_events(results)
        if event.on >= grouped_on and not isinstance(event, OpenRoad)
    ]
    return Months(grouped_on.replace(day=1), min(run.last, max(lasts, default=run.last)))


def is_hourly(results: RunTables) -> bool:
    return setup_of(results.scenario).grid.resolution == "hourly"


def knows_hours(results: RunTables, days: pl.DataFrame) -> bool:
    """Whether all these days were lived by the hour, as a daily run lives a blackout's."""
    events = setup_of(results.scenario).events
    blackouts = [each for each in events if isinstance(each, Blackout) and each.share]
    return is_hourly(results) or all(
        any(each.on <= day < each.ends for each in blackouts) for day in days["date"]
    )


def in_months(rows: pl.DataFrame) -> str:
    """When the rows of a monthly table fell, though there may be gaps between them."""
    span = Months.of(rows)
    return span.during if rows.height == 1 else f"in {counted(rows.height, 'month')} {span.during}"


def day_span(first: date, last: date) -> str:
    return f"on {first}" if first == last else f"from {first} to {last}"
