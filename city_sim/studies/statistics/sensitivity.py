"""Morris and Sobol sensitivity, from SALib."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl
from scipy.special import fdtri

from city_sim.studies.extras import import_extra
from city_sim.studies.statistics.intervals import changes

LARGEST_SAMPLER_SEED = 2**32 - 1
METHODS = {"morris": "morris", "sobol_indices": "sobol"}  # each design's name in SALib
# Our name for each of a method's indices, and SALib's. The first ranks the keys.
_INDICES = {
    "morris": {"mu_star": "mu_star", "mu": "mu", "sigma": "sigma"},
    "sobol_indices": {"total": "ST", "first_order": "S1"},
}
_SCHEMA = {
    **dict.fromkeys(("metric", "key", "index"), pl.String),
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    "rank": pl.Int64,
    "verdict": pl.String,
}


def _salib(step: str, design: str) -> Any:
    return import_extra(f"SALib.{step}.{METHODS[design]}", "tuning", f'design = "{design}"')


def _unit_cube(factors: int) -> dict[str, Any]:
    names = [f"x{number}" for number in range(factors)]
    return {"num_vars": factors, "names": names, "bounds": [[0.0, 1.0]] * factors}


@contextmanager
def _numpy_seeded(seed: int) -> Iterator[None]:
    """SALib 1.5.0 draws from numpy's global generator, and takes a seed of 0 for none."""
    callers = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(callers)


def sample(design: str, factors: int, samples: int, seed: int) -> Any:
    options = {} if design == "morris" else {"calc_second_order": False}
    with _numpy_seeded(seed):
        return _salib("sample", design).sample(_unit_cube(factors), samples, seed=seed, **options)


def no_indices() -> pl.DataFrame:
    return pl.DataFrame(schema=_SCHEMA)


def indices(
    design: str, keys: Sequence[str], shares: Any, outcomes: Mapping[str, Any], seed: int
) -> pl.DataFrame:
    """`outcomes` has each metric by point and seed. One that never varies has no indices."""
    analyse, cube, rows = _salib("analyze", design).analyze, _unit_cube(len(keys)), []
    seed = seed % LARGEST_SAMPLER_SEED + 1  # never 0, which the Sobol analysis takes for none
    steps = _steps(design, shares)
    for metric, given in outcomes.items():
        by_seed = np.reshape(given, (len(shares), -1))
        values = by_seed.mean(axis=1)
        if not np.isfinite(values).all() or np.allclose(values, values[0], rtol=1e-12, atol=0):
            continue
        with np.errstate(all="ignore"), _numpy_seeded(seed):  # a resample can hold equal values
            if design == "morris":
                found = analyse(cube, shares, values, seed=seed)
            else:
                found = analyse(cube, values, calc_second_order=False, seed=seed)
        ranking = np.asarray(found[next(iter(_INDICES[design].values()))], float)
        for rank, at in enumerate(np.argsort(-ranking, kind="stable"), 1):
            verdict = _verdict(changes(*by_seed[steps[at]]))
            for index, name in _INDICES[design].items():
                value = float(found[name][at])
                margin = float(found[f"{name}_conf"][at]) if f"{name}_conf" in found else np.nan
                ends = value - margin, value + margin
                rows.append((metric, keys[at], index, value, *ends, rank, verdict))
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


def _steps(design: str, shares: Any) -> list[Any]:
    """For each key, the points before and after each of the design's moves of that key alone."""
    points, factors = shares.shape
    if design == "morris":
        before = np.array([at for at in range(points) if (at + 1) % (factors + 1)])
        moved = np.abs(shares[before + 1] - shares[before]).argmax(axis=1)
        return [np.array([before, before + 1])[:, moved == key] for key in range(factors)]
    blocks = np.arange(0, points, factors + 2)  # a point, it with each key moved, and another
    return [np.array([blocks, blocks + 1 + key]) for key in range(factors)]


def _verdict(effects: Any) -> str:
    """Whether the seeds agree on a key's effects, given by move and seed: an F test at 5%.

    An index cannot say. It ignores signs, so a key that only reshuffles the run scores above zero.
    """
    effects = effects[effects.any(axis=1)]
    if not len(effects):
        return "no change"
    # A move that the design repeats, either way round, is no further evidence.
    signs = np.sign(effects[np.arange(len(effects)), (effects != 0).argmax(axis=1)])
    effects = np.unique((effects * signs[:, None] / np.abs(effects).max()).round(9), axis=0)
    moves, seeds = effects.shape
    if seeds < 2:
        return "too few runs"
    agreed, noise = seeds * (effects.mean(axis=1) ** 2).mean(), effects.var(axis=1, ddof=1).mean()
    return "matters" if agreed > noise * fdtri(moves, moves * (seeds - 1), 0.95) else "within noise"
