"""What a sweep found. Each sentence is made from the verdicts of the tables beneath it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from city_sim.core.words import counted, listed
from city_sim.studies.findings import Sweep, context_of
from city_sim.studies.metrics import METRICS, Metric
from city_sim.studies.reporting.wording.inputs import heading_of, value_text
from city_sim.studies.reporting.wording.sections import (
    CLEAR,
    MOST_ROWS,
    NOISE_EXPLAINED,
    ReportTable,
    Row,
    Section,
    capitalised,
    carbon_left_out,
    first_rows,
    interval_cells,
    moves,
    totals_note,
    with_margin,
)
from city_sim.studies.statistics.effects import settings_of

_MOST_NAMED = 5
_PUBLIC_WORKS = "public_works_usd"
_LARGEST = "Where a key has several values, the one named makes the largest clear change."
_BUDGET_RULE = (
    "The budget rule sets public works, which are the local builders' income, so the changes in "
    "jobs and incomes include their effect."
)


def sections(found: Sweep) -> list[Section]:
    return _Wording(found).sections()


class _Wording:
    def __init__(self, found: Sweep) -> None:
        self._found, self._context = found, context_of(found)
        self._settings, self._labels = settings_of(found.runs), self._context.labels
        self._metrics = found.means["metric"].unique(maintain_order=True).to_list()

    def sections(self) -> list[Section]:
        found = self._found
        if found.sensitivity.height:
            ranked: list[str | ReportTable] = [self._ranking(name) for name in self._metrics]
            return [Section("What matters most", ranked, leads=True), self._indices()]
        means = Section("Means over seeds, with 95% margins", self._means())
        if found.effects.height:
            rows, sentence, table = found.effects, self._effects, self._effects_table
        else:
            rows, sentence, table = found.differences, self._against_first, self._differences
        if not rows.height or set(rows["verdict"]) == {"too few runs"}:
            said: list[str | ReportTable] = [
                "There are too few runs to tell a difference between settings from noise.",
                *(text for name in self._metrics if (text := self._extremes(name))),
            ]
            return [Section("What it found", said, leads=True), means]
        said = [sentence(METRICS[name], rows.filter(metric=name)) for name in self._metrics]
        works = rows.filter(metric=_PUBLIC_WORKS)
        if self._context.budget_rule and set(works["verdict"]) & {*CLEAR}:
            unsaid = _PUBLIC_WORKS not in self._metrics
            said.append(f"{sentence(METRICS[_PUBLIC_WORKS], works)} " * unsaid + _BUDGET_RULE)
        else:
            rows = rows.filter(pl.col("metric").is_in(self._metrics))
        said += carbon_left_out(found.runs, rows.iter_rows(named=True))
        if self._context.design == "grid" and self._settings.height > 2 ** len(self._labels):
            said.append(_LARGEST)
        if found.effects.height and len(self._labels) > 1:
            said.append("Each key's effect is averaged over the values of the others.")
        return [Section("What it found", said, leads=True), table(rows), means]

    def _value(self, key: str, setting: int, brief: bool = False) -> str:
        return value_text(key, self._settings[key][setting - 1], brief)

    def _setting(self, number: int) -> str:
        if "name" in self._settings.columns and (name := self._settings["name"][number - 1]):
            return f'"{name}"'
        if len(self._labels) > 2:
            return f"setting {number:,}"
        return listed(
            [f"{text} at {self._value(key, number)}" for key, text in self._labels.items()]
        )

    def _extremes(self, name: str) -> str:
        means, metric = self._found.means.filter(metric=name).drop_nulls("mean"), METRICS[name]
        if means["mean"].n_unique() < 2:
            return (
                f"{metric.label} came out at {metric.text(means['mean'][0])} throughout."
                if len(means)
                else ""
            )
        least, most = (
            f"{metric.text(row['mean'])} with {self._setting(row['setting'])}"
            for row in means.sort("mean", "setting")[[0, -1]].iter_rows(named=True)
        )
        return f"{metric.label} came out between {least} and {most}."

    def _against_first(self, metric: Metric, rows: pl.DataFrame) -> str:
        parts: list[str] = []
        for verdict in CLEAR:
            moved = rows.filter(verdict=verdict).sort(-pl.col("mean").abs(), "setting")
            sizes = [
                f"by {metric.size(mean)} with {self._setting(setting)}"
                for setting, mean in moved.head(_MOST_NAMED).select("setting", "mean").rows()
            ]
            more = moved.height - len(sizes)
            sizes += [f"by less with {counted(more, 'more setting')}"] * bool(more)
            named = replace(metric, subject="they" if metric.plural else "it") if parts else metric
            parts += [f"{moves(named, verdict)} {listed(sizes)}"] * bool(sizes)
        if not parts:
            return _nothing_clear(metric, rows, f"against {self._setting(1)}")
        noise = rows.filter(verdict="within noise").height
        unclear = f" For {counted(noise, 'other setting')} the change is within noise."
        return f"Against {self._setting(1)}, {'; '.join(parts)}.{unclear * bool(noise)}"

    def _step(self, row: Row) -> str:
        first, other = (self._value(row["key"], row[end]) for end in ("from_setting", "to_setting"))
        return f"{self._labels[row['key']]} goes from {first} to {other}"

    def _effects(self, metric: Metric, rows: pl.DataFrame) -> str:
        said, unclear = [], []
        for row in (row for of_key in rows.partition_by("key") for row in _telling(of_key)):
            spread = _spread_text(metric, row)
            if row["verdict"] in CLEAR:
                size = metric.size(row["mean"]) + " on average" * bool(spread)
                uneven = f" ({spread}, depending on {self._others(row)})" * bool(spread)
                said.append(
                    f"{capitalised(moves(metric, row['verdict']))} by {size} when "
                    f"{self._step(row)}{uneven}."
                )
            elif spread:
                said.append(
                    f"When {self._step(row)}, the change in {metric.subject} depends on "
                    f"{self._others(row)} ({spread})."
                )
            elif row["verdict"] == "within noise":
                unclear.append(self._labels[row["key"]])
        if not said:
            return _nothing_clear(metric, rows, f"with {listed([*self._labels.values()])}")
        return " ".join(
            said + [f"Any effect of {listed(unclear)} is within noise."] * bool(unclear)
        )

    def _others(self, row: Row) -> str:
        others = [label for key, label in self._labels.items() if key != row["key"]]
        return others[0] if len(others) == 1 else "the other keys"

    def _effects_table(self, rows: pl.DataFrame) -> Section:
        cells = [
            [
                METRICS[row["metric"]].label,
                heading_of(self._labels[row["key"]]),
                " to ".join(
                    self._value(row["key"], row[end], True)
                    for end in ("from_setting", "to_setting")
                ),
                *interval_cells(METRICS[row["metric"]], row),
                _spread_text(METRICS[row["metric"]], row),
            ]
            for of_key in rows.partition_by("metric", "key")
            for row in _telling(of_key)
        ]
        how = (
            "Each is a difference on the same seed"
            + ", averaged over the values of the other keys" * (len(self._labels) > 1)
            + ". effects.csv has every value against the first."
            if self._context.design == "grid"
            else "Each is read from a plane fitted to all the settings, so a curve can hide in it."
        )
        heading = ["Metric", "Key", "From and to", "Difference", "95% interval", "Verdict"]
        if any(row[-1] for row in cells):
            heading.append("Range over other keys")
        cells = [row[: len(heading)] for row in cells]
        table = first_rows(ReportTable(heading, cells, (0, 1, 2, 5), keys=2), "effects")
        noise = [NOISE_EXPLAINED] * any("within noise" in row for row in cells)
        return Section("What each key does", [how, *table, *noise])

    def _differences(self, rows: pl.DataFrame) -> Section:
        title = f"Differences from {self._setting(1)} on the same seed, with 95% margins"
        return Section(title, first_rows(self._by_setting(rows, change=True), "differences"))

    def _means(self) -> list[str | ReportTable]:
        table = self._by_setting(self._found.means, change=False)
        return [totals_note(self._context.period), *first_rows(table, "means")]

    def _by_setting(self, rows: pl.DataFrame, change: bool) -> ReportTable:
        metrics = rows["metric"].unique(maintain_order=True)
        named = "name" in self._settings.columns
        keys = [] if change and named else list(self._labels)
        cells = []
        for each in rows.head((MOST_ROWS + 1) * len(metrics)).partition_by("setting"):
            number = each["setting"][0]
            cells.append(
                [
                    f"{number}. {self._settings['name'][number - 1]}" if named else str(number),
                    *(self._value(key, number, brief=True) for key in keys),
                    *(with_margin(METRICS[row["metric"]], row, change) for row in each.to_dicts()),
                ]
            )
        heading = [heading_of(self._labels[key]) for key in keys]
        words = [at for at, key in enumerate(keys, 1) if self._settings[key].dtype == pl.String]
        return ReportTable(
            ["Setting", *heading, *(METRICS[name].label for name in metrics)],
            cells,
            (0, *words),
            keys=1 if named else 1 + len(keys),
        )

    def _ranked(self) -> pl.DataFrame:
        rows = self._found.sensitivity.filter(pl.col("index").is_in(["mu_star", "total"]))
        # A study of format 1 did not test its indices against noise.
        return rows if "verdict" in rows.columns else rows.with_columns(verdict=pl.lit("untested"))

    def _ranking(self, name: str) -> str:
        metric, rows = METRICS[name], self._ranked().filter(metric=name)
        if rows.is_empty():
            means = self._found.means.filter(metric=name)["mean"]
            why = "no key changes it" if means.n_unique() == 1 else "some runs have no such figure"
            return f"{metric.label}: {why}."
        moved = rows.filter(pl.col("value") > 0)
        if moved.is_empty():
            return f"{metric.label}: it changes too seldom to rank the keys. Add samples."
        top = moved.filter(pl.col("verdict") != "within noise")
        if top.is_empty():
            return f"{metric.label}: every key's effect is within noise. Add seeds or samples."
        named = [
            f"{self._labels[row['key']]} ({_index(metric, row, row['value'])}"
            f"{' across its range' if row['index'] == 'mu_star' else ' of the variance'})"
            for row in top.iter_rows(named=True)
        ]
        noise = [self._labels[key] for key in moved.filter(verdict="within noise")["key"]]
        if "matters" not in top["verdict"]:
            return f"{metric.label}, ranked but not tested against noise: {listed(named)}."
        unclear = f" Any effect of {listed(noise)} is within noise." * bool(noise)
        return f"{metric.label} responds to {listed(named)}.{unclear}"

    def _indices(self) -> Section:
        def cells(row: Row) -> Iterator[str]:
            metric = METRICS[row["metric"]]
            yield from (metric.label, heading_of(self._labels[row["key"]]))
            yield _index(metric, row, row["value"])
            ends = [_index(metric, row, max(0, row[end] or 0)) for end in ("low", "high")]
            span = f"{ends[0].removesuffix(' points')} to {ends[1]}"
            yield from (span * (ends[0] != ends[1]), row["verdict"])

        rows = self._ranked()
        index = "Mean size of effect" if "mu_star" in rows["index"] else "Share of variance"
        heading = ["Metric", "Key", index, "95% interval", "Verdict"]
        table = ReportTable(heading, [[*cells(row)] for row in rows.to_dicts()], (0, 1, 4), keys=2)
        how = (
            f"The figures are for {self._context.period}. A key that only reshuffles a run still "
            "scores above zero, so the verdict asks whether the seeds agree on its effects."
        )
        return Section("Each key's index", [how, *first_rows(table, "sensitivity")])


def _index(metric: Metric, row: Row, value: Any) -> str:
    if value is None:
        return "none"
    return metric.size(value) if row["index"] == "mu_star" else f"{value:.0%}"


def _spread_text(metric: Metric, row: Row) -> str:
    return metric.span(row["least"], row["most"], change=True)


def _telling(of_key: pl.DataFrame) -> list[Row]:
    """The largest clear rise and fall, at the first value to reach each. Else the last value."""
    rows: list[Row] = list(of_key.iter_rows(named=True))
    largest = [
        max(clear, key=lambda row: abs(row["mean"]))
        for verdict in CLEAR
        if (clear := [row for row in rows if row["verdict"] == verdict])
    ]
    unclear = [row for row in rows if row["least"] is not None] or [
        row for row in rows if row["verdict"] == "within noise"
    ]
    return largest or (unclear or rows)[-1:]


def _nothing_clear(metric: Metric, rows: pl.DataFrame, against: str) -> str:
    verdicts = set(rows["verdict"])
    if "within noise" in verdicts:
        return f"Any change in {metric.subject} {against} is within noise."
    if "no change" in verdicts:
        return f"There is no change in {metric.subject}."
    return f"Too few runs have a figure for {metric.subject}."
