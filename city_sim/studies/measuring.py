"""Runs one scenario on one seed, and keeps only what a study needs from it."""

import gc
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Source
from city_sim.core.tables import new_rows
from city_sim.grid.layouts import GRID_DAY
from city_sim.model import City
from city_sim.results.city_table import CITY_MONTHLY
from city_sim.results.grid_tables import GRID_MONTHLY, grid_daily
from city_sim.results.results import Results
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.compiling import compile_once
from city_sim.studies.metrics import GROUP_MEASURES
from city_sim.studies.settings import value_at
from city_sim.town.town import Town

_WARNINGS_KEPT = 3
_CPU_SECONDS_BETWEEN_COLLECTIONS = 3.0
_collected_at = time.process_time()


def measure(scenario: Scenario, seed: int, series: Sequence[str], groups: bool) -> dict[str, Any]:
    compile_once(value_at(scenario, "grid.resolution"))
    _free_earlier_cities()
    city, plants = City(scenario, seed), []
    while city.running:
        city.step()
        if city.today.day == 1:
            plants.append(_plants_usd(city._town))
    results = city.results
    months = results.city_monthly
    households = _sum(months["households"])
    metrics = results.summary | {
        "power_cost_usd": _power_cost_usd(results, *np.transpose(plants)),
        "plants_price_usd": plants[-1][0],
        "wins_clean_current": int(results.summary["clean_current"] == "won"),
        "value_added_usd": _sum(months["value_added_usd"]),
        "mean_household_income_usd": _sum(months["household_income_usd"]) / max(1, households),
        "mean_income_gini": _sum(months["income_gini"]) / months.height,
        "warning": " ".join(results.log.filter("warning")["text"].head(_WARNINGS_KEPT)) or None,
    }
    return {
        "metrics": metrics,
        "series": {name: _monthly(results, name) for name in series},
        "groups": {kind: _group_means(results, kind) for kind in GROUP_MEASURES if groups},
    }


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


def _group_means(results: Results, kind: str) -> dict[str, dict[str, float]]:
    table = results.tables[f"{kind}s_monthly"]
    return {
        str(group): {name: _sum(rows[name]) / rows.height for name in GROUP_MEASURES[kind]}
        for (group,), rows in table.partition_by(kind, as_dict=True).items()
    }
