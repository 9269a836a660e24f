"""Keeps the workers of one machine from all compiling the model at once."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
from filelock import FileLock

from city_sim.core.compiler.cache import cache_folder, files_used, toolchain
from city_sim.core.kernel import when_compiling
from city_sim.scenario.reading.loading import load_quietly
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.simulation.city import City
from city_sim.simulation.compiling.ahead import compiling_on_all_cores
from city_sim.studies.folders.fingerprint import digest, model_fingerprint

_LONGEST_WAIT_SECONDS = 600


def compile_once_for(scenario: Scenario) -> None:
    """Compiles the built-in town that shares most of its kernels."""
    setup = setup_of(scenario)
    compile_once("us_town" if setup.rule("EndUses") else "baseline", setup.grid.resolution)


@cache
def compile_once(town: str, resolution: str = "daily") -> None:
    """The first process to meet a model fills the cache, while the others wait."""
    if numba.config.DISABLE_JIT or (folder := cache_folder()) is None:
        return
    marker = folder / f"{digest([model_fingerprint(), toolchain(), town, resolution])}.compiled"
    # Where the lock cannot be had, the run compiles what it needs itself.
    with suppress(OSError):
        if _still_holds(marker):
            marker.touch()
            return
        with FileLock(folder / "compiling.lock", _LONGEST_WAIT_SECONDS):
            if not _still_holds(marker):
                settings = {"city.residents": 2_000, "grid.resolution": resolution}
                scenario = load_quietly(town, settings)
                with when_compiling(_announce), compiling_on_all_cores(scenario):
                    City(scenario).run(13)
                marker.write_text("\n".join(sorted(files_used)), encoding="utf-8")


def _still_holds(marker: Path) -> bool:
    """A marker lists the kernels that its model needed, any of which may since have been pruned."""
    try:
        names = marker.read_text(encoding="utf-8").split()
    except (FileNotFoundError, UnicodeError):
        return False
    return bool(names) and all((marker.parent / name).exists() for name in names)


def _announce() -> None:
    print("Compiling the model's rules, once, which can take some minutes.", file=sys.stderr)
