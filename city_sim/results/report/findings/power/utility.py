"""The utility's own books, and what large loads paid."""

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.units import KWH_PER_MWH
from city_sim.core.words import counted, listed, money, percent
from city_sim.results.report.findings.periods import Months, end_of_run, whole_run
from city_sim.results.report.findings.phrases import paid_later
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.results.tables.ratios import debt_cover
from city_sim.scenario.scenario import setup_of
from city_sim.scenario.tariffs.in_force import price_changes

_COSTS = {
    "fuel": "fuel",
    "purchases": "purchases",
    "carbon": "carbon",
    "network": "the network",
    "staff": "staff",
    "upkeep": "plants' upkeep",
    "debt_service": "debt",
    "city_transfer": "the city's share",
    "other_costs": "other costs",
}


def rates_of(results: RunTables) -> str | None:
    """None where the treasury is the utility."""
    setup = setup_of(results.scenario)
    if not setup.rule("UtilityBooks"):
        return None
    return "cost_recovery" if setup.rule("RateCases") else "fixed"


def utility_books(results: RunTables) -> list[str]:
    if rates_of(results) is None:
        return _large_loads(results)
    year = results.utility_monthly.tail(MONTHS_PER_YEAR)
    return [
        *_last_year(year),
        _cash(results),
        *_unpaid(results),
        *_rate_cases(results),
        *_large_loads(results),
    ]


def _cents(usd_per_kwh: float) -> str:
    return f"{usd_per_kwh * CENTS_PER_USD:,.1f} cents"


def _last_year(year: pl.DataFrame) -> list[str]:
    usd = {name: total(year, name) for name in year.columns if name.endswith("_usd")}
    parts = [
        f"{money(usd[f'{name}_usd'])} on {what}"
        for name, what in _COSTS.items()
        if usd[f"{name}_usd"]
    ]
    said = [
        f"The utility took in {money(usd['revenue_usd'])} {Months.of(year).during}, and spent "
        f"{money(usd['cost_usd'])}{': ' * bool(parts)}{listed(parts, len(_COSTS))}."
    ]
    if kwh := total(year, "billed_kwh"):
        sales_usd = usd["revenue_usd"] - usd["exports_usd"] - usd["other_income_usd"]
        said.append(
            f"After exports and other income it needed {_cents(usd['whole_cost_usd'] / kwh)} for "
            f"each kWh billed to break even, and customers paid {_cents(sales_usd / kwh)}."
        )
    if (cover := debt_cover(year)) is not None:
        said.append(
            f"What running costs left covered its debt payments {cover:.2f} times."
            if cover >= 0
            else "Running costs left nothing for its debt payments."
        )
    return said


def _cash(results: RunTables) -> str:
    months, end = results.utility_monthly, results.utility_monthly.row(-1, named=True)
    opening = results.balances_monthly.filter(account="utility")["opening_cents"][0]
    said = (
        f"Its cash went from {money(opening / CENTS_PER_USD)} to {money(end['cash_usd'])} "
        f"{whole_run(results).during}, and it ended owing {money(end['debt_usd'])} on its plants."
    )
    short = months.filter(pl.col("credit_line_usd") > 0)
    if short.is_empty():
        return said
    return (
        f"{said} It was out of cash at the close of {counted(short.height, 'month')}, first in "
        f"{Months.of(short.head(1))}. Its line of credit reached "
        f"{money(short['credit_line_usd'].to_numpy().max())}, and ended at "
        f"{money(end['credit_line_usd'])}."
    )


def _unpaid(results: RunTables) -> list[str]:
    flows = results.flows_monthly.filter(payee="utility")
    if not (cents := total(flows, "missed_cents")):
        return []
    missed = money(cents / CENTS_PER_USD)
    return [f"Of what it was owed over the run, {missed} was not paid when due{paid_later(flows)}."]


def _rate_cases(results: RunTables) -> list[str]:
    if rates_of(results) == "fixed":
        carbon = ", but for the carbon price" * bool(total(results.utility_monthly, "carbon_usd"))
        return [f"Rates are fixed, so no cost or saving is passed on to customers{carbon}."]
    cases, months = results.rate_cases, results.utility_monthly
    said = ["No rate case was held: one comes after every twelfth month."]
    if cases.height:
        largest = cases.sort(pl.col("change").abs()).tail(1)
        said = [
            f"After {counted(cases.height, 'rate case')}, rates stood at "
            f"{cases['rate_multiplier'][-1]:.3f} times the tariffs. The largest change was "
            f"{percent(largest['change'][0], signed=True)}, at the end of {Months.of(largest)}."
        ]
    setup = setup_of(results.scenario)
    days = [on for on in price_changes(setup) if on < end_of_run(results)]
    if days and not (setup.rule("RateCases") or {})["takes_back_price_events"]:
        said.append(
            f"Rate cases leave the change of prices on {days[0]} in place, so the utility keeps or "
            "bears what it does to each bill. They still spread its fixed costs over what is sold."
        )
    highest = months.sort("fuel_adjustment_usd_per_kwh").tail(1)
    if round((usd := highest["fuel_adjustment_usd_per_kwh"][0]) * CENTS_PER_USD, 1) > 0:
        said.append(f"The fuel adjustment peaked at {_cents(usd)} a kWh, in {Months.of(highest)}.")
    return said


def _large_loads(results: RunTables) -> list[str]:
    loads = results.large_loads_monthly
    if not (kwh := total(loads, "delivered_kwh")):
        return []
    usd = total(loads, "billed_usd")
    return [
        f"Large loads got {kwh / KWH_PER_MWH:,.0f} MWh {Months.of(loads).during}, and paid "
        f"{money(usd)}: {_cents(usd / kwh)} a kWh."
    ]
