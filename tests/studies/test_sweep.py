import gc
import json
import shutil
import weakref

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from city_sim import InputError
from city_sim.studies import sweeping
from city_sim.studies.findings import Findings
from city_sim.studies.folders.store import Store
from city_sim.studies.runs import measuring
from city_sim.studies.sweeping import sweep
from tests.helpers import town
from tests.studies.study_files import TINY, finished, study

TOP = 'scenario = "base.toml"\nseeds = [7, 2]\nmetrics = ["treasury_usd"]'
VARY = '"policy.income_tax" = [0.3, 0.1]\n"city.wind" = ["windy", "calm"]'


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("done")
    (folder / "base.toml").write_text("[policy]\nsales_tax = 0.07\n")
    return folder, sweep(study(folder, TOP, VARY), jobs=1, out=folder / "out")


@pytest.fixture
def copy(done, tmp_path):
    shutil.copytree(done[0], tmp_path, dirs_exist_ok=True)
    return tmp_path


def again(folder, **options):
    return sweep(folder / "study.toml", jobs=1, out=folder / "out", **options)


def test_there_is_a_row_for_each_setting_and_seed_in_the_designs_order(done):
    folder, found = done
    assert found.runs.select("setting", "policy.income_tax", "city.wind", "seed").rows()[:5] == [
        (1, 0.3, "windy", 7),
        (1, 0.3, "windy", 2),
        (2, 0.3, "calm", 7),
        (2, 0.3, "calm", 2),
        (3, 0.1, "windy", 7),
    ]
    alone = town(100, 7, policy__sales_tax=0.07, policy__income_tax=0.1, city__wind="windy").run(1)
    assert found.runs.select(list(alone.summary)).row(4, named=True) == alone.summary
    assert found.means["mean"][2] == pytest.approx(found.runs["treasury_usd"][4:6].mean())
    assert_frame_equal(pl.read_parquet(folder / "out/runs.parquet"), found.runs)


@pytest.mark.usefixtures("no_report")
def test_resume_makes_only_the_missing_and_the_damaged_runs(done, copy, capsys):
    lost, cut, altered, *sound = sorted((copy / "out/finished").iterdir())
    lost.unlink()
    cut.write_text(cut.read_text()[:50])
    altered.write_text(altered.read_text().replace('"months": 1', '"months": 2'))
    before = finished(copy / "out")
    assert_frame_equal(again(copy, resume=True).runs, done[1].runs, check_exact=True)
    assert dict(before.items() & finished(copy / "out").items()).keys() == {p.name for p in sound}
    said = capsys.readouterr().err
    assert "8 of 8 runs (3 run now, 5 reused)" in said
    assert said.count("is damaged") == 2


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("study.toml", "0.3", "0.4", "the study file has changed"),
        ("base.toml", "0.07", "0.08", "the study's scenario has changed"),
        ("out/study.json", '"format_version": 2', '"format_version": 3', "study format 3"),
        ("out/study.json", "{", "", "no sound study.json"),
    ],
)
def test_resume_refuses_what_has_changed(copy, file, old, new, message):
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    before = finished(copy / "out")
    with pytest.raises(InputError, match=message):
        again(copy, resume=True)
    assert finished(copy / "out") == before


def test_resume_refuses_a_changed_csv_file(tmp_path):
    study(tmp_path, 'settings = "plans.csv"\nseeds = 1\nmetrics = ["residents"]')
    (tmp_path / "plans.csv").write_text("name,city.wind\n$a$,calm\nb,\n")
    assert again(tmp_path).runs.select("name", "city.wind").rows() == [
        ("$a$", "calm"),
        ("b", "calm"),
    ]
    (tmp_path / "plans.csv").write_text("name,city.wind\n$a$,calm\nb,windy\n")
    with pytest.raises(InputError, match="the list of settings has changed"):
        again(tmp_path, resume=True)


@pytest.mark.usefixtures("no_report")
def test_only_force_replaces_a_study_and_it_keeps_the_users_files(copy):
    with pytest.raises(InputError, match="already holds a study"):
        again(copy)
    for name in ("notes.csv", "finished/notes.json"):
        (copy / "out" / name).write_text("mine")
    study(copy, TOP, '"city.residents" = [50]')
    assert again(copy, force=True).runs["residents"].max() < 80
    assert len(finished(copy / "out")) == 2 + 1
    assert (copy / "out/notes.csv").read_text() == "mine"


def test_a_folder_of_other_files_is_never_written_to(copy):
    (copy / "study.json").write_text(json.dumps({"format": "mine"}))
    before = sorted(copy.iterdir())
    with pytest.raises(InputError, match="never written to"):
        sweep(copy / "study.toml", out=copy, force=True)
    assert sorted(copy.iterdir()) == before


@pytest.mark.parametrize(("design", "index"), [("morris", "mu_star"), ("sobol_indices", "total")])
@pytest.mark.draws
def test_sensitivity_tells_a_key_that_matters_from_one_that_cannot(tmp_path, design, index):
    top = f'design = "{design}"\nsamples = 2\nseeds = 1\nmetrics = ["carbon_tonnes"]'
    vary = """
    params.energy.carbon_g_per_kwh.nuclear = { low = 0, high = 100 }
    params.energy.carbon_g_per_kwh.wind = { low = 0, high = 100 }
    """
    study(tmp_path, top, vary, TINY)
    first, second = again(tmp_path).sensitivity.filter(index=index).select("key", "value").rows()
    assert first[0].endswith("wind")
    assert first[1] > 0
    assert second[1] == 0  # the town has no nuclear plant
    assert "data:image/svg+xml" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_a_varied_table_is_shown_as_given_and_a_long_check_is_announced(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(sweeping, "_SETTINGS_WORTH_A_NOTICE", 2)
    vary = "policy = [{ income_tax = 0.1 }, { sales_tax = 0.1 }]"
    found = sweep(study(tmp_path, "seeds = 1", vary), jobs=1)
    assert found.runs["policy"].to_list() == ["{ income_tax = 0.1 }", "{ sales_tax = 0.1 }"]
    assert capsys.readouterr().err.startswith("Checking 2 settings before the first run.")


def test_a_finished_city_is_freed_before_a_later_run(tmp_path, monkeypatch):
    city = town(100)
    gc.collect(1)  # as old as a long run leaves it
    earlier = weakref.ref(city)
    del city
    monkeypatch.setattr(measuring, "_CPU_SECONDS_BETWEEN_COLLECTIONS", -1)
    sweep(study(tmp_path, "seeds = 1", "policy.income_tax = [0]"), jobs=1)
    assert earlier() is None


def test_resuming_drops_a_file_that_the_study_no_longer_gives(tmp_path):
    for resume, texts in ((False, {"fitted.toml": "", "report.html": ""}), (True, {})):
        store = Store(tmp_path, {}, {}, resume, force=False)
        with store.begun():
            (tmp_path / "mine.toml").touch()
            store.write(Findings(title="", runs=pl.DataFrame({"seed": [1]})), texts)
    kept = {"study.json", "finished", "mine.toml", "runs.csv", "runs.parquet"}
    assert {path.name for path in tmp_path.iterdir()} == kept


def test_a_metric_or_a_sampler_seed_that_can_do_nothing_is_warned_of(tmp_path):
    top = 'seeds = 1\nsampler_seed = 7\nmetrics = ["peak_mw", "residents"]'
    unmeasured, idle = sweep(study(tmp_path, top, "policy.income_tax = [0.1]"), jobs=1).warnings
    assert unmeasured.startswith("No run has a figure for peak_mw.")
    assert idle.endswith('sampler_seed does nothing, since design = "grid" draws no sample.')
