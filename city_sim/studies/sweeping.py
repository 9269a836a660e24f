"""Runs a scenario over many settings."""

import sys
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from city_sim.scenario.cautions import cautions
from city_sim.scenario.scenario import setup_of
from city_sim.studies import sensitivity
from city_sim.studies.designs import Design, read_design
from city_sim.studies.intervals import estimate
from city_sim.studies.metrics import METRICS
from city_sim.studies.progress import warn
from city_sim.studies.runner import Findings, Options, running
from city_sim.studies.settings import settings_table, value_at
from city_sim.studies.store import REPORT_FILE
from city_sim.studies.study_file import Study, read_study

_USUAL_METRICS = ["delivered_share", "power_cost_usd", "carbon_tonnes", "mean_unemployment_rate"]
_SETTINGS_WORTH_A_NOTICE = 500  # checking them takes some seconds


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Sweep(Findings):
    means: pl.DataFrame
    sensitivity: pl.DataFrame


def sweep(
    study: str | Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    force: bool = False,
    progress: bool = True,
) -> Sweep:
    """Runs every setting of a study file on each of its seeds.

    With `out`, it keeps the runs, the tables and a report in that folder.
    """
    options = Options(jobs, scheduler, out, resume, force, progress)
    plan = read_study(study, "sweep")
    listed = plan.fields.items("metrics")
    metrics = [*dict.fromkeys(listed.choice(key, METRICS) for key in listed.values)]
    metrics = metrics or _USUAL_METRICS
    design = read_design(plan)
    if progress and len(design.settings) >= _SETTINGS_WORTH_A_NOTICE:
        print(f"Checking {len(design.settings):,} settings before the first run.", file=sys.stderr)
    settings = _checked_settings(plan, design)
    cases, seeds = [plan.case(values) for values in design.settings], plan.seeds
    identity = plan.identity | {"the list of settings": [design.settings, design.names]}
    with running(options, identity, len(cases) * len(seeds)) as runner:
        runner.run(cases, seeds)
        runs = runner.table(
            settings[np.repeat(np.arange(len(cases)), len(seeds))],
            [(case, seed) for case in cases for seed in seeds],
        )
        outcomes = {name: runs[name].to_numpy().reshape(len(cases), -1) for name in metrics}
        found = Sweep(
            title=plan.title,
            runs=runs,
            means=_means(settings, outcomes),
            sensitivity=_sensitivity(plan, design, runs, outcomes),
        )
        if out is not None:
            from city_sim.studies.reports import sweep_report  # matplotlib is slow to import

            texts = {"scenario.toml": plan.base.to_toml()}
            runner.store.write(
                found.tables, texts | {REPORT_FILE: sweep_report(found, plan, design)}
            )
    return found


def _checked_settings(plan: Study, design: Design) -> pl.DataFrame:
    """Refuses any setting that cannot be run, and gives each one's values as the model has them."""
    rows, said = [], set(cautions(setup_of(plan.base)))
    for values, origin in zip(design.settings, design.origins, strict=True):
        scenario = plan.scenario(values, origin)
        # A table is merged with the scenario's, and only the part given sets it apart.
        tables = {key: value for key, value in values.items() if isinstance(value, dict)}
        rows.append({key: value_at(scenario, key) for key in design.keys} | tables)
        for caution in cautions(setup_of(scenario)):
            if caution not in said:
                said.add(caution)
                warn(f"Setting {len(rows)}: {caution}")
    labels = [pl.Series("setting", range(1, len(rows) + 1))]
    labels += [pl.Series("name", design.names)] if design.names else []
    return pl.DataFrame(labels).hstack(settings_table(design.keys, rows))


def _means(settings: pl.DataFrame, outcomes: dict[str, Any]) -> pl.DataFrame:
    schema = {"metric": pl.String} | dict.fromkeys(("mean", "low", "high"), pl.Float64)
    rows = [
        (metric, *astuple(estimate(values[row])))
        for row in range(settings.height)
        for metric, values in outcomes.items()
    ]
    repeated = settings[np.repeat(np.arange(settings.height), len(outcomes))]
    return repeated.hstack(pl.DataFrame(rows, schema, orient="row"))


def _sensitivity(
    plan: Study, design: Design, runs: pl.DataFrame, outcomes: dict[str, Any]
) -> pl.DataFrame:
    if design.kind not in sensitivity.METHODS:
        return sensitivity.no_indices()
    if runs["error"].is_not_null().any():
        warn("Sensitivity needs every run of its design, so there is none.")
        return sensitivity.no_indices()
    means = {metric: values.mean(axis=1) for metric, values in outcomes.items()}
    return sensitivity.indices(design.kind, design.keys, design.shares, means, plan.sampler_seed)
