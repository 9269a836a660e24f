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
from city_sim.files.validation import validated
from city_sim.files.validation.field_types import choosing_among
from city_sim.files.values import decimal_mark
from city_sim.studies.inputs.keys import CalibrationKeys, LimitKeys, SeriesKeys, TargetKeys
from city_sim.studies.inputs.study_file import Study
from city_sim.studies.inputs.user_sheets import (
    names_a_summary,
    only_columns,
    without_dollar_signs,
    without_rows,
)
from city_sim.studies.metrics import METRICS
from city_sim.studies.runs.jobs import RunRecord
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

    def reached(self, records: Sequence[RunRecord]) -> Estimate:
        """For a series, the root mean square of its misses."""
        if self.kind != "series":
            return estimate([record["metrics"].get(self.name) for record in records])
        months, values = zip(*self.observed, strict=True)
        means = self.monthly(records).mean(axis=0)[list(months)]
        return estimate([np.sqrt(np.mean((means - values) ** 2))])

    def monthly(self, records: Sequence[RunRecord]) -> Any:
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
    keys, origin = study.keys, study.path
    assert isinstance(keys, CalibrationKeys)
    goals = []
    for at, entry in enumerate(keys.targets):
        where = f"{origin}: targets.{at}"
        goals.append(
            _series(study, entry, where) if "series" in entry else _target(study, entry, where)
        )
    pushes = [
        Goal(kind, name) for kind in ("minimise", "maximise") if (name := getattr(keys, kind))
    ]
    if bool(goals) + len(pushes) != 1:
        raise InputError(
            f"{origin}: give one aim: [[targets]] to match, or a metric to minimise or "
            "maximise. Any other condition belongs under [[limits]]."
        )
    limits = [_limit(entry, f"{origin}: limits.{at}") for at, entry in enumerate(keys.limits)]
    return goals + pushes + limits


def _tolerance(given: float | None, size: float, origin: str) -> float:
    if tolerance := given or _USUAL_TOLERANCE * size:
        return tolerance
    raise InputError(
        f"{origin}: tolerance: is missing. A target of 0 must say what counts as near."
    )


def _check_fraction(value: float | None, metric: str, origin: str) -> None:
    is_a_fraction = METRICS[metric].unit == "share" and metric != "january_spare"
    if is_a_fraction and value is not None and not 0 <= value <= 1:
        hint = f": write {value / 100:g} for {value:g}%" if 1 < value <= 100 else ""
        raise InputError(f"{origin}: {metric} is a fraction from 0 to 1{hint}.")


def _target(study: Study, entry: dict[str, Any], origin: str) -> Goal:
    keys = validated(
        choosing_among([*METRICS, *study.code.metrics], TargetKeys), entry, origin=origin
    )
    metric, value = keys.metric, keys.value
    _check_fraction(value, metric, f"{origin}: value")
    tolerance = _tolerance(keys.tolerance, abs(value), origin)
    return Goal("target", metric, value - tolerance, value + tolerance, value, tolerance)


def _limit(keys: LimitKeys[str], origin: str) -> Goal:
    least, most = keys.at_least, keys.at_most
    _check_fraction(least, keys.metric, f"{origin}: at_least")
    _check_fraction(most, keys.metric, f"{origin}: at_most")
    if least is None and most is None:
        raise InputError(f"{origin}: at_least: a limit needs this, at_most or both.")
    if least is not None and most is not None and least > most:
        raise InputError(f"{origin}: at_least: {least:g} is above at_most, {most:g}.")
    return Goal("limit", keys.metric, least, most)


def _series(study: Study, entry: dict[str, Any], origin: str) -> Goal:
    from city_sim.studies.runs.measuring import series_names  # loads the model

    names = [*series_names(), *study.code.metrics]
    keys = validated(choosing_among(names, SeriesKeys), entry, origin=origin)
    name, sheet = keys.series, read_sheet(study.path.parent / keys.file)
    dates = "date" if sheet.has("date") and not sheet.has("month") else "month"
    column, start = name if keys.column is None else keys.column, study.base.start
    column = next((each for each in sheet.header if as_choice(each) == as_choice(column)), column)
    sheet, cautions = _months_alone(sheet, dates, column)
    figures = only_columns(sheet, [column, *names, *_with_decimal_commas(sheet)])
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
    if early := [number for number in observed if number < study.burn_in_months]:
        if len(early) == len(observed):
            raise InputError(f"{sheet.origin} has no values after the burn-in.")
        observed = {number: value for number, value in observed.items() if number not in early}
        cautions.append(f"{sheet.origin}: its values in the burn-in are left out of the fit.")
    size = math.fsum(map(abs, observed.values())) / len(observed)
    tolerance = _tolerance(keys.tolerance, size, origin)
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
