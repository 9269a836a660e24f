"""Who is hurt: the same households, followed by their fifth of income before the first event."""

from collections.abc import Callable

import polars as pl

from city_sim.core.calendar import add_months
from city_sim.core.names import Rung, label
from city_sim.core.words import FIFTH_NAMES, counted, listed, percent
from city_sim.results.energy_answers import disconnections, going_without_share, power_billed_usd
from city_sim.results.report.findings.periods import (
    Months,
    months_told,
    short_days,
    whole_run,
)
from city_sim.results.report.findings.phrases import (
    Measure,
    by_fifth,
    customers_in_words,
    whole_usd,
)
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.results.tables.ratios import energy_burden, mean, ratio

_CLEAR_LEAD = 1.1
_DRIFT = (
    "Even with no event, fifths drift towards the middle, as some of the poorest were in a bad "
    'spell and some of the richest in a good one. So a change from "before" need not be an effect.'
)


def who_is_hurt(results: RunTables) -> list[str]:
    return [*_who_went_short(results), *_by_income(results)]


def _who_went_short(results: RunTables) -> list[str]:
    days = short_days(results)
    rungs = [label(rung) for rung in (Rung.INDUSTRY, Rung.SHOPS, Rung.HOMES, Rung.CIVIC)]
    asked = {rung: total(days, f"{rung}_demand_kwh") for rung in rungs}
    shares = {rung: 1 - total(days, f"{rung}_kwh") / kwh for rung, kwh in asked.items() if kwh}
    lost = [
        f"{percent(share, 0)} for {customers_in_words(rung)}"
        for rung, share in shares.items()
        if round(share, 9) > 0
    ]
    if not lost:
        return []
    spared = listed([customers_in_words(rung) for rung in shares if round(shares[rung], 9) <= 0])
    said = (
        f"On the {counted(days.height, 'day')} that fell short {whole_run(results).during}, the "
        f"share of demand that went unmet was {listed(lost)}."
    )
    return [f"{said} {spared.capitalize()} lost none." if spared else said]


def _by_income(results: RunTables) -> list[str]:
    table, months = results.cohorts_monthly, whole_run(results)
    if table.is_empty():  # a run stored by 0.1.0
        table, earlier = results.fifths_monthly, None
        how = (
            "This run did not follow households. Each month ranks them afresh into fifths by "
            "income, so one that loses its pay moves down."
        )
    else:
        grouped_on = table["grouped_on"][0]
        months = months_told(results, grouped_on)
        # The same months a year earlier, as far as they come before the grouping.
        earlier = months.a_year_earlier()
        earlier = Months(earlier.first, min(earlier.last, add_months(months.first, -1)))
        earlier = earlier if Months.of(table).first <= earlier.first else None
        how = f"The same households are followed, by their fifth of income on {grouped_on}."
    rows = months.rows(table)
    if not total(rows, "households"):
        return []

    def told(measure: Measure, write: Callable[[float], str]) -> str:
        now = by_fifth(rows, measure, write)
        if earlier is None:
            return now
        return f"{now} (before: {by_fifth(earlier.rows(table), measure, write)})"

    has_prices = not rows["real_income_usd"].is_null().all()
    before = f', and "before" is {earlier}' if earlier else ""
    said = [
        *_worst_off(rows, months),
        f"{how} Each list runs from the poorest fifth to the richest, where a small gap may be "
        f"chance. It covers {months}{before}.",
        f"Income after tax, a month: {told(_mean_of('income_usd'), whole_usd)}.",
        *[f"The same at usual prices: {told(_mean_of('real_income_usd'), whole_usd)}."]
        * has_prices,
        f"Home energy and petrol, as a share of income: {told(energy_burden, percent)}.",
        f"Households missing a payment, in a mean month: {told(_missing_share, percent)}.",
    ]
    if "power_arrears_monthly" in results.table_names:  # a missed bill is then still owed
        said.append(f"Billed for power, a month: {told(power_billed_usd, whole_usd)}.")
    elif rows["power_bill_usd"].null_count() < rows.height:
        said.append(f"Paid for power, a month: {told(_mean_of('power_bill_usd'), whole_usd)}.")
    if rows["going_without"].sum():
        said.append(
            "Households that lowered their bills by going cold or hot, in a mean month: "
            f"{told(going_without_share, percent)}."
        )
    if mean(rows, "dark_hours"):
        hours = told(_mean_of("dark_hours"), lambda hours: f"{hours:,.1f}")
        cause = " from outages" * bool(disconnections(results))
        said.append(f"Hours in the dark{cause}, a month: {hours}.")
    if "left" in rows.columns and months.first < months.last:
        last = rows.filter(month=months.last)
        gone = by_fifth(last, _share_gone, percent)
        said.append(f"Had left town or died before {months.last:%B %Y}: {gone}.")
    return [*said, _DRIFT] if earlier else said


def _worst_off(rows: pl.DataFrame, months: Months) -> list[str]:
    said = []
    if found := _clear_of_the_rest(rows, energy_burden):
        said.append(
            f"Energy weighed most on the {found[1]} fifth, taking {percent(found[0])} of its "
            f"income {months.during}."
        )
    if (found := _clear_of_the_rest(rows, _mean_of("dark_hours"))) and found[0] >= 1:
        said.append(f"The {found[1]} fifth spent longest in the dark {months.during}.")
    return said


def _clear_of_the_rest(rows: pl.DataFrame, measure: Measure) -> tuple[float, str] | None:
    """The highest value and its fifth's name, unless another comes close or has no figure."""
    values = {name: measure(rows.filter(fifth=fifth)) for fifth, name in enumerate(FIFTH_NAMES, 1)}
    known = sorted((value, name) for name, value in values.items() if value is not None)
    is_clear = len(known) == len(values) and known[-1][0] > _CLEAR_LEAD * known[-2][0]
    return known[-1] if is_clear else None


def _missing_share(rows: pl.DataFrame) -> float | None:
    return ratio(total(rows, "missing_payments"), total(rows, "households"))


def _share_gone(rows: pl.DataFrame) -> float | None:
    return ratio(total(rows, "left"), total(rows, "left") + total(rows, "households"))


def _mean_of(column: str) -> Measure:
    return lambda rows: mean(rows, column)
