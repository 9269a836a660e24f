import os
import subprocess
import sys
import time

import pytest

from city_sim.core.compiler.pruning import prune_kernels, prune_old_caches

CALLEE = """
from city_sim.core.kernel import kernel
RATE = {rate}
@kernel
def tax(usd):
    return usd * RATE
@kernel
def unrelated(usd):
    return usd + 1
"""
CALLER = """
from callee import tax, unrelated
from city_sim.core.kernel import kernel
@kernel
def bill(usd):
    return usd + tax(usd)
print(bill(100), unrelated(1), len(bill.stats.cache_hits), len(unrelated.stats.cache_hits))
"""


def test_an_edit_in_another_file_recompiles_what_reaches_it_and_nothing_else(tmp_path):
    cache = tmp_path / "cache"
    variables = os.environ | {"CITY_SIM_CACHE": str(cache), "NUMBA_DISABLE_JIT": "0"}
    (tmp_path / "caller.py").write_text(CALLER)
    (cache / "kernels").mkdir(parents=True)
    forgotten = cache / "kernels" / f"old-{'0' * 24}.kernel"
    forgotten.touch()
    os.utime(forgotten, (0, 0))

    def run(rate):
        (tmp_path / "callee.py").write_text(CALLEE.format(rate=rate))
        command = [sys.executable, "-B", str(tmp_path / "caller.py")]
        return subprocess.check_output(command, env=variables, text=True).split()

    assert run(2) == ["300", "2", "0", "0"]
    assert run(3) == ["400", "2", "0", "1"]
    assert run(2) == ["300", "2", "1", "1"]
    assert not forgotten.exists()


HEX = "0123456789abcdef"
OLD_KERNEL = f"economy_{'a' * 40}/jobs.hire-12.py312.nbi"


def make(path, days_unread=31, days_unwritten=31):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (time.time() - days_unread * 86_400, time.time() - days_unwritten * 86_400))
    return path


def test_only_our_own_unused_files_are_pruned(tmp_path):
    for name in (f"tax-{'a' * 24}.kernel", f"{HEX}.compiled", f"{HEX}.draft"):
        make(tmp_path / name)
    kept = {make(tmp_path / name) for name in ("my.kernel", "letter.draft", "compiling.lock")}
    kept.add(make(tmp_path / f"bill-{'b' * 24}.kernel", 29, 29))
    prune_kernels(tmp_path)
    assert set(tmp_path.iterdir()) == kept


@pytest.mark.parametrize(
    ("folder", "files", "days_unread", "stays"),
    [
        (HEX, [OLD_KERNEL, "compiled-daily", "compiling.lock"], 31, False),
        (HEX, [OLD_KERNEL], 29, True),
        (HEX, [OLD_KERNEL, "notes.txt"], 31, True),
        (HEX, ["compiling.lock"], 31, True),
        ("mine", [OLD_KERNEL], 31, True),
    ],
)
def test_an_old_cache_goes_only_if_it_is_ours_and_unused(
    tmp_path, folder, files, days_unread, stays
):
    made = [make(tmp_path / folder / name, days_unread) for name in files]
    prune_old_caches(tmp_path)
    assert {path.exists() for path in [*made, tmp_path / folder]} == {stays}


USERS_FUNCTION = """
import numba, numpy as np
from city_sim.core.kernel import kernel
@kernel
def wave(values, first, step):
    total = 0.0
    for at in range(first, len(values), step):
        total += np.sin(values[at]) + np.cos(values[at]) * np.tan(values[at]) - np.log(values[at])
        total += values[at] ** total % 3 + np.exp(-values[at]) // 5 + values[: at + 1].sum()
    return total
@kernel
def twice(values):
    return wave(values, np.int64(0), np.int64(1)) + wave(values[1:], np.int64(0), np.int64(1))
values = np.linspace(1, 1.2, 5)
twice(values)
own = numba.njit(lambda values, first, step: wave(values, first, step))
print(own(values, 1, 2) - wave.py_func(values, 1, 2))
"""


def test_a_users_compiled_function_never_gets_a_helper_as_a_kernel_fitted_it(tmp_path):
    (tmp_path / "own.py").write_text(USERS_FUNCTION)
    variables = os.environ | {"CITY_SIM_CACHE": str(tmp_path), "NUMBA_DISABLE_JIT": "0"}
    printed = subprocess.check_output([sys.executable, str(tmp_path / "own.py")], env=variables)
    assert float(printed) == pytest.approx(0, abs=1e-9)
