import json
import re

import numpy as np
import pytest

from city_sim import InputError, load_results
from city_sim.results.tables.city import gini
from tests.helpers import assert_same_tables, bare, building, town


@pytest.fixture(scope="module")
def city():
    city = town(300)
    city.run(2)
    return city


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_run_folder_reads_back(city, tmp_path):
    out = tmp_path / "née [1]" / "run"
    assert_same_tables(city.save(out, report=False), load_results(out))
    facts = json.loads((out / "run.json").read_text())
    assert (facts["format_version"], facts["seed"], facts["summary"]["months"]) == (1, 1, 2)
    assert facts["seconds"]["simulate"] > 0
    assert list(out.parent.iterdir()) == [out]


def test_force_replaces_a_run_and_keeps_the_users_own_files(city, tmp_path):
    city.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        city.save(tmp_path)
    city.save(tmp_path, report=False, force=True)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize("name", ["thesis.doc", "run.json"])
def test_force_never_touches_a_folder_that_is_not_a_run(city, tmp_path, name):
    (tmp_path / name).write_text('{"format_version": 1}')
    for target in (tmp_path, tmp_path / name, tmp_path / name / "below"):
        with pytest.raises(InputError):
            city.save(target, force=True)
    assert contents(tmp_path) == {name: b'{"format_version": 1}'}


def test_a_damaged_or_newer_folder_is_refused_by_name(city, tmp_path):
    city.save(tmp_path, report=False)
    (tmp_path / "companies.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"companies\.parquet"):
        load_results(tmp_path)
    facts = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(facts | {"format_version": 99}))
    with pytest.raises(InputError, match="format 99"):
        load_results(tmp_path)
    for text, cause in (
        (json.dumps(facts | {"format_version": None}), "is damaged"),
        ("[" * 100_000, "not a run folder"),
    ):
        (tmp_path / "run.json").write_text(text)
        with pytest.raises(InputError, match=cause):
            load_results(tmp_path)


@pytest.mark.draws
def test_the_report_stands_alone_and_keeps_users_text_as_text(tmp_path):
    text = "<script>alert(1)</script>"
    city = bare(
        building("wind_farm"),
        building("transmission_tower"),
        title=text,
        description=text,
        params__region__buyers=[{"name": text, "wants": "wind", "kwh_day": 9, "via": ["north"]}],
    )
    city.run()
    city.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 4
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    assert all(words in page for words in ("Power Exports", "Fuel Purchases", "62,500"))


def test_gini():
    assert gini(np.array([0, 0, 0, 8])) == 0.75
    assert gini(np.array([3, 3])) == 0


def test_force_never_deletes_a_folder_of_the_users(city, tmp_path):
    city.save(tmp_path, report=False)
    (tmp_path / "report.html").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        city.save(tmp_path, report=False, force=True)
