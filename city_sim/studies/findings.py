"""What each kind of study gives. Its tables are described in docs/studies.md.

A field that is added here needs a default, which a study from an earlier version then gets.
Its tables stay as they were stored, so whatever reads a newer column must allow for its absence.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from city_sim.core.errors import InputError
from city_sim.results.panels import find_panel
from city_sim.scenario.scenario import Scenario
from city_sim.studies.inputs.settings import Values
from city_sim.studies.metrics import SERIES

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a study's sentences need beside its tables. It is stored with them."""

    description: str = ""
    period: str = ""  # such as "January to June 2027"
    cautions: list[str] = field(default_factory=list)  # about the inputs
    settings: list[str] = field(default_factory=list)  # sentences on what was run
    budget_rule: bool = False  # whether it is ever on
    burn_in_months: int = 0
    # Of a comparison:
    variants: dict[str, list[str]] = field(default_factory=dict)  # what sets each apart, in words
    cohorts: dict[str, str] = field(default_factory=dict)  # when each one's were grouped, in words
    # Of a sweep or a calibration:
    labels: dict[str, str] = field(default_factory=dict)  # each varied key, in words
    design: str = ""
    aim: tuple[str, str] = ("", "")  # the first goal's kind and name


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Findings:
    """What every study gives. Each table is a polars DataFrame."""

    title: str
    runs: pl.DataFrame
    warnings: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)  # the sentences that its report opens with
    _context: Context = field(default_factory=Context)

    @property
    def failures(self) -> pl.DataFrame:
        """The settings, seed and error of each run that failed."""
        labels = self.runs.columns[: self.runs.columns.index("seed") + 1]
        return self.runs.select(*labels, "error").drop_nulls("error")

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: each for name, each in vars(self).items() if isinstance(each, pl.DataFrame)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.title!r}: {', '.join(self.tables)}>"


def context_of(found: Findings) -> Context:
    return found._context  # noqa: SLF001


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(Findings):
    inputs: pl.DataFrame
    differences: pl.DataFrame
    groups: pl.DataFrame
    carbon: pl.DataFrame
    monthly: pl.DataFrame
    _panels: dict[str, pl.DataFrame] = field(default_factory=dict)

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return super().tables | self._panels

    def panel(self, kind: type | str) -> pl.DataFrame:
        """What `record` kept of each agent in each variant, beside the same agent in the base."""
        advice = "Give compare record={kind: attributes}, and arms that start with the same agents."
        return self._panels[find_panel(kind, self._panels, advice)]

    def chart(self, series: str) -> "Figure":
        """The fan chart of one of the series in `monthly`."""
        from city_sim.studies.reporting.charts import fan_chart  # matplotlib is slow to import

        kept = [name for name in SERIES if name in self.monthly.columns]
        if series not in kept:
            raise InputError(f"There is no series {series!r}. There are: {', '.join(kept)}.")
        return fan_chart(self.monthly, series, self.runs["scenario"][0])


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Sweep(Findings):
    means: pl.DataFrame
    sensitivity: pl.DataFrame
    differences: pl.DataFrame = field(default_factory=pl.DataFrame)
    effects: pl.DataFrame = field(default_factory=pl.DataFrame)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Calibration(Findings):
    trials: pl.DataFrame
    fit: pl.DataFrame
    series: pl.DataFrame = field(default_factory=pl.DataFrame)
    values: Values  # empty, and `scenario` None, if no trial kept within the limits
    scenario: Scenario | None
