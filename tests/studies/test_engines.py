"""The local pool, the compile lock and the line of progress, on calls that need no model."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from city_sim.studies.engines import worker
from city_sim.studies.engines.base import Failure
from city_sim.studies.engines.local import LocalPool
from city_sim.studies.runs import compiling, progress


@pytest.fixture
def pool():
    with closing(LocalPool(2)) as pool:
        yield pool


def test_a_call_that_raises_or_prints_does_not_disturb_the_others(pool):
    assert dict(pool.map(print, [("noise",)] * 3)) == {0: None, 1: None, 2: None}
    assert dict(pool.map(int, [("1",), ("x",), ("3",)])) == {
        0: 1,
        1: Failure("ValueError: invalid literal for int() with base 10: 'x'"),
        2: 3,
    }


def test_a_call_that_always_kills_its_worker_fails_alone(pool):
    signals = [(signal.SIGCONT,), (signal.SIGKILL,), (signal.SIGCONT,), (signal.SIGCONT,)]
    found = dict(pool.map(signal.raise_signal, signals))
    assert "died twice (signal 9)" in found.pop(1).reason
    assert found == {0: None, 2: None, 3: None}


def test_workers_are_reused_and_closing_ends_them_even_in_a_call(pool):
    workers = {pid for _, pid in pool.map(os.getpid, [()] * 10)}
    assert 1 <= len(workers - {os.getpid()}) <= 2
    assert next(pool.map(time.sleep, [(3_600,), (0,), (3_600,)])) == (1, None)
    pool.close()
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_worker_never_reads_from_standard_input(pool):
    """On Windows, a library that loaded meanwhile would wait for that read to end."""
    ((_, stdin),) = pool.map(os.fstat, [(0,)])
    assert os.path.samestat(stdin, Path(os.devnull).stat())


def test_arguments_are_read_only_as_they_are_needed(pool):
    numbers = count()
    next(pool.map(abs, zip(numbers)))
    assert next(numbers) == 4


def test_a_worker_of_another_version_refuses_the_call(monkeypatch):
    message = worker.request(abs, (-1,))
    assert worker.answer(message) == 1
    monkeypatch.setattr(worker, "model_fingerprint", lambda: "0.0.0")
    assert "the worker has city_sim 0.0.0" in worker.answer(message).reason


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """Has an entry for each time that a stand-in for the model has compiled its one kernel."""
    times = []

    def compile_slowly(_):
        time.sleep(0.2)
        (tmp_path / "one.kernel").touch()
        times.append(True)

    monkeypatch.setattr(compiling.numba.config, "DISABLE_JIT", False)
    monkeypatch.setattr(compiling, "files_used", {"one.kernel"})
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(compiling, "City", lambda _: SimpleNamespace(run=compile_slowly))
    return times


def start_a_worker(compiled):
    compiling.compile_once.__wrapped__("baseline")
    return len(compiled)


def test_one_worker_compiles_while_the_others_wait(compiled):
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(start_a_worker, [compiled] * 3)) == [1, 1, 1]


def test_a_marker_is_not_trusted_once_its_kernels_are_pruned(compiled, tmp_path):
    assert start_a_worker(compiled) == 1
    (tmp_path / "one.kernel").unlink()
    assert [start_a_worker(compiled), start_a_worker(compiled)] == [2, 2]


@pytest.mark.parametrize("differs", ["model_fingerprint", "toolchain"])
def test_two_installs_that_share_a_cache_each_have_a_marker(compiled, monkeypatch, differs):
    assert start_a_worker(compiled) == 1
    with monkeypatch.context() as other_install:
        other_install.setattr(compiling, differs, lambda: "another")
        assert start_a_worker(compiled) == 2
    assert start_a_worker(compiled) == 2


def test_the_time_left_ignores_start_up_and_reused_runs(monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    clock = SimpleNamespace(now=0)
    line = progress.ProgressLine(100, shown=True)
    line.reuse(92)
    for now in (60, 80):
        clock.now = now
        line.advance()
    assert capsys.readouterr().err.splitlines()[-1] == "94 of 100 runs, about 0:02:00 left"


def test_the_time_left_allows_for_workers_that_end_together(monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    clock = SimpleNamespace(now=0)
    line = progress.ProgressLine(41, shown=True)
    for now in [600] * 7 + [610] + [1_200] * 8:
        clock.now = now
        line.advance(workers=8)
    # Eight runs take ten minutes, and after the ninth there are four such rounds to go.
    assert capsys.readouterr().err.splitlines() == [
        "1 of 41 runs",
        "8 of 41 runs",
        "9 of 41 runs, about 0:40:00 left",
    ]
