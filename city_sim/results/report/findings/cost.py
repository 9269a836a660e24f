"""What the city's power cost, and what it emitted."""

from typing import Any

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.words import money, percent
from city_sim.energy.award import carbon_label
from city_sim.energy.grid.layouts import BACKUP_ORDERS
from city_sim.results.report.findings.periods import Months, closed_days, whole_run
from city_sim.results.results import Results
from city_sim.results.summary import backup_quotes, total
from city_sim.scenario.scenario import setup_of


def cost_and_carbon(results: Results) -> list[str]:
    end = results.grid_monthly.row(-1, named=True)
    energy = setup_of(results.scenario).params["energy"]
    return [
        _cost(results),
        _carbon(results, end, energy),
        *_last_january(results),
        *_quotes(results, end),
        _award(results, end, energy),
    ]


def _cost(results: Results) -> str:
    summary, run = results.summary, whole_run(results)
    years, odd_months = divmod(summary["months"], MONTHS_PER_YEAR)
    by_year = years > 1 and not odd_months  # part of a year would stretch one season over all
    imports, fuel, exports = (
        money(summary[name] / (years if by_year else 1))
        for name in ("import_cost_usd", "fuel_cost_usd", "export_revenue_usd")
    )
    said = (
        f"{'In a mean year' if by_year else 'In all'} {run.during}, imports cost {imports} and "
        f"fuel {fuel}, and exports earned {exports}."
    )
    bills = results.budget_monthly.filter(pl.col("line").is_in(["Power Imports", "Fuel Purchases"]))
    if missed := total(bills, "missed_usd"):
        said += f" Over the whole run, {money(missed)} of those costs went unpaid."
    return said


def _carbon(results: Results, end: dict[str, Any], energy: dict[str, Any]) -> str:
    summary, run = results.summary, whole_run(results)
    if not total(results.grid_monthly, "delivered_kwh"):
        return f"No power was delivered {run.during}, so it has no carbon."
    carbon = summary["carbon_g_per_kwh"]
    said = (
        f"Carbon averaged {carbon:.1f} g CO2e per kWh "
        f"({carbon_label(carbon, **energy['carbon_labels'])}) {run.during}, "
        f"{summary['carbon_tonnes']:,.0f} tonnes in all."
    )
    if end["carbon_label"] is None:
        return f"{said} No power was delivered in {run.last:%B %Y}."
    if summary["months"] > 1:
        last = f"{end['carbon_g_per_kwh']:.1f} g ({end['carbon_label']})"
        said += f" In {run.last:%B %Y} it was {last}."
    return said


def _last_january(results: Results) -> list[str]:
    month = results.grid_monthly.filter(pl.col("month").dt.month() == 1).tail(1)
    if month.is_empty() or not month["delivered_kwh"][0]:
        return []
    days = closed_days(results).filter(pl.col("date").dt.month_start() == month["month"][0])
    usd = (total(days, "import_cost_usd") + total(days, "fuel_cost_usd")) / days.height
    return [
        f"In {Months.of(month)}, imports and fuel cost ${usd:,.0f} on a mean day, and carbon was "
        f"{month['carbon_g_per_kwh'][0]:.0f} g per kWh."
    ]


def _quotes(results: Results, end: dict[str, Any]) -> list[str]:
    quotes = backup_quotes(results, end)
    if not quotes:
        return []
    each = "; ".join(
        f"{order} first, ${quotes[order][0]:,.0f} and {quotes[order][1]:.0f} g per kWh"
        for order in BACKUP_ORDERS
    )
    said = (
        f"As the city stands at the end of {end['month']:%B %Y}, the quotes for a January day "
        f"under each backup order are: {each}."
    )
    if total(results.grid_daily, "exported_kwh"):
        said += " A quote leaves out any fuel burned for export."
    if round(quotes["cheapest"][0]) > round(quotes["cleanest"][0]):
        said += (
            ' "Cheapest" is the dearer here: it runs the city\'s own coal and gas first, whatever '
            "they cost."
        )
    return [said]


def _award(results: Results, end: dict[str, Any], energy: dict[str, Any]) -> str:
    won = results.grid_monthly.filter(award_status="won").head(1)
    if won.height:
        return f"Clean Current was won at the end of {Months.of(won)}."
    if end["award_status"] == "no_file":
        return (
            "Clean Current: no file is open until the city passes "
            f"{energy['clean_current_file_residents']:,} residents."
        )
    reasons = {
        "months": f"only {end['award_months']} of {MONTHS_PER_YEAR} months on record",
        "residents": f"{end['award_residents']:,.0f} residents on average "
        f"(it needs {energy['clean_current_residents']:,})",
        "carbon": f"{end['award_g_per_kwh']:.1f} g per kWh "
        f"(it allows {energy['clean_current_carbon_g_per_kwh']:g})",
        "delivery": f"{percent(end['award_delivered_share'], 2)} of demand delivered "
        f"(it needs {energy['clean_current_delivered_share'] * 100:g}%)",
    }
    held_back = "; ".join(reasons[name] for name in end["award_held_back_by"].split(", "))
    judged = Months.of(results.grid_monthly.tail(end["award_months"] or 1))
    return f"Going by {judged}, Clean Current is held back by: {held_back}."
