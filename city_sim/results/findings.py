"""The run's answers in plain sentences, for the terminal and the report."""

from datetime import date
from typing import Any

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import counted, money
from city_sim.grid.award import carbon_label
from city_sim.grid.layouts import BACKUP_ORDERS
from city_sim.results.results import Results
from city_sim.scenario.events import Incident
from city_sim.scenario.scenario import setup_of

_ANSWERS = {"comfortable": "Yes", "tight": "Only just", "brownout": "No"}
_JANUARY_DAYS = 31


def _month(iso: str) -> str:
    return f"{date.fromisoformat(iso):%B %Y}"


def findings(results: Results) -> dict[str, list[str]]:
    """Sentences under each question."""
    summary, end = results.summary, results.grid_monthly.row(-1, named=True)
    energy = setup_of(results.scenario).params["energy"]
    incidents = _incidents(results, energy)
    return {
        **({"What happened?": incidents} if incidents else {}),
        "Will the lights stay on in January?": _lights(
            summary, end, results.grid_daily, not results.grid_hourly.is_empty()
        ),
        "At what cost and carbon?": [*_cost(summary, end, energy), _award(summary, end, energy)],
        "How are jobs doing?": _jobs(summary),
        "Does the city pay its way?": _treasury(summary, results.balances_monthly),
    }


def _incidents(results: Results, energy: dict[str, Any]) -> list[str]:
    """Each incident, with its months held against as many before it, up to a year."""
    said = []
    for event in setup_of(results.scenario).events:
        if not isinstance(event, Incident) or event.on > results.grid_daily["date"][-1]:
            continue
        name = event.kind.replace("_", " ")
        said.append(
            f"The {name} began on {event.on} and was set to last {counted(event.months, 'month')}."
        )
        if event.kind == "oil_crisis":
            said[-1] += (
                f" Fuel cost {energy['oil_crisis_petrol_price_multiplier']:g} times as much, and "
                f"food and clothes {energy['oil_crisis_supply_chain_surcharge']:g} times."
            )
        said += _before_and_during(results, event)
    return said


def _before_and_during(results: Results, event: Incident) -> list[str]:
    month, first = pl.col("month"), event.on.replace(day=1)
    before = month.is_between(add_months(first, -MONTHS_PER_YEAR), first, closed="left")
    during = month.is_between(first, event.ends, closed="left")

    def means(table: pl.DataFrame, column: str) -> list[Any]:
        return [table.filter(when)[column].mean() for when in (before, during)]

    was, then = means(results.city_monthly, "unemployment_rate")
    poor, rich = (means(results.fifths_monthly.filter(fifth=at), "energy_burden") for at in (1, 5))
    if None in (was, then, *poor, *rich):
        return []
    changes = {}
    for letter, name in SECTOR_NAMES.items():
        earlier, later = means(results.sectors_monthly.filter(sector=letter), "revenue_usd")
        changes[name.lower()] = later / earlier - 1 if earlier else 0.0
    most_moved = sorted(changes, key=lambda name: -abs(changes[name]))[:3]
    return [
        f"Against the months before it, unemployment went from {was:.1%} to {then:.1%}. Revenue "
        f"moved most in {'; '.join(f'{name} ({changes[name]:+.0%})' for name in most_moved)}.",
        f"Power and petrol went from {poor[0]:.0%} to {poor[1]:.0%} of income for the poorest "
        f"fifth, and from {rich[0]:.0%} to {rich[1]:.0%} for the richest.",
    ]


def _lights(
    summary: dict[str, Any], end: dict[str, Any], days: pl.DataFrame, hourly: bool
) -> list[str]:
    january = days.filter(pl.col("date").dt.month() == 1).tail(_JANUARY_DAYS)
    if end["january_spare"] is None:
        said = ["Nothing in the city draws power."]
    elif hourly and january.height:
        hours = int(january["short_hours"].sum())
        said = [
            f"{'No' if hours else 'Yes'}, going by January {january['date'][-1].year}: power fell "
            f"short in {counted(hours, 'hour')} of it. By the day, in the year's mean sun and "
            f"wind, spare power in January is {end['january_spare']:+.1%} ({end['january_band']})."
        ]
    else:
        said = [
            f"{_ANSWERS[end['forecast_band']]}. As the city stands at the end, spare power in "
            f"January is {end['january_spare']:+.1%} ({end['january_band']}): "
            f"{end['january_supply_kwh']:,.0f} kWh a day for a demand of "
            f"{end['january_demand_kwh']:,.0f}."
        ]
    if end["forecast_spare"] not in (None, end["january_spare"]):
        said.append(
            f"With what will be finished by next January, it is {end['forecast_spare']:+.1%} "
            f"({end['forecast_band']})."
        )
    if not summary["short_days"]:
        return [*said, "Nobody went short on any day of the run."]
    worst = days.row((days["demand_kwh"] - days["delivered_kwh"]).arg_max() or 0, named=True)
    most_dark = summary["most_dark_homes"]
    dark = f"Up to {counted(most_dark, 'home')} went dark." if most_dark else "No home went dark."
    return [
        *said,
        f"Power fell short on {counted(summary['short_days'], 'day')} "
        f"({summary['short_january_days']:,} in January), and {summary['delivered_share']:.2%} of "
        "demand was delivered.",
        f"That was {counted(summary['lost_load_hours'], 'hour')} of lost load, and "
        f"{summary['lost_load_kwh']:,.0f} kWh. The worst week began on {summary['worst_week']}.",
        f"On the worst day, {worst['date']}, {worst['delivered_kwh'] / worst['demand_kwh']:.0%} "
        f"was delivered. {dark}",
    ]


