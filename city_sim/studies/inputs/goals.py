"""What a calibration aims at: figures to match, a figure to push, and limits to keep."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from city_sim.core.calendar import months_between
from city_sim.core.errors import InputError
from city_sim.files.sheets import Sheet, read_sheet
from city_sim.files.text import as_choice
from city_sim.files.values import decimal_mark
from city_sim.studies.inputs.fields import Fields
from city_sim.studies.inputs.study_file import Study
from city_sim.studies.inputs.user_sheets import (
    names_a_summary,
    only_columns,
    without_dollar_signs,
    without_rows,
)
from city_sim.studies.metrics import METRICS
from city_sim.studies.runs.runner import Record
from city_sim.studies.statistics.intervals import Estimate, estimate

_USUAL_TOLERANCE = 0.05  # of the target's size
_ROUNDING = 1e-9  # a mean that meets a limit on paper may miss it in binary


@dataclass(frozen=True)
class Goal:
    """A metric's mean over seeds, or a monthly series of such means."""

    kind: str  # "target", "series", "limit", "minimise" or "maximise"
    name: str
    at_least: float | None = None
    at_most: float | None = None
    value: float = 0.0  # to match
    tolerance: float = 1.0
    observed: tuple[tuple[int, float], ...] = ()  # a series' month numbers, from 0, and values
    cautions: tuple[str, ...] = ()  # about its file

    def reached(self, records: Sequence[Record]) -> Estimate:
        """For a series, the root mean square of its misses."""
        if self.kind != "series":
            return estimate([record["metrics"][self.name] for record in records])
        months, values = zip(*self.observed, strict=True)
        means = self.monthly(records).mean(axis=0)[list(months)]
        return estimate([np.sqrt(np.mean((means - values) ** 2))])

    def monthly(self, records: Sequence[Record]) -> Any:
        return np.array([record["series"][self.name] for record in records], float)

    def loss(self, reached: float) -> float:
        if self.kind in ("target", "series"):
            misses = (reached - self.value) / self.tolerance
            return misses * misses
        return {"minimise": reached, "maximise": -reached, "limit": 0.0}[self.kind]

    def excess(self, reached: float) -> float:
        """How far outside its bounds, as a share of the bound; 0 within them."""
        shares = [
            sign * (reached - bound) / (abs(bound) or 1)
            for bound, sign in ((self.at_least, -1), (self.at_most, 1))
            if bound is not None
        ]
        return max((share for share in shares if share > _ROUNDING), default=0.0)


def read_goals(study: Study) -> list[Goal]:
    fields = study.fields
    goals = [
        _series(study, entry) if "series" in entry else _target(entry)
        for entry in fields.tables("targets")
    ]
    pushes = [
        Goal(key, fields.choice(key, METRICS)) for key in ("minimise", "maximise") if key in fields
    ]
    if bool(goals) + len(pushes) != 1:
        raise InputError(
            f"{fields.origin}: give one aim: [[targets]] to match, or a metric to minimise or "
            "maximise. Any other condition belongs under [[limits]]."
        )
    return goals + pushes + [_limit(entry) for entry in fields.tables("limits")]


def _tolerance(entry: Fields, size: float) -> float:
    if "tolerance" not in entry and not size:
        raise entry.fault("tolerance", "is missing. A target of 0 must say what counts as near.")
    tolerance = entry.number("tolerance", _USUAL_TOLERANCE * size)
    if tolerance <= 0:
        raise entry.fault("tolerance", "must be above 0.")
    return tolerance


def _figure(entry: Fields, key: str, metric: str) -> float:
    value = entry.number(key)
    if METRICS[metric].unit == "share" and metric != "january_spare" and not 0 <= value <= 1:
        hint = f": write {value / 100:g} for {value:g}%" if 1 < value <= 100 else ""
        raise entry.fault(key, f"{metric} is a fraction from 0 to 1{hint}.")
    return value


def _target(entry: Fields) -> Goal:
    entry.allow_only(("metric", "value", "tolerance"))
    metric = entry.choice("metric", METRICS)
    value = _figure(entry, "value", metric)
    tolerance = _tolerance(entry, abs(value))
    return Goal("target", metric, value - tolerance, value + tolerance, value, tolerance)


def _limit(entry: Fields) -> Goal:
    entry.allow_only(("metric", "at_least", "at_most"))
    metric = entry.choice("metric", METRICS)
    least, most = (
        _figure(entry, key, metric) if key in entry else None for key in ("at_least", "at_most")
    )
    if least is None and most is None:
        raise entry.fault("at_least", "a limit needs this, at_most or both.")
    if least is not None and most is not None and least > most:
        raise entry.fault("at_least", f"{least:g} is above at_most, {most:g}.")
    return Goal("limit", metric, least, most)


def _series(study: Study, entry: Fields) -> Goal:
    from city_sim.studies.runs.measuring import series_names  # loads the model

    entry.allow_only(("series", "file", "column", "tolerance"))
    name = entry.choice("series", series_names())
    sheet = read_sheet(study.path.parent / entry.text("file"))
    dates = "date" if sheet.has("date") and not sheet.has("month") else "month"
    column, start = entry.text("column", name), study.base.start
    column = next((each for each in sheet.header if as_choice(each) == as_choice(column)), column)
    sheet, cautions = _months_alone(sheet, dates, column)
    figures = only_columns(sheet, [column, *series_names(), *_with_decimal_commas(sheet)])
    figures = without_dollar_signs(figures)
    observed: dict[int, float] = {}
    for row, (when, text) in enumerate(zip(sheet.times(dates), figures.texts(column), strict=True)):
        number = months_between(start, when)
        if not text:
            continue
        if not 0 <= number < study.base.months:
            span = f"the run, which has {study.base.months} months from {start:%Y-%m}"
            raise sheet.fault(row, dates, f"{when:%Y-%m} is outside {span}")
        if number in observed:
            raise sheet.fault(row, dates, f"{when:%Y-%m} is given twice")
        observed[number] = figures.number(row, column, text)
        if name.endswith(("_rate", "_share")) and observed[number] > 1:
            raise sheet.fault(row, column, f"{name} is a fraction; write {text}% if that is meant")
    if not observed:
        raise InputError(f'{sheet.origin} has no values in the column "{column}".')
    tolerance = _tolerance(entry, math.fsum(map(abs, observed.values())) / len(observed))
    return Goal(
        "series",
        name,
        at_most=tolerance,
        tolerance=tolerance,
        observed=tuple(sorted(observed.items())),
        cautions=tuple(cautions),
    )


def _months_alone(sheet: Sheet, dates: str, column: str) -> tuple[Sheet, list[str]]:
    """Leaves out totals, saying so, and rows that have neither a month nor a value."""
    cells = list(zip(sheet.texts(dates), sheet.texts(column), strict=True))
    totals = [at for at, (when, _) in enumerate(cells) if names_a_summary(when)]
    cautions = [
        f'{sheet.origin}: line {sheet.lines[at]} ("{cells[at][0]}") is no month, so it is left out.'
        for at in totals
    ]
    empty = [at for at, pair in enumerate(cells) if not any(pair)]
    return without_rows(sheet, {*totals, *empty}), cautions


def _with_decimal_commas(sheet: Sheet) -> list[str]:
    """Whatever its heading, 3,25 is a figure, where 3.25 could be a meter's number."""
    return [name for name in sheet.header if name and decimal_mark(sheet.texts(name)) == ","]
