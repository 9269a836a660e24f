"""Reading study files, and the settings that their designs give. Nothing here runs the model."""

import re
import shutil
import sys
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from city_sim import InputError
from city_sim.files.toml import toml_text
from city_sim.studies.calibration import calibrate
from city_sim.studies.folders.fingerprint import digest
from city_sim.studies.inputs.designs import read_design
from city_sim.studies.inputs.goals import read_goals
from city_sim.studies.inputs.settings import value_at
from city_sim.studies.inputs.study_file import built_in_studies, read_study
from city_sim.studies.metrics import METRICS
from city_sim.studies.sweeping import sweep
from tests.studies.study_files import study

TAX = '"policy.income_tax" = { low = 0, high = 0.8 }'
TAXES = '"policy.income_tax" = [0.1, 0.2]'
TARGET = '[[targets]]\nmetric = "residents"\nvalue = 100\n'
WEATHER = "onshore_wind,solar_pv\n" + "0.1,0.2\n" * 8_760
SERIES = '[[targets]]\nseries = "unemployment_rate"\nfile = "seen.csv"\n'


def settings_of(path):
    return read_design(read_study(path, "sweep")).settings


def test_a_grid_changes_its_last_key_fastest(tmp_path):
    vary = """
    policy.income_tax = { low = 0.1, high = 0.3, steps = 3 }
    "City.Residents" = { low = 10, high = "1 000", steps = 3, log = "True" }
    """
    found = [tuple(each.values()) for each in settings_of(study(tmp_path, vary=vary))]
    assert found == [(tax, size) for tax in (0.1, 0.2, 0.3) for size in (10, 100, 1000)]


@pytest.mark.parametrize("design", [" Latin Hypercube", "sobol"])
def test_a_sample_has_one_point_in_each_stretch_of_each_key(tmp_path, design):
    vary = f'{TAX}\n"city.residents" = {{ low = 1, high = 8 }}\n"city.wind" = ["calm", "windy"]'
    top = f'design = "{design}"\nsamples = 8'
    found = settings_of(study(tmp_path, top, vary))
    taxes, residents, winds = zip(*(each.values() for each in found), strict=True)
    assert sorted(int(tax * 10) for tax in taxes) == list(range(8))
    assert sorted(residents) == list(range(1, 9))
    assert winds.count("calm") == 4
    assert found == settings_of(study(tmp_path, top, vary))
    assert found != settings_of(study(tmp_path, f"{top}\nsampler_seed = 2", vary))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "name,policy.income_tax,city.migration,start\né,0.25,false,2030-04-01\nb,,true,\n",
            "utf-8",
        ),
        (
            "My plans\r\n\r\nName; Policy.Income_Tax ;City.Migration;Start\r\n"
            "é;0,25;FALSE;01.04.2030\r\n;;;\r\nb;;True;\r\n",
            "cp1252",
        ),
        (
            'name\tpolicy.income_tax\tcity.migration\tstart\né\t25%\tfalse\t"2030/04/01"\nb\t\ttrue',
            "utf-16",
        ),
    ],
)
def test_a_csv_file_gives_the_same_settings_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "my plans é.csv").write_bytes(text.encode(encoding))
    design = read_design(read_study(study(tmp_path, 'settings = "my plans é.csv"'), "sweep"))
    assert design.names == ["é", "b"]
    assert design.settings == [
        {"policy.income_tax": 0.25, "city.migration": False, "start": date(2030, 4, 1)},
        {"city.migration": True},
    ]


