"""A run's results."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import polars as pl

from city_sim.results.summary import summarise
from city_sim.scenario.scenario import Scenario


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Results:
    """Every table of a run, each a polars DataFrame. `docs/results.md` describes the columns."""

    scenario: Scenario  # with the run's own seed and length
    grid_daily: pl.DataFrame
    grid_monthly: pl.DataFrame
    exports_monthly: pl.DataFrame
    neighbours: pl.DataFrame
    city_monthly: pl.DataFrame
    sectors_monthly: pl.DataFrame
    companies: pl.DataFrame
    companies_monthly: pl.DataFrame
    fifths_monthly: pl.DataFrame
    spells: pl.DataFrame
    flows_monthly: pl.DataFrame
    balances_monthly: pl.DataFrame
    budget_monthly: pl.DataFrame
    buildings: pl.DataFrame
    roads: pl.DataFrame
    log: pl.DataFrame

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: getattr(self, name) for name in TABLE_NAMES}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The headline figures, as in `run.json`. Empty until a month has closed."""
        return summarise(self.tables)

    def __repr__(self) -> str:
        return f"<Results of {self.scenario.title!r}: {', '.join(TABLE_NAMES)}>"


TABLE_NAMES = tuple(field.name for field in fields(Results) if field.name != "scenario")
