import os
import subprocess
import sys
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from city_sim import load_results
from tests.helpers import assert_same_tables, building, event, town

EVENTS = [
    event("2027-06-16", "oil_crisis", months=3),
    event("2027-06-16", "policy", set={"income_tax": 0.4, "efficiency_programme": True}),
    event("2027-06-16", "build", building=building("apartments", at=[90, 90], size=[30, 30])),
    event("2027-06-16", "build", building=building("nuclear_plant", build_months=9), bond=True),
    event("2027-06-16", "close_companies", sector="C", jobs=50),
    event("2027-06-16", "close_road", road="bridge 1", months=4),
    event("2027-06-16", "demolish", building="house", count=40),
    event("2027-06-16", "outage", plant="wind_farm", months=9),
]


def run_in_a_new_process(scenario, out, *options, **environment):
    command = [sys.executable, "-m", "city_sim", "run", scenario, "--out", out, "--no-report"]
    subprocess.run(
        [*command, *options], env=os.environ | environment, check=True, capture_output=True
    )
    return load_results(out)


@pytest.mark.parametrize("base", ["baseline", "us_town"])
def test_the_resolved_scenario_replays_in_a_new_process_on_four_threads(tmp_path, base):
    city = town(seed=7, base=base, events=EVENTS)
    city.run(9)  # on one thread
    first = city.save(tmp_path / "first", report=False)
    names = ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    settings = dict.fromkeys((*names, "PYTHONHASHSEED"), "4")
    second = run_in_a_new_process(tmp_path / "first/scenario.toml", tmp_path / "second", **settings)
    assert_same_tables(first, second)
    assert first.summary == second.summary


def test_the_rules_give_the_same_books_without_the_compiler(tmp_path):
    city = town(400, events=EVENTS)
    compiled = city.run(8)
    (tmp_path / "small.toml").write_text(compiled.scenario.to_toml(), encoding="utf-8")
    plain = run_in_a_new_process(tmp_path / "small.toml", tmp_path / "out", NUMBA_DISABLE_JIT="1")
    assert_frame_equal(compiled.city_monthly, plain.city_monthly, rel_tol=1e-6)


def test_another_seed_gives_another_town():
    assert not town(seed=1).run(2).city_monthly.equals(town(seed=2).run(2).city_monthly)


@pytest.fixture(scope="module")
def quiet():
    return town().run(7)


@pytest.mark.parametrize("shock", EVENTS, ids=lambda shock: shock["kind"])
def test_an_event_changes_nothing_before_its_date(quiet, shock):
    shocked = town(events=[shock]).run(7)
    for name, table in quiet.tables.items():
        # The cohorts are drawn up on the event's eve, so they are other households.
        if (name.endswith("_monthly") and name != "cohorts_monthly") or name == "grid_daily":
            column, limit = (
                ("date", shock["on"]) if name == "grid_daily" else ("month", date(2027, 6, 1))
            )
            before = pl.col(column) < limit
            assert_frame_equal(
                table.filter(before), shocked.tables[name].filter(before), check_exact=True
            )
    assert not quiet.flows_monthly.equals(shocked.flows_monthly)


def test_running_in_pieces_is_the_same_as_running_at_once():
    city = town()
    city.run(2)
    for _ in range(10):
        city.step()
    assert city.results.grid_daily.height == 31 + 28 + 10
    assert_same_tables(city.run(3), town().run(5))
