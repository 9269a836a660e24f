import csv
import errno
import json
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest

from city_sim import City, load_results
from city_sim.simulation import checkpoint
from tests.helpers import assert_same_tables, town

SMALL = ("--set", "city.residents=300", "--no-report")


@pytest.fixture
def finished(city_sim):
    formula = 'buildings=[{kind="park", name="=HYPERLINK(1)"}]'
    assert (
        city_sim("run", "baseline", *SMALL, "--months", "3", "--set", formula, "--out", "a")[0] == 0
    )
    return "a"


def test_resume_holds_the_whole_history(city_sim, finished):
    status, out, _ = city_sim(
        "resume", finished, "--months", "2", "--out", "b", "--no-report", "--json"
    )
    assert (status, json.loads(out)["summary"]["months"]) == (0, 5)
    assert_same_tables(load_results("b"), City("b/scenario.toml").run())
    assert load_results("a").city_monthly.height == 3
    for wrong in ((), ("--months", "1", "--out", "b"), ("--months", "2400")):
        assert city_sim("resume", finished, *wrong)[0] == 2


def test_report_explain_and_export(city_sim, finished):
    assert city_sim("report", finished)[0] == 0
    assert "Follow the money" in Path("a/report.html").read_text(encoding="utf-8")
    assert city_sim("report", finished, "--out", "a/run.json")[0] == 2
    assert "In 3 months of 2027" in city_sim("explain", finished, "Company", "2")[1]
    status, out, err = city_sim("explain", finished, "household", "2")
    assert (status, "A household of" in out, "replayed" in err) == (0, True, True)
    assert city_sim("explain", finished, "company", "999")[0] == 2
    assert city_sim("export", finished, "--format", "csv")[0] == 0
    with Path("a/csv/buildings.csv").open(encoding="utf-8-sig") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {"", "'=HYPERLINK(1)"}
    assert city_sim("export", finished)[0] == city_sim("export", "nowhere")[0] == 2


def test_checkpoints_leave_an_earlier_result_alone_and_are_tidied_away(
    city_sim, finished, monkeypatch
):
    again = ("run", "baseline", *SMALL, "--out", finished, "--force", "--checkpoint-every", "0")
    step = City.step
    with monkeypatch.context() as patch:
        patch.setattr(City, "step", lambda city: step(city) if city.today.month < 6 else 1 / 0)
        assert city_sim(*again, "--months", "8")[0] == 1
    assert load_results(finished).city_monthly.height == 3
    assert city_sim("resume", "a-unfinished", "--no-report")[0] == 0
    assert_same_tables(load_results("a-unfinished"), town(300, months=8).run())
    status, _, err = city_sim(*again, "--months", "2", "--profile")
    assert (status, "fill_openings" in err) == (0, True)
    assert sorted(path.name for path in Path().iterdir()) == ["a", "a-unfinished"]


def test_ctrl_c_leaves_a_run_that_resumes(tmp_path):
    out = tmp_path / "run"
    command = [sys.executable, "-m", "city_sim", "run", "baseline", *SMALL, "--years", "200"]
    with subprocess.Popen(
        [*command, "--out", out, "--checkpoint-every", "0.5"], stderr=subprocess.PIPE, text=True
    ) as process:
        while not out.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "city-sim resume" in process.communicate()[1]
    city = City.resume(out)
    months = city.results.city_monthly.height
    assert (process.returncode, city.running) == (1, True)
    assert_same_tables(city.run(2), town(300).run(months + 2))


def meanwhile(monkeypatch, action):
    """Does something else once, just as a run takes its first step."""
    step, done = City.step, []

    def step_later(city):
        if not done:
            done.append(None)
            done[0] = action()
        step(city)

    monkeypatch.setattr(City, "step", step_later)
    return done


@pytest.mark.parametrize("force", [(), ("--force",)])
def test_two_runs_at_once_get_two_folders(city_sim, monkeypatch, force):
    run = ("run", "baseline", *SMALL, "--months", "1", *force)
    meanwhile(monkeypatch, lambda: city_sim(*run, "--seed", "2"))
    assert city_sim(*run)[0] == 0
    seeds = {path.name: load_results(path).scenario.seed for path in Path("runs").iterdir()}
    assert seeds == {"baseline": 1, "baseline-2": 2}


def test_a_run_is_refused_a_folder_that_a_resume_is_writing(city_sim, monkeypatch):
    city = town(300, months=2)
    city.run(1)
    city.save("a", report=False)
    run = ("run", "baseline", *SMALL, "--months", "1", "--out", "a", "--force")
    other = meanwhile(monkeypatch, lambda: city_sim(*run))
    assert city_sim("resume", "a", "--no-report")[0] == 0
    assert (other[0][0], "being written by another run" in other[0][2]) == (2, True)
    assert load_results("a").city_monthly.height == 2


def test_a_full_disk_is_said_plainly_with_what_is_kept(city_sim, finished, monkeypatch):
    write, saves = checkpoint.write_checkpoint, count()

    def fills_up(*arguments):
        if next(saves):
            raise OSError(errno.ENOSPC, "No space left on device")
        write(*arguments)

    monkeypatch.setattr(checkpoint, "write_checkpoint", fills_up)
    run = ("run", "baseline", *SMALL, "--months", "2", "--out", finished, "--force")
    status, _, err = city_sim(*run, "--checkpoint-every", "0")
    assert (status, "The disk that holds a is full" in err, "Error" in err) == (1, True, False)
    assert f'city-sim resume "{Path("a-unfinished").resolve()}"' in err
    assert "the earlier run in a is whole" in city_sim(*run)[2]
    assert load_results(finished).city_monthly.height == 3


def test_too_much_money_is_said_plainly(city_sim):
    order = '{kind="transmission_tower", count=100_000, cost_usd=1e12}'
    events = f'events=[{{on=2027-01-05, kind="build", bond=true, building={order}}}]'
    status, _, err = city_sim("run", "baseline", *SMALL, "--set", events, "--out", "a")
    assert (status, "Error" in err, list(Path().iterdir())) == (1, False, [])
    assert "too large for the ledger" in err
    assert "had reached 2027-01-05. It was not saved." in err


def test_each_reader_gets_each_warning_once(city_sim, monkeypatch):
    waits = 'events=[{on=2027-01-05, kind="build", building={kind="nuclear_plant"}}]'
    run = ("run", "baseline", *SMALL, "--months", "1", "--set", waits)
    run += ("--set", "policy.minimum_wage_usd=15")

    def counts(text):
        return [" ".join(text.split()).count(words) for words in ("dollars an hour", "waits: ")]

    _, out, err = city_sim(*run, "--json")
    assert counts(err) == counts(" ".join(json.loads(out)["warnings"])) == [1, 1]
    _, out, err = city_sim(*run)
    assert counts(out) == counts(err) == [1, 1]  # as when a script keeps the two apart
    assert out.split("\n\n")[1].startswith("Warnings")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")  # so that the bar is drawn once, as it ends
    assert counts("".join(city_sim(*run)[1:])) == [1, 1]
    monkeypatch.setattr(City, "step", lambda _: 1 / 0)
    assert counts(city_sim(*run)[2]) == [1, 0]
