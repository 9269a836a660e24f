"""What a study found, in words and small tables, for the terminal and the report alike."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import counted
from city_sim.scenario.writing import toml_text
from city_sim.studies.goals import metric_of
from city_sim.studies.metrics import GROUP_MEASURES, METRICS, Metric
from city_sim.studies.settings import entry_of

if TYPE_CHECKING:
    from city_sim.studies.calibration import Calibration
    from city_sim.studies.comparison import Comparison
    from city_sim.studies.runner import Findings
    from city_sim.studies.sweeping import Sweep

FIFTH_NAMES = dict(zip("12345", ("Poorest", "Second", "Middle", "Fourth", "Richest"), strict=True))
_MOST_ROWS = 40
_USD, _NUMBER = Metric("", "usd"), Metric("")


@dataclass(frozen=True)
class Table:
    heading: list[str]
    rows: list[list[str]]
    words: tuple[int, ...] = (0,)  # the columns that are not numbers


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[str | Table]


def _first_rows(table: Table, name: str) -> list[str | Table]:
    if len(table.rows) <= _MOST_ROWS:
        return [table]
    short = Table(table.heading, table.rows[:_MOST_ROWS], table.words)
    return [short, f"These are the first {_MOST_ROWS} rows. {name}.csv has them all."]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.6g}" if abs(value) < 1e5 else f"{value:,.0f}"
    return "" if value is None else value if isinstance(value, str) else toml_text(value)


def troubles(found: "Findings") -> list[Section]:
    failed, warned, sections = found.failures, found.runs.drop_nulls("warning"), []
    of_all = f"of {counted(found.runs.height, 'run')}"
    if "stage" in warned.columns:  # a search is meant to try bad settings
        warned = warned.filter(stage="check")
        of_all = f"of {counted(found.runs.filter(stage='check').height, 'check run')}"
    if warned.height:
        first = warned.row(0, named=True)
        which = ", ".join(f"{name} {_cell(first[name])}" for name in failed.columns[:-1])
        text = f"The first was {which}: {first['warning']} runs.csv has each run's."
        sections.append(Section(f"{warned.height:,} {of_all} logged a warning", [text]))
    if failed.height:
        rows = [list(map(_cell, row)) for row in failed.head(_MOST_ROWS + 1).rows()]
        table = Table(failed.columns, rows, (0, failed.width - 1))
        sections.append(
            Section(
                f"{failed.height:,} of {counted(found.runs.height, 'run')} failed",
                _first_rows(table, "runs"),
            )
        )
    return sections


def of_comparison(found: "Comparison") -> list[Section]:
    base, *variants = found.runs["scenario"].unique(maintain_order=True)
    return [
        Section(
            f"{name} against {base}",
            [*_inputs(found, name), *_differences(found, name), *_who(found, name)],
        )
        for name in variants
    ]


def _inputs(found: "Comparison", name: str) -> list[str | Table]:
    rows = found.inputs.filter(scenario=name).drop("scenario").fill_null("none").rows()
    if not rows:
        return ["Its inputs are the same as the base's."]
    return _first_rows(Table(["Input", "Base", "Variant"], [*map(list, rows)], (0, 1, 2)), "inputs")


def _differences(found: "Comparison", name: str) -> list[str | Table]:
    rows, same = [], []
    for row in found.differences.filter(scenario=name).iter_rows(named=True):
        metric = METRICS[row["metric"]]
        if row["verdict"] == "no change":
            same.append(metric.label)
            continue
        change = metric.text(row["mean"], change=True)
        span = metric.span(row["low"], row["high"], change=True)
        span = span or ("" if row["low"] is None else "on every seed")
        rows.append([metric.label, metric.text(row["base"]), change, span, row["verdict"]])
    if not rows:
        return ["No metric differs on any seed."]
    if not same and all(row[-1] == "too few runs" for row in rows):
        return ["Too few runs finished to compare them."]
    parts: list[str | Table] = [
        Table(["Metric", "Base", "Difference", "95% interval", "Verdict"], rows, (0, 4))
    ]
    if any(row[-1] == "within noise" for row in rows):
        parts.append(
            '"Within noise" means that these seeds cannot tell the difference from none. '
            "Four times as many would roughly halve the interval."
        )
    return [
        *parts,
        *([f"No change on any seed: {'; '.join(same)}."] * bool(same)),
        _carbon(found, name),
    ]


def _carbon(found: "Comparison", name: str) -> str:
    row = found.carbon.filter(scenario=name).row(0, named=True)
    verdicts = dict(found.differences.filter(scenario=name).select("metric", "verdict").rows())
    if row["usd_per_tonne"] is None:
        why = {
            "higher": f"it emits {_NUMBER.text(-(row['tonnes_avoided'] or 0))} tonnes more",
            "no change": "its emissions are the same",
            "within noise": "the change in emissions is within noise",
        }.get(verdicts["carbon_tonnes"], "too few runs finished")
        return f"It has no cost per tonne of CO2e avoided, because {why}."
    span = _USD.span(row["low"], row["high"])
    text = (
        f"It avoids {_NUMBER.text(row['tonnes_avoided'])} tonnes of CO2e, at "
        f"{_USD.text(row['usd_per_tonne'])} a tonne{f' ({span})' if span else ''}."
    )
    if row["usd_per_tonne"] < 0:
        text += " Below zero, power costs the city less as well."
    if verdicts["delivered_share"] == "lower":
        text += " It also leaves more demand unmet, and that harm is not in the price."
    if verdicts["value_added_usd"] == "lower":
        text += " The town's value added also falls, and that loss is not in the price."
    return text


def _who(found: "Comparison", name: str) -> list[str]:
    groups, sentences = found.groups.filter(scenario=name), []
    for by, measure, topic, names in (
        ("fifth", "income_usd", "Monthly income of households, by fifth", FIFTH_NAMES),
        ("sector", "jobs", "Jobs, by sector", SECTOR_NAMES),
    ):
        rows, metric = groups.filter(by=by, measure=measure), GROUP_MEASURES[by][measure]
        sides = []
        for verdict, word in (("higher", "Gains"), ("lower", "Losses")):
            moved = rows.filter(verdict=verdict).select("group", "mean").rows()
            listed = [f"{names[group].lower()} {metric.text(mean, True)}" for group, mean in moved]
            sides += [f"{word}: {', '.join(listed)}."] * bool(listed)
        if sides:
            sentences.append(f"{topic}. {' '.join(sides)}")
        elif "within noise" in rows["verdict"]:
            sentences.append(f"{topic}: every change is within noise.")
    return sentences


def of_sweep(found: "Sweep") -> list[Section]:
    means = found.means
    metrics = means["metric"].unique(maintain_order=True).to_list()
    if found.sensitivity.height:
        return [Section("What matters most", [_ranking(found, metric) for metric in metrics])]
    labels = means.columns[: means.columns.index("metric")]
    rows = [
        [
            *map(_cell, each.select(labels).row(0)),
            *(_mean(*row) for row in each.drop(labels).rows()),
        ]
        for each in means.head((_MOST_ROWS + 1) * len(metrics)).partition_by("setting")
    ]
    table = Table([*labels, *(METRICS[name].label for name in metrics)], rows)
    return [Section("Means over seeds, with 95% margins", _first_rows(table, "means"))]


def _mean(name: str, mean: float | None, _: float | None, high: float | None) -> str:
    metric = METRICS[name]
    if mean is None or high is None or high == mean:
        return metric.text(mean)
    return f"{metric.text(mean)} ±{metric.text(high - mean, True, 2).lstrip('+')}"


def _ranking(found: "Sweep", name: str) -> str:
    metric = METRICS[name]
    rows = found.sensitivity.filter(pl.col("index").is_in(["mu_star", "total"]), metric=name)
    if rows.is_empty():
        return f"{metric.label}: no key changes it."
    top = rows.filter(pl.col("value") > 0).head(3).select("key", "index", "value").rows()
    if not top:
        return f"{metric.label}: it changes too seldom to rank the keys. Add samples."
    listed = [
        f"{key} ({metric.text(value, True).lstrip('+')} across its range)"
        if index == "mu_star"
        else f"{key} ({value:.0%} of variance)"
        for key, index, value in top
    ]
    return f"{metric.label}: {', '.join(listed)}."


def of_calibration(found: "Calibration") -> list[Section]:
    tried = counted(found.trials.height, "trial")
    if found.scenario is None:
        advice = "Widen the ranges, ease the limits or add trials."
        text = f"Of {tried}, none finished within the limits. {advice}"
        return [Section("No setting was found", [text])]
    fitted = [
        [f"{key} ({entry})" if (entry := entry_of(found.scenario, key)) else key, _cell(value)]
        for key, value in found.values.items()
    ]
    rows = [_goal_row(row) for row in found.fit.iter_rows(named=True)]
    heading = ["Goal", "Wanted", "On its own seeds", "On unused seeds", "95% interval", "Holds"]
    seeds = counted(found.runs.filter(stage="check").height, "unused seed")
    holds, parts = found.fit["holds"].drop_nulls(), []
    if len(holds):
        parts.append(
            f"Every goal holds on {seeds}."
            if holds.all()
            else f"On {seeds}, the fit misses {(~holds).sum()} of {counted(len(holds), 'goal')}. "
            "Try more trials or seeds, or other ranges."
        )
    return [
        Section(f"The best of {tried}", [Table(["Key", "Value"], fitted)]),
        Section("The check", [Table(heading, rows, (0, 1, 5)), *parts]),
    ]


def _goal_row(row: dict[str, Any]) -> list[str]:
    metric, least, most = metric_of(row["kind"], row["name"]), row["at_least"], row["at_most"]
    if least is None and most is None:
        wanted = "least" if row["kind"] == "minimise" else "most"
    elif least is None or most is None:
        wanted = (
            f"at most {metric.text(most)}" if least is None else f"at least {metric.text(least)}"
        )
    else:
        wanted = metric.span(least, most) or metric.text(least)
    return [
        metric.label + (", typical miss" if row["kind"] == "series" else ""),
        wanted,
        metric.text(row["fitted"]),
        metric.text(row["checked"]),
        metric.span(row["low"], row["high"]),
        {True: "yes", False: "NO", None: ""}[row["holds"]],
    ]
