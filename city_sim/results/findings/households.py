"""Who is hurt: the same households, followed by their fifth of income before the first event."""

from collections.abc import Callable
from datetime import date

import polars as pl

from city_sim.core.words import listed, percent
from city_sim.results.findings.periods import Months, first_year_of, past_events, whole_run
from city_sim.results.ratios import energy_burden, mean, ratio
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.scenario.events import Incident

_FIFTHS = range(1, 6)
_Measure = Callable[[pl.DataFrame], float | None]


def who_is_hurt(results: Results) -> list[str]:
    table, months = results.cohorts_monthly, whole_run(results)
    if table.is_empty():  # a run stored by 0.1.0
        table, earlier = results.fifths_monthly, None
        how = (
            "This run did not follow households. Each month ranks them afresh into fifths by "
            "income, so one that loses its pay moves down."
        )
    else:
        grouped_on = table["grouped_on"][0]
        months = _months_told(results, grouped_on, Months.of(table))
        earlier = months.a_year_earlier()
        earlier = earlier if Months.of(table).first <= earlier.first < grouped_on else None
        how = f"The same households are followed, by their fifth of income on {grouped_on}."
    rows = months.rows(table)
    if not total(rows, "households"):
        return []

    def told(measure: _Measure, write: Callable[[float], str]) -> str:
        now = _by_fifth(rows, measure, write)
        if earlier is None:
            return now
        return f"{now} (a year earlier: {_by_fifth(earlier.rows(table), measure, write)})"

    said = [
        f"{how} Each list runs from the poorest fifth to the richest, and covers {months}.",
        f"Power and petrol, as a share of income: {told(energy_burden, percent)}.",
        f"Households missing a payment, in a mean month: {told(_missing_share, percent)}.",
    ]
    if rows["power_bill_usd"].null_count() < rows.height:
        said.append(f"Paid for power, a month: {told(_mean_of('power_bill_usd'), _usd)}.")
    if mean(rows, "dark_hours"):
        hours = told(_mean_of("dark_hours"), lambda hours: f"{hours:,.1f}")
        said.append(f"Hours in the dark, a month: {hours}.")
    if "left" in rows.columns:
        last = rows.filter(month=months.last)
        gone = _by_fifth(last, _share_gone, percent)
        said.append(f"Had left town or died by the end of {months.last:%B %Y}: {gone}.")
    return said


def _months_told(results: Results, grouped_on: date, held: Months) -> Months:
    """The first year of the event that they were grouped for, or else all that the table holds."""
    ends = [
        event.ends if isinstance(event, Incident) else date.max
        for _, event in past_events(results)
        if event.on == grouped_on
    ]
    if grouped_on == results.scenario.start and not ends:
        return held
    return first_year_of(results, grouped_on, max(ends, default=date.max))


def _by_fifth(rows: pl.DataFrame, measure: _Measure, write: Callable[[float], str]) -> str:
    values = (measure(rows.filter(fifth=fifth)) for fifth in _FIFTHS)
    return listed(["no figure" if value is None else write(value) for value in values])


def _missing_share(rows: pl.DataFrame) -> float | None:
    return ratio(total(rows, "missing_payments"), total(rows, "households"))


def _share_gone(rows: pl.DataFrame) -> float | None:
    return ratio(total(rows, "left"), total(rows, "left") + total(rows, "households"))


def _mean_of(column: str) -> _Measure:
    return lambda rows: mean(rows, column)


def _usd(usd: float) -> str:
    return f"${usd:,.0f}"
