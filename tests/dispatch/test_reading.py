from datetime import UTC, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from city_sim import InputError
from city_sim.dispatch.hourly_data import hourly_data
from city_sim.files.hourly.request import Choices, Request
from city_sim.files.hourly.source import HourlyFile
from city_sim.planning import Resource, dispatch, read_year


def stamps(zone="UTC", year=2030, hours=8_760, form="%Y-%m-%d %H:%M"):
    start = datetime(year, 1, 1, tzinfo=ZoneInfo(zone)).astimezone(UTC)
    times = (start + timedelta(hours=hour) for hour in range(hours))
    return [time.astimezone(ZoneInfo(zone)).strftime(form) for time in times]


def lines(times, header="time,load_mw,solar_pv"):
    return [header, *(f"{time},{1_500 + at % 7},0.{at % 10}5" for at, time in enumerate(times))]


@pytest.fixture
def read(tmp_path):
    def call(rows, encoding="utf-8"):
        (tmp_path / "année.csv").write_text("\r\n".join(rows), encoding=encoding, newline="")
        return hourly_data(HourlyFile.at(tmp_path / "année.csv"), Request("dispatch", Choices()))

    return call


def assert_is_the_sample(data, hours=8_760, mw_per_unit=1):
    assert np.allclose(data.load_mw, (1_500 + np.arange(hours) % 7) * mw_per_unit)
    assert np.allclose(data.availability["solar_pv"], np.arange(hours) % 10 / 10 + 0.05)


@pytest.mark.parametrize(
    "times",
    [
        lambda: stamps("America/New_York"),
        lambda: stamps("Australia/Sydney", 2032, 8_784, "%d/%m/%Y %H:%M"),
        lambda: stamps("Europe/Berlin", form="%Y-%m-%dT%H:%M%z"),
        lambda: range(1, 8_737),
    ],
)
def test_clock_changes_leap_years_and_counted_hours(read, times):
    assert_is_the_sample(read(lines(times())), len(times()))


def test_a_date_beside_an_hour(read):
    times = stamps("Europe/London", form="%Y-%m-%d,%H")
    data = read(lines(times, "Date,Hour,Demand (GW),Solar"))
    assert_is_the_sample(data, mw_per_unit=1_000)
    assert data.start == datetime(2030, 1, 1)


def test_a_european_spreadsheet(read):
    rows = [
        row.replace(",", ";").replace(".", ",") for row in lines(range(8_760), "Hour,Load kW,PV")
    ]
    assert_is_the_sample(read(["Notre réseau", "", *rows], "utf-16"), mw_per_unit=0.001)


def test_percentages_and_a_file_of_weather_alone(read):
    data = read(["Wind (%),temperature", *["45,-3"] * 8_760])
    assert (data.load_mw, data.availability["onshore_wind"][0]) == (None, 0.45)
    with pytest.raises(InputError, match="has no load"):
        data.as_year()


def test_sun_or_wind_without_a_column_cannot_be_installed(read):
    with pytest.raises(InputError, match="no resource named 'onshore_wind'"):
        dispatch(read(lines(range(8_760))).as_year(), {"onshore_wind": 1})


@pytest.mark.parametrize(
    ("line", "text", "words"),
    [
        (100, "2030-01-05 01:00,1500,0.5", "line 100, time: .* repeats the hour"),
        (100, "2030-01-05 02:00,lots,0.5", "line 100, load_mw: .* not a number"),
        (100, "2030-02-30 02:00,1500,0.5", "line 100, time: .* not a date"),
        (100, "soon,1500,0.5", "line 100, time: .* not a date"),
        (100, "2030-01-05 02:00,1,500,0.5", "line 100 has 4 cells"),
        (100, "2030-01-05 02:00,1500,45", "line 100, solar_pv: 45 is not from 0 to 1"),
        (1, "time,load,solar_pv", "must name its unit"),
        (1, "time,load_mw,demand_mw", "more than one load column"),
    ],
)
def test_a_fault_is_refused_with_its_line(read, line, text, words):
    rows = lines(stamps())
    rows[line - 1 : line] = [text] if text else []
    with pytest.raises(InputError, match=words):
        read(rows)


