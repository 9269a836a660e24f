"""The run and resume commands."""

import json
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from city_sim.cli.browsing import print_wrapped
from city_sim.cli.options import warn
from city_sim.cli.progress import progress_bar
from city_sim.core.calendar import add_months
from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.model import City
from city_sim.results.findings import findings
from city_sim.results.folder import REPORT_FILE, RUN_FILE, check_destination, remove_run
from city_sim.results.results import Results
from city_sim.scenario.entries import LONGEST_RUN_MONTHS
from city_sim.scenario.scenario import Scenario

_STOPS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class RunOptions:
    out: Path | None
    report: bool
    force: bool
    as_json: bool
    checkpoint_seconds: float
    profile: bool = False


def run_scenario(scenario: Scenario, name: str, options: RunOptions) -> None:
    folder = options.out or _free_folder(Path("runs", name), options.force)
    check_destination(folder, options.force)
    _run(lambda: City(scenario), scenario.months, folder, options)


def resume_run(source: Path, months: int | None, options: RunOptions) -> None:
    """Without `months`, finishes a run that was stopped, and in its own folder by default."""
    if options.out:
        check_destination(options.out, options.force)
    city = City.resume(source)
    closed = city._town.now.months_closed
    left = city._town.setup.months - closed
    if months is None and left <= 0:
        raise InputError(f"{source} ran to its end. Say how many more months with --months N.")
    if months is not None and closed + months > LONGEST_RUN_MONTHS:
        raise InputError(f"--months {months}: a run lasts at most {LONGEST_RUN_MONTHS:,} months.")
    if months is not None:
        city._state.plan_to_last(int(closed + months))
    folder = options.out or (source if months is None else _free_folder(source.resolve(), False))
    _run(lambda: city, months or int(left), folder, options, goes_on=folder == source)


def _run(
    make_city: Callable[[], City],
    months: int,
    folder: Path,
    options: RunOptions,
    goes_on: bool = False,
) -> None:
    # A checkpoint never takes the place of an earlier run's result.
    holds_a_result = (folder / RUN_FILE).exists() and not goes_on
    beside = Path(f"{folder.resolve()}-unfinished")
    spare, saved = _free_folder(beside, False) if holds_a_result else folder, goes_on
    with progress_bar("months") as progress:
        task = progress.add_task("Laying out the town", total=months)
        city = make_city()
        city._state.stopwatch.by_step = {} if options.profile else None
        last_saved = time.monotonic()
        with _stopping_at_a_close(city) as stops:
            for done in range(1, months + 1):
                close = add_months(city.today, 1)
                while city.today < close:
                    city.step()
                progress.update(task, advance=1, description=f"{city.today:%b %Y}")
                due = time.monotonic() - last_saved >= options.checkpoint_seconds
                if done < months and (stops or due):
                    city.save(spare, report=False, force=saved)
                    saved, last_saved = True, time.monotonic()
                    if stops:
                        sys.exit(f'Stopped on {city.today}. To go on: city-sim resume "{spare}"')
            progress.update(task, description="Writing results")
            results = city.save(folder, report=options.report, force=options.force or saved)
        if saved and spare != folder:
            remove_run(spare)
        progress.update(task, description="Done")
    for notice in results.log.filter("warning").iter_rows(named=True):
        warn(f"{notice['date']}: {notice['text']}")
    if options.profile:
        _print_profile(city._state.stopwatch.by_step or {})
    if options.as_json:
        facts = json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))
        print(json.dumps(facts | {"out": str(folder)}, indent=2))
    else:
        _print_summary(results, folder, options.report)


@contextmanager
def _stopping_at_a_close(city: City) -> Iterator[list[int]]:
    """The first Ctrl-C is held until the month has closed, unless there is nothing to keep."""
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        if stops or not city._town.now.months_closed:
            sys.exit("Stopped.")
        stops.append(number)

    usual = {number: signal.signal(number, stop) for number in _STOPS}
    try:
        yield stops
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _free_folder(wanted: Path, force: bool) -> Path:
    """NAME, or without --force the first of NAME-2, NAME-3... that is free."""
    folders = (wanted if number == 1 else Path(f"{wanted}-{number}") for number in count(1))
    return next(folder for folder in folders if force or not folder.exists())


def _print_profile(seconds: dict[str, float]) -> None:
    total = sum(seconds.values())
    print(f"\n{'Step':<32}{'CPU s':>9}{'Share':>8}", file=sys.stderr)
    for name, spent in sorted(seconds.items(), key=lambda item: -item[1]):
        print(f"{name:<32}{spent:>9.3f}{spent / total:>8.1%}", file=sys.stderr)


def _print_summary(results: Results, folder: Path, report: bool) -> None:
    scenario = results.scenario
    length = f"{counted(scenario.months, 'month')} from {scenario.start}"
    print(f"\n{scenario.title}: {length}, seed {scenario.seed}")
    for question, sentences in findings(results).items():
        print(f"\n{question}")
        for sentence in sentences:
            print_wrapped(sentence)
    print(f"\nTables: {folder}" + (f"\nReport: {folder / REPORT_FILE}" if report else ""))
