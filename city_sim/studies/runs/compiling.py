"""Keeps the workers of one machine from all compiling the model at once."""

import sys
import time
from contextlib import suppress
from functools import cache

import numba
from filelock import FileLock

from city_sim.core.kernel import when_compiling
from city_sim.core.kernel_cache import cache_folder
from city_sim.scenario.loading import load_scenario
from city_sim.simulation.city import City
from city_sim.studies.folders.fingerprint import digest, model_fingerprint

_LONGEST_WAIT_SECONDS = 600
_MARKER_SECONDS = 7 * 24 * 3_600  # well inside the time for which the cache keeps unused kernels


@cache
def compile_once(resolution: str = "daily") -> None:
    """The first process to meet a model fills the cache, while the others wait."""
    if (folder := cache_folder()) is None:
        return
    tools = [sys.version, numba.__version__, numba.config.BOUNDSCHECK]
    marker = folder / f"{digest([model_fingerprint(), tools, resolution])}.compiled"
    # Where the lock cannot be had, the run compiles what it needs itself.
    with suppress(OSError):
        for old in folder.glob("*.compiled"):
            if time.time() - old.stat().st_mtime > _MARKER_SECONDS:
                old.unlink(missing_ok=True)
        if marker.exists():
            return
        with FileLock(folder / "compiling.lock", _LONGEST_WAIT_SECONDS):
            if not marker.exists():
                settings = {"city.residents": 2_000, "grid.resolution": resolution}
                with when_compiling(_announce):
                    City(load_scenario("baseline", settings)).run(13)
                marker.touch()


def _announce() -> None:
    print("Compiling the model's rules, once, which can take a minute.", file=sys.stderr)
