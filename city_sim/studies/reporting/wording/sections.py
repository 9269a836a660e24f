"""The shape of what a study says, and the phrases that its kinds share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from city_sim.studies.metrics import Metric

CLEAR = ("higher", "lower")  # the verdicts that a sentence may state
MOST_ROWS = 40
NOISE_EXPLAINED = (
    '"Within noise" means that these seeds cannot tell the difference from none. '
    "Four times as many would roughly halve the interval."
)
Row = Mapping[str, Any]  # of a table of differences


@dataclass(frozen=True)
class ReportTable:
    heading: list[str]
    rows: list[list[str]]
    words: tuple[int, ...] = (0,)  # the columns that are not numbers
    keys: int = 1  # how many columns name a row

    @property
    def classes(self) -> list[str]:
        return ["quiet" * ("within noise" in row) for row in self.rows]


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[str | ReportTable]
    leads: bool = False  # its sentences are the study's summary


def first_rows(table: ReportTable, name: str) -> list[str | ReportTable]:
    if len(table.rows) <= MOST_ROWS:
        return [table]
    short = replace(table, rows=table.rows[:MOST_ROWS])
    return [short, f"These are the first {MOST_ROWS} rows. {name}.csv has them all."]


def totals_note(period: str) -> str:
    return f"Amounts and counts are totals for {period}, unless their names say otherwise."


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def moves(metric: Metric, verdict: str) -> str:
    """Such as "mean unemployment rises". Only a clear verdict has words."""
    verb = {"higher": "rise", "lower": "fall"}[verdict]
    return f"{metric.subject} {verb}{'' if metric.plural else 's'}"


def change_clause(metric: Metric, row: Row) -> str:
    """Such as "mean unemployment rises by 0.4 points, from 5.1%"."""
    size, base = metric.size(row["mean"]), metric.text(row["base"])
    return f"{moves(metric, row['verdict'])} by {size}, from {base}"


def carbon_left_out(runs: pl.DataFrame, rows: Iterable[Row]) -> list[str]:
    """Said beside a clear change in carbon, if any run burned coal for export."""
    is_claimed = any(row["metric"].startswith("carbon") and row["verdict"] in CLEAR for row in rows)
    exported = runs.get_column("export_carbon_tonnes", default=pl.Series([0]))
    if not (is_claimed and (most := exported.fill_null(0).to_numpy().max())):
        return []
    return [
        "The town's carbon is that of the power it used. It leaves out coal burned for export, "
        f"which gave off up to {most:,.0f} tonnes in a run (export_carbon_tonnes)."
    ]


def interval_cells(metric: Metric, row: Row) -> list[str]:
    """A difference, its interval and its verdict."""
    span = metric.span(row["low"], row["high"], change=True)
    span = span or ("" if row["low"] is None else "on every seed")
    return [metric.text(row["mean"], change=True), span, row["verdict"]]


def with_margin(metric: Metric, row: Row, change: bool = False) -> str:
    """A mean and its 95% margin in one cell."""
    mean, high, verdict = row["mean"], row["high"], row.get("verdict")
    if verdict == "no change":
        return "no change"
    text = metric.text(mean, change)
    if mean is not None and high is not None and high != mean:
        margin = high - mean
        figures = 3 if 0.9 < abs(mean) / margin < 1.1 else 2  # so that a close verdict can be seen
        if text.endswith("M") and margin >= 1e3:
            text += f" ±${Metric('').text(margin / 1e6, figures=figures)}M"
        else:
            text += f" ±{metric.text(margin, True, figures).lstrip('+')}"
    return text + " (noise)" * (verdict == "within noise")
