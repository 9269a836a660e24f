import os
import subprocess
import sys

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
    forgotten = cache / "kernels" / "old.kernel"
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
