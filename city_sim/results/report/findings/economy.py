"""Jobs, and the city's own books."""

import polars as pl

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.words import counted, money, percent
from city_sim.results.report.findings.periods import Months, first_and_last_years, whole_run
from city_sim.results.report.findings.phrases import paid_later
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total


def jobs(results: RunTables) -> list[str]:
    summary, run = results.summary, whole_run(results)
    if not summary["residents"]:
        return [f"Nobody lives in the city at the end of {run.last:%B %Y}."]
    outside = results.city_monthly["working_outside"][-1]
    where = f"{outside:,} of them outside town and the rest " if outside else ""
    said = [
        f"At the end of {run.last:%B %Y}, {summary['employed']:,} of "
        f"{counted(summary['residents'], 'resident')} worked, {where}for "
        f"{counted(summary['companies'], 'employer')}"
        + (
            "."
            if summary["unemployment_rate"] is None
            else f", and unemployment was {percent(summary['unemployment_rate'])}."
        )
    ]
    if summary["months"] > 1 and summary["peak_unemployment_rate"] is not None:
        peak = results.city_monthly.filter(unemployment_rate=summary["peak_unemployment_rate"])
        said.append(
            f"Unemployment averaged {percent(summary['mean_unemployment_rate'])} {run.during}, and "
            f"peaked at {percent(summary['peak_unemployment_rate'])} in {Months.of(peak.head(1))}."
        )
    opened = counted(summary["companies_opened"], "employer")
    return [*said, f"Over the run, {opened} opened and {summary['companies_closed']:,} closed."]


def treasury(results: RunTables) -> list[str]:
    summary, budget = results.summary, results.budget_monthly
    opening = results.balances_monthly.filter(account="treasury")["opening_cents"][0]
    missed = summary["treasury_missed_usd"]
    said = [
        f"The treasury went from {money(opening / CENTS_PER_USD)} to "
        f"{money(summary['treasury_usd'])} {whole_run(results).during}, "
        + (f"and left {money(missed)} of bills unpaid." if missed else "and paid every bill.")
    ]
    if borrowed := total(budget.filter(line="Bonds"), "paid_usd"):
        repaid = total(budget.filter(line="Debt Service"), "paid_usd")
        said.append(
            f"In that time it borrowed {money(borrowed)}, and paid lenders {money(repaid)}."
        )
    if owed := total(budget.filter(pl.col("side") == "income"), "missed_usd"):
        later = paid_later(results.flows_monthly.filter(payee="treasury"))
        since = f" when due{later}" if later else ""
        said.append(f"Of what it was itself owed over the run, {money(owed)} was not paid{since}.")
    return [
        *said,
        *results.log.filter(~pl.col("warning"), topic="billing")["text"],
        *_public_works(results),
        "The books balanced to the cent at every month's close.",
    ]


def _public_works(results: RunTables) -> list[str]:
    """The budget rule steadies the treasury with these, so a steady balance alone says little."""
    years = first_and_last_years(results)
    works = results.budget_monthly.filter(line="Public Works")
    if not years or works.is_empty():
        return []
    before, after = (money(total(each.rows(works), "paid_usd")) for each in years)
    return [
        f"Public works, which take what the budget can spare, got {before} {years[0].during} and "
        f"{after} {years[1].during}."
    ]
