"""95% intervals over seeds."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.special import stdtrit

_UPPER_TAIL = 0.975
_ROUNDING = 1e-12  # two sums of the same amounts, in another order, can differ by this share


@dataclass(frozen=True)
class Estimate:
    mean: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Difference:
    base: float | None
    variant: float | None
    mean: float | None
    low: float | None
    high: float | None
    seeds: int
    verdict: str


DIFFERENCE_COLUMNS = {
    **dict.fromkeys(("base", "variant", "mean", "low", "high"), pl.Float64),
    "seeds": pl.Int64,
    "verdict": pl.String,
}


def student_margin(standard_error: float, degrees_of_freedom: int) -> float:
    return float(stdtrit(degrees_of_freedom, _UPPER_TAIL) * standard_error)


def verdict_of(change: Estimate, changed: bool) -> str:
    """`changed` says whether there was a change on any seed."""
    if change.low is None or change.high is None:
        return "too few runs"
    if not changed:
        return "no change"
    return "higher" if change.low > 0 else "lower" if change.high < 0 else "within noise"


def estimate(values: ArrayLike) -> Estimate:
    """Student's interval for the mean. NaN and None stand for a missing value."""
    numbers = np.asarray(values, float)
    numbers = numbers[np.isfinite(numbers)]
    count = len(numbers)
    if count < 2:
        return Estimate(float(numbers[0]) if count else None, None, None)
    if np.ptp(numbers) <= _ROUNDING * abs(numbers[0]):
        return Estimate(*[float(numbers[0])] * 3)
    mean = float(numbers.mean())
    margin = student_margin(numbers.std(ddof=1) / math.sqrt(count), count - 1)
    return Estimate(mean, mean - margin, mean + margin)


def changes(base: ArrayLike, variant: ArrayLike) -> np.ndarray:
    """The variant less the base, on each seed."""
    before, after = np.asarray(base, float), np.asarray(variant, float)
    return np.where(np.isclose(after, before, rtol=_ROUNDING, atol=0), 0.0, after - before)


def difference(base: ArrayLike, variant: ArrayLike) -> Difference:
    """Over the seeds that both finished."""
    change = changes(base, variant)
    both = np.isfinite(change)
    found = estimate(change)
    verdict = verdict_of(found, bool(change[both].any()))
    before, after = (estimate(np.asarray(each, float)[both]).mean for each in (base, variant))
    return Difference(before, after, found.mean, found.low, found.high, int(both.sum()), verdict)


def ratio_of_means(numerators: ArrayLike, denominators: ArrayLike) -> Estimate:
    """The ratio of paired means, with Fieller's interval.

    There is none unless the denominator is clearly above zero: the interval would be unbounded.
    """
    top, bottom = np.asarray(numerators, float), np.asarray(denominators, float)
    both = np.isfinite(top) & np.isfinite(bottom)
    top, bottom, count = top[both], bottom[both], int(both.sum())
    if (estimate(bottom).low or 0) <= 0:
        return Estimate(None, None, None)
    mean = float(top.mean() / bottom.mean())
    # Solved for the distance from `mean`, which loses no digits when the seeds nearly agree.
    spread = np.cov(top - mean * bottom, bottom) * stdtrit(count - 1, _UPPER_TAIL) ** 2 / count
    scale = bottom.mean() ** 2 - spread[1, 1]
    root = math.sqrt(spread[0, 1] ** 2 + scale * spread[0, 0])
    low, high = (mean + float((-spread[0, 1] + sign * root) / scale) for sign in (-1, 1))
    return Estimate(mean, low, high)
