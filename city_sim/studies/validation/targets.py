"""Runs the experiments over seeds, and holds what they measure against the bands in params/."""

import math
import tomllib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from city_sim.core.resources import data_folder
from city_sim.studies.engines.base import Failure
from city_sim.studies.engines.local import LocalPool
from city_sim.studies.runs.compiling import compile_once
from city_sim.studies.validation.responses import (
    benefit_level,
    spending_out_of_work,
    town_wide_shocks,
)
from city_sim.studies.validation.steady_state import Measures, Settings, steady_state

Experiment = Callable[[int, int, Settings], Measures]
Task = tuple[Experiment, int, int]  # with a seed and a number of residents

DEFAULT_TOWN, SMALL_TOWN, LARGE_TOWN = 10_000, 2_000, 100_000
_EXPERIMENT_TOWN = 40_000  # large enough for one seed to show a modest effect
_LARGE_TOWN_SEEDS = 2
_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Verdict:
    name: str
    measures: str
    unit: str
    value: float
    least: float  # with `most`, a confidence interval; for a stability check, the extreme seeds
    most: float
    low: float | None
    high: float | None
    holds: bool | None  # None where there is no band
    published: str = ""
    source: str = ""
    likely_cause: str = ""  # of a miss


@dataclass(frozen=True)
class Validation:
    seeds: Sequence[int]
    targets: list[Verdict]
    stability: list[Verdict]


def read_bands(name: str) -> dict[str, dict[str, Any]]:
    path = data_folder("params") / "validation" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def tasks_for(seeds: Sequence[int]) -> list[Task]:
    """The longest first, so that the workers finish together."""
    experiments = (town_wide_shocks, benefit_level, spending_out_of_work)
    return [
        *((steady_state, seed, LARGE_TOWN) for seed in seeds[:_LARGE_TOWN_SEEDS]),
        *((each, seed, _EXPERIMENT_TOWN) for each in experiments for seed in seeds),
        *((steady_state, seed, size) for size in (DEFAULT_TOWN, SMALL_TOWN) for seed in seeds),
    ]


def _measure(experiment: Experiment, seed: int, residents: int, settings: Settings) -> Measures:
    compile_once()
    return experiment(seed, residents, settings)


def validate(
    seeds: Sequence[int], settings: Settings, jobs: int | None, task_done: Callable[[], None]
) -> Validation:
    tasks, found = tasks_for(seeds), {}
    with closing(LocalPool(jobs)) as pool:
        for place, measures in pool.map(_measure, [(*task, settings) for task in tasks]):
            if isinstance(measures, Failure):
                raise RuntimeError(
                    f"an experiment on seed {tasks[place][1]} failed: {measures.reason}"
                )
            found[place] = measures
            task_done()
    measured = [(size, found[place]) for place, (*_, size) in enumerate(tasks)]

    def values(name: str, *sizes: int) -> list[float]:
        return [each[name] for size, each in measured if size in sizes and name in each]

    targets = [
        judge_mean(name, band, values(name, DEFAULT_TOWN, _EXPERIMENT_TOWN))
        for name, band in read_bands("targets").items()
    ]
    stability = [
        judge_every_seed(f"{name}_{size}", band, values(name, size), size)
        for name, band in read_bands("baseline").items()
        for size in band["towns"]
    ]
    return Validation(seeds, targets, stability)


def is_within(value: float, band: dict[str, Any]) -> bool:
    """A value that could not be measured is NaN, and misses."""
    return bool(band.get("low", -math.inf) <= value <= band.get("high", math.inf))


def judge_mean(name: str, band: dict[str, Any], values: list[float]) -> Verdict:
    mean = float(np.mean(values))
    margin = float(stats.sem(values) * stats.t.ppf((1 + _CONFIDENCE) / 2, len(values) - 1))
    low, high = band.get("low"), band.get("high")
    holds = None if low is None and high is None else is_within(mean, band)
    facts = (band["published"], band["source"], band["if_missed"] if holds is False else "")
    return Verdict(
        name,
        band["measures"],
        band["unit"],
        mean,
        mean - margin,
        mean + margin,
        low,
        high,
        holds,
        *facts,
    )


def judge_every_seed(
    name: str, band: dict[str, Any], values: list[float], residents: int
) -> Verdict:
    holds = all(is_within(value, band) for value in values)
    measures = f"{band['measures']}, at {residents:,} residents"
    spread = (float(np.mean(values)), float(min(values)), float(max(values)))
    return Verdict(
        name,
        measures,
        band["unit"],
        *spread,
        band.get("low"),
        band.get("high"),
        holds,
        likely_cause="" if holds else band["if_missed"],
    )
