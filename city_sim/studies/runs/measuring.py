"""Runs one scenario on one seed, and keeps only what a study needs from it."""

import gc
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from city_sim.core.annuity import annuity_factor
from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import new_rows
from city_sim.energy.grid.layouts import GRID_DAY
from city_sim.results.adoption import adoption_answers, bought_usd_month
from city_sim.results.energy_answers import (
    after_energy_usd,
    energy_answers,
    going_without_share,
    has_answers,
    home_energy_burden,
    home_energy_usd,
    power_billed_usd,
    table_of,
)
from city_sim.results.results import Results, results_from
from city_sim.results.run_tables import TABLE_NAMES
from city_sim.results.summary import total
from city_sim.results.tables.city import CITY_MONTHLY
from city_sim.results.tables.grid import GRID_MONTHLY, export_carbon_tonnes, grid_daily
from city_sim.results.tables.ratios import energy_burden, mean, ratio
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.simulation.city import City, city_with
from city_sim.simulation.controls import adopt_cohorts, first_plants, group_cohorts
from city_sim.simulation.own_code.code import Code
from city_sim.simulation.readings import power_assets_usd, who_lives_with_whom
from city_sim.studies.folders.fingerprint import checksum, digest
from city_sim.studies.metrics import (
    GROUP_MEASURES,
    OF_HOMES_THAT_BUY,
    is_averaged,
    is_output,
)
from city_sim.studies.runs.compiling import compile_once_for
from city_sim.studies.runs.jobs import (
    BETWEEN_WARNINGS,
    Job,
    RunRecord,
    Wanted,
    cohorts_key,
    kind_of_warning,
)
from city_sim.studies.runs.packed_code import PackedCode
from city_sim.studies.runs.plants import with_plants

Result = TypeVar("Result")

_MONTHLY_TABLES = (
    *("city_monthly", "grid_monthly", "flows_monthly"),
    *("cohorts_monthly", "fifths_monthly", "sectors_monthly", "meters_monthly"),
)
_OF_HOMES: dict[str, Callable[[pl.DataFrame], float | None]] = {
    "home_energy_usd": home_energy_usd,
    "home_energy_burden": home_energy_burden,
    "power_kwh": lambda rows: mean(rows, "power_kwh"),
    "going_without_share": going_without_share,
    "after_energy_usd": after_energy_usd,
}
_WARNINGS_KEPT = 5
_MOST_KEPT_OF_BASES = 64
_found_of_bases: dict[Any, Any] = {}
_CPU_SECONDS_BETWEEN_COLLECTIONS = 3.0
_collected_at = time.process_time()


def measure(job: Job, seed: int, wanted: Wanted) -> RunRecord:
    compile_once_for(job.scenario)
    _free_earlier_cities()
    given = job.plants_of and _plants_of(job.plants_of, seed)
    city, plants = _city(with_plants(job.scenario, {seed: given}), seed, job.packed_code), []
    wanted.recording.start(city)
    same_households = _take_the_bases_cohorts(city, job, seed)
    while city.months_closed < job.scenario.months:
        city.step()
        if city.today.day == 1:
            plants.append(power_assets_usd(city))
    results = city.results
    measured = _after(wanted.burn_in_months, results)
    outputs = {name: _output(_rows_of(measured, name), name) for name in wanted.outputs}
    return {
        "metrics": _metrics(results, measured, plants) | outputs,
        "series": {name: _monthly(results, name) for name in wanted.series},
        "groups": _groups(measured, wanted.cohorts_after),
        "plants": given,
        "same_households": same_households,
    } | ({"panels": wanted.recording.packed(results)} if wanted.recording.attributes else {})


def _city(scenario: Scenario, seed: int, packed_code: PackedCode | None) -> City:
    return city_with(packed_code.code if packed_code else Code(), scenario, seed)


