"""What energy costs households, and what the peak and the outages came to."""

from collections.abc import Iterator

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.words import counted, listed, money, percent
from city_sim.results.energy_answers import (
    CLASSES,
    has_answers,
    home_energy_burden,
    home_energy_usd,
    table_of,
    whole_years,
)
from city_sim.results.report.findings.periods import (
    Months,
    is_hourly,
    knows_hours,
    months_told,
    short_days,
    whole_run,
)
from city_sim.results.report.findings.phrases import by_fifth, customers_in_words, whole_usd
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.scenario.scenario import setup_of


def bills_and_outages(results: RunTables) -> list[str]:
    if not has_answers(results):
        return []
    parts = (_bills, _high_burdens, _discounts, _disconnections, _peak, _outages)
    return [sentence for part in parts for sentence in part(results)]


def _bills(results: RunTables) -> Iterator[str]:
    table = results.cohorts_monthly
    months = months_told(results, table["grouped_on"][0])
    if total(rows := months.rows(table), "households"):
        bills = by_fifth(rows, home_energy_usd, whole_usd)
        yield (
            f"From the poorest fifth of households to the richest, power and heating bills in a "
            f"mean month {months.during} were {bills}. "
            f"As a share of income after tax that is {by_fifth(rows, home_energy_burden, percent)}."
        )


def _high_burdens(results: RunTables) -> Iterator[str]:
    burdens = table_of(results, "home_energy_monthly")
    last = None if burdens is None else whole_years(burdens).row(-1, named=True)
    if last and last["households"]:
        months = Months(add_months(last["month"], 1 - last["months"]), last["month"])
        high = (setup_of(results.scenario).rule("HomeEnergyBurden") or {})["high_burden"]
        part = " That is less than a year, so the season counts." * (
            last["months"] < MONTHS_PER_YEAR
        )
        yield (
            f"Those bills took over {high * 100:g}% of income before tax for "
            f"{percent(last['high_burden_share'], 0)} of households {months.during}, and "
            f"{percent(last['median_burden'])} for the middle one.{part}"
        )


def _discounts(results: RunTables) -> Iterator[str]:
    if (discounts := table_of(results, "power_discounts_monthly")) is None:
        return
    during, usd = Months.of(discounts).during, total(discounts, "discount_usd")
    if not usd:
        yield f"No household got the low-income discount {during}."
        return
    count = total(discounts, "households") / discounts["month"].n_unique()
    yield (
        f"The low-income discount took {money(usd)} off power bills {during}, for "
        f"{counted(round(count), 'household')} in a mean month."
    )


def _disconnections(results: RunTables) -> Iterator[str]:
    if (arrears := table_of(results, "power_arrears_monthly")) is None:
        return
    during = whole_run(results).during
    if not (count := total(arrears, "disconnections")):
        yield f"No home was disconnected for debt {during}."
        return
    poorest = total(arrears.filter(fifth=1), "disconnections")
    yield (
        f"Homes were disconnected for debt {counted(count, 'time')} {during}, {poorest:,} of them "
        "among those then in the poorest fifth."
    )


def _peak(results: RunTables) -> Iterator[str]:
    if (peaks := table_of(results, "peaks_monthly")) is not None:
        top = peaks.row(peaks["peak_mw"].arg_max() or 0, named=True)
        if top["peak_mw"]:
            on, mw = top["month"].replace(day=top["day"]), top["peak_mw"]
            size = f"{mw:,.0f}" if mw >= 100 else f"{mw:.3g}"
            yield f"Demand peaked at {size} MW, in the hour from {top['hour']}:00 on {on}."


def _outages(results: RunTables) -> Iterator[str]:
    if (outages := table_of(results, "outages_monthly")) is None:
        return
    summary = results.summary
    if not summary["short_days"]:
        yield (
            "No hour lost load."
            if is_hourly(results)
            else "No day lost load, but hours were not tested."
        )
        return
    costs = {name: total(outages.filter(customers=name), "cost_usd") for name in CLASSES}
    each = [f"{money(usd)} for {customers_in_words(name)}" for name, usd in costs.items() if usd]
    length = (
        f"in {counted(summary['lost_load_hours'], 'hour')}"
        if knows_hours(results, short_days(results))
        else f"on {counted(summary['short_days'], 'day')}"
    )
    yield f"Load was lost {length}." + bool(each) * (
        f" At the values that surveys put on lost load, that cost {listed(each, len(each))}. No "
        "such money changes hands here: the simulated loss is in the companies' own output."
    )
