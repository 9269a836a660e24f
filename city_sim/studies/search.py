"""Optuna's search for the settings that best meet a calibration's goals."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from city_sim.studies.extras import import_extra
from city_sim.studies.inputs.factors import Factor, Range
from city_sim.studies.inputs.settings import Values


@dataclass(frozen=True)
class Trial:
    values: Values
    loss: float | None  # None if it could not be measured
    excess: float = 0.0  # over the limits


def load_optuna() -> Any:
    return import_extra("optuna", "tuning", "calibrate")


def search(
    factors: Sequence[Factor],
    objective: Callable[[list[Values]], list[Trial]],
    trials: int,
    batch: int,
    seed: int,
) -> list[Trial]:
    """Asks for whole batches and answers in order, so the number of workers cannot matter.

    For the same reason, a resumed search retraces its steps through the stored runs.
    """
    optuna = load_optuna()
    tried: list[Trial] = []
    with _quiet(optuna.logging):
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        while len(tried) < trials:
            asked = [study.ask() for _ in range(min(batch, trials - len(tried)))]
            evaluated = objective(
                [{each.key: _suggest(one, each) for each in factors} for one in asked]
            )
            for one, trial in zip(asked, evaluated, strict=True):
                # Told as the worst of trials, since the sampler learns nothing from a failed one.
                one.set_constraint("limits", math.inf if trial.loss is None else trial.excess)
                study.tell(one, math.inf if trial.loss is None else trial.loss)
            tried += evaluated
    return tried


def _suggest(trial: Any, factor: Factor) -> Any:
    if not isinstance(factor, Range):
        return factor.values[trial.suggest_categorical(factor.key, range(len(factor.values)))]
    if factor.whole:
        return trial.suggest_int(factor.key, int(factor.low), int(factor.high), log=factor.log)
    return float(trial.suggest_float(factor.key, factor.low, factor.high, log=factor.log))


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    level = logging.get_verbosity()
    logging.set_verbosity(logging.WARNING)
    try:
        yield
    finally:
        logging.set_verbosity(level)