def _after(burn_in_months: int, results: Results) -> Results:
    """The tables that metrics are taken from, without the months of the burn-in."""
    if not burn_in_months:
        return results
    first = add_months(results.scenario.start, burn_in_months)
    by_month = [*_MONTHLY_TABLES, *set(results.table_names) - set(TABLE_NAMES)]
    tables = {name: getattr(results, name).filter(pl.col("month") >= first) for name in by_month}
    days = results.grid_daily.filter(pl.col("date") >= first)
    return results_from(results.scenario, tables | {"grid_daily": days})


def _rows_of(results: Results, output: str) -> pl.DataFrame:
    """A run without the rule has no rows of its table."""
    table, _, column = output.partition(".")
    if table in results.table_names and column in (rows := getattr(results, table)).columns:
        return pl.DataFrame({"month": rows["month"], output: rows[column].cast(pl.Float64)})
    return pl.DataFrame(schema={"month": pl.Date, output: pl.Float64})


def _output(rows: pl.DataFrame, name: str) -> float | None:
    return mean(rows, name) if is_averaged(name) else float(total(rows.drop_nulls(name), name))


def _metrics(whole: Results, results: Results, plants: list[tuple[float, float]]) -> dict[str, Any]:
    """`results` lack the burn-in. Its warnings still count, and so does what was built in it."""
    months, flows = results.city_monthly, results.flows_monthly
    takings = flows.filter(pl.col("purpose") != "bonds", payee="treasury")
    warnings: dict[str, str] = {}
    for text in whole.log.filter("warning")["text"]:
        warnings.setdefault(kind_of_warning(text), text)
    return results.summary | {
        **energy_answers(results),
        **adoption_answers(results),
        "power_cost_usd": _power_cost_usd(whole, results, *np.transpose(plants)),
        "plants_price_usd": plants[-1][0],
        "export_carbon_tonnes": export_carbon_tonnes(
            results.grid_daily, setup_of(results.scenario).params["energy"]
        ),
        "wins_clean_current": int(results.summary["clean_current"] == "won"),
        "value_added_usd": total(months, "value_added_usd"),
        "mean_household_income_usd": ratio(
            total(months, "household_income_usd"), total(months, "households")
        ),
        "mean_income_gini": mean(months, "income_gini"),
        "treasury_income_usd": _paid_usd(takings),
        "power_bills_usd": _paid_usd(
            flows.filter(pl.col("purpose").is_in(["power_bills", "power_arrears"]))
        ),
        "public_works_usd": _paid_usd(flows.filter(payer="treasury", purpose="public_works")),
        "warning": BETWEEN_WARNINGS.join([*warnings.values()][:_WARNINGS_KEPT]) or None,
    }


def _paid_usd(flows: pl.DataFrame) -> float:
    return float(total(flows, "paid_cents") / CENTS_PER_USD)


def _of_the_base(what: str, base: Scenario, seed: int, find: Callable[[], Result]) -> Result:
    """Each takes the making of a town, and many runs ask for the same."""
    key = what, digest(setup_of(base).settings), seed
    if key not in _found_of_bases:
        if len(_found_of_bases) >= _MOST_KEPT_OF_BASES:
            _found_of_bases.clear()
        _found_of_bases[key] = find()
    found: Result = _found_of_bases[key]
    return found


def _plants_of(base: Scenario, seed: int) -> Any:
    return _of_the_base("plants", base, seed, lambda: first_plants(base, seed))


def _take_the_bases_cohorts(city: City, job: Job, seed: int) -> bool:
    """Since a tax, a pension or a rule that differs from the start would rank them otherwise.

    False if they are not the same households, and the city keeps its own groups.
    """
    if (base := job.cohorts_of) is None:
        return True

    def first_morning() -> tuple[str, Any]:
        theirs = _city(base, seed, job.packed_code)
        return checksum(who_lives_with_whom(theirs)), group_cohorts(theirs)

    what = f"cohorts {job.packed_code and job.packed_code.digest}"
    people, fifths = _of_the_base(what, base, seed, first_morning)
    if people != checksum(who_lives_with_whom(city)):
        return False
    city.step()  # which groups them, and closes no month
    adopt_cohorts(city, fifths)
    return True


