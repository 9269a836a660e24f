"""Morris and Sobol sensitivity, from SALib."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from city_sim.studies.extras import needing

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
}


def _salib(step: str, design: str) -> Any:
    return needing(f"SALib.{step}.{METHODS[design]}", "tuning", f'design = "{design}"')


def _unit_cube(factors: int) -> dict[str, Any]:
    names = [f"x{number}" for number in range(factors)]
    return {"num_vars": factors, "names": names, "bounds": [[0.0, 1.0]] * factors}


def sample(design: str, factors: int, samples: int, seed: int) -> Any:
    options = {} if design == "morris" else {"calc_second_order": False}
    return _salib("sample", design).sample(_unit_cube(factors), samples, seed=seed, **options)


def no_indices() -> pl.DataFrame:
    return pl.DataFrame(schema=_SCHEMA)


def indices(
    design: str, keys: Sequence[str], shares: Any, outcomes: Mapping[str, Any], seed: int
) -> pl.DataFrame:
    """`outcomes` has each metric's value at each point. One that never varies has no indices."""
    analyse, cube, rows = _salib("analyze", design).analyze, _unit_cube(len(keys)), []
    seed += 1  # SALib takes a seed of 0 for none
    for metric, values in outcomes.items():
        if not np.isfinite(values).all() or np.allclose(values, values[0], rtol=1e-12, atol=0):
            continue
        with np.errstate(all="ignore"):  # a resample can hold only equal values
            if design == "morris":
                found = analyse(cube, shares, values, seed=seed)
            else:
                found = analyse(cube, values, calc_second_order=False, seed=seed)
        ranking = np.asarray(found[next(iter(_INDICES[design].values()))], float)
        for rank, at in enumerate(np.argsort(-ranking, kind="stable"), 1):
            for index, name in _INDICES[design].items():
                value = float(found[name][at])
                margin = float(found[f"{name}_conf"][at]) if f"{name}_conf" in found else np.nan
                rows.append((metric, keys[at], index, value, value - margin, value + margin, rank))
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)
