"""Runs a scenario over many settings."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.words import counted, listed, without_repeats
from city_sim.scenario.scenario import Scenario
from city_sim.studies.findings import Context, Sweep
from city_sim.studies.folders.manifest import SCENARIO_FILE
from city_sim.studies.folders.reading import reopened
from city_sim.studies.inputs.designs import DESIGNS, Design, read_design
from city_sim.studies.inputs.keys import SweepKeys
from city_sim.studies.inputs.own_code import OwnCode, code_chosen_by
from city_sim.studies.inputs.settings import settings_table, value_at
from city_sim.studies.inputs.study_file import Study, StudySource, read_study
from city_sim.studies.reporting.contexts import period_of, study_cautions, varied_context
from city_sim.studies.reporting.wording.summary import worded
from city_sim.studies.reporting.wording.warnings import never_measured
from city_sim.studies.runs.plants import sizing_changes, with_plants
from city_sim.studies.runs.progress import warn
from city_sim.studies.runs.runner import StudyOptions, running
from city_sim.studies.statistics import effects, sensitivity

_USUAL_METRICS = ["delivered_share", "power_cost_usd", "carbon_tonnes", "mean_unemployment_rate"]
_MOST_USUAL_OUTPUTS = 4
_SETTINGS_WORTH_A_NOTICE = 500  # checking them takes some seconds


def sweep(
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
) -> Sweep:
    """Runs every setting of a study file on each of its seeds.

    `study` may be a dict with a study file's keys. The code and the burn-in are as for `compare`.
    With `out`, it keeps the runs, the tables and a report in that folder.
    """
    options = StudyOptions(jobs, scheduler, out, resume, force, progress)
    code = OwnCode.of(rules, agent_classes, city_class, travels=jobs != 1)
    plan = read_study(study, "sweep", code, burn_in_months)
    assert isinstance(plan.keys, SweepKeys)
    asked = list(dict.fromkeys(plan.keys.metrics))
    design = read_design(plan)
    if progress and len(design.settings) >= _SETTINGS_WORTH_A_NOTICE:
        print(f"Checking {len(design.settings):,} settings before the first run.", file=sys.stderr)
    settings, context, one_sizing, by_code = _checked_settings(plan, design)
    plan = plan.for_runs_of(by_code, asked)
    metrics = asked or [*plan.code.metrics[:_MOST_USUAL_OUTPUTS], *_USUAL_METRICS]
    identity = plan.identity | {"the list of settings": [design.settings, design.names]}
    if earlier := reopened(Sweep, options, identity, {SCENARIO_FILE: plan.base}, plan.title):
        return earlier
    cases, seeds = [plan.case(values) for values in design.settings], plan.seeds
    with running(options, identity, plan.scenario_identity, len(cases) * len(seeds)) as runner:
        runner.run(cases, seeds, plan.wanted())
        runs = runner.table(
            settings[np.repeat(np.arange(len(cases)), len(seeds))],
            [(case, seed) for case in cases for seed in seeds],
        )
        found = _findings(plan, design, runs, metrics, context)
        if out is not None:
            plants = runner.plants(cases, seeds) if one_sizing else {}
            runner.write(found, {SCENARIO_FILE: with_plants(plan.base, plants).to_toml()})
    return found


def _checked_settings(
    plan: Study, design: Design
) -> tuple[pl.DataFrame, Context, bool, list[Scenario]]:
    """Refuses any setting that cannot be run. Gives each one's values as the model has them, the
    study's context, whether all share one sizing of plants, and one for each choice of code."""
    rows, by_code = [], {}
    cautioned: dict[str, list[str]] = {}  # the settings that each caution is true of
    periods, sizing = set(), set[str]()
    for values, origin in zip(design.settings, design.origins, strict=True):
        scenario = plan.scenario(values, origin)
        # A table is merged with the scenario's, and only the part given sets it apart.
        tables = {key: value for key, value in values.items() if isinstance(value, dict)}
        rows.append({key: value_at(scenario, key) for key in design.keys} | tables)
        by_code[code_chosen_by(scenario)] = scenario
        periods.add(period_of(scenario, plan.burn_in_months))
        sizing.update(sizing_changes(plan.base, scenario))
        for caution in study_cautions(scenario):
            cautioned.setdefault(caution, []).append(str(len(rows)))
    notes = design.cautions + plan.code.cautions(by_code.values())
    notes += without_repeats(
        [
            f"Setting{'s' * (len(of) > 1)} {listed(of)}: " * (len(of) < len(rows)) + caution
            for caution, of in cautioned.items()
        ]
    )
    for note in notes:
        warn(note)
    labels = [pl.Series("setting", range(1, len(rows) + 1))]
    labels += [pl.Series("name", design.names)] if design.names else []
    context = varied_context(plan.base, design.keys, sizing, periods, plan.burn_in_months)
    size = (
        f"{counted(len(rows), 'setting')} from {DESIGNS[design.kind]}, each on "
        f"{counted(len(plan.seeds), 'seed')}."
    )
    context = replace(
        context,
        description=plan.keys.description,
        settings=[size, *context.settings],
        cautions=[*context.cautions, *notes],
        design=design.kind,
    )
    settings = pl.DataFrame(labels).hstack(settings_table(design.keys, rows))
    return settings, context, not sizing, list(by_code.values())


def _findings(
    plan: Study, design: Design, runs: pl.DataFrame, metrics: list[str], context: Context
) -> Sweep:
    indices = sensitivity.no_indices()
    if design.kind in sensitivity.METHODS and runs["error"].is_not_null().any():
        warn(note := "Sensitivity needs every run of its design, so there is none.")
        context = replace(context, cautions=[note, *context.cautions])
    elif design.kind in sensitivity.METHODS:
        outcomes = {name: effects.outcome(runs, name) for name in metrics}
        indices = sensitivity.indices(
            design.kind, design.keys, design.shares, outcomes, plan.keys.sampler_seed
        )
    context = replace(context, cautions=[*never_measured(runs, metrics), *context.cautions])
    # Whatever was asked, the reader is told of money that the budget rule moved.
    paired = list(dict.fromkeys([*metrics, *["public_works_usd"] * context.budget_rule]))
    found = Sweep(
        title=plan.title,
        runs=runs,
        means=effects.means(runs, metrics),
        sensitivity=indices,
        differences=effects.differences(runs, paired, design.kind),
        effects=effects.effects(runs, design.keys, paired, design.kind),
        _context=context,
    )
    return worded(found)
