"""What a study's reader should know before its findings."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from city_sim.core.words import counted, listed
from city_sim.studies.findings import Calibration, Comparison, Findings, context_of
from city_sim.studies.metrics import (
    METRICS,
    OF_SOME_TOWNS,
    outputs_in,
)
from city_sim.studies.reporting.wording.inputs import value_text
from city_sim.studies.reporting.wording.sections import (
    MOST_ROWS,
    ReportTable,
    Section,
    capitalised,
    first_rows,
)
from city_sim.studies.runs.jobs import BETWEEN_WARNINGS, kind_of_warning

_MOST_OF_A_KIND = 5
_SEE_THE_TABLE = " Only some towns have it: see the table of metrics in docs/studies.md."


def of_study(found: Findings) -> list[str]:
    idle = _idle_variants(found) if isinstance(found, Comparison) else _idle_keys(found)
    failed = found.failures.height
    failures = f"{failed:,} of {counted(found.runs.height, 'run')} failed, and have no figures."
    return [
        *[failures] * bool(failed),
        *_at_most(context_of(found).cautions, "about the inputs", 2 * _MOST_OF_A_KIND),
        *idle,
        *_at_most(list(_from_the_runs(found)), "from the runs, in runs.csv", _MOST_OF_A_KIND),
    ]


def never_measured(runs: pl.DataFrame, asked: Iterable[str]) -> list[str]:
    """A caution for each metric that was asked for, and that none of the finished runs has."""
    finished = runs.filter(pl.col("error").is_null())
    return [
        f"No run has a figure for {name}." + _SEE_THE_TABLE * (name in OF_SOME_TOWNS)
        for name in dict.fromkeys(asked)
        if finished.height and not finished[name].count()
    ]


def _at_most(texts: list[str], kind: str, most: int) -> list[str]:
    more = len(texts) - most
    return texts[:most] + [f"And {counted(more, 'more warning')} {kind}."] * (more > 0)


def _idle_variants(found: Comparison) -> Iterator[str]:
    both = pl.concat(
        [each.select("scenario", "verdict") for each in (found.differences, found.groups)]
    )
    for rows in both.partition_by("scenario"):
        if set(rows["verdict"]) - {"too few runs"} == {"no change"}:
            name = rows["scenario"][0]
            if name in found.inputs["scenario"]:
                yield f"{name} changed nothing: its inputs differ, but no figure does on any seed."
            else:
                yield f"{name} changed nothing: its inputs are the same as the base's."


def _idle_keys(found: Findings) -> Iterator[str]:
    """A key is idle if no metric differs between any two runs that differ in it alone."""
    labels, runs = context_of(found).labels, found.runs.filter(pl.col("error").is_null())
    figures = pl.struct(
        *(name for name in METRICS if name in runs.columns), *outputs_in(runs.columns)
    )
    all_alike = runs.group_by("seed").agg(figures.n_unique().alias("n"))["n"].max() == 1
    for key, label in labels.items():
        others = [] if all_alike else [other for other in labels if other != key]
        groups = runs.group_by("seed", *others).agg(
            pl.col(key).n_unique().alias("tried"), figures.n_unique().alias("seen")
        )
        if groups.filter(pl.col("tried") > 1)["seen"].max() == 1:
            yield f"{capitalised(label)} ({key}) changed no metric, at any value that was tried."


def _from_the_runs(found: Findings) -> Iterator[str]:
    """One for each kind: warnings that differ only in their figures are told once."""
    runs, noun = found.runs, "run"
    if isinstance(found, Calibration):  # a search is meant to try bad settings
        runs, noun = runs.filter(stage="check"), "check run"
    kinds: dict[str, list[dict[str, Any]]] = {}
    for row in runs.drop_nulls("warning").iter_rows(named=True):
        for text in row["warning"].split(BETWEEN_WARNINGS):
            kinds.setdefault(kind_of_warning(text), []).append(row | {"warning": text})
    for rows in kinds.values():
        whose = listed(list(dict.fromkeys(map(_name, rows))), 3)
        yield (
            f"{len(rows):,} of {counted(runs.height, noun)} ({whose}) logged a warning. "
            f"The first, on seed {rows[0]['seed']}: {rows[0]['warning']}"
        )


def _name(run: dict[str, Any]) -> str:
    kind = "setting" if "setting" in run else "trial"
    return str(run.get("scenario") or run.get("name") or f"{kind} {run.get(kind)}")


def failed_runs(found: Findings) -> list[Section]:
    failed = found.failures
    if not failed.height:
        return []
    rows = [
        [cell if isinstance(cell, str) else value_text("", cell, brief=True) for cell in row]
        for row in failed.head(MOST_ROWS + 1).rows()
    ]
    table = ReportTable(failed.columns, rows, (0, failed.width - 1))
    return [Section("The runs that failed", first_rows(table, "runs"))]
