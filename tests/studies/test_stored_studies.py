"""Study folders of earlier versions and other models, and what a kill or a race leaves."""

import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from city_sim import InputError, calibrate, compare, load_study, sweep
from city_sim.cli.studies.folders import comparison_folder
from city_sim.studies.engines.base import StudyStoppedError
from city_sim.studies.folders import fingerprint, manifest, store
from city_sim.studies.reporting.reports import study_report
from tests.studies.study_files import finished, study

STORED = Path(__file__).parents[1] / "stored/studies-1"
SMALL = {"months": 2, "city.residents": 100}


@pytest.fixture
def old(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def resume(name, **options):
    options = {"out": name, "resume": True, "jobs": 1} | options
    if name.startswith("compare"):
        return compare("baseline", "higher_tax.toml", overrides=SMALL, **{"seeds": 2} | options)
    return (sweep if name.startswith("sweep") else calibrate)(
        f"{name.partition('-')[0]}.toml", **options
    )


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.usefixtures("old")
@pytest.mark.parametrize("name", ["compare", "sweep", "calibration"])
def test_a_finished_study_of_format_1_opens_unchanged_and_runs_nothing(name):
    before = contents(name)
    for found in (load_study(name), resume(name)):
        for path in Path(name).glob("*.parquet"):
            assert_frame_equal(found.tables[path.stem], pl.read_parquet(path), check_exact=True)
        assert "Today's model may give others" in found.warnings[0]
        assert re.search("January.* 2027", found.summary[0])
    assert contents(name) == before
    assert "<img" in study_report(found)


@pytest.mark.usefixtures("old")
def test_an_old_study_is_worded_from_what_it_kept():
    assert "ranked afresh each month" in " ".join(load_study("compare").summary)
    swept = load_study("sweep")
    low, high = swept.means["mean"]
    assert swept.effects["mean"].item() == pytest.approx(high - low)
    fitted = load_study("calibration")
    best = fitted.trials.sort("loss")["policy.income_tax"][0]
    assert fitted.values == {"policy.income_tax": best}


@pytest.mark.usefixtures("old")
def test_an_old_study_is_not_passed_off_as_that_of_a_changed_scenario():
    Path("higher_tax.toml").write_text("[policy]\nincome_tax = 0.4\n")
    with pytest.raises(InputError, match=r"policy\.income_tax, in its scenario-1-higher_tax"):
        resume("compare")
    with pytest.raises(InputError, match="the study file has changed"):
        resume("calibration", out="sweep")


@pytest.mark.usefixtures("old", "no_report")
def test_an_old_study_that_needs_more_runs_makes_them_all_and_keeps_its_own(capsys):
    earlier = load_study("compare").runs
    found = resume("compare", seeds=3)
    said = capsys.readouterr().err
    assert "its 4 finished runs must be run again" in said
    assert "reused" not in said
    assert_frame_equal(load_study("compare").runs, found.runs)
    (aside,) = Path("compare").glob("earlier-model-*")
    assert_frame_equal(load_study(aside).runs, earlier)
    resume("compare", resume=False, force=True)
    assert not aside.exists()


@pytest.mark.usefixtures("old", "no_report")
@pytest.mark.parametrize("name", ["compare-unfinished", "sweep-unfinished"])
def test_an_unfinished_study_of_format_1_says_what_it_must_run_again(name, capsys):
    with pytest.raises(InputError, match=r"not finished.*its 3 finished runs must be run again"):
        load_study(name)
    found = resume(name)
    assert "its 3 finished runs must be run again" in capsys.readouterr().err
    assert found.failures.is_empty()
    assert_frame_equal(found.runs, resume(name, out=None, resume=False).runs, check_exact=True)


@pytest.fixture
def done(tmp_path, no_report):  # noqa: ARG001
    path = study(tmp_path, "seeds = 2", "policy.income_tax = [0.1, 0.3]")
    return path, tmp_path / "out", sweep(path, jobs=1, out=tmp_path / "out")


def test_a_study_opens_as_it_was_returned(done):
    _, out, found = done
    opened = load_study(out)
    assert (opened.title, opened.summary, opened.warnings) == (found.title, found.summary, [])
    for name, table in found.tables.items():
        assert_frame_equal(opened.tables[name], table, check_exact=True)


def test_runs_of_another_model_of_the_same_version_are_never_reused(done, monkeypatch, capsys):
    path, out, _ = done
    theirs = contents(out / "finished")
    (out / "means.parquet").unlink()
    for module in (manifest, store):
        monkeypatch.setattr(module, "model_fingerprint", lambda: "another")
    with pytest.raises(InputError, match=r"not finished.*4 finished runs must be run again"):
        load_study(out)
    sweep(path, jobs=1, out=out, resume=True)
    for run, data in theirs.items():  # even if they are copied back in
        run.write_bytes(data)
    sweep(path, jobs=1, out=out, resume=True)
    assert "reused" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("economy/jobs.py", True),
        ("studies/runs/measuring.py", True),
        ("params/economy.toml", True),
        ("params/rules/LineLosses.toml", True),
        ("params/validation/stability.toml", False),
        ("cli/app.py", False),
    ],
)
def test_the_fingerprint_follows_the_rules_and_not_the_interface(
    tmp_path, monkeypatch, file, counts
):
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path)
    monkeypatch.setattr(fingerprint, "data_folder", lambda name: tmp_path / name)
    (tmp_path / file).parent.mkdir(parents=True)
    prints = set()
    for text in (b"a = 1\n", b"a = 1\r\n", b"a = 2\n"):
        (tmp_path / file).write_bytes(text)
        prints.add(fingerprint.model_fingerprint.__wrapped__())
    assert len(prints) == 1 + counts


def test_a_table_of_another_study_is_refused(done):
    _, out, found = done
    found.means.head(1).write_parquet(out / "means.parquet")
    with pytest.raises(InputError, match=r"means\.parquet is damaged, or is not this study's"):
        load_study(out)


def test_a_forced_study_that_stops_while_writing_is_refused_and_resumes(done, monkeypatch):
    path, out, _ = done
    study(path.parent, "seeds = 2", "policy.income_tax = [0.2]")

    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(store, "write_csv", fill_the_disk)
        with pytest.raises(StudyStoppedError, match=r"The disk is full.*--resume makes the rest"):
            sweep(path, jobs=1, out=out, force=True)
    with pytest.raises(InputError, match="not finished"):
        load_study(out)
    kept = finished(out)
    assert sweep(path, jobs=1, out=out, resume=True).runs.height == len(kept) == 2
    assert finished(out) == kept
    files = json.loads((out / "study.json").read_text())["files"]
    assert {each.name for each in out.iterdir()} == {*files, "study.json", "finished"}


def test_a_folder_in_use_is_refused_even_with_force(tmp_path):
    path = study(tmp_path, vary="policy.income_tax = [0.1]")
    with (
        store.Store(tmp_path / "out", {}, {}, resume=False, force=False).begun(),
        pytest.raises(InputError, match="being written by another"),
    ):
        sweep(path, jobs=1, out=tmp_path / "out", force=True)


def test_two_comparisons_at_once_get_two_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        comparison_folder(None, "a", "b", reuse=False) as first,
        comparison_folder(None, "a", "b", reuse=False) as second,
    ):
        assert (first.name, second.name) == ("b-vs-a", "b-vs-a-2")
    assert not list(tmp_path.iterdir())
