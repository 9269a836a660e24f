"""A sweep's differences between settings, each paired by seed."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import polars as pl
from scipy.special import fdtri

from city_sim.studies.statistics.intervals import (
    DIFFERENCE_COLUMNS,
    Difference,
    Estimate,
    changes,
    difference,
    estimate,
    student_margin,
    verdict_of,
)

_EFFECT = {
    **dict.fromkeys(("metric", "key"), pl.String),
    **dict.fromkeys(("from_setting", "to_setting"), pl.Int64),
    **DIFFERENCE_COLUMNS,
    **dict.fromkeys(("least", "most"), pl.Float64),
}
_ROUNDING = 1e-9  # of a fit, as a share of the metric
_SURE = 0.99  # stricter than the verdicts: a sweep asks it of every key, value and metric
Spread = tuple[float | None, float | None]
Effect = tuple[str, int, int, Difference, Spread]  # with a key, and two rows that have its values


def settings_of(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.select(runs.columns[: runs.columns.index("seed")]).unique(
        "setting", maintain_order=True
    )


def outcome(runs: pl.DataFrame, metric: str) -> Any:
    """By setting and seed. NaN stands for a run that failed, or that has no such figure."""
    return runs[metric].to_numpy().reshape(runs["setting"].n_unique(), -1)


def means(runs: pl.DataFrame, metrics: Sequence[str]) -> pl.DataFrame:
    schema = {"metric": pl.String} | dict.fromkeys(("mean", "low", "high"), pl.Float64)
    settings, outcomes = settings_of(runs), {name: outcome(runs, name) for name in metrics}
    rows = [
        (metric, *astuple(estimate(values[row])))
        for row in range(settings.height)
        for metric, values in outcomes.items()
    ]
    repeated = settings[np.repeat(np.arange(settings.height), len(metrics))]
    return repeated.hstack(pl.DataFrame(rows, schema, orient="row"))


def differences(runs: pl.DataFrame, metrics: Sequence[str], design: str) -> pl.DataFrame:
    """Each setting against the first, where the settings were chosen and not drawn."""
    outcomes = {name: outcome(runs, name) for name in metrics if design in ("grid", "csv")}
    rows = [
        (row + 1, metric, *astuple(difference(values[0], values[row])))
        for row in range(1, runs["setting"].n_unique())
        for metric, values in outcomes.items()
    ]
    schema = {"setting": pl.Int64, "metric": pl.String, **DIFFERENCE_COLUMNS}
    return pl.DataFrame(rows, schema, orient="row")


def effects(
    runs: pl.DataFrame, keys: Sequence[str], metrics: Sequence[str], design: str
) -> pl.DataFrame:
    """What each key does, on average over the other keys."""
    method = {"grid": _in_a_grid, "latin_hypercube": _trends, "sobol": _trends}.get(design)
    settings = settings_of(runs).select(pl.col(key) for key in keys)
    rows = [
        (metric, key, first + 1, other + 1, *astuple(found), *spread)
        for metric in metrics
        if method
        for key, first, other, found, spread in method(settings, outcome(runs, metric))
    ]
    return pl.DataFrame(rows, _EFFECT, orient="row")


def _rows_by_value(values: pl.Series) -> list[list[int]]:
    rows: dict[Any, list[int]] = {}
    for row, value in enumerate(values):
        rows.setdefault(value, []).append(row)
    return list(rows.values())


def _in_a_grid(settings: pl.DataFrame, values: Any) -> Iterator[Effect]:
    """Each value against the first. A seed with a failed run among them is left out."""
    distinct = settings.to_struct().is_first_distinct().to_numpy()
    for key in settings.columns:
        first, *others = (
            [row for row in rows if distinct[row]] for rows in _rows_by_value(settings[key])
        )
        for rows in others:
            found = difference(values[first].mean(axis=0), values[rows].mean(axis=0))
            yield key, first[0], rows[0], found, _spread(changes(values[first], values[rows]))


def _spread(effects: Any) -> Spread:
    """The least and the greatest effect under the other keys' values, where their mean misleads.

    That is where they are further apart than its size, and clearly so: by an F test within seeds.
    """
    effects = effects[:, np.isfinite(effects).all(axis=0)]
    combinations, seeds = effects.shape
    if min(combinations, seeds) < 2:
        return None, None
    each, freedom = effects.mean(axis=1), (combinations - 1) * (seeds - 1)
    noise = ((effects - each[:, None] - effects.mean(axis=0) + each.mean()) ** 2).sum() / freedom
    is_clear = seeds * each.var(ddof=1) > noise * fdtri(combinations - 1, freedom, _SURE)
    is_wide = np.ptp(each) > abs(each.mean())
    return (float(each.min()), float(each.max())) if is_clear and is_wide else (None, None)


def _trends(settings: pl.DataFrame, values: Any) -> Iterator[Effect]:
    """A plane fitted by least squares, read from each key's least value to its greatest.

    The interval is the wider of the seeds' and the fit's: a curve is noise to a plane.
    """
    finished = np.isfinite(values).all(axis=1)
    terms = list(_terms(settings))
    plane = np.array([np.ones(settings.height), *(term[-1] for term in terms)]).T[finished]
    values, spare = values[finished], len(plane) - plane.shape[1]
    if spare < 1 or values.shape[1] < 2 or np.linalg.matrix_rank(plane) < plane.shape[1]:
        for key, first, other, _ in terms:
            yield key, first, other, difference([], []), (None, None)
        return
    solver = np.linalg.pinv(plane)
    slopes = solver @ values
    slopes[np.abs(slopes) <= _ROUNDING * np.abs(values).max()] = 0
    misses = (values - plane @ slopes).mean(axis=1)
    errors = np.sqrt((misses**2).sum() / spare * (solver**2).sum(axis=1))
    errors[errors <= _ROUNDING * np.abs(values).max()] = 0
    for at, (key, first, other, _) in enumerate(terms, 1):
        mean, over_seeds = float(slopes[at].mean()), estimate(slopes[at])
        margin = max(student_margin(errors[at], spare), (over_seeds.high or mean) - mean)
        found = Estimate(mean, mean - margin, mean + margin)
        verdict = verdict_of(found, changed=bool(mean or margin))
        base = float(values.mean() - mean * plane[:, at].mean())
        fitted = Difference(
            base, base + mean, mean, found.low, found.high, values.shape[1], verdict
        )
        yield key, first, other, fitted, (None, None)


def _terms(settings: pl.DataFrame) -> Iterator[tuple[str, int, int, Any]]:
    """The fit's columns: each number, scaled from 0 to 1, and each choice but the first."""
    for key in settings.columns:
        column = settings[key]
        if column.dtype.is_numeric() and column.n_unique() > 1:
            numbers = column.to_numpy()
            least, most = int(numbers.argmin()), int(numbers.argmax())
            yield key, least, most, (numbers - numbers[least]) / np.ptp(numbers)
        else:
            first, *others = _rows_by_value(column)
            for rows in others:
                yield key, first[0], rows[0], np.isin(np.arange(len(column)), rows)
