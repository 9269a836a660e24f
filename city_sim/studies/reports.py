"""The HTML report of each kind of study."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import polars as pl
from matplotlib.figure import Figure

from city_sim.core.calendar import add_months
from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import counted
from city_sim.results.pages import render_page
from city_sim.results.plots.style import day_number
from city_sim.studies import charts, sentences
from city_sim.studies.designs import DESIGNS, Design
from city_sim.studies.goals import Goal, metric_of
from city_sim.studies.metrics import GROUP_MEASURES, METRICS, SERIES
from city_sim.studies.runner import Findings, Record
from city_sim.studies.settings import entry_of
from city_sim.studies.study_file import Study

if TYPE_CHECKING:
    from city_sim.studies.calibration import Calibration
    from city_sim.studies.comparison import Comparison
    from city_sim.studies.sweeping import Sweep

Picture = tuple[Figure, str, str]  # with its title and caption
_MOST_KEYS_DRAWN = 8


def _page(
    found: Findings,
    opening: Sequence[str],
    sections: list[sentences.Section],
    pictures: Mapping[str, Sequence[Picture]],
    warnings: Sequence[str] = (),
) -> str:
    return render_page(
        "city_sim.studies",
        "study.html",
        title=found.title,
        opening=opening,
        warnings=warnings,
        sections=sentences.troubles(found) + sections,
        pictures=pictures,
    )


def comparison_report(found: "Comparison", notes: Sequence[str]) -> str:
    fan = (
        "Left: the median, and the middle 80% of seeds. Right: the mean difference on the same "
        "seed, with its 95% interval."
    )
    monthly = found.monthly
    over_time = [
        (found.chart(name), metric.label, fan)
        for name, metric in SERIES.items()
        if (monthly[name] != 0).any()
    ]
    who = [
        (
            charts.groups_chart(found.groups.filter(by=by), GROUP_MEASURES[by], names),
            title,
            f"The difference from the base {each} in a mean month, with its 95% interval.",
        )
        for by, names, title, each in (
            ("fifth", sentences.FIFTH_NAMES, "By fifth of income", "for a household"),
            ("sector", SECTOR_NAMES, "By sector", "for the whole sector"),
        )
        if monthly.height
    ]
    opening = [
        f"Each scenario ran on seeds 1 to {found.runs['seed'].n_unique():,}. A difference is the "
        "variant less the base, on the same seed. Among many that are really none, about one in "
        "twenty will still be called higher or lower."
    ]
    pictures: dict[str, Sequence[Picture]] = {
        "Over time": over_time,
        "Who gains and who loses": who,
    }
    return _page(found, opening, sentences.of_comparison(found), pictures, notes)


def sweep_report(found: "Sweep", study: Study, design: Design) -> str:
    ranks = {
        "morris": "The mean size of the change from moving each key across its whole range",
        "sobol_indices": "The share of variance that each key explains, in total with the others "
        "and alone",
    }
    keys = ["name"] if design.names else design.keys[:_MOST_KEYS_DRAWN]
    pictures = []
    for means in found.means.drop_nulls("mean").partition_by("metric"):
        name = means["metric"][0]
        metric, indices = METRICS[name], found.sensitivity.filter(metric=name)
        if indices.height:
            chart, caption = charts.ranked_chart(indices, metric), ranks[design.kind]
        else:
            chart = charts.response_chart(means, keys, metric, design.kind == "grid")
            caption = "Each point is a setting's mean over its seeds"
        pictures.append((chart, metric.label, f"{caption}. Whiskers are 95% intervals."))
    size = (
        f"{counted(len(design.settings), 'setting')} from {DESIGNS[design.kind]}, each on "
        f"{counted(len(study.seeds), 'seed')}."
    )
    entries = [f"{key}: {of}." for key in design.keys if (of := entry_of(study.base, key))]
    opening = [study.description, size, " ".join(entries)]
    return _page(found, opening, sentences.of_sweep(found), {"Charts": pictures})


def calibration_report(
    found: "Calibration", study: Study, goals: Sequence[Goal], checked: Sequence[Record]
) -> str:
    aim, base = goals[0], study.base
    days = [day_number(add_months(base.start, month)) for month in range(base.months)]
    pictures = [
        (
            charts.series_chart(days, goal.monthly(checked), goal.observed, metric),
            metric.label,
            "The band spans the lowest seed to the highest.",
        )
        for goal in goals
        if goal.kind == "series" and checked and (metric := metric_of(goal.kind, goal.name))
    ]
    if found.trials["loss"].is_not_null().any():
        keys = [factor.key for factor in study.factors][:_MOST_KEYS_DRAWN]
        pushed = METRICS[aim.name] if aim.kind in ("minimise", "maximise") else None
        score = pl.col("loss") * (-1 if aim.kind == "maximise" else 1)
        what = pushed.label if pushed else "The sum of squared misses, each in tolerances,"
        caption = (
            f"{what} for each trial. Where trials far apart on a key do equally well, the goals "
            "do not pin that key down."
        )
        pictures.append(
            (charts.search_chart(found.trials, keys, score, pushed), "The search", caption)
        )
    size = f"Each trial ran on {counted(len(study.seeds), 'seed')}."
    sections = sentences.of_calibration(found)
    return _page(found, [study.description, size], sections, {"Charts": pictures})
