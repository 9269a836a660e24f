"""Keeps the workers of one machine from all compiling the model at once."""

import sqlite3
import sys
from contextlib import closing, suppress
from functools import cache

from city_sim.core.kernel import cache_folder, when_compiling
from city_sim.model import City
from city_sim.scenario.loading import load_scenario

_LONGEST_WAIT_SECONDS = 600


@cache
def compile_once(resolution: str = "daily") -> None:
    """The first process to find the cache cold fills it, while the others wait."""
    folder = cache_folder()
    if folder is None or (marker := folder / f"compiled-{resolution}").exists():
        return
    # SQLite's lock works on every system, and ends with its process. Where it cannot be had,
    # the run compiles what it needs itself.
    with (
        suppress(sqlite3.Error, OSError),
        closing(sqlite3.connect(folder / "compiling.lock", _LONGEST_WAIT_SECONDS)) as lock,
    ):
        lock.execute("BEGIN EXCLUSIVE")
        if not marker.exists():
            settings = {"city.residents": 2_000, "grid.resolution": resolution}
            with when_compiling(_announce):
                City(load_scenario("baseline", settings)).run(13)
            marker.touch()


def _announce() -> None:
    print("Compiling the model's rules, once, which can take a minute.", file=sys.stderr)
