"""Opens a finished study, from this version or an earlier one."""

import math
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
from pydantic import TypeAdapter, ValidationError

from city_sim.core.errors import InputError
from city_sim.core.words import listed
from city_sim.files.toml import read_toml
from city_sim.results.panels import PANEL
from city_sim.scenario.keys.document import default_document
from city_sim.scenario.reading.loading import changed, scenario_from_settings
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.findings import Calibration, Comparison, Context, Findings, Sweep, context_of
from city_sim.studies.folders import manifest
from city_sim.studies.folders.manifest import FITTED_FILE, REPORT_FILE, SCENARIO_FILE, Manifest
from city_sim.studies.inputs.settings import leaves, value_at
from city_sim.studies.reporting.contexts import (
    comparison_cautions,
    comparison_context,
    period_of,
    varied_context,
)
from city_sim.studies.reporting.wording.summary import worded
from city_sim.studies.runs.progress import warn
from city_sim.studies.runs.runner import StudyOptions
from city_sim.studies.statistics import effects

Kind = TypeVar("Kind", bound=Findings)
_KNOWN_BY_TABLE: dict[str, Any] = {"carbon": Comparison, "means": Sweep, "trials": Calibration}
# What a study itself sets in the scenarios that it stores.
_NOT_THE_USERS = ("title", "description", "seed", "trace.", "grid.automatic_supply_by_seed")


def load_study(folder: str | Path) -> Comparison | Sweep | Calibration:
    """Opens the folder of a finished comparison, sweep or calibration. It runs nothing."""
    folder = Path(folder)
    facts = manifest.read(folder)
    if facts is None:
        raise InputError(f"{folder} is not a study folder: it has no sound {manifest.STUDY_FILE}.")
    if not facts.is_finished(folder):
        again = "" if facts.is_of_this_model else f" {facts.must_run_again(folder)}"
        raise InputError(
            f"{folder} holds a study that is not finished.{again} Give its command again, "
            "with --resume."
        )
    tables = facts.tables(folder)
    kind = next((kind for name, kind in _KNOWN_BY_TABLE.items() if name in tables), None)
    try:
        found: Comparison | Sweep | Calibration = worded(_assembled(kind, folder, facts, tables))
    except (TypeError, ValidationError, pl.exceptions.PolarsError):
        raise InputError(f"{folder} is damaged: its tables are not those of a study.") from None
    return found


def _assembled(kind: Any, folder: Path, facts: Manifest, tables: dict[str, Any]) -> Any:
    values = {each.name: tables[each.name] for each in fields(kind) if each.name in tables}
    if kind is Comparison:
        values["_panels"] = {name: tables[name] for name in tables if name.endswith(PANEL)}
    if kind is Calibration:
        fitted = _scenario(folder / FITTED_FILE) if FITTED_FILE in facts.files else None
        keys = tables["trials"].drop("trial", "loss", "within_limits").columns if fitted else []
        values |= {
            "scenario": fitted,
            "values": {key: value_at(fitted, key) for key in keys if fitted},
        }
    found = kind(title=facts.title or folder.absolute().name, **values)
    if facts.context is None:
        found = _from_format_1(found, folder)
    else:
        found = replace(found, _context=TypeAdapter(Context).validate_python(facts.context))
    if facts.is_of_this_model:
        return found
    made_by = (
        f"This study was run by {facts.maker}, and its figures are as that left them. "
        "Today's model may give others: to run it again, give --force or another --out."
    )
    context = context_of(found)
    return replace(found, _context=replace(context, cautions=[made_by, *context.cautions]))


def _scenario(path: Path) -> Scenario:
    return scenario_from_settings(read_toml(path), str(path))


def _from_format_1(found: Any, folder: Path) -> Any:
    """It kept no context and no paired differences, but they follow from what it did keep."""
    if isinstance(found, Comparison):
        first, *others = names = found.runs["scenario"].unique(maintain_order=True).to_list()
        scenarios = {
            name: _scenario(folder / manifest.scenario_file(number, name))
            for number, name in enumerate(names)
        }
        seeds = found.runs["seed"].n_unique()
        context = comparison_context(scenarios, seeds, comparison_cautions(scenarios), {})
        return replace(found, title=f"{', '.join(others)} against {first}", _context=context)
    if isinstance(found, Calibration):
        if found.scenario is None:
            return found
        context = varied_context(found.scenario, list(found.values), None)
        context = replace(context, aim=found.fit.select("kind", "name").row(0))
        return replace(found, title=found.scenario.title, _context=context)
    base, settings = _scenario(folder / SCENARIO_FILE), effects.settings_of(found.runs)
    keys = [key for key in settings.columns if key not in ("setting", "name")]
    dates = settings.select(key for key in keys if key in ("start", "years", "months"))
    periods = {period_of(changed(base, row, str(folder))) for row in dates.unique().to_dicts()}
    design = _design_of(found, settings, keys)
    metrics = found.means["metric"].unique(maintain_order=True)
    return replace(
        found,
        differences=effects.differences(found.runs, metrics, design),
        effects=effects.effects(found.runs, keys, metrics, design),
        _context=replace(varied_context(base, keys, None, periods), design=design),
    )


def _design_of(found: Sweep, settings: pl.DataFrame, keys: list[str]) -> str:
    if found.sensitivity.height:
        return "morris" if "mu_star" in found.sensitivity["index"] else "sobol_indices"
    combinations = math.prod(settings[key].n_unique() for key in keys)
    is_full = combinations == settings.height == settings.n_unique(keys)
    return "grid" if is_full and "name" not in settings.columns else "csv"


def reopened(
    kind: type[Kind],
    options: StudyOptions,
    identity: Mapping[str, Any],
    scenarios: Mapping[str, Scenario],
    title: str = "",
    runs: int | None = None,
    varied: Collection[str] = (),
) -> Kind | None:
    """The finished study of another model that `--resume` names, unless it needs more runs.

    Its digests of the scenarios mean nothing today, since every new default changes them. So
    `scenarios`, by their file's name, are held against the files that it stored.
    """
    if not options.resume or options.out is None:
        return None
    folder = Path(options.out)
    facts = manifest.read(folder)
    if facts is None or facts.is_of_this_model or not facts.is_finished(folder):
        return None
    facts.check_is_of(folder, identity)
    found = load_study(folder)
    if not isinstance(found, kind):
        raise manifest.has_changed(folder, "the kind of study")
    for name in scenarios.keys() & set(facts.files):
        _check_scenario(folder, name, scenarios[name], varied if name == FITTED_FILE else ())
    if found.failures.height or runs not in (None, found.runs.height):
        return None
    found = replace(found, title=title or found.title)
    if not (folder / REPORT_FILE).exists():
        from city_sim.studies.reporting.reports import write_report  # matplotlib is slow to import

        write_report(found, folder / REPORT_FILE)
    return found


def _check_scenario(folder: Path, name: str, asked: Scenario, varied: Collection[str]) -> None:
    then, today = (
        dict(leaves(setup_of(each).settings)) for each in (_scenario(folder / name), asked)
    )
    defaults = dict(leaves(default_document()))
    keys = [
        key
        for key in then | today
        if then.get(key) != today.get(key) and not key.startswith((*_NOT_THE_USERS, *varied))
    ]
    for key in keys:
        if not key.startswith("params.") or today.get(key) != defaults.get(key):
            raise manifest.has_changed(folder, f"{key}, in its {name},")
    if keys:  # a default may have been revised since
        warn(f"{folder / name} was run with other values than today's of {listed(keys)}.")
