import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from city_sim import load_results, load_scenario
from city_sim.core.compiler.cache import cache_folder
from city_sim.results.report.render import render_report
from city_sim.results.report.second_core import ReportDrawer
from city_sim.scenario.reading.finding import built_in_scenarios
from city_sim.scenario.scenario import setup_of

SMALL = ("--set", "city.residents=300", "--months", "2")


@pytest.mark.draws
def test_run_answers_the_questions_and_never_overwrites(city_sim):
    status, out, err = city_sim("run", "baseline", *SMALL)
    assert status == 0
    assert all(words in out for words in ("lights stay on?", "carbon?", "jobs doing?"))
    assert "2/2 months" in err
    page = Path("runs/baseline/report.html").read_text(encoding="utf-8")
    assert page == render_report(load_results("runs/baseline"))  # as one process draws it
    assert city_sim("run", "baseline", *SMALL, "--no-report")[0] == 0
    assert not Path("runs/baseline-2/report.html").exists()
    status, _, err = city_sim("run", "baseline", *SMALL, "--out", "runs/baseline")
    assert (status, "--force" in err) == (2, True)


def test_json_is_all_that_is_printed(city_sim):
    options = ("--json", "--no-report", "--seed", "5", "--out", "o", "--set", "city.wind=windy")
    status, out, _ = city_sim("run", "oil_crisis", *SMALL, *options)
    printed, results = json.loads(out), load_results("o")
    assert (status, printed["seed"], printed["summary"]) == (0, 5, results.summary)
    assert setup_of(results.scenario).city["wind"] == "windy"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["oil_crsis"], "Did you mean oil_crisis?"),
        (["baseline", "--set", "policy.incom_tax=0.1"], "Did you mean income_tax?"),
        (["baseline", "--set", "policy.income_tax"], "KEY=VALUE"),
        (["baseline", "--years", "1", "--months", "1"], "not both"),
        (["baseline", "--years", "0"], "from 1 to 200"),
        (["baseline", "--seed", "one"], "--seed"),
    ],
)
def test_bad_input_exits_2_before_anything_is_written(city_sim, arguments, words):
    status, out, err = city_sim("run", *arguments)
    assert (status, out, list(Path().iterdir())) == (2, "", [])
    assert words in err
    assert "Traceback" not in err


def test_a_failed_run_exits_1_and_leaves_the_earlier_one(city_sim, monkeypatch):
    city_sim("run", "baseline", *SMALL, "--no-report", "--out", "o")
    before = Path("o/run.json").read_bytes()
    monkeypatch.setattr("city_sim.economy.labour.payroll.pay_wages", lambda _: 1 / 0)
    status, _, err = city_sim("run", "baseline", *SMALL, "--out", "o", "--force")
    assert (status, "ZeroDivisionError" in err) == (1, True)
    assert Path("o/run.json").read_bytes() == before


def test_check_is_short_for_a_profile_unless_asked(city_sim):
    small = ("check", "us_town", "--set", "city.residents=500")
    brief, full = (city_sim(*small, *more)[1] for more in ((), ["--full"]))
    assert len(brief.splitlines()) < 65 < len(full.splitlines()) / 2
    assert "city.residents = 500" in brief
    assert "rules.HomeTenure.enabled" in full
    assert "rules.HomeTenure.enabled" not in brief


def test_check_says_what_changes(city_sim):
    _, out, _ = city_sim("check", "oil_crisis", "--set", "params.energy.carbon_g_per_kwh.coal=700")
    assert "years = 6 (default: 10)" in out
    assert "params.energy.carbon_g_per_kwh.coal = 700 (default: 820)" in out
    assert "2029-03-01  oil_crisis: months = 18" in out
    assert "changes nothing" in city_sim("check", "baseline")[1]
    _, out, _ = city_sim("check", "baseline", "--set", "rules.HomeTenure.leaving_multiple=1")
    assert [line.strip() for line in out.splitlines() if "HomeTenure" in line] == [
        "rules.HomeTenure.enabled = true (default: false)",
        "rules.HomeTenure.leaving_multiple = 1 (default: 0.25)",
    ]


def test_scenarios_and_params(city_sim):
    listed = city_sim("scenarios")[1]
    assert all(f"{name}\n" in listed for name in built_in_scenarios())
    assert "policy.income_tax = 0.2" in city_sim("params")[1]
    assert "basis:  calibration" in city_sim("params", "Wind shadow")[1]
    assert "62,500 kWh/h" in " ".join(city_sim("params", "neighbours")[1].split())
    assert city_sim("params", "zzzz")[0] == 2


def test_the_starter_is_valid_with_every_example_switched_on(city_sim):
    assert city_sim("init", "mine.toml")[0] == city_sim("check", "mine.toml")[0] == 0
    head, _, examples = Path("mine.toml").read_text().partition("each of its lines.")
    Path("mine.toml").write_text(head + re.sub(r"(?m)^# ", "", examples))
    assert len(setup_of(load_scenario("mine.toml")).events) == examples.count("[[events]]")
    assert city_sim("init", "mine.toml")[0] == 2


@pytest.mark.parametrize("arguments", [["--help"], ["check", "oil_crisis"], ["params", "wind"]])
def test_reading_commands_import_neither_mesa_nor_numba(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "city_sim", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert not re.search(r"\| +(mesa|numba|polars)$", imported, re.MULTILINE)


def test_check_names_a_weather_column_that_it_does_not_use(city_sim):
    Path("w.csv").write_text(
        "hour,solar,windd\n" + "".join(f"{at + 1},1,1\n" for at in range(8760))
    )
    status, _, err = city_sim("check", "solar_town", "--set", "grid.weather=w.csv")
    assert (status, "not used: windd." in err) == (0, True)


@pytest.mark.parametrize(
    ("assignment", "words"),
    [
        ("city.residents=10.000", "could mean 10000 or 10"),
        ("policy.unemployment_benefit_usd=1.600", "could mean 1600 or 1.6"),
        ("policy.unemployment_benefit_usd=50%", "is not allowed"),
        ('grid.weather="a\\u0000"', "not a file's name"),
        ("title={" + "a." * 99 + "a=1}", "nested too deeply"),
    ],
)
def test_a_doubtful_value_is_refused(city_sim, assignment, words):
    status, _, err = city_sim("check", "baseline", "--set", assignment)
    assert (status, words in err) == (2, True)


def test_the_summary_comes_first_and_a_fault_in_the_report_loses_no_run(city_sim, monkeypatch):
    monkeypatch.setattr(ReportDrawer, "report", lambda *_: 1 / 0)
    status, out, _ = city_sim("run", "baseline", *SMALL, "--out", "o")
    assert (status, "lights stay on?" in out, "Report:" in out) == (1, True, False)
    assert load_results("o").city_monthly.height == 2


def test_compile_says_where_the_rules_are_kept(city_sim):
    Path("small.toml").write_text("months = 1\n[city]\nresidents = 300", encoding="utf-8")
    status, out, _ = city_sim("compile", "small.toml")
    assert (status, str(cache_folder()) in out) == (0, True)
