"""The validate command."""

import json
from pathlib import Path

from city_sim.cli.options import as_overrides, scenario_from_options
from city_sim.cli.own_code import checked_with
from city_sim.cli.progress import progress_bar
from city_sim.cli.studies.tables import print_checks
from city_sim.core.errors import InputError
from city_sim.files.folders import making_file
from city_sim.studies.inputs.settings import leaves
from city_sim.studies.validation import report
from city_sim.studies.validation.chart import chart
from city_sim.studies.validation.replicates import TOWNS, Settings
from city_sim.studies.validation.running import ValidationPlan, validate


def run_validation(
    seeds: range,
    towns: list[str],
    only: list[str],
    assignments: list[str],
    jobs: int | None,
    plot: Path,
    as_json: bool,
) -> None:
    for town in towns:
        if town not in TOWNS:
            raise InputError(f"--town {town}: choose {' or '.join(TOWNS)}.")
    plan = ValidationPlan([town for town in TOWNS if town in towns or not towns], seeds, only)
    settings = _checked_settings(plan, assignments)
    _check_plot_path(plot)
    with progress_bar("experiments") as progress:
        task = progress.add_task("Validating", total=len(plan.tasks))
        found = validate(plan, settings, jobs, lambda: progress.advance(task))
    chart(found).savefig(plot, dpi=110)
    if as_json:
        print(json.dumps({**report.as_json(found), "plot": str(plot)}, indent=2))
        return
    for title, rows in report.tables(found).items():
        print_checks(title, rows, alarm="MISS")
    for miss in found.misses:
        print(f"Missed in {miss.town}: {report.miss_sentence(miss)}")
    used = f"The seeds were {seeds[0]} to {seeds[-1]}."
    print(used, *report.tally_sentences(found), f"Chart: {plot}")


def _checked_settings(plan: ValidationPlan, assignments: list[str]) -> Settings:
    for town in dict.fromkeys(town for town, _ in plan.targets):
        checked_with(None, scenario_from_options(town, assignments))
    settings = as_overrides(assignments)
    for key in settings:
        if not key.startswith(("params.", "policy.", "rules.")):
            raise InputError(f"--set {key}: validate takes only params., policy. and rules. keys.")
    for key, _ in leaves(settings):
        if key in plan.keys_set:
            raise InputError(
                f"--set {key}: an experiment sets this itself. --only can leave that one out."
            )
    return settings


def _check_plot_path(plot: Path) -> None:
    if plot.suffix.lower() not in (".png", ".svg", ".pdf") or plot.is_dir():
        raise InputError(f"--plot {plot}: name a file that ends in .png, .svg or .pdf.")
    with making_file(plot):
        plot.touch()
