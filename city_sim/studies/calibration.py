"""Searches for the settings that meet a study's goals, and checks them on unused seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.calendar import add_months
from city_sim.core.words import counted
from city_sim.files.toml import toml_text
from city_sim.scenario.scenario import Scenario
from city_sim.studies.findings import Calibration, Context
from city_sim.studies.folders.manifest import FITTED_FILE, SCENARIO_FILE
from city_sim.studies.folders.reading import reopened
from city_sim.studies.inputs.factors import Range
from city_sim.studies.inputs.goals import Goal, read_goals
from city_sim.studies.inputs.keys import CalibrationKeys
from city_sim.studies.inputs.own_code import OwnCode
from city_sim.studies.inputs.settings import Values, settings_table
from city_sim.studies.inputs.study_file import Study, StudySource, read_study
from city_sim.studies.reporting.contexts import study_cautions, varied_context
from city_sim.studies.reporting.wording.summary import worded
from city_sim.studies.reporting.wording.warnings import never_measured
from city_sim.studies.runs.jobs import RunRecord
from city_sim.studies.runs.plants import sizing_changes, with_plants
from city_sim.studies.runs.progress import warn
from city_sim.studies.runs.runner import Runner, StudyOptions, check_run_count, running
from city_sim.studies.search import Trial, load_optuna, search
from city_sim.studies.statistics.intervals import Estimate

_FIT = {
    **dict.fromkeys(("kind", "name"), pl.String),
    **dict.fromkeys(("at_least", "at_most", "fitted", "checked", "low", "high"), pl.Float64),
    "holds": pl.Boolean,
}
_SERIES = {
    "goal": pl.Int64,
    "name": pl.String,
    "month": pl.Date,
    **dict.fromkeys(("observed", "least", "mean", "most"), pl.Float64),
}


def calibrate(
    study: StudySource,
    *,
    rules: Iterable[Any] = (),
    agent_classes: Iterable[type] = (),
    city_class: type | None = None,
    burn_in_months: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    force: bool = False,
    progress: bool = True,
) -> Calibration:
    """Fits what a study file varies to its targets, or optimises a metric within its limits.

    `study` may be a dict with a study file's keys. The code and the burn-in are as for `compare`.
    With `out`, it keeps the runs, the tables, a report and `fitted.toml` in that folder.
    """
    options = StudyOptions(jobs, scheduler, out, resume, force, progress)
    code = OwnCode.of(rules, agent_classes, city_class, travels=jobs != 1)
    plan = read_study(study, "calibrate", code, burn_in_months)
    given, seeds = plan.keys, plan.seeds
    assert isinstance(given, CalibrationKeys)
    trials, batch, checks = given.trials, given.batch, given.check_seeds
    unused = (seed for seed in count(1) if seed not in seeds)
    runs = trials * len(seeds) + checks
    check_run_count(str(plan.path), runs)
    check_seeds = list(islice(unused, checks))
    _check_factors(plan)
    goals = read_goals(plan)
    plan = plan.for_runs_of(_extremes(plan), [goal.name for goal in goals])
    load_optuna()
    identity = plan.identity | {"the observed series": [goal.observed for goal in goals]}
    keys = [factor.key for factor in plan.factors]
    stored = {SCENARIO_FILE: plan.base, FITTED_FILE: plan.base}
    if earlier := reopened(Calibration, options, identity, stored, plan.title, varied=keys):
        return earlier
    for caution in _cautions(plan, plan.base, goals):
        warn(caution)
    with running(options, identity, plan.scenario_identity, runs) as runner:
        objective = _Objective(plan, goals, runner)
        tried = search(plan.factors, objective.trials, trials, batch, plan.keys.sampler_seed)
        found = _findings(plan, goals, runner, tried, check_seeds)
        if out is not None:
            texts = {SCENARIO_FILE: plan.base.to_toml()}
            if found.scenario:
                notes = [
                    f"# Fitted: {key} = {toml_text(each)}\n" for key, each in found.values.items()
                ]
                texts[FITTED_FILE] = "".join(notes) + found.scenario.to_toml()
            runner.write(found, texts)
    return found


def _findings(
    plan: Study, goals: list[Goal], runner: Runner, tried: list[Trial], check_seeds: list[int]
) -> Calibration:
    """Checks the best trial on the unused seeds."""
    objective, seeds = _Objective(plan, goals, runner), plan.seeds
    within = [each for each in tried if each.loss is not None and not each.excess]
    best = min(within, key=lambda each: each.loss or 0.0, default=None)
    stages = [("search", number, seed) for number in range(len(tried)) for seed in seeds]
    fitted: list[RunRecord] = []
    checked: list[RunRecord] = []
    scenario = None
    if best:
        objective.run([best.values], check_seeds)
        fitted, checked = (objective.records(best.values, each) for each in (seeds, check_seeds))
        stages += [("check", tried.index(best), seed) for seed in check_seeds]
        scenario = with_plants(
            plan.scenario(best.values | {"title": plan.title, "seed": seeds[0]}),
            runner.plants([plan.case(best.values)], [*seeds, *check_seeds]),
        )
    table = _trials_table(plan, tried)
    runs, context = _runs_table(plan, runner, tried, table, stages), _context(plan, goals, scenario)
    unmeasured = never_measured(runs, [goal.name for goal in goals if goal.kind != "series"])
    found = Calibration(
        title=plan.title,
        runs=runs,
        trials=table,
        fit=_fit_table(goals if best else [], fitted, checked, len(check_seeds)),
        series=_series_table(plan, goals, checked),
        values=best.values if best else {},
        scenario=scenario,
        _context=replace(context, cautions=[*unmeasured, *context.cautions]),
    )
    return worded(found)


def _cautions(plan: Study, scenario: Scenario, goals: list[Goal]) -> list[str]:
    of_files = dict.fromkeys(caution for goal in goals for caution in goal.cautions)
    return [*plan.code.cautions(_extremes(plan)), *study_cautions(scenario), *of_files]


def _context(plan: Study, goals: list[Goal], fitted: Scenario | None) -> Context:
    sizing = {key for each in _extremes(plan) for key in sizing_changes(plan.base, each)}
    keys = [factor.key for factor in plan.factors]
    context = varied_context(plan.base, keys, sizing, burn_in_months=plan.burn_in_months)
    return replace(
        context,
        description=plan.keys.description,
        settings=[f"Each trial ran on {counted(len(plan.seeds), 'seed')}.", *context.settings],
        cautions=_cautions(plan, fitted or plan.base, goals),
        aim=(goals[0].kind, goals[0].name),
    )


def _check_factors(plan: Study) -> None:
    if not plan.factors:
        raise plan.fault("vary", "list the keys to fit under [vary], each with its range.")
    for factor in plan.factors:
        if isinstance(factor, Range) and factor.steps is not None:
            raise plan.fault(f"vary: {factor.key}", "only a grid takes steps.")
        if factor.key in ("start", "years", "months"):
            raise plan.fault(f"vary: {factor.key}", "a run's dates cannot be fitted.")


def _extremes(plan: Study) -> list[Scenario]:
    """The scenario with each choice of a key, and each end of a range. Refuses an invalid one."""
    return [
        plan.scenario({factor.key: value})
        for factor in plan.factors
        for value in ((factor.low, factor.high) if isinstance(factor, Range) else factor.values)
    ]


class _Objective:
    def __init__(self, plan: Study, goals: list[Goal], runner: Runner) -> None:
        self._plan, self._goals, self._runner = plan, goals, runner

    def run(self, settings: list[Values], seeds: Sequence[int]) -> None:
        series = [goal.name for goal in self._goals if goal.kind == "series"]
        self._runner.run(
            [self._plan.case(values) for values in settings], seeds, self._plan.wanted(series)
        )

    def records(self, values: Values, seeds: Sequence[int]) -> list[RunRecord]:
        """Those of the runs that finished."""
        case = self._plan.case(values)
        return [record for seed in seeds if (record := self._runner.record(case, seed))]

    def trials(self, settings: list[Values]) -> list[Trial]:
        self.run(settings, self._plan.seeds)
        return list(map(self._trial, settings))

    def _trial(self, values: Values) -> Trial:
        records = self.records(values, self._plan.seeds)
        if len(records) < len(self._plan.seeds):
            return Trial(values, None)
        loss = excess = 0.0
        for goal in self._goals:
            reached = goal.reached(records).mean
            if reached is None:
                return Trial(values, None)
            loss += goal.loss(reached)
            excess += goal.excess(reached) if goal.kind == "limit" else 0.0
        return Trial(values, loss, excess)


def _trials_table(plan: Study, tried: list[Trial]) -> pl.DataFrame:
    keys = [factor.key for factor in plan.factors]
    return (
        pl.DataFrame({"trial": range(1, len(tried) + 1)})
        .hstack(settings_table(keys, [each.values for each in tried]))
        .with_columns(
            loss=pl.Series([each.loss for each in tried], dtype=pl.Float64),
            within_limits=pl.Series([each.loss is not None and not each.excess for each in tried]),
        )
    )


def _runs_table(
    plan: Study,
    runner: Runner,
    tried: list[Trial],
    trials: pl.DataFrame,
    stages: list[tuple[str, int, int]],
) -> pl.DataFrame:
    names, positions, _ = zip(*stages, strict=True)
    settings = trials.drop("loss", "within_limits")[np.array(positions)]
    return runner.table(
        settings.insert_column(0, pl.Series("stage", names)),
        [(plan.case(tried[position].values), seed) for _, position, seed in stages],
    )


def _fit_table(
    goals: list[Goal], fitted: list[RunRecord], checked: list[RunRecord], checks: int
) -> pl.DataFrame:
    rows = []
    for goal in goals:
        check = goal.reached(checked) if checked else Estimate(None, None, None)
        bounds = goal.at_least, goal.at_most
        holds = len(checked) == checks and check.mean is not None and not goal.excess(check.mean)
        reached = goal.reached(fitted).mean, *astuple(check)
        rows.append(
            (goal.kind, goal.name, *bounds, *reached, None if bounds == (None, None) else holds)
        )
    return pl.DataFrame(rows, _FIT, orient="row")


def _series_table(plan: Study, goals: list[Goal], checked: list[RunRecord]) -> pl.DataFrame:
    rows = []
    for number, goal in enumerate(goals, 1):
        if goal.kind == "series" and checked:
            observed = dict(goal.observed)
            for at, runs in enumerate(goal.monthly(checked).T):
                month = add_months(plan.base.start, at)
                figures = runs.min(), runs.mean(), runs.max()
                rows.append((number, goal.name, month, observed.get(at), *map(float, figures)))
    return pl.DataFrame(rows, _SERIES, orient="row").fill_nan(None)
