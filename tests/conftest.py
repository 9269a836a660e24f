import gc
import os

import pytest
from hypothesis import HealthCheck, settings

# Set before numba is imported: without it, a wrong index in a kernel reads or writes silently.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("NUMBA_OPT", "1")  # compiles sooner, and small towns run about as fast
# On tables this small, more threads only wait for each other. test_determinism.py tries several.
for library in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(library, "1")

gc.set_threshold(100_000)  # as the command does: collecting would go through all of numba

pytest.register_assert_rewrite("tests.helpers")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


# With an empty kernel cache, two workers that both ran a town would compile the same kernels.
COMPILES_BOTH_TOWNS = ("tests/studies/test_validation",)
NEED_FEW_KERNELS = ("tests/planning/web/test_browser", "tests/dispatch", "tests/core")
NEED_FEW_KERNELS += ("tests/files", "tests/planning")
LONG = ("tests/test_", "tests/view", "tests/studies")
ORDER = (*COMPILES_BOTH_TOWNS, *NEED_FEW_KERNELS, *LONG)


def pytest_collection_modifyitems(items):
    """One worker compiles while the other needs no kernels, and neither ends on a long file."""
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in ORDER])


def pytest_collection_finish():
    gc.freeze()  # later collections skip the libraries and the tests


@pytest.fixture(autouse=True)
def blank_pictures(request, monkeypatch):
    """A report's charts are made but not drawn, which is slow, unless a test is marked `draws`."""
    if not request.node.get_closest_marker("draws"):
        monkeypatch.setattr("city_sim.results.report.pages.as_svg", lambda _: b"")
        monkeypatch.setattr("city_sim.results.report.second_core.usable_cores", lambda: 1)


@pytest.fixture
def one_worker(monkeypatch):
    """A study still runs in another process, but waits for only one to start."""
    from city_sim.studies.engines.local import LocalPool  # after the environment is set

    monkeypatch.setattr("city_sim.studies.runs.runner.LocalPool", lambda _: LocalPool(1))
