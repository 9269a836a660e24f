"""Compiling ahead, on all cores."""

from contextlib import nullcontext

import numba
import pytest

from city_sim import City, load_scenario
from city_sim.core.compiler.cache import cache_folder, files_used
from city_sim.core.kernel import when_compiling
from city_sim.scenario.scenario import setup_of
from city_sim.simulation.compiling import ahead
from city_sim.simulation.compiling.worker import calls_made

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@pytest.fixture(scope="module")
def baseline():
    scenario = load_scenario("baseline", {"city.residents": 1_000})
    City(scenario).run(2)
    return scenario


def test_the_kernels_listed_are_those_that_a_real_run_calls(baseline):
    calls = calls_made(setup_of(baseline).settings)
    assert {"_apply", "_spend", "run_day"} <= {kernel.__name__ for kernel, _ in calls}
    assert "_burn" not in {kernel.__name__ for kernel, _ in calls}  # only a town with end uses
    assert [kernel for kernel, types in calls if types not in kernel.overloads] == []


def test_the_workers_compile_what_the_cache_lacks(baseline, tmp_path, monkeypatch):
    (kernels := tmp_path / "kernels").mkdir()
    for name in files_used:
        if not name.startswith("_adults_in_hardship-") and (cache_folder() / name).exists():
            (kernels / name).write_bytes((cache_folder() / name).read_bytes())
    monkeypatch.setenv("CITY_SIM_CACHE", str(tmp_path))
    shown = []
    ahead.compile_ahead(baseline, lambda *counts: shown.append(counts))
    assert len(list(kernels.glob("_adults_in_hardship-*"))) == 1
    done, listed = shown[-1]
    assert done == listed > 50


def test_a_users_own_compiled_function_is_not_taken_for_an_empty_cache():
    told = []
    with when_compiling(lambda: told.append(True)):
        assert numba.njit(lambda: 1)() == 1
    assert not told


def test_one_core_is_shown_its_progress_too(baseline, monkeypatch):
    monkeypatch.setattr(ahead, "usable_cores", lambda: 1)
    monkeypatch.setattr(ahead, "when_compiling", lambda compile_now: nullcontext(compile_now()))
    shown = []
    with ahead.compiling_on_all_cores(baseline, lambda *counts: shown.append(counts)):
        done, listed = shown[-1]
    assert done == listed > 50