def test_an_ambiguous_number_is_refused(read):
    with pytest.raises(InputError, match=r"line 2, load_mw: .1\.234. could mean"):
        read(["hour;load_mw", *(f"{hour};1.234" for hour in range(8_760))])


GENX = {
    "Fuels_data.csv": ["Index,Fuel,Cost,Emissions", "1,Lignite,2,0.1", "2,None,0,0"],
    "Resources_data.csv": [
        "Resource,STOR,VRE,Var_OM_Cost_per_MWh,Heat_Rate_MMBTU_per_MWh,Fuel,Ramp_Up_Percentage,"
        "Ramp_Dn_Percentage,Min_Power,Eff_Up,Eff_Down",
        "coal,0,0,5,10,Lignite,0.3,0.4,0.25,1,1",
        "tide,0,1,1,9,None,1,1,0,1,1",
        "pump,1,0,2,0,None,1,1,0,0.8,0.9",
    ],
    "Load_data.csv": [
        "Voll,Time_Index,Load_MW_z1",
        "5000,1,70",
        *(f",{n},80" for n in range(2, 8_737)),
    ],
    "Resources_variability.csv": ["Time_Index,tide", *(f"{n},0.25" for n in range(1, 8_737))],
}


def genx_folder(folder, old="", new=""):
    for name, rows in GENX.items():
        (folder / name).write_text("\n".join(rows).replace(old, new))
    return folder


def test_a_genx_folder_with_resources_of_its_own(tmp_path):
    year = read_year(genx_folder(tmp_path))
    assert year.resources == (
        Resource("coal", 25, 0.25, 0.3, 0.4, emitting=True),
        Resource("tide", 1),
        Resource("pump", 2, storage_hours=4, charge_efficiency=0.8, discharge_efficiency=0.9),
    )
    assert (year.lost_load_usd_per_mwh, *year.load_mw[:2]) == (5_000, 70, 80)
    assert year.available("tide") == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (",77,80", ",76,80", "Load_data.csv: line 78, Time_Index: 76 repeats"),
        ("Time_Index,tide", "Time_Index,tidal", 'no column "tide"'),
        ("10,Lignite", "10,Peat", 'line 2, Fuel: "peat" is not in'),
        ("0.4,0.25", "0.4,25", "line 2, coal: minimum_share is 25"),
        ("STOR,VRE", "STOR,HYDRO", "line 3, HYDRO: reservoirs"),
    ],
)
def test_a_faulty_genx_folder_is_refused(tmp_path, old, new, words):
    with pytest.raises(InputError, match=words):
        read_year(genx_folder(tmp_path, old, new))


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("", "%Y-%m-%d %H:%M:%S"),  # as pandas writes its index
        ("Zeitpunkt", "%d.%m.%Y %H:%M"),
        ("Time", "%H:%M"),
        ("Date,Time", "%m/%d/%Y,%I:%M %p"),
        ("Date,Time", "%Y-%m-%d,%H:30"),
    ],
)
def test_times_are_checked_in_each_form(read, header, form):
    rows = lines(stamps(form=form), f"{header},load_mw,solar_pv")
    assert_is_the_sample(read(rows))
    rows[99] = rows[98]
    with pytest.raises(InputError, match=r"line 100, .* repeats the hour"):
        read(rows)


def test_days_whose_hours_are_numbered_to_23_and_25(read):
    days = stamps("Europe/Madrid", form="%Y-%m-%d")
    times = [f"{day},{hour}" for day, same in groupby(days) for hour, _ in enumerate(same, start=1)]
    assert "2030-10-27,25" in times
    assert_is_the_sample(read(lines(times, "date,hour,load_mw,solar_pv")))
