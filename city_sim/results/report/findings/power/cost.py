"""What the city's power cost, and what it emitted."""

import math
from typing import Any

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.words import counted, money
from city_sim.energy.award import carbon_label
from city_sim.results.quotes import recorded_quotes
from city_sim.results.report.findings.periods import Months, closed_days, whole_run
from city_sim.results.report.findings.power.carbon import carbon_price
from city_sim.results.report.findings.power.utility import rates_of
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.results.tables.grid import export_carbon_tonnes
from city_sim.scenario.scenario import setup_of
from city_sim.scenario.timeline import is_ever

_MOST_DECIMALS = 6
_WHOSE = {
    None: "These are the treasury's: customers pay the tariff, whatever power costs.",
    "fixed": "These are the utility's: customers pay the tariff, whatever power costs.",
    "cost_recovery": "These are the utility's, which passes them on to customers.",
}


def cost_and_carbon(results: RunTables) -> list[str]:
    end = results.grid_monthly.row(-1, named=True)
    energy = setup_of(results.scenario).params["energy"]
    return [
        _cost(results),
        _carbon(results, end, energy) + _burned_for_export(results, energy),
        *carbon_price(results),
        *_last_january(results),
        *_quotes(results, end),
        _award(results, end, energy),
    ]


def _cost(results: RunTables) -> str:
    summary, run = results.summary, whole_run(results)
    years, odd_months = divmod(summary["months"], MONTHS_PER_YEAR)
    by_year = years > 1 and not odd_months  # part of a year would stretch one season over all
    imports, fuel, exports = (
        money(summary[name] / (years if by_year else 1))
        for name in ("import_cost_usd", "fuel_cost_usd", "export_revenue_usd")
    )
    when = f"In a mean year {run.during}" if by_year else run.during[0].upper() + run.during[1:]
    said = (
        f"{when}, imports cost {imports} and fuel {fuel}, and exports earned {exports}. "
    ) + _WHOSE[rates_of(results)]
    bills = results.budget_monthly.filter(pl.col("line").is_in(["Power Imports", "Fuel Purchases"]))
    if missed := total(bills, "missed_usd"):
        said += f" Over the whole run, {money(missed)} of those costs went unpaid."
    return said


def _carbon(results: RunTables, end: dict[str, Any], energy: dict[str, Any]) -> str:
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


def _burned_for_export(results: RunTables, energy: dict[str, Any]) -> str:
    tonnes = round(export_carbon_tonnes(closed_days(results), energy))
    said = f" Over the run, coal burned for export gave off {counted(tonnes, 'tonne')} more."
    return said if tonnes else ""


def _last_january(results: RunTables) -> list[str]:
    month = results.grid_monthly.filter(pl.col("month").dt.month() == 1).tail(1)
    if month.is_empty() or not month["delivered_kwh"][0]:
        return []
    days = closed_days(results).filter(pl.col("date").dt.month_start() == month["month"][0])
    usd = (total(days, "import_cost_usd") + total(days, "fuel_cost_usd")) / days.height
    return [
        f"In {Months.of(month)}, imports and fuel cost ${usd:,.0f} on a mean day, and carbon was "
        f"{month['carbon_g_per_kwh'][0]:.0f} g per kWh."
    ]


def _quotes(results: RunTables, end: dict[str, Any]) -> list[str]:
    quotes = recorded_quotes(results, end)
    if not quotes:
        return []
    texts = {order: f"${usd:,.0f} and {g:.0f} g per kWh" for order, (usd, g) in quotes.items()}
    said = f"As the city stands at the end of {end['month']:%B %Y}, "
    if len(set(texts.values())) == 1:
        said += f"a January day is quoted at {texts['cheapest']} under either backup order."
    else:
        each = "; ".join(f"{order} first, {text}" for order, text in texts.items())
        said += f"the quotes for a January day under each backup order are: {each}."
    if is_ever(setup_of(results.scenario), "backup_order", "least_cost"):
        said += ' The order "least_cost" is not quoted.'
    if total(results.grid_daily, "exported_coal_kwh"):
        said += " A quote leaves out any fuel burned for export."
    if round(quotes["cheapest"][0]) > round(quotes["cleanest"][0]):
        said += (
            ' "Cheapest" is the dearer here: it runs the city\'s own coal and gas first, whatever '
            "they cost."
        )
    return [said]


def _award(results: RunTables, end: dict[str, Any], energy: dict[str, Any]) -> str:
    won = results.grid_monthly.filter(award_status="won").head(1)
    if won.height:
        return f"Clean Current was won at the end of {Months.of(won)}."
    if end["award_status"] == "no_file":
        return (
            "Clean Current: no file is open until the city passes "
            f"{energy['clean_current_file_residents']:,} residents."
        )
    most_g = energy["clean_current_carbon_g_per_kwh"]
    least_percent = energy["clean_current_delivered_share"] * 100
    delivered_percent = end["award_delivered_share"] * 100
    reasons = {
        "months": f"only {end['award_months']} of {MONTHS_PER_YEAR} months on record",
        "residents": f"{math.floor(end['award_residents']):,} residents on average "
        f"(it needs {energy['clean_current_residents']:,})",
        "carbon": f"{_apart(end['award_g_per_kwh'], most_g, 1)} g per kWh (it allows {most_g:g})",
        "delivery": f"{_apart(delivered_percent, least_percent, 2)}% of demand delivered "
        f"(it needs {least_percent:g}%)",
    }
    held_back = "; ".join(reasons[name] for name in end["award_held_back_by"].split(", "))
    judged = Months.of(results.grid_monthly.tail(end["award_months"] or 1))
    return f"Going by {judged}, Clean Current is held back by: {held_back}."


def _apart(value: float, limit: float, decimals: int) -> str:
    """With more decimals where rounding would make a near miss look like the limit."""
    while decimals < _MOST_DECIMALS and round(value, decimals) == round(limit, decimals):
        decimals += 1
    return f"{value:.{decimals}f}"
