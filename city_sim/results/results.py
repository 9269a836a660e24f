"""A run's results."""

from typing import TYPE_CHECKING, Any

import polars as pl

from city_sim.results.archive import Archive
from city_sim.results.report.findings import run_warnings
from city_sim.results.run_tables import RunTables
from city_sim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from city_sim.results.plots.gallery import Plots


class Results(RunTables):
    """Every table of a run, each a polars DataFrame. `docs/results.md` describes the columns."""

    @property
    def warnings(self) -> list[str]:
        """Doubts about the scenario's inputs, and the warnings of the log, with repeats folded."""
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


def results_from(scenario: Scenario, tables: dict[str, pl.DataFrame]) -> Results:
    return Results(scenario, Archive(tables))
