"""A process that learns which kernels a scenario calls, and compiles those that no other has."""

import gc
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.core.kernel import Call, noting_calls
from city_sim.scenario.scenario import Scenario
from city_sim.scenario.setup import Setup
from city_sim.simulation.city import City
from city_sim.simulation.compiling.ahead import DONE, LISTED, SETTINGS_FILE

_RESIDENTS, _MONTHS = 150, 1
_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000


def compile_a_share(scratch: str, number: str, count: str) -> None:
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    folder = Path(scratch)
    calls = calls_made(pickle.loads((folder / SETTINGS_FILE).read_bytes()))
    for place in range(len(calls)):
        (folder / f"{place}{LISTED}").touch()
    # Neighbours in the list share helpers, so each worker starts far from the others.
    first = len(calls) * int(number) // int(count)
    for place in (*range(first, len(calls)), *reversed(range(first))):
        with suppress(FileExistsError):
            (folder / f"{place}.taken").touch(exist_ok=False)
            kernel, signature = calls[place]
            kernel.compile(signature)
            (folder / f"{place}{DONE}").touch()


def calls_made(settings: dict[str, Any]) -> list[Call]:
    """Those of a hamlet with the same rules, which is quick to run without the compiler."""
    hamlet: dict[str, Any] = settings | {
        "city": settings["city"] | {"residents": _RESIDENTS, "power": "auto"},
        "events": [],
        "buildings": [],
    }
    if "profile" in settings:
        hamlet["profile"] = {}
    with noting_calls() as calls, suppress(InputError):
        City(Scenario(Setup(hamlet))).run(_MONTHS)
    return list(calls)
