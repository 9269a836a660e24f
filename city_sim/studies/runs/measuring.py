"""Runs one scenario on one seed, and keeps only what a study needs from it."""

import gc
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Source
from city_sim.core.tables import new_rows
from city_sim.energy.grid.layouts import GRID_DAY
from city_sim.results.results import Results
from city_sim.results.tables.city import CITY_MONTHLY
from city_sim.results.tables.grid import GRID_MONTHLY, grid_daily
from city_sim.results.tables.ratios import energy_burden, mean, ratio
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.setup.sizing import automatic_supply
from city_sim.simulation.city import City
from city_sim.state.town import Town
from city_sim.studies.folders.fingerprint import checksum, digest
from city_sim.studies.inputs.settings import value_at
from city_sim.studies.metrics import BETWEEN_WARNINGS, GROUP_MEASURES, kind_of_warning
from city_sim.studies.runs.compiling import compile_once
from city_sim.studies.runs.jobs import Job, Wanted, cohorts_key
from city_sim.studies.runs.plants import with_plants

Result = TypeVar("Result")

_WARNINGS_KEPT = 5
_MOST_KEPT_OF_BASES = 64
_found_of_bases: dict[Any, Any] = {}
_CPU_SECONDS_BETWEEN_COLLECTIONS = 3.0
_collected_at = time.process_time()


def measure(job: Job, seed: int, wanted: Wanted) -> dict[str, Any]:
    compile_once(value_at(job.scenario, "grid.resolution"))
    _free_earlier_cities()
    given = job.plants_of and _of_the_base(automatic_supply, job.plants_of, seed)
    city, plants = City(with_plants(job.scenario, {seed: given}), seed), []
    same_households = _take_the_bases_cohorts(city, job.cohorts_of, seed)
    while city.running:
        city.step()
        if city.today.day == 1:
            plants.append(_plants_usd(city._town))
    results = city.results
    return {
        "metrics": _metrics(results, plants),
        "series": {name: _monthly(results, name) for name in wanted.series},
        "groups": _groups(results, wanted.cohorts_after),
        "plants": given,
        "same_households": same_households,
    }


def _metrics(results: Results, plants: list[tuple[float, float]]) -> dict[str, Any]:
    months, flows = results.city_monthly, results.flows_monthly
    takings = flows.filter(pl.col("purpose") != "bonds", payee="treasury")
    warnings: dict[str, str] = {}
    for text in results.log.filter("warning")["text"]:
        warnings.setdefault(kind_of_warning(text), text)
    return results.summary | {
        "power_cost_usd": _power_cost_usd(results, *np.transpose(plants)),
        "plants_price_usd": plants[-1][0],
        "wins_clean_current": int(results.summary["clean_current"] == "won"),
        "value_added_usd": _sum(months["value_added_usd"]),
        "mean_household_income_usd": ratio(
            _sum(months["household_income_usd"]), _sum(months["households"])
        ),
        "mean_income_gini": mean(months, "income_gini"),
        "treasury_income_usd": _paid_usd(takings),
        "power_bills_usd": _paid_usd(takings.filter(purpose="power_bills")),
        "public_works_usd": _paid_usd(flows.filter(payer="treasury", purpose="public_works")),
        "warning": BETWEEN_WARNINGS.join([*warnings.values()][:_WARNINGS_KEPT]) or None,
    }


def _paid_usd(flows: pl.DataFrame) -> float:
    return _sum(flows["paid_cents"].cast(pl.Float64)) / CENTS_PER_USD


def _of_the_base(find: Callable[[Scenario, int], Result], base: Scenario, seed: int) -> Result:
    """Each takes the making of a town, and many runs ask for the same."""
    key = find, digest(setup_of(base).settings), seed
    if key not in _found_of_bases:
        if len(_found_of_bases) >= _MOST_KEPT_OF_BASES:
            _found_of_bases.clear()
        _found_of_bases[key] = find(base, seed)
    found: Result = _found_of_bases[key]
    return found