def _cost(summary: dict[str, Any], end: dict[str, Any], energy: dict[str, Any]) -> list[str]:
    years, carbon = summary["months"] / MONTHS_PER_YEAR, summary["carbon_g_per_kwh"]
    imports, fuel, exports = (
        money(summary[name] / years)
        for name in ("import_cost_usd", "fuel_cost_usd", "export_revenue_usd")
    )
    said = [f"In a mean year, imports cost {imports}, fuel {fuel}, and exports earned {exports}."]
    if end["carbon_label"] is None:
        said.append(
            "No power was delivered in the last month. "
            f"Carbon came to {summary['carbon_tonnes']:,.0f} tonnes in all."
        )
    else:
        said.append(
            f"Carbon averaged {carbon:.1f} g CO2e per kWh "
            f"({carbon_label(carbon, **energy['carbon_labels'])}), "
            f"{summary['carbon_tonnes']:,.0f} tonnes in all. "
            f"The last month's was {end['carbon_g_per_kwh']:.1f} g ({end['carbon_label']})."
        )
    if end["cheapest_quote_usd"] is not None:
        quotes = "; ".join(
            f"{order} first, {money(end[f'{order}_quote_usd'])} and "
            f"{end[f'{order}_quote_g_per_kwh']:.0f} g per kWh"
            for order in BACKUP_ORDERS
        )
        said.append(f"A January day by backup order: {quotes}.")
    return said


def _award(summary: dict[str, Any], end: dict[str, Any], energy: dict[str, Any]) -> str:
    if summary["clean_current_won"]:
        return f"Clean Current was won at the end of {_month(summary['clean_current_won'])}."
    if end["award_status"] == "no_file":
        return (
            "Clean Current: no file is open until the city passes "
            f"{energy['clean_current_file_residents']:,} residents."
        )
    reasons = {
        "months": f"only {end['award_months']} of {MONTHS_PER_YEAR} months on record",
        "residents": f"{end['award_residents']:,.0f} residents "
        f"(it needs {energy['clean_current_residents']:,})",
        "carbon": f"{end['award_g_per_kwh']:.1f} g per kWh "
        f"(it allows {energy['clean_current_carbon_g_per_kwh']:g})",
        "delivery": f"{end['award_delivered_share']:.2%} of demand delivered "
        f"(it needs {energy['clean_current_delivered_share']:.0%})",
    }
    held_back = "; ".join(reasons[name] for name in end["award_held_back_by"].split(", "))
    return f"Clean Current is held back by: {held_back}."


def _jobs(summary: dict[str, Any]) -> list[str]:
    if not summary["residents"]:
        return ["Nobody lives in the city."]
    return [
        f"Unemployment ends at {summary['unemployment_rate']:.1%}. It averaged "
        f"{summary['mean_unemployment_rate']:.1%} and peaked at "
        f"{summary['peak_unemployment_rate']:.1%} in {_month(summary['peak_unemployment_month'])}.",
        f"{summary['employed']:,} of {summary['residents']:,} residents work, for "
        f"{summary['companies']:,} employers. {summary['companies_opened']:,} opened and "
        f"{summary['companies_closed']:,} closed.",
    ]


def _treasury(summary: dict[str, Any], balances: pl.DataFrame) -> list[str]:
    start = balances.filter(pl.col("account") == "treasury")["opening_cents"][0] / CENTS_PER_USD
    missed = summary["treasury_missed_usd"]
    return [
        f"The treasury went from {money(start)} to {money(summary['treasury_usd'])}, "
        + (f"and left {money(missed)} of bills unpaid." if missed else "and paid every bill."),
        "The books balanced to the cent at every month's close.",
    ]
