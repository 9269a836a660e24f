"""--rules, on each command that takes it."""

import json
import sys
from pathlib import Path

import polars as pl
import pytest

from city_sim.studies.reporting import reports

GRANT = """
from datetime import date
from city_sim import Household, Output, Rule
from amounts import HOMES

class Grant(Rule):
    usd: float = 100.0
    until: date = date(2030, 1, 1)
    grants = Output(paid_usd=float)

    def monthly(self, city):
        homes = list(city.agents_by_type[Household])[:HOMES]
        self.grants.add(paid_usd=city.pay("outside", homes, 1 / (1 / self.usd), "grant").sum())

class Spare(Rule):
    def daily(self, city): ...
"""
RULES = ("--rules", "grant.py")
RUN = ("run", "town.toml", "--out", "run", "--no-report")


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "grant.py").write_text(GRANT)
    (tmp_path / "amounts.py").write_text("HOMES = 5")
    town = "months = 1\ncity.residents = 100\n"
    (tmp_path / "plain.toml").write_text(town)
    (tmp_path / "town.toml").write_text(f"{town}[rules.Grant]\nusd = 400")
    yield
    sys.modules.pop("amounts", None)


def grants(folder):
    return pl.read_parquet(f"{folder}/grants.parquet")["paid_usd"].to_list()


def test_a_run_with_a_rule_is_resumed_and_explained_only_with_it(city_sim):
    status, _, errors = city_sim(*RUN, *RULES, "--set", "rules.Grant.usd=200")
    assert (status, grants("run")) == (0, [1_000])
    assert "The rule Spare was given but does nothing" in errors
    resume = "resume", "run", "--months", "1", "--out", "more", "--no-report"
    for command in (resume, ("run", "run/scenario.toml")):
        status, _, errors = city_sim(*command)
        assert (status, "uses the rule Grant, whose code was not given" in errors) == (2, True)
    status, _, errors = city_sim("explain", "run", "household", "1")
    assert (status, "add --rules FILE.py" in errors) == (2, True)
    assert not Path("more").exists()
    assert not Path("runs").exists()
    assert (city_sim(*resume, *RULES)[0], grants("more")) == (0, [1_000, 1_000])
    status, story, _ = city_sim("explain", "more", "household", "1", *RULES)
    assert (status, "2027-01-01" in story) == (0, True)


def test_subclasses_in_a_file_are_used_and_needed_again(city_sim):
    source = "from city_sim import *\nclass Town(City): ...\nclass Meek(JobSeeker): ..."
    Path("own.py").write_text(source)
    assert city_sim("run", "plain.toml", *RUN[2:], "--rules", "own.py")[0] == 0
    resume = "resume", "run", "--months", "1", "--out", "more", "--no-report"
    assert "the agent classes Meek" in city_sim(*resume)[2]
    assert city_sim(*resume, "--rules", "own.py")[0] == 0
    assert 'city_class = "Town"' in Path("more/scenario.toml").read_text()


def test_check_needs_the_code_and_spells_out_its_parameters(city_sim):
    assert city_sim("check", "town.toml")[0] == 2
    assert city_sim("check", "town.toml", *RULES, "--set", "rules.Grant.usd=lots")[0] == 2
    status, output, _ = city_sim("check", "town.toml", *RULES, *RULES)
    assert (status, "rules.Grant.until = 2030-01-01" in output) == (0, True)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1\ndef f(:", "bad.py, line 2: SyntaxError"),
        ("x = 1\nimport no_such_thing", "bad.py, line 2: ModuleNotFoundError"),
        ("raise SystemExit(0)", "bad.py, line 1: SystemExit"),
        ("x = 1", "bad.py defines no Rule"),
    ],
)
def test_a_file_that_cannot_be_used_is_bad_input(city_sim, source, words):
    Path("bad.py").write_text(source)
    status, _, errors = city_sim("check", "plain.toml", "--rules", "bad.py")
    assert (status, words in errors) == (2, True)


def test_a_failing_rule_is_told_with_its_file_and_line(city_sim):
    status, _, errors = city_sim(*RUN, *RULES, "--set", "rules.Grant.usd=0")
    assert status == 1
    assert "Failed: Grant.monthly() failed on 2027-01-31, in grant.py, line 13: Zero" in errors


@pytest.mark.usefixtures("one_worker")
def test_compare_sends_a_file_and_what_it_imports_to_its_workers(city_sim, monkeypatch):
    monkeypatch.setattr(reports, "study_report", lambda _: "")
    study = "compare", "plain.toml", "town.toml", "--seeds", "2", "--months", "2", "--json"
    assert (city_sim(*study)[0], Path("runs").exists()) == (2, False)
    status, output, _ = city_sim(*study, *RULES, "--burn-in", "1", "--jobs", "2")
    means = {row["metric"]: row["mean"] for row in json.loads(output)["differences"]}
    assert (status, means["grants.paid_usd"]) == (0, 2_000)