def _take_the_bases_cohorts(city: City, base: Scenario | None, seed: int) -> bool:
    """Since a tax or a pension that differs from the start would rank them otherwise.

    False if they are not the same households, and the city keeps its own groups.
    """
    if base is None:
        return True
    people, fifths = _of_the_base(_first_morning, base, seed)
    if people != _who_lives_with_whom(city):
        return False
    city.step()  # which groups them, and closes no month
    city._state.recorder.cohorts.fifth_by_id = fifths
    return True


def _first_morning(scenario: Scenario, seed: int) -> tuple[str, Any]:
    city = City(scenario, seed)
    city._state.recorder.cohorts.group_cohorts_if_due()
    return _who_lives_with_whom(city), city._state.recorder.cohorts.fifth_by_id


def _who_lives_with_whom(city: City) -> str:
    people = city._town.people.rows
    return checksum(people["household"].tobytes() + people["born"].tobytes())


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


def _sum(column: pl.Series) -> float:
    # numpy's sum does not depend on how many threads polars has.
    return float(column.to_numpy().sum())


def _plants_usd(town: Town) -> tuple[float, float]:
    """The price, and the monthly upkeep, of the finished plants, batteries and towers."""
    rows = town.buildings.rows[town.facilities]
    plants = rows[rows["alive"] & (rows["source"] != Source.NONE) & (rows["works_from"] < town.day)]
    price, upkeep = (plants[name].sum(dtype=float) for name in ("cost_cents", "upkeep_cents"))
    return float(price) / CENTS_PER_USD, float(upkeep) / CENTS_PER_USD


def _power_cost_usd(results: Results, prices: Any, upkeep: Any) -> float:
    """Investment counts as the instalments of a bond, however it was paid for.

    The treasury would call a listed plant free, and charge one year with all of an ordered one.
    """
    terms = setup_of(results.scenario).params["treasury"]
    months = np.arange(1, int(terms["bond_term_years"]) * MONTHS_PER_YEAR + 1)
    instalment = 1 / ((1 + terms["bond_interest_rate"] / MONTHS_PER_YEAR) ** -months).sum()

    def owed_usd(purpose: str) -> Any:
        flows = results.flows_monthly.filter(purpose=purpose)
        owed = dict(flows.select("month", pl.col("paid_cents") + pl.col("missed_cents")).rows())
        cents = [owed.get(month, 0) for month in results.city_monthly["month"]]
        return np.array(cents) / CENTS_PER_USD

    invested = prices + owed_usd("efficiency_programme").cumsum()
    fixed = (invested * instalment + upkeep + owed_usd("efficiency_upkeep")).sum()
    summary = results.summary
    traded = summary["import_cost_usd"] - summary["export_revenue_usd"]
    return float(fixed + summary["fuel_cost_usd"] + traded)


def _monthly(results: Results, name: str) -> list[float | None]:
    for table in (results.city_monthly, results.grid_monthly):
        if name in table.columns:
            return table[name].to_list()
    days = results.grid_daily
    firsts = np.flatnonzero(days["date"].dt.day().to_numpy() == 1)
    return list(map(float, np.add.reduceat(days[name].to_numpy(), firsts)))


def _groups(results: Results, cohorts_after: Sequence[int]) -> dict[str, Any]:
    if not cohorts_after:
        return {}
    cohorts = results.cohorts_monthly
    firsts = {skipped: add_months(results.scenario.start, skipped) for skipped in cohorts_after}
    return {
        "fifth": _group_means(results.fifths_monthly, "fifth"),
        "sector": _group_means(results.sectors_monthly, "sector"),
        **{
            cohorts_key(skipped): _group_means(cohorts.filter(pl.col("month") >= first), "fifth")
            for skipped, first in firsts.items()
        },
    }


def _group_means(table: pl.DataFrame, kind: str) -> dict[str, dict[str, float | None]]:
    def measured(rows: pl.DataFrame, name: str) -> float | None:
        if name == "energy_burden":
            return energy_burden(rows)
        if name == "missing_payments_share":
            return ratio(_sum(rows["missing_payments"]), _sum(rows["households"]))
        return mean(rows, name)

    return {
        str(group): {name: measured(rows, name) for name in GROUP_MEASURES[kind]}
        for (group,), rows in table.partition_by(kind, as_dict=True).items()
    }
