"""What run.json records of a run's making, and the reproduce command."""

import hashlib
import json
import shutil
from datetime import date
from importlib.metadata import version
from pathlib import Path

import polars as pl
import pytest

from city_sim import City, Household
from city_sim.results.folders import differences
from tests.files.hourly import layouts
from tests.helpers import town

FEE = """
from city_sim import Rule

class Fee(Rule):
    def monthly(self, city):
        city.pay("outside", "treasury", 10 if city.today.month == 1 else LATER, "fee")
"""
TOWN = "months = 2\ncity.residents = 100\n"


def sha256(name):
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()


def facts_of(folder):
    return json.loads(Path(folder, "run.json").read_bytes())


def said(city_sim, *arguments):
    status, out, errors = city_sim("reproduce", *arguments)
    return status, " ".join((out + errors).split())


def test_a_run_repeats_without_its_files_until_its_scenario_is_edited(city_sim):
    Path("load.csv").write_text("\n".join(layouts.ercot()))
    Path("town.toml").write_text(f'{TOWN}grid.load = "load.csv"')
    city_sim("run", "town.toml", "--out", "first", "--no-report", "--months", "1")
    city_sim("resume", "first", "--out", "run", "--no-report", "--months", "1")
    facts = facts_of("run")
    assert facts["versions"]["numba"] == version("numba")
    assert facts["inputs"] == [
        {"kind": "scenario", "name": "town.toml", "sha256": sha256("town.toml")},
        {"kind": "data", "name": "load.csv", "sha256": sha256("load.csv")},
    ]
    Path("load.csv").unlink()
    status, text = said(city_sim, "run")
    assert (status, "The run repeats" in text, "as they were" in text) == (0, True, True)

    scenario = Path("run/scenario.toml")
    scenario.write_text(scenario.read_text().replace("\nseed = 1\n", "\nseed = 2\n"))
    facts["versions"]["numpy"] = "0.1"
    Path("run/run.json").write_text(json.dumps(facts))
    status, text = said(city_sim, "run")
    assert (status, "scenario.toml has been edited" in text) == (1, True)
    assert f"numpy was 0.1 and is {version('numpy')}" in text


def test_it_needs_a_runs_code_and_names_the_month_in_which_other_code_differs(city_sim):
    Path("fee.py").write_text(FEE.replace("LATER", "10"))
    Path("town.toml").write_text(f"{TOWN}[rules.Fee]")
    city_sim("run", "town.toml", "--out", "run", "--no-report", "--rules", "fee.py")
    assert facts_of("run")["inputs"][-1]["sha256"] == sha256("fee.py")
    shutil.copy("fee.py", "run")  # and is not run from there
    status, text = said(city_sim, "run")
    assert (status, "--rules FILE.py" in text) == (2, True)
    assert said(city_sim, "run", "--rules", "fee.py")[0] == 0

    Path("fee.py").write_text(FEE.replace("LATER", "11"))
    status, out, _ = city_sim("reproduce", "run", "--rules", "fee.py", "--json")
    found = json.loads(out)
    assert (status, found["repeats"]) == (1, False)
    assert {each["month"] for each in found["differences"]} == {"2027-02-01"}
    assert found["changes"] == ["fee.py differs from the code that the run used."]


def test_a_run_from_python_repeats_with_its_events_seed_and_panels(city_sim):
    city = town(100)
    city.run(1)
    city = city.fork(seed=5)
    city.policy.income_tax = 0.3
    city.record(Household, ["income_usd"], sample=5)
    next(iter(city.agents_by_type[Household])).follow()
    city.run(1)
    city.save("run", report=False)
    status, out, _ = city_sim("reproduce", "run", "--json")
    assert (status, [*json.loads(out)["not_compared"]]) == (0, ["traces", "households_monthly"])

    city = City.resume("run")
    city.pay("outside", "treasury", 5, "gift")
    city.run(1)
    city.save("paid", report=False)
    status, text = said(city_sim, "paid")
    assert (status, "in 2027-03" in text, "from Python" in text) == (1, True, True)


def test_a_run_of_the_first_release_is_tried(city_sim):
    shutil.copytree(Path(__file__).parents[1] / "stored/run-1", "run")
    status, text = said(city_sim, "run")
    assert (status, "recorded no libraries" in text, "in 2027-01" in text) == (1, True, True)
    assert said(city_sim, "nowhere")[0] == 2


@pytest.mark.parametrize(
    ("values", "month", "what"),
    [
        ([1.0, None, 3.0, 4.0], None, None),
        ([1.0, None, 3.0, 4.5], 4, "in row 4, x is 4.0 in the folder and 4.5 now"),
        ([1.0, 2.0, 3.0, 4.0], 2, "in row 2, x is None in the folder and 2.0 now"),
        ([1.0, None], 3, "row 3 is only in the folder"),
        ([1.0, None, 3.0, 4.0, 5.0], 5, "row 5 is only in the new run"),
    ],
)
def test_the_first_difference_is_found_in_any_slice(values, month, what, monkeypatch):
    def table(values):
        days = [date(2027, each + 1, 9) for each in range(len(values))]
        return pl.LazyFrame({"date": days, "x": values})

    monkeypatch.setattr(differences, "SLICE_ROWS", 2)
    again = table(values).with_columns(newer=1)
    found = differences.first_difference("t", table([1.0, None, 3.0, 4.0]), again)
    assert found == (month and differences.TableDifference("t", date(2027, month, 1), what))
