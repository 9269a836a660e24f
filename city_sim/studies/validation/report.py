"""A validation as tables and as a chart."""

import math

from matplotlib.figure import Figure

from city_sim.results.plots.style import BLUE, GREEN, RED
from city_sim.studies.validation.targets import Validation, Verdict

_RESULTS = {True: "holds", False: "MISS", None: "reported"}


def figure_text(value: float, unit: str) -> str:
    if math.isnan(value):
        return "not measurable"
    return f"{value * 100:.3g}%" if unit == "share" else f"{value:.3g}"


def band_text(verdict: Verdict) -> str:
    low, high = (
        None if each is None else figure_text(each, verdict.unit)
        for each in (verdict.low, verdict.high)
    )
    if low and high:
        return f"{low} to {high}"
    return f"{low} or more" if low else f"{high} or less" if high else "none"


def _cells(verdict: Verdict) -> list[str]:
    value, least, most = (
        figure_text(each, verdict.unit) for each in (verdict.value, verdict.least, verdict.most)
    )
    return [
        verdict.measures,
        value,
        f"{least} to {most}",
        band_text(verdict),
        _RESULTS[verdict.holds],
    ]


def tables(validation: Validation) -> list[list[list[str]]]:
    """The targets and the stability checks, each with its heading row first."""
    return [
        [
            ["Target", "Model", "95% interval", "Band", "Result", "Published"],
            *([*_cells(each), f"{each.published} ({each.source})"] for each in validation.targets),
        ],
        [
            ["Thirty years of the baseline", "Mean", "Extreme seeds", "Band", "Result"],
            *map(_cells, validation.stability),
        ],
    ]


def score(verdicts: list[Verdict]) -> str:
    judged = [each.holds for each in verdicts if each.holds is not None]
    return f"{sum(judged)} of {len(judged)}"


def chart(validation: Validation) -> Figure:
    """Each target on a scale of its own, with its band shaded."""
    targets = validation.targets
    figure = Figure(figsize=(11, 0.52 * len(targets) + 0.8), layout="constrained")
    figure.suptitle(
        f"{score(targets)} targets hold: the model's mean and 95% interval, and the band"
    )
    for axes, target in zip(figure.subplots(len(targets)), targets, strict=True):
        scale = 100 if target.unit == "share" else 1
        marks = [target.least, target.most, target.low, target.high]
        known = [scale * each for each in marks if each is not None and math.isfinite(each)] or [
            0.0
        ]
        margin = 0.2 * (max(known) - min(known)) or 1
        left, right = min(known) - margin, max(known) + margin
        if target.holds is not None:
            low = left if target.low is None else scale * target.low
            axes.axvspan(
                low,
                right if target.high is None else scale * target.high,
                color=GREEN,
                alpha=0.2,
                lw=0,
            )
        colour, marker = (RED, "X") if target.holds is False else (BLUE, "o")
        axes.plot([scale * target.least, scale * target.most], [0, 0], color=colour)
        axes.plot(scale * target.value, 0, marker, color=colour)
        unit = ", %" if scale == 100 else ""
        axes.set_yticks(
            [0], [f"{target.name.replace('_', ' ')}{unit}\n{target.source}"], fontsize=8
        )
        axes.set_xlim(left, right)
        axes.tick_params(length=0, labelsize=8)
        axes.spines[["top", "right", "left"]].set_visible(False)
    return figure