def series_names() -> list[str]:
    """The numbers of the city's and the grid's monthly tables, and the days' amounts, summed."""
    schemas = (CITY_MONTHLY, GRID_MONTHLY)
    monthly = [name for schema in schemas for name, kind in schema.items() if kind.is_numeric()]
    days = grid_daily(new_rows(GRID_DAY, 0)).columns
    return list(dict.fromkeys(monthly + [name for name in days if name.endswith(("_kwh", "_usd"))]))


def _free_earlier_cities() -> None:
    """A city is a cycle of few objects and large arrays, which Python is in no hurry to collect."""
    global _collected_at
    if time.process_time() - _collected_at > _CPU_SECONDS_BETWEEN_COLLECTIONS:
        gc.collect()
        _collected_at = time.process_time()


def _power_cost_usd(whole: Results, results: Results, prices: Any, upkeep: Any) -> float:
    """Investment counts as the instalments of a bond, however it was paid for.

    The treasury would call a listed plant free, and charge one year with all of an ordered one.
    """
    if (books := table_of(results, "utility_monthly")) is not None:
        return float(total(books, "whole_cost_usd"))
    terms = setup_of(results.scenario).params["treasury"]
    months = int(terms["bond_term_years"]) * MONTHS_PER_YEAR
    instalment = 1 / annuity_factor(terms["bond_interest_rate"], months)

    def owed_usd(purpose: str) -> Any:
        flows = whole.flows_monthly.filter(purpose=purpose)
        owed = dict(flows.select("month", pl.col("paid_cents") + pl.col("missed_cents")).rows())
        cents = [owed.get(month, 0) for month in whole.city_monthly["month"]]
        return np.array(cents) / CENTS_PER_USD

    invested = prices + owed_usd("efficiency_programme").cumsum()
    by_month = invested * instalment + upkeep + owed_usd("efficiency_upkeep")
    fixed = by_month[-results.city_monthly.height :].sum()
    summary = results.summary
    traded = summary["import_cost_usd"] - summary["export_revenue_usd"]
    return float(fixed + summary["fuel_cost_usd"] + traded)


def _monthly(results: Results, name: str) -> list[float | None]:
    if is_output(name):
        rows = _rows_of(results, name)
        return [_output(rows.filter(month=each), name) for each in results.city_monthly["month"]]
    for table in (results.city_monthly, results.grid_monthly):
        if name in table.columns:
            return table[name].to_list()
    days = results.grid_daily
    firsts = np.flatnonzero(days["date"].dt.day().to_numpy() == 1)
    return list(map(float, np.add.reduceat(days[name].to_numpy(), firsts)))


def _groups(results: Results, cohorts_after: Sequence[int]) -> dict[str, Any]:
    if not cohorts_after:
        return {}
    cohorts, means = results.cohorts_monthly, partial(_group_means, results)
    firsts = {skipped: add_months(results.scenario.start, skipped) for skipped in cohorts_after}
    return {
        "fifth": means(results.fifths_monthly, "fifth"),
        "sector": means(results.sectors_monthly, "sector"),
        **{
            cohorts_key(skipped): means(cohorts.filter(pl.col("month") >= first), "cohort")
            for skipped, first in firsts.items()
        },
    }


def _group_means(
    results: Results, table: pl.DataFrame, kind: str
) -> dict[str, dict[str, float | None]]:
    has_a_utility, column = has_answers(results), "fifth" if kind == "cohort" else kind

    def measured(rows: pl.DataFrame, name: str) -> float | None:
        if name in OF_HOMES_THAT_BUY:
            return bought_usd_month(results, rows, kind, name)
        if name in _OF_HOMES:
            return _OF_HOMES[name](rows) if has_a_utility else None
        if name == "power_bill_usd":  # what was paid would hide a rise that some cannot meet
            return power_billed_usd(rows)
        if name == "energy_burden":
            return energy_burden(rows)
        if name == "missing_payments_share":
            return ratio(total(rows, "missing_payments"), total(rows, "households"))
        return mean(rows, name)

    return {
        str(group): {name: measured(rows, name) for name in GROUP_MEASURES[kind]}
        for (group,), rows in table.partition_by(column, as_dict=True).items()
    }
