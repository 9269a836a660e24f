"""A run's results."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from city_sim.results.archive import Archive
from city_sim.results.summary import summarise
from city_sim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from city_sim.results.plots.gallery import Plots


class _Table:
    """A table that is read on first use: a large run's may be on disk."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, results: "Results | None", owner: type) -> pl.DataFrame:
        if results is None:
            return self  # type: ignore[return-value]
        table = vars(results)[self._name] = results._archive.read(self._name)
        return table


class Results:
    """Every table of a run, each a polars DataFrame. `docs/results.md` describes the columns."""

    grid_daily = _Table()
    grid_hourly = _Table()
    grid_monthly = _Table()
    exports_monthly = _Table()
    neighbours = _Table()
    city_monthly = _Table()
    sectors_monthly = _Table()
    companies = _Table()
    companies_monthly = _Table()
    fifths_monthly = _Table()
    cohorts_monthly = _Table()
    households_monthly = _Table()
    traces = _Table()
    spells = _Table()
    flows_monthly = _Table()
    balances_monthly = _Table()
    budget_monthly = _Table()
    buildings = _Table()
    roads = _Table()
    log = _Table()

    def __init__(self, scenario: Scenario, archive: Archive) -> None:
        self.scenario = scenario  # with the run's own seed and length
        self._archive = archive

    @property
    def table_names(self) -> list[str]:
        """The usual tables, and then those of any rules."""
        return [*TABLE_NAMES, *sorted(set(self._archive.names) - set(TABLE_NAMES))]

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {
            name: getattr(self, name) if name in TABLE_NAMES else self._archive.read(name)
            for name in self.table_names
        }

    def __getattr__(self, name: str) -> pl.DataFrame:
        """A rule's table."""
        if name[0] == "_" or name not in self._archive.names:
            raise AttributeError(f"Results has no table or attribute {name!r}")
        return self._archive.read(name)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The headline figures, as in `run.json`. Empty until a month has closed."""
        return summarise(self)

    @property
    def warnings(self) -> list[str]:
        """Doubts about the scenario's inputs, and the warnings of the log, with repeats folded."""
        from city_sim.results.report.findings import run_warnings  # which imports this file

        return run_warnings(self)

    @property
    def plots(self) -> "Plots":
        """The report's pictures, each a method that returns a matplotlib figure."""
        from city_sim.results.plots.gallery import Plots  # matplotlib is slow to import

        return Plots(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return results_from, (self.scenario, self.tables)

    def __repr__(self) -> str:
        return f"<Results of {self.scenario.title!r}: {', '.join(self.table_names)}>"


TABLE_NAMES = tuple(name for name, value in vars(Results).items() if isinstance(value, _Table))


def results_from(scenario: Scenario, tables: dict[str, pl.DataFrame]) -> Results:
    return Results(scenario, Archive(tables))


def scan(results: Results, name: str) -> pl.LazyFrame:
    """For reading a little of a table that may be large."""
    return results._archive.scan(name)
