"""The validate command."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from city_sim.cli.options import scenario_from_options
from city_sim.cli.progress import progress_bar
from city_sim.core.errors import InputError
from city_sim.files.folders import making_file
from city_sim.scenario.loading import parse_assignment
from city_sim.studies.validation import report as report
from city_sim.studies.validation.responses import FIXED_SETTINGS
from city_sim.studies.validation.targets import Verdict, tasks_for, validate

_NARROWEST = 130


def run_validation(
    seeds: range, assignments: list[str], jobs: int | None, plot: Path, as_json: bool
) -> None:
    scenario_from_options("baseline", assignments)
    settings = dict(map(parse_assignment, assignments))
    for key in settings:
        if not key.startswith(("params.", "policy.")):
            raise InputError(f"--set {key}: validate takes only params. and policy. keys.")
        if key in FIXED_SETTINGS:
            raise InputError(f"--set {key}: the experiments set this themselves.")
    _check_plot_path(plot)
    with progress_bar("experiments") as progress:
        task = progress.add_task("Validating", total=len(tasks_for(seeds)))
        found = validate(seeds, settings, jobs, lambda: progress.advance(task))
    report.chart(found).savefig(plot, dpi=110)
    if as_json:
        lists = {
            "targets": [each for each in found.targets if each.holds is not None],
            "reported": [each for each in found.targets if each.holds is None],
            "stability": found.stability,
        }
        verdicts = {name: list(map(_as_json, each)) for name, each in lists.items()}
        print(json.dumps({"seeds": list(seeds), **verdicts, "plot": str(plot)}, indent=2))
        return
    console = Console(width=max(_NARROWEST, Console().width), highlight=False)
    for heading, *rows in report.tables(found):
        table = Table(*heading, box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*map(Text, row), style="bold red" if "MISS" in row else None)
        console.print(table)
    for miss in (each for each in (*found.targets, *found.stability) if each.holds is False):
        print(f"Missed: {miss.measures}. Likely cause: {miss.likely_cause}")
    print(
        f"On seeds {seeds[0]} to {seeds[-1]}, {report.score(found.targets)} targets and "
        f"{report.score(found.stability)} stability checks hold. Chart: {plot}"
    )


def _check_plot_path(plot: Path) -> None:
    if plot.suffix.lower() not in (".png", ".svg", ".pdf") or plot.is_dir():
        raise InputError(f"--plot {plot}: name a file that ends in .png, .svg or .pdf.")
    with making_file(plot):
        plot.touch()


def _as_json(verdict: Verdict) -> dict[str, Any]:
    """JSON has no NaN."""
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value
        for key, value in asdict(verdict).items()
    }