@pytest.mark.parametrize(
    ("top", "vary", "message"),
    [
        ("format_version = 2", TAXES, "study format 2"),
        ("sedes = 2", TAXES, "Did you mean seeds?"),
        ("years = 2", TAXES, "this is a scenario's key"),
        ("trials = 2", TAXES, "for `city-sim calibrate`"),
        ('scenario = "basline"', TAXES, "Did you mean baseline?"),
        ("seeds = [4, 4]", TAXES, "none twice"),
        ("seeds = nan", TAXES, "seeds: nan is not allowed"),
        ("seeds = 60000", TAXES, "120,000 runs, and the limit is 100,000"),
        ('metrics = ["carbon_tons"]', TAXES, "Did you mean carbon_tonnes?"),
        ("samples = 4", TAXES, "has no use for this"),
        ('design = "sobol"\nsamples = 100', TAX, "64 or 128"),
        ('design = "morris"', TAX, "samples: is missing"),
        ("", "", "list a key under [vary]"),
        ("", TAX, "add steps"),
        ("", "policy.income_tax = 0.2", "belongs under [set]"),
        ("", "policy.income_tax = [0.1, 20]", "write 0.2 for 20%"),
        ("", "policy.income_tax = { low = 0.3, high = 0.1 }", "must be below high"),
        ("", "policy.income_tax = { low = 0, high = 1, log = true }", "above 0 on a log scale"),
        ("", "policy.incom_tax = [0.1]", "Did you mean income_tax?"),
        ("", f"{TAXES}\npolicy.income_tax = [0.3]", "given twice"),
        ("", "seed = [1, 2]", "give the seeds at the top"),
        ("", f"{TAXES}\nseeds = 4", "vary: seeds: this is the study's own key. Move it to the top"),
        ("", 'scenario = ["baseline", "oil_crisis"]', "this is the study's own key"),
        ("", "years = [1, 2]\nmonths = [3]", "vary: years, months: give one of them"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(tmp_path, top, vary, message):
    with pytest.raises(InputError, match=re.escape(message)):
        sweep(study(tmp_path, top, vary), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("policy.income_tax,months\n0.1,1\n20,1\n", "line 3: policy.income_tax: 20"),
        ("start,months\n01/04/2030,1\n", "could have the day or the month first"),
        ("city.residents;months\n1.234;1\n", "could mean 1234"),
        ("policy.income_tax,months\n", "holds no settings"),
        ("years,months\n1,\n,3\n2,5\n", "line 4: years, months: give one of them"),
    ],
)
def test_a_bad_csv_file_is_refused_by_its_line(tmp_path, text, message):
    (tmp_path / "plans.csv").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        sweep(study(tmp_path, 'settings = "plans.csv"'))


@pytest.mark.parametrize(
    ("top", "seen", "message"),
    [
        ("", "", "give one aim"),
        (f'minimise = "residents"\n{TARGET}', "", "give one aim"),
        (TARGET.replace("100", "0"), "", "must say what counts as near"),
        (TARGET.replace("residents", "delivered_share"), "", "write 1 for 100%"),
        (f'{TARGET}[[limits]]\nmetric = "residents"', "", "a limit needs"),
        ('[targets]\nmetric = "residents"', "", "[[targets]]"),
        (SERIES, "2026-12,0.05", "line 2, month: 2026-12 is outside the run"),
        (SERIES, "2027-01-01,0.05\n2027-01-31,0.05", "line 3, month: 2027-01 is given twice"),
        (SERIES, "2027-01,5.1", "is a fraction"),
        (SERIES, "2027-01,n/a", '"n/a" is not a number'),
    ],
)
def test_a_bad_calibration_is_refused_before_anything_is_written(tmp_path, top, seen, message):
    (tmp_path / "seen.csv").write_text(f"month,unemployment_rate\n{seen}\n")
    with pytest.raises(InputError, match=re.escape(message)):
        calibrate(study(tmp_path, top, TAX), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("module", "function", "top", "options", "extra"),
    [
        ("optuna", calibrate, TARGET, {}, "tuning"),
        ("SALib.sample.morris", sweep, 'design = "morris"\nsamples = 2', {}, "tuning"),
        ("distributed", sweep, "", {"scheduler": "tcp://127.0.0.1:1"}, "cluster"),
    ],
)
def test_a_missing_extra_is_named(tmp_path, monkeypatch, module, function, top, options, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"comes with the {extra} extra"):
        function(study(tmp_path, top, TAXES), out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", built_in_studies())
def test_each_built_in_study_can_be_read_and_is_in_the_manual(name):
    command = built_in_studies()[name].read_text().split()[2]
    plan = read_study(name, command)
    assert read_goals(plan) if command == "calibrate" else read_design(plan).settings
    assert f"`{command} {name}`" in manual()


def test_a_weather_file_is_read_once_from_beside_the_study(tmp_path):
    weather = tmp_path / "still.csv"
    weather.write_text(WEATHER)
    vary = 'grid.weather = ["still.csv", "Flat"]'
    plan = read_study(study(tmp_path, vary=vary, fixed='set.grid.resolution = "hourly"'), "sweep")
    unread = digest(plan.identity)
    still, flat = (plan.case(values) for values in read_design(plan).settings)
    still.job()
    assert digest(plan.identity) != unread
    weather.unlink()
    assert value_at(still.job().scenario, "grid.weather_csv") == WEATHER
    assert value_at(flat.job().scenario, "grid") == {"resolution": "hourly", "weather": "flat"}


def manual():
    return (Path(__file__).parents[2] / "docs/studies.md").read_text(encoding="utf-8")


def test_the_manuals_study_files_can_be_read(tmp_path):
    swept, fitted = re.findall(r"```toml\n(.*?)```", manual(), re.DOTALL)
    assert len(settings_of(study(tmp_path, swept, fixed=""))) == 6
    shutil.copy(built_in_studies()["recover_parameters"].with_name("meter_readings.csv"), tmp_path)
    goals = read_goals(read_study(study(tmp_path, fitted, fixed=""), "calibrate"))
    assert [goal.kind for goal in goals] == ["target", "series", "limit"]


def test_every_metric_is_in_the_manual():
    assert [name for name in METRICS if f"`{name}`" not in manual()] == []


_WORDS = st.sampled_from(["grid", "sobol", "csv", "residents", "baseline", "2", "1,5", "", "."])
_KEYS = st.sampled_from(["low", "high", "steps", "log", "metric", "value", "at_most", "months"])
_ANY = st.recursive(
    st.integers(-2, 9) | st.integers() | st.floats() | st.booleans() | st.dates() | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=6,
)
_VALID = {
    "sweep": {"design": "latin_hypercube", "samples": 2},
    "calibrate": {"targets": [{"metric": "residents", "value": 5}]},
}
_SPOILT = ["scenario", "seeds", "set", "vary", "title", "sampler_seed", "vary.months"]
_OWN = {"sweep": ["design", "samples", "settings"], "calibrate": ["targets", "limits", "minimise"]}


@settings(max_examples=100)
@given(st.data(), st.sampled_from(list(_VALID)), _ANY)
def test_any_value_gives_a_study_or_an_error_that_names_the_file(tmp_path, data, command, value):
    key = data.draw(st.sampled_from(_SPOILT + _OWN[command]))
    vary = {} if key.startswith("vary") else {"vary": {"months": {"low": 1, "high": 2}}}
    lines = [
        f"{name} = {toml_text(each)}"
        for name, each in {**_VALID[command], **vary, key: value}.items()
    ]
    path = study(tmp_path, "\n".join(lines), fixed="")
    try:
        plan = read_study(path, command)
        outcome = bool(read_goals(plan) if command == "calibrate" else read_design(plan).settings)
    except InputError as error:
        outcome = str(tmp_path) in str(error)
    assert outcome
