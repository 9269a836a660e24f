"""Real drivers, workers and a Dask cluster, and what is left when they die."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import psutil
import pytest
from distributed import Client
from polars.testing import assert_frame_equal

from city_sim import InputError, Output, Rule
from city_sim.studies.engines import cluster
from city_sim.studies.engines.base import StudyStoppedError
from city_sim.studies.sweeping import sweep
from tests.studies.study_files import finished, study

ROOT = Path(__file__).parents[2]
RUNS = 40
PATIENCE_SECONDS = 600  # enough to compile the model on a busy machine
# Dask's instruments, and libraries' idle threads, would cost more than these small runs.
ENVIRONMENT = {
    "PYTHONPATH": str(ROOT),
    "OPENBLAS_NUM_THREADS": "1",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "10s",
}


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.fixture
def start():
    """Starts Python processes, and ends any that outlive the test."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            command = [sys.executable, *map(str, arguments)]
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
            # Tests started in the background ignore Ctrl-C, and a child would inherit that.
            usual = signal.signal(signal.SIGINT, signal.default_int_handler)
            process = subprocess.Popen(command, env=os.environ | ENVIRONMENT, **options)
            signal.signal(signal.SIGINT, usual)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    vary = f"policy.income_tax = {{ low = 0, high = 0.5, steps = {RUNS // 2} }}"
    return study(tmp_path_factory.mktemp("study"), 'seeds = 2\nmetrics = ["residents"]', vary)


@pytest.fixture(scope="module")
def unbroken(path):
    return sweep(path, jobs=1).runs


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(sys.platform != "linux", reason="limits the file size of a running process")
@pytest.mark.usefixtures("no_report")
def test_one_study_survives_each_fault_in_turn(path, unbroken, tmp_path, start, capsys):
    def driver(jobs):
        return start("-m", "city_sim", "sweep", path, "--out", tmp_path, "--resume", "--jobs", jobs)

    def after_another_run(process):
        stored = len(finished(tmp_path))
        until(lambda: len(finished(tmp_path)) > stored or process.poll() is not None)
        return psutil.Process(process.pid)

    # A killed worker, and then a killed driver.
    first = driver(2)
    after_another_run(first).children()[0].kill()
    assert any("A worker died (signal 9)" in line for line in first.stderr)
    workers = after_another_run(first).children()
    first.kill()
    assert workers
    until(lambda: all(map(has_ended, workers)))
    kept = finished(tmp_path)

    # Ctrl-C.
    second = driver(2)
    workers = until(psutil.Process(second.pid).children)
    second.send_signal(signal.SIGINT)
    _, said = second.communicate(timeout=PATIENCE_SECONDS)
    assert second.returncode
    assert "--resume makes the rest" in said
    assert "Traceback" not in said
    until(lambda: all(map(has_ended, workers)))

    # No more room on the disk.
    third = driver(1)
    after_another_run(third).rlimit(resource.RLIMIT_FSIZE, (100, 100))
    _, said = third.communicate(timeout=PATIENCE_SECONDS)
    assert third.returncode == 1
    assert "File too large. The finished runs are in" in said

    assert kept.items() < finished(tmp_path).items()
    kept = finished(tmp_path)
    assert_frame_equal(
        sweep(path, jobs=1, out=tmp_path, resume=True).runs, unbroken, check_exact=True
    )
    assert kept.items() < finished(tmp_path).items()
    assert f"({RUNS - len(kept)} run now, {len(kept)} reused)" in capsys.readouterr().err


def test_a_script_without_a_main_guard_can_sweep_after_a_run(unbroken, tmp_path, start):
    study(tmp_path, "seeds = 1", "policy.income_tax = [0]")
    (tmp_path / "script.py").write_text(
        "from city_sim import City, load_scenario\n"
        "from city_sim.studies.sweeping import sweep\n"
        "print('started')\n"
        "City(load_scenario('baseline', {'city.residents': 100, 'months': 1})).run()\n"
        "sweep('study.toml', jobs=2).runs.write_parquet('runs.parquet')\n"
    )
    script = start("-W", "error", "script.py", cwd=tmp_path)
    assert script.communicate(timeout=PATIENCE_SECONDS) == ("started\n", "1 of 1 runs\n")
    assert_frame_equal(pl.read_parquet(tmp_path / "runs.parquet"), unbroken[:1], check_exact=True)


@pytest.mark.usefixtures("no_report")
def test_dask_gives_the_same_results_and_never_waits_for_ever(
    path, unbroken, tmp_path, start, monkeypatch
):
    def dask(name, *arguments):
        (tmp_path / name).mkdir(exist_ok=True)
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return start("-m", "dask", *arguments, *loopback, cwd=tmp_path / name, **quiet)

    card = tmp_path / "scheduler/card.json"
    scheduler = dask("scheduler", "scheduler", "--port", 0, "--scheduler-file", card)
    until(lambda: card.exists() and card.read_text().rstrip().endswith("\n}"))
    address = json.loads(card.read_text())["address"]
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
        with pytest.raises(StudyStoppedError, match="No worker joined"):
            sweep(path, scheduler=address)

    # `python -m` looks in the working folder first, so this worker finds no usable city_sim.
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/city_sim.py").touch()
    bare = dask("bare", "worker", address, "--no-nanny", "--nthreads", 1)
    with Client(address, set_as_default=False) as client:
        until(client.nthreads)
        with pytest.raises(InputError, match="cannot load city_sim"):
            sweep(path, scheduler=address)
        bare.kill()
        until(lambda: not client.nthreads())

    workers = [dask(name, "worker", address, "--no-nanny", "--nthreads", 1) for name in "ab"]

    class Note(Rule):  # the workers cannot import it
        usd: float = 0.0
        notes = Output(usd=float)

        def start(self, _):
            self.notes.add(usd=self.usd)

    study = {"scenario": {"months": 1, "city.residents": 0}, "vary": {"rules.Note.usd": [5]}}
    assert set(sweep(study, rules=[Note], scheduler=address).runs["notes.usd"]) == {5}

    with ThreadPoolExecutor(1) as thread:

        def under_way(out):
            running = thread.submit(sweep, path, scheduler=address, out=out)
            until(lambda: len(finished(out)) >= 3 or running.done())
            return running

        running = under_way(tmp_path / "whole")
        workers[0].kill()
        assert_frame_equal(running.result(PATIENCE_SECONDS).runs, unbroken, check_exact=True)

        running = under_way(tmp_path / "cut")
        scheduler.kill()
        with pytest.raises(StudyStoppedError, match=r"no longer answers.*--resume makes the rest"):
            running.result(PATIENCE_SECONDS)

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        sweep(path, scheduler=address, out=tmp_path / "none")
    assert not (tmp_path / "none").exists()
