import gc
import json
import math
import os
import shutil
import signal
import zipfile
from collections import Counter
from datetime import date

import numpy as np
import pytest

from city_sim import City, Company, Household, InputError, load_results
from city_sim.results import archive, recorder
from city_sim.simulation import checkpoint
from tests.helpers import assert_same_tables, building, event, town
from tests.test_determinism import EVENTS

BUSY = {
    "events": [
        *EVENTS,
        event("2027-03-01", "build", building=building("nuclear_plant")),  # waits for money
        event("2028-02-01", "build", building=building("house", count=300, build_months=0)),
    ],
    "trace__sample": 30,
}


class Moody(Company):
    def __init__(self, model):
        super().__init__(model)
        self.moods = []

    def plans_staff(self):
        self.moods.append(self.random.random() + self.model.rng.random())
        return 1 if sum(self.moods) > 14 else super().plans_staff()


@pytest.fixture(scope="module")
def unbroken():
    return town(**BUSY).run(18)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    city, folder = town(300), tmp_path_factory.mktemp("original")
    city.run(2)
    city.save(folder, report=False)
    return folder


@pytest.fixture
def stored(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def test_resuming_gives_the_tables_of_an_unbroken_run(unbroken, tmp_path):
    city = town(**BUSY)
    for months in (6, 2):
        city.run(months)
        city.save(tmp_path, report=False, force=True)
        city = City.resume(tmp_path)
    assert_same_tables(city.run(10), unbroken)
    assert city.steps == unbroken.grid_daily.height


def test_a_long_history_goes_to_disk_and_comes_back_whole(unbroken, tmp_path, monkeypatch):
    for module in (archive, recorder):
        monkeypatch.setattr(module, "MOST_BYTES_HELD", 20_000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    city = town(**BUSY)
    city.run(9)
    city.save(tmp_path / "run", report=False)
    city = City.resume(tmp_path / "run")
    results = city.run(9)
    assert list(tmp_path.glob("city-sim-*"))
    del city
    gc.collect()
    assert_same_tables(results, unbroken)
    del results
    gc.collect()
    assert not list(tmp_path.glob("city-sim-*"))


@pytest.mark.parametrize("days", [0, 31, 170, 175])
def test_a_fork_on_any_day_goes_on_as_its_parent_would(unbroken, days):
    city = town(**BUSY)
    for _ in range(days):
        city.step()
    months = 18 - city.results.city_monthly.height
    assert_same_tables(city.fork().run(months), unbroken)
    assert_same_tables(city.run(months), unbroken)


def test_a_fork_takes_a_policy_and_an_event_and_its_parent_does_not():
    city = town()
    city.run(3)
    branch = city.fork()
    branch.set_policy(income_tax=0.5)
    branch.add_event("build", on="2027-05-09", building=building("wind_farm", build_months=0))
    for mistake in ({"kind": "oil_crisis", "on": "2027-01-05"}, {"kind": "oil"}):
        with pytest.raises(InputError, match="add_event"):
            branch.add_event(**mistake)
    written = [
        event("2027-04-01", "policy", set={"income_tax": 0.5}),
        event("2027-05-09", "build", building=building("wind_farm", build_months=0)),
    ]
    assert_same_tables(branch.run(4), town(events=written).run(7))
    assert_same_tables(branch.results, City(branch.results.scenario).run())
    assert_same_tables(city.run(4), town().run(7))


def test_a_subclasss_state_and_luck_go_into_a_fork_and_a_checkpoint(tmp_path):
    city = town(agent_classes=[Moody])
    city.run(10)
    city.save(tmp_path, report=False)
    twins = city.fork(), City.resume(tmp_path, agent_classes=[Moody])
    expected = city.run(8)
    assert not expected.city_monthly.equals(town().run(18).city_monthly)
    for twin in twins:
        assert_same_tables(twin.run(8), expected)
    with pytest.raises(InputError, match="Moody"):
        City.resume(tmp_path)


@pytest.mark.parametrize("state", [{1, 2}, (1, 2), {3: math.nan}, Counter("ab"), date(2030, 1, 1)])
def test_state_that_json_would_change_is_refused_by_name(tmp_path, state):
    city = town(100)
    city.run(1)
    next(iter(city.agents_by_type[Household])).memory = state
    with pytest.raises(InputError, match=r"<Household 1> cannot be stored: its memory"):
        city.save(tmp_path / "run")
    assert not (tmp_path / "run").exists()
    assert next(iter(city.fork().agents_by_type[Household])).memory == state


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty", "missing", "no column", "pickle"])
def test_a_damaged_checkpoint_is_refused_by_name(stored, damage):
    path = stored / "checkpoint.npz"
    data, middle = path.read_bytes(), zipfile.Path(path, "people.born.npy")
    start = middle.root.getinfo(middle.name).header_offset + 100
    middle.root.close()
    good = checkpoint.read_checkpoint(path)
    path.unlink()
    if damage == "no column":
        del good.columns["people.born"]
        checkpoint.write_checkpoint(good, path)
    elif damage == "pickle":
        np.savez(path, **{"facts.json": np.array([{}], object)})
    elif damage != "missing":
        flipped = data[:start] + bytes([data[start] ^ 1]) + data[start + 1 :]
        path.write_bytes({"cut": data[:-99], "flipped": flipped, "empty": b""}[damage])
    with pytest.raises(InputError, match=r"checkpoint\.npz is .*damaged"):
        City.resume(stored)


def test_a_newer_or_foreign_checkpoint_is_refused(stored, tmp_path):
    path = stored / "checkpoint.npz"
    newer = checkpoint.read_checkpoint(path)
    newer.facts["format_version"] = 99
    checkpoint.write_checkpoint(newer, path)
    with pytest.raises(InputError, match=r"checkpoint\.npz is checkpoint format 99"):
        City.resume(stored)
    other = town(300, seed=2)
    other.run(2)
    other.save(tmp_path / "other", report=False)
    shutil.copy(tmp_path / "other/checkpoint.npz", path)
    with pytest.raises(InputError, match="does not belong"):
        City.resume(stored)


def test_a_kill_between_the_tables_and_the_checkpoint_can_be_resumed(stored, tmp_path):
    city = City.resume(stored)
    city.run(9)
    city.save(tmp_path / "later", report=False)
    for table in (*(tmp_path / "later").glob("*.parquet"), tmp_path / "later/checksums.json"):
        shutil.copy(table, stored)
    assert_same_tables(City.resume(stored).run(9), load_results(tmp_path / "later"))
    assert json.loads((stored / "run.json").read_text())["summary"]["months"] == 2


def test_a_table_with_one_bit_flipped_or_from_an_earlier_save_is_refused(stored):
    path = stored / "city_monthly.parquet"
    earlier = path.read_bytes()
    city = City.resume(stored)
    city.run(1)
    city.save(stored, report=False, force=True)
    data = path.read_bytes()
    for at in range(0, len(data), len(data) // 5):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        with pytest.raises(InputError, match=r"city_monthly\.parquet is missing or damaged"):
            load_results(stored)
    path.write_bytes(earlier)
    with pytest.raises(InputError, match="does not belong"):
        City.resume(stored)


def test_a_citys_own_attributes_are_resumed_or_named(tmp_path):
    city = town(100)
    city.run(1)
    city.tally, city.seen = [3], {1, 2}
    city.save(tmp_path, report=False)
    with pytest.warns(UserWarning, match="so not: seen"):
        assert City.resume(tmp_path).tally == [3]


def test_ctrl_c_in_a_notebook_leaves_a_city_that_goes_on():
    class Impatient(Company):
        def closes(self):
            if self.model.today == date(2027, 1, 31) and not hasattr(self.model, "pressed"):
                self.model.pressed = os.kill(os.getpid(), signal.SIGINT)
            return super().closes()

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    city = town(300, agent_classes=[Impatient])
    try:
        with pytest.raises(KeyboardInterrupt):
            city.run(3)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert_same_tables(city.run(2), town(300).run(3))
