"""The HTML report of each kind of study, made from its tables and its context alone."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from city_sim.core.names import SECTOR_NAMES
from city_sim.files.writing import write_text
from city_sim.results.report.pages import render_page
from city_sim.studies.findings import Calibration, Comparison, Findings, Sweep, context_of
from city_sim.studies.metrics import GROUP_MEASURES, METRICS, SERIES, metric_of
from city_sim.studies.reporting import charts, sweep_charts
from city_sim.studies.reporting.wording import households
from city_sim.studies.reporting.wording.summary import opening_of, sections_of

Picture = tuple[Callable[[], Figure], str, str]  # with its title and caption
_MOST_KEYS_DRAWN = 8


def write_report(found: Findings, path: Path) -> None:
    write_text(path, study_report(found))


def study_report(found: Findings) -> str:
    pictures: dict[str, Iterator[Picture]] = {}
    if isinstance(found, Comparison):
        pictures = {"Over time": _over_time(found), "Who gains and who loses": _by_group(found)}
    elif isinstance(found, Sweep):
        pictures = {"Charts": _of_sweep(found)}
    elif isinstance(found, Calibration):
        pictures = {"Charts": _of_calibration(found)}
    return render_page(
        "city_sim.studies.reporting",
        "study.html",
        title=found.title,
        opening=[context_of(found).description, opening_of(found)],
        warnings=found.warnings,
        sections=sections_of(found),
        pictures={heading: list(each) for heading, each in pictures.items()},
    )


def _over_time(found: Comparison) -> Iterator[Picture]:
    caption = (
        f"{_months_drawn(found)}. First the median, and the middle 80% of seeds. Then the mean "
        "difference on the same seed, with its 95% interval."
    )
    for name, metric in SERIES.items():
        if name in found.monthly.columns and (found.monthly[name] != 0).any():
            yield partial(found.chart, name), metric.label, caption


def _by_group(found: Comparison) -> Iterator[Picture]:
    if found.monthly.is_empty():
        return
    fifths = households.fifth_rows(found)
    interval = "The difference from the base, with its 95% interval,"
    alike: dict[str, list[str]] = {}  # variants share a chart only if they share a period
    for name in fifths["scenario"].unique(maintain_order=True):
        alike.setdefault(households.who_and_when(found, name), []).append(name)
    for when, names in alike.items():
        rows = fifths.filter(pl.col("scenario").is_in(names))
        moved = rows.filter(pl.col("mean") != 0)["measure"]
        if measures := {
            key: each for key, each in GROUP_MEASURES["cohort"].items() if key in moved
        }:
            draw = partial(charts.groups_chart, rows, measures, households.FIFTH_HEADINGS)
            yield draw, "By fifth of income", f"{interval} for a household {when}."
    sectors = found.groups.filter(by="sector")
    if (sectors["mean"] != 0).any():
        draw = partial(charts.groups_chart, sectors, GROUP_MEASURES["sector"], SECTOR_NAMES)
        period = context_of(found).period
        yield draw, "By sector", f"{interval} for the whole sector in a mean month of {period}."


def _months_drawn(found: Findings) -> str:
    context = context_of(found)
    return context.period + ", and the burn-in before it" * bool(context.burn_in_months)


def _keys_drawn(found: Findings) -> dict[str, str]:
    return dict(list(context_of(found).labels.items())[:_MOST_KEYS_DRAWN])


def _of_sweep(found: Sweep) -> Iterator[Picture]:
    context = context_of(found)
    labels = {"name": "setting"} if "name" in found.means.columns else _keys_drawn(found)
    for means in found.means.drop_nulls("mean").partition_by("metric"):
        name = means["metric"][0]
        metric, indices = METRICS[name], found.sensitivity.filter(metric=name)
        if indices.height:
            draw = partial(sweep_charts.ranked_chart, indices, metric, context.labels)
            caption = (
                "The mean size of the change from moving each key across its whole range"
                if context.design == "morris"
                else "The share of variance that each key explains, with the others and alone"
            )
        else:
            is_grid = context.design == "grid"
            draw = partial(sweep_charts.response_chart, means, labels, metric, is_grid)
            caption = "Each point is a setting's mean over its seeds"
        whiskers = "Whiskers are 95% intervals"
        if not indices.height:
            whiskers += ", which may overlap where a difference on the same seed is clear"
        yield draw, metric.label, f"{caption}, for {context.period}. {whiskers}."


def _of_calibration(found: Calibration) -> Iterator[Picture]:
    context = context_of(found)
    for rows in found.series.partition_by("goal") if found.series.height else ():
        metric = metric_of("series", rows["name"][0])
        caption = f"{_months_drawn(found)}. The band spans the lowest seed to the highest."
        yield partial(charts.series_chart, rows, metric), metric.label, caption
    if found.trials["loss"].is_not_null().any():
        kind, name = context.aim
        pushed = METRICS[name] if kind in ("minimise", "maximise") else None
        score = pl.col("loss") * (-1 if kind == "maximise" else 1)
        what = pushed.label if pushed else "The sum of squared misses, each in tolerances,"
        caption = (
            f"{what} for each trial{f', over {context.period}' * bool(context.period)}. Where "
            "trials far apart on a key do equally well, the goals do not pin that key down."
        )
        draw = partial(sweep_charts.search_chart, found.trials, _keys_drawn(found), score, pushed)
        yield draw, "The search", caption
