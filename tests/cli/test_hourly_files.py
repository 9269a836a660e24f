import json
from itertools import islice
from pathlib import Path

import pytest

from tests.files.hourly import layouts
from tests.files.hourly.layouts import SUN, YEAR

HOURS = 240
DISPATCH = ("plan", "dispatch", "--gw", "natural_gas=9", "--data")


def write_zones(path="zones.csv"):
    Path(path).write_text("\n".join(islice(layouts.ercot(), HOURS + 1)))


def test_check_echoes_what_it_read(city_sim):
    write_zones()
    keys = ("load=zones.csv", "load_unit=MW", "time_zone=America/Chicago")
    status, out, _ = city_sim("check", "baseline", *(f"--set=grid.{key}" for key in keys))
    said = " ".join(out.split())
    assert (status, "load_csv" in said) == (0, False)
    for words in (
        "240 rows of an hour, from 2023-01-01 00:00 to 2023-01-11 00:00",
        'column "ERCOT", in MW',
        f"total is {sum(YEAR[:HOURS]):,} MWh, and its peak {max(YEAR[:HOURS]):,} MW",
        "America/Chicago's standard time (UTC-6)",
    ):
        assert words in said


def test_a_dispatch_takes_a_column_and_a_unit(city_sim):
    write_zones()
    status, out, err = city_sim(*DISPATCH, "zones.csv", "--column=COAST", "--unit=kW", "--json")
    assert (status, "less than a year" in err) == (0, True)
    assert json.loads(out)["emitting_mwh"] == pytest.approx(sum(YEAR[:HOURS]) / 2_000)
    assert 'column "ERCOT", in MW' in city_sim(*DISPATCH, "zones.csv", "--unit=MW")[1]


def test_a_folder_gives_load_from_one_file_and_sun_from_another(city_sim):
    Path("data").mkdir()
    write_zones("data/zones.csv")
    Path("data/ninja.csv").write_text("\n".join(islice(layouts.ninja(), 300)))
    _, out, _ = city_sim(*DISPATCH, "data", "--unit=MW", "--gw=solar_pv=0.1", "--json")
    left = sum(YEAR[:HOURS]) - 100 * sum(SUN[:HOURS])
    assert json.loads(out)["emitting_mwh"] == pytest.approx(left)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((*DISPATCH, "zones.csv"), "give it with --unit"),
        ((*DISPATCH, "zones.csv", "--unit=MW", "--stage=1"), "A board needs a year"),
        ((*DISPATCH[:-1], "--column=EAST"), "Name one with --data"),
    ],
)
def test_a_dispatch_names_the_option_that_it_lacks(city_sim, arguments, words):
    write_zones()
    status, _, err = city_sim(*arguments)
    assert (status, words in err) == (2, True)
