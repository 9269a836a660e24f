"""Runs a city to its end, saves it, and prints its summary."""

import json
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rich.progress import Progress

from city_sim.cli.options import input_warnings
from city_sim.cli.own_code import switched_on, used_by
from city_sim.cli.printing import print_wrapped
from city_sim.cli.progress import compiling_shown, progress_bar
from city_sim.cli.run.run_warnings import RunWarnings
from city_sim.cli.run.saves import Saves
from city_sim.core.calendar import add_months
from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.folders import clear_dead_scratch
from city_sim.files.writing import write_text
from city_sim.results.folders.reading import StoredRun
from city_sim.results.folders.swap import REPORT_FILE, RUN_FILE
from city_sim.results.folders.writing import Destination, claim, claim_a_free_folder
from city_sim.results.report.findings import findings
from city_sim.results.report.second_core import ReportDrawer
from city_sim.results.results import Results
from city_sim.scenario.keys.entries import LONGEST_RUN_MONTHS
from city_sim.scenario.scenario import Scenario
from city_sim.simulation.city import City, city_with
from city_sim.simulation.compiling.ahead import compiling_on_all_cores
from city_sim.simulation.controls import plan_to_last, planned_months, time_each_step
from city_sim.simulation.own_code.code import Code

_STOPS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class RunOptions:
    out: Path | None
    drawer: ReportDrawer | None  # None leaves out the report
    force: bool
    as_json: bool
    checkpoint_seconds: float
    profile: bool = False


def run_scenario(scenario: Scenario, code: Code, name: str, options: RunOptions) -> None:
    scenario = switched_on(code, scenario)
    with _claim(options, Path("runs", name), options.force) as destination:
        warnings = input_warnings(scenario)
        make_city = partial(city_with, code, scenario)
        _run(make_city, scenario, warnings, scenario.months, destination, options)


def resume_run(source: Path, code: Code, months: int | None, options: RunOptions) -> None:
    """Without `months`, finishes a run that was stopped, and in its own folder by default."""
    in_place = options.out.resolve() == source.resolve() if options.out else months is None
    stored = StoredRun(source)
    code = used_by(stored, code)  # any fault is named before a folder is claimed
    city_class: Any = code.city_class or City
    # The claim comes before the reading, or a newer run could arrive between the two.
    with (
        claim(source, force=True)
        if in_place and not options.out
        else _claim(options, source.resolve(), force=False)
    ) as destination:
        city = city_class.resume(source, rules=code.rules, agent_classes=code.agent_classes)
        months = _plan_more_months(city, source, months)
        _run(
            lambda: city,
            stored.scenario(),
            [],
            months,
            destination,
            options,
            goes_on=in_place,
        )


def _claim(options: RunOptions, usual: Path, force: bool) -> AbstractContextManager[Destination]:
    return claim(options.out, options.force) if options.out else claim_a_free_folder(usual, force)


def _plan_more_months(city: City, source: Path, months: int | None) -> int:
    closed = city.months_closed
    if months is None:
        if closed >= planned_months(city):
            raise InputError(f"{source} ran to its end. Say how many more months with --months N.")
        return planned_months(city) - closed
    if closed + months > LONGEST_RUN_MONTHS:
        raise InputError(f"--months {months}: a run lasts at most {LONGEST_RUN_MONTHS:,} months.")
    plan_to_last(city, closed + months)
    return months


def _run(
    make_city: Callable[[], City],
    scenario: Scenario,
    of_input: list[str],
    months: int,
    destination: Destination,
    options: RunOptions,
    goes_on: bool = False,
) -> None:
    warnings = RunWarnings(of_input, prints_summary=not options.as_json)
    folder, saves = destination.folder, Saves(destination, goes_on)
    try:
        with progress_bar("months", warnings.held) as bar, saves:
            results, seconds = _simulate(make_city, scenario, months, bar, saves, options)
    except BaseException:
        warnings.on_stopping_early()
        raise
    if options.drawer:
        options.drawer.start_on(folder)
    facts = json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))
    warnings.on_finishing(facts["warnings"])
    if options.profile:
        _print_profile(seconds)
    answers = findings(results) if options.drawer or not options.as_json else {}
    if not options.as_json:
        _print_summary(results.scenario, answers, folder)
    if options.drawer:
        write_text(folder / REPORT_FILE, options.drawer.report(results, answers))
    if options.as_json:
        print(json.dumps(facts | {"out": str(folder)}, indent=2))
    elif options.drawer:
        print(f"Report: {folder / REPORT_FILE}")


def _simulate(
    make_city: Callable[[], City],
    scenario: Scenario,
    months: int,
    bar: Progress,
    saves: Saves,
    options: RunOptions,
) -> tuple[Results, dict[str, float]]:
    """Also gives each step's CPU seconds, if they were asked for."""
    clear_dead_scratch(Path(tempfile.gettempdir()))
    task = bar.add_task("Laying out the town", total=months)
    with ExitStack() as held:
        # A kernel that is first missed after a month is a rare one, and is compiled alone.
        first_month = held.enter_context(ExitStack())
        first_month.enter_context(compiling_on_all_cores(scenario, compiling_shown(bar)))
        city = make_city()
        seconds = time_each_step(city) if options.profile else {}
        last_saved = time.monotonic()
        stops = held.enter_context(_stopping_at_a_close(city))
        held.enter_context(_saying_what_is_kept(city, saves))
        for done in range(1, months + 1):
            close = add_months(city.today, 1)
            while city.today < close:
                city.step()
            first_month.close()
            bar.update(task, advance=1, description=f"{city.today:%b %Y}")
            due = time.monotonic() - last_saved >= options.checkpoint_seconds
            if done < months and (stops or due):
                saves.save(city)
                last_saved = time.monotonic()
                if stops:
                    sys.exit(f"Stopped on {city.today}. {saves.what_is_kept}")
        bar.update(task, description="Writing results")
        results = saves.save_the_result(city)
    bar.update(task, description="Done")
    return results, seconds


@contextmanager
def _saying_what_is_kept(city: City, saves: Saves) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"The run had reached {city.today}. {saves.what_is_kept}")
        raise


@contextmanager
def _stopping_at_a_close(city: City) -> Iterator[list[int]]:
    """The first Ctrl-C is held until the month has closed, unless there is nothing to keep."""
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        if stops or not city.months_closed:
            sys.exit("Stopped.")
        stops.append(number)

    usual = {number: signal.signal(number, stop) for number in _STOPS}
    try:
        yield stops
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _print_profile(seconds: dict[str, float]) -> None:
    total = sum(seconds.values())
    print(f"\n{'Step':<32}{'CPU s':>9}{'Share':>8}", file=sys.stderr)
    for name, spent in sorted(seconds.items(), key=lambda item: -item[1]):
        print(f"{name:<32}{spent:>9.3f}{spent / total:>8.1%}", file=sys.stderr)


def _print_summary(scenario: Scenario, answers: dict[str, list[str]], folder: Path) -> None:
    length = f"{counted(scenario.months, 'month')} from {scenario.start}"
    print(f"\n{scenario.title}: {length}, seed {scenario.seed}")
    for question, sentences in answers.items():
        print(f"\n{question}")
        for sentence in sentences:
            print_wrapped(sentence)
    print(f"\nTables: {folder}", flush=True)
