"""The run command."""

import json
import signal
import sys
from itertools import count
from pathlib import Path

from city_sim.cli.browsing import print_wrapped
from city_sim.cli.options import warn
from city_sim.cli.progress import progress_bar
from city_sim.core.words import counted
from city_sim.model import City
from city_sim.results.findings import findings
from city_sim.results.folder import REPORT_FILE, RUN_FILE, check_destination
from city_sim.results.results import Results
from city_sim.scenario.scenario import Scenario


def run_scenario(
    scenario: Scenario, out: Path | None, name: str, report: bool, force: bool, as_json: bool
) -> None:
    folder = out or _default_folder(name, force)
    check_destination(folder, force)
    signal.signal(
        signal.SIGTERM, lambda *_: sys.exit(1)
    )  # so that a half-written run is tidied away
    with progress_bar("months") as progress:
        task = progress.add_task("Laying out the town", total=scenario.months)
        city = City(scenario)
        while city.running:
            city.step()
            if city.today.day == 1:
                progress.update(task, advance=1, description=f"{city.today:%b %Y}")
        progress.update(task, description="Writing results")
        results = city.save(folder, report=report, force=force)
        progress.update(task, description="Done")
    for notice in results.log.filter("warning").iter_rows(named=True):
        warn(f"{notice['date']}: {notice['text']}")
    if as_json:
        facts = json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))
        print(json.dumps(facts | {"out": str(folder)}, indent=2))
    else:
        _print_summary(results, folder, report)


def _default_folder(name: str, force: bool) -> Path:
    """runs/NAME, or without --force the first of runs/NAME-2, runs/NAME-3... that is free."""
    folders = (Path("runs", name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if force or not folder.exists())


def _print_summary(results: Results, folder: Path, report: bool) -> None:
    scenario = results.scenario
    length = f"{counted(scenario.months, 'month')} from {scenario.start}"
    print(f"\n{scenario.title}: {length}, seed {scenario.seed}")
    for question, sentences in findings(results).items():
        print(f"\n{question}")
        for sentence in sentences:
            print_wrapped(sentence)
    print(f"\nTables: {folder}" + (f"\nReport: {folder / REPORT_FILE}" if report else ""))
