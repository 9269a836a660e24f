import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from city_sim.cli.options import as_overrides
from city_sim.cli.studies.tables import print_table
from city_sim.studies.reporting import reports
from city_sim.studies.reporting.wording.sections import ReportTable
from tests.studies.study_files import ORDER, RUINOUS_COUNT, TINY, finished, study

COMPARE = "compare baseline taxed.toml --months 1 --set city.residents=100 --jobs 1"


@pytest.fixture
def call(city_sim):
    Path("taxed.toml").write_text("[policy]\nincome_tax = 0.4\n")
    return lambda command: city_sim(*command.split())


def test_compare_prints_json_and_can_add_seeds_without_losing_any(call, monkeypatch):
    monkeypatch.setattr(reports, "study_report", lambda *_: "")  # its charts are slow
    status, out, _ = call(f"{COMPARE} --seeds 2 --json")
    assert status == 0
    (row,) = (each for each in json.loads(out)["differences"] if each["metric"] == "treasury_usd")
    assert row["scenario"] == "taxed"
    assert row["low"] < row["mean"] < row["high"]
    assert row["mean"] > 0
    first = finished(Path("runs/taxed-vs-baseline"))

    status, out, err = call(f"{COMPARE} --seeds 3 --resume")
    assert status == 0
    assert "(2 run now, 4 reused)" in err
    assert ["policy.income_tax", "0.2", "0.4"] in map(str.split, out.splitlines())
    assert first.items() < finished(Path("runs/taxed-vs-baseline")).items()

    assert call(f"{COMPARE} --seeds 2")[0] == 0
    assert len(finished(Path("runs/taxed-vs-baseline-2"))) == 4
    Path("taxed.toml").write_text("[policy]\nincome_tax = 0.5\n")
    status, _, err = call(f"{COMPARE} --seeds 2 --resume")
    assert status == 2
    assert "the scenario taxed has changed" in err


def test_a_failed_run_is_named_while_the_rest_go_on(call):
    vary = f'"events.0.building.count" = [{RUINOUS_COUNT}, 1]'
    study(Path(), 'seeds = [5]\nmetrics = ["residents"]', vary, TINY + ORDER)
    status, out, err = call("sweep study.toml --jobs 1")
    assert status == 1
    assert f"events.0.building.count = {RUINOUS_COUNT} on seed 5 failed" in err
    assert "1 of 2 runs failed" in out
    assert "1 of 2 runs failed" in Path("runs/study/report.html").read_text(encoding="utf-8")
    assert "failed: OverflowError" in err  # raised by the run, not by loading its scenario
    assert len(finished(Path("runs/study"))) == 1
    assert call("sweep study.toml --jobs 1")[0] == 2
    status, out, err = call("sweep study.toml --jobs 1 --resume --json")
    assert status == 1
    assert "(1 run now, 1 reused)" in err
    assert [(each["setting"], each["seed"]) for each in json.loads(out)["failures"]] == [(1, 5)]


@pytest.mark.parametrize(("least", "expected"), [(1, 0), (1_000_000, 1)])
def test_calibrate_writes_a_scenario_only_within_its_limits(call, least, expected):
    top = 'seeds = 1\ncheck_seeds = 2\ntrials = 1\nminimise = "treasury_usd"'
    limit = f'[[limits]]\nmetric = "residents"\nat_least = {least}'
    study(Path(), f"{top}\n{limit}", '"city.wind" = ["windy"]')
    status, out, _ = call("calibrate study.toml --jobs 1")
    assert status == expected
    assert ("Every goal holds on 2 unused seeds" in out) == (not status)
    assert call("check runs/study/fitted.toml")[0] == (2 if status else 0)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sweep safety_net", "Did you mean safety_nets?"),
        ("sweep safety_nets --resume --force", "not both"),
        ("sweep safety_nets --out taxed.toml/out", "taxed.toml is a file"),
        ("sweep recover_parameters", "city-sim calibrate"),
        ("compare baseline taxed.toml --years 1 --months 1", "not both"),
        ("validate --set rules.Grant.usd=1", "Grant"),
        ("validate --set params.economy={unemployment_benefit_max_months=3}", "sets this itself"),
        ("compare baseline missing.toml", "neither a file nor a built-in scenario"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(call, command, message):
    status, _, err = call(command)
    assert status == 2
    assert message in err
    assert not Path("runs").exists()


def test_a_study_keeps_every_part_of_a_key_that_is_set_twice():
    given = ["months=3", "policy={income_tax=0.3}", "years=1", "policy={sales_tax=0.1}"]
    assert list(as_overrides(given, months=2).items()) == [
        ("years", 1),
        ("policy", {"income_tax": 0.3, "sales_tax": 0.1}),
        ("months", 2),
    ]


def test_the_commands_open_a_study_of_an_earlier_version(call):
    shutil.copytree(Path(__file__).parents[1] / "stored/studies-1", Path(), dirs_exist_ok=True)
    own = Path("sweep/report.html").read_bytes()
    status, out, err = call("sweep sweep.toml --out sweep --resume")
    assert status == 0
    assert err.startswith("Warning: sweep/scenario.toml was run with other values than today's")
    assert out.startswith("Warning: This study was run by")
    assert "when the income tax goes from 15% to 25%" in " ".join(out.split())
    assert call("report sweep")[0] == call("report sweep --out new.html")[0] == 0
    assert Path("sweep/report.html").read_bytes() == own
    assert "What it found" in Path("new.html").read_text(encoding="utf-8")
    status, _, err = call("report sweep-unfinished")
    assert status == 2
    assert "must be run again" in err


def test_a_narrow_terminal_breaks_no_figure(capsys):
    cells = ["−$1,234,567 ±$89 (noise)"] * 6
    table = ReportTable(
        ["Setting", *["Whole cost of power"] * 6], [["A setting with a long name", *cells]]
    )
    print_table(table, Console(width=60))
    assert capsys.readouterr().out.count(cells[0]) == 6


def test_help_loads_no_heavy_library():
    code = "import sys, city_sim.cli.studies.commands; "
    code += "print(*{'mesa', 'numba', 'polars'} & {*sys.modules})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "\n"
