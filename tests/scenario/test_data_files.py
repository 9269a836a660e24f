import gzip
import tomllib
from datetime import date
from itertools import islice

import pytest

from city_sim import InputError, load_scenario
from city_sim.energy.load import read_load_file
from city_sim.energy.weather import read_weather_file
from city_sim.scenario.reading.data_files import DataFiles, file_notes
from city_sim.scenario.reading.loading import changed, scenario_from_settings
from city_sim.scenario.scenario import setup_of
from tests.files.hourly import layouts
from tests.files.hourly.layouts import YEAR

WEEK = YEAR[:168]


@pytest.fixture
def town(tmp_path):
    """Names a week of three zones and their total, in a folder that is not the current one."""
    text = "\n".join(islice(layouts.ercot(), 169))
    (tmp_path / "zones.csv.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "town.toml").write_text('[grid]\nload = "zones.csv.gz"')
    return tmp_path / "town.toml"


def load_of(scenario):
    return read_load_file(setup_of(scenario)).values.ravel().tolist()


def test_a_load_is_whole_days_with_what_was_read(town):
    setup = setup_of(load_scenario(town, {"grid.load_unit": "mw"}))
    days = read_load_file(setup)
    assert (days.first_day, days.values.shape, days.kw_per_unit) == (date(2023, 1, 1), (7, 24), 1e3)
    assert any(
        f"total is {sum(WEEK):,} MWh" in text for text, _ in file_notes(setup.settings["grid"])
    )


def test_a_choice_takes_effect_from_any_later_layer(town):
    (child := town.with_name("child.toml")).write_text(
        'extends = "town.toml"\n[grid]\nload_column = "COAST"'
    )
    base, halves = load_scenario(town), [mw / 2 for mw in WEEK]
    assert load_of(base) == WEEK
    assert load_of(load_scenario(child)) == halves
    assert load_of(load_scenario(town, {"grid.load_column": "COAST"})) == halves
    town.with_name("zones.csv.gz").unlink()
    assert load_of(changed(base, {"grid.load_column": "COAST"}, "study")) == halves
    assert read_load_file(setup_of(changed(base, {"grid.load": "none"}, "study"))) is None


def test_a_study_finds_a_file_from_its_own_folder(town):
    files = DataFiles(town.parent)
    scenario = changed(load_scenario("baseline"), {"grid.load": "zones.csv.gz"}, "study", files)
    assert (load_of(scenario), list(files.digests)) == (WEEK, ["zones.csv.gz"])


def test_a_resolved_scenario_keeps_only_the_chosen_series(town, tmp_path):
    (resolved := tmp_path / "run/scenario.toml").parent.mkdir()
    resolved.write_text(load_scenario(town).to_toml())
    assert len(tomllib.loads(resolved.read_text())["grid"]["load_csv"]) < 5 * len(WEEK) + 1_200
    assert load_of(load_scenario(resolved)) == WEEK
    for key, value in {"load_column": "EAST", "load_unit": "kW", "time_zone": "UTC"}.items():
        with pytest.raises(InputError, match=f"grid.{key} cannot change. Name the file again"):
            load_scenario(resolved, {f"grid.{key}": value})
    again = {"grid.load_column": "EAST", "grid.load": str(tmp_path / "zones.csv.gz")}
    assert load_of(load_scenario(resolved, again)) == [mw / 4 for mw in WEEK]


def test_hours_kept_in_the_first_format_still_open():
    facts = (
        '{"choices":{"column":null,"unit":"kW"},"start":"2018-03-01T00:00:00","kw_per_unit":1.0,'
        '"notes":[["Odd.",true]]}'
    )
    text = f"# city_sim hours, format 1: {facts}\nload\n" + "2.5\n" * 24
    grid = {"load": "gone.xlsx", "load_unit": "kW", "load_csv": text}
    scenario = scenario_from_settings({"grid": grid}, "run")
    assert (load_of(scenario), file_notes(setup_of(scenario).settings["grid"])) == (
        [2.5] * 24,
        [("gone.xlsx: Odd.", True)],
    )
    with pytest.raises(InputError, match="damaged"):
        load_of(scenario_from_settings({"grid": grid | {"load_csv": text + "-1\n"}}, "run"))


def test_a_scenario_that_stands_alone_opens_no_file(town):
    with pytest.raises(InputError, match="must keep the hours"):
        scenario_from_settings({"grid": {"load": str(town.with_name("zones.csv.gz"))}}, "upload")


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("load_level", "file", "names no unit.*grid.load_unit"),
        ("load_column", "COST", "Did you mean COAST"),
        ("load_unit", "therms", "load_unit"),
        ("time_zone", "America/Chicgo", "Did you mean America/Chicago"),
        ("load", "nowhere.csv", "cannot be read"),
    ],
)
def test_a_wrong_choice_is_refused(town, key, value, words):
    with pytest.raises(InputError, match=words):
        load_scenario(town, {f"grid.{key}": value})


def test_weather_is_put_on_the_towns_clock(tmp_path):
    (tmp_path / "sun.csv").write_text("\n".join(layouts.ninja()))
    scenario = load_scenario("baseline", {"grid.weather": str(tmp_path / "sun.csv")})
    eastern = changed(scenario, {"grid.time_zone": "America/New_York"}, "study")
    assert [read_weather_file(setup_of(each)).start.hour for each in (scenario, eastern)] == [
        18,
        19,
    ]
