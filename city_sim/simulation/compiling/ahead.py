"""Starts the workers that compile, and reports how far they are."""

import pickle
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numba

from city_sim.core.compiler.cache import cache_folder
from city_sim.core.kernel import when_compiling
from city_sim.core.system.processes import start_python, usable_cores
from city_sim.files.folders import temporary_scratch
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.scenario.trial import without_users_code

SETTINGS_FILE = "settings.pickle"
LISTED, DONE = ".listed", ".done"  # a worker leaves an empty file of each kind for each kernel
_MOST_WORKERS = 8  # each repeats numba's own start, so more gain little
_LOOK_EVERY_SECONDS = 0.2

ShowProgress = Callable[[int, int], None]  # given the kernels done, and those listed so far


def compile_ahead(scenario: Scenario, show: ShowProgress = lambda *_: None) -> None:
    """Whatever the workers leave, or fail at, is compiled when it is first called."""
    if numba.config.DISABLE_JIT or cache_folder() is None:
        return
    count = min(usable_cores(), _MOST_WORKERS)
    with temporary_scratch() as folder, ExitStack() as running:
        settings = setup_of(without_users_code(scenario)).settings
        (folder / SETTINGS_FILE).write_bytes(pickle.dumps(settings))
        workers = []
        for number in range(count):
            worker = start_python(
                "city_sim.simulation.compiling.worker",
                "compile_a_share",
                *map(str, (folder, number, count)),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            workers.append(running.enter_context(worker))
            running.callback(worker.kill)
        while any(worker.poll() is None for worker in workers):
            time.sleep(_LOOK_EVERY_SECONDS)
            kinds = [path.suffix for path in folder.iterdir()]
            show(kinds.count(DONE), kinds.count(LISTED))


@contextmanager
def compiling_on_all_cores(
    scenario: Scenario, show: ShowProgress = lambda *_: None
) -> Iterator[None]:
    """Costs nothing unless a kernel is missing from the cache. Then all are compiled at once.

    One core gains no time by this, but learns how many there are, for the progress bar.
    """
    with when_compiling(lambda: compile_ahead(scenario, show)):
        yield
