import gzip
import zipfile
from datetime import UTC, datetime, time, timedelta

import openpyxl
import pytest

from city_sim import InputError
from city_sim.files import packed
from tests.files.hourly import layouts
from tests.files.hourly.layouts import SUN, YEAR, said, stamped

NEW_YEAR = datetime(2023, 1, 1)
CHICAGO = {"time_zone": "America/Chicago"}


@pytest.mark.parametrize(
    ("layout", "choices", "kw_per_unit"),
    [
        ("ercot", {}, None),
        ("ercot_by_day", CHICAGO, None),
        ("pjm", {"column": "aep"}, 1_000),
        ("pjm_by_day", {}, None),
        ("pjm_unsorted", {}, 1_000),
        ("eia_balance", {"column": "ERCO"}, 1_000),
        ("eia_monitor", {}, 1_000),
        ("eia_workbook", {}, 1_000),
        ("eia_api", CHICAGO, 1_000),
        ("eia_cleaned", CHICAGO, 1_000),
        ("entsoe_old", {}, 1_000),
        ("entsoe_by_day", {}, 1_000),
        ("entsoe_new", {"time_zone": "Europe/Berlin"}, 1_000),
        ("green_button", {}, 1),
        ("green_button_by_duration", CHICAGO, 1),
        ("green_button_by_section", {}, 1),
    ],
)
def test_each_publishers_layout_gives_the_same_year(read, layout, choices, kw_per_unit):
    hours = read(getattr(layouts, layout)(), **choices)
    assert (hours.start, hours.kw_per_unit, said(hours, warnings=True)) == (
        NEW_YEAR,
        kw_per_unit,
        "",
    )
    assert hours.load == YEAR
    assert f"total is {sum(YEAR):,}" in said(hours)


@pytest.mark.parametrize(
    ("lines", "resource"),
    [
        (layouts.ninja, "solar_pv"),
        (lambda: layouts.ninja("Wind"), "onshore_wind"),
        (layouts.pvwatts, "solar_pv"),
    ],
)
def test_a_simulated_plant_gives_shares_of_its_size(read, lines, resource):
    hours = read(lines(), "weather")
    late = 24 - hours.start.hour if hours.start else 0
    assert (hours.load, said(hours, warnings=True)) == (None, "")
    assert hours.shares[resource][late : late + 8_000] == SUN[:8_000]


def test_sun_is_not_taken_for_a_load(read):
    with pytest.raises(InputError, match=r"has no load.*grid\.weather"):
        read(layouts.pvwatts())


def test_a_weather_stations_record_is_refused_as_such(read):
    lines = stamped("%F %R,1,20", "time,ETR (W/m^2),Albedo,RHum", values=YEAR[:48])
    with pytest.raises(InputError, match="not irradiance or wind speed"):
        read(lines, "weather")


def test_rows_of_a_forecast_alone_are_read_with_a_warning(read):
    lines = [line for line in layouts.eia_api() if ",D," not in line and ",TI," not in line]
    assert 'of "Day-ahead demand forecast"' in said(read(lines[:200], "dispatch"), warnings=True)


def test_areas_are_chosen_by_name_or_else_the_total(read):
    lines = list(layouts.pjm())[: 1 + 4 * 200]
    whole = read(lines, "dispatch")
    assert (whole.load[0], "RTO is the total" in said(whole)) == (3 * YEAR[0], True)
    assert read(lines, "dispatch", column="AEPOPT:mw").load[0] == 0.75 * YEAR[0]
    with pytest.raises(InputError, match=r"each load_area: AEPAPT, AEPOPT and CE\. .*--column"):
        read([line for line in lines if "RTO" not in line], "dispatch")
    with pytest.raises(InputError, match=r'no series "AEPOP"\. Did you mean AEPOPT'):
        read(lines, "dispatch", column="AEPOP")


def test_zones_with_no_total_are_in_doubt(read):
    lines = [line.rpartition(",")[0] for line in layouts.ercot()]
    lines = [lines[0], *(f"{line}9" for line in lines[1:])]
    lines = [",".join(line.split(",")[:3]) for line in lines]
    with pytest.raises(InputError, match=r"COAST and EAST\. Name one with grid\.load_column"):
        read(lines)
    assert read(lines, column="east").load[0] == YEAR[0] / 4


def test_a_unit_that_is_not_electric_is_refused(read):
    lines = [line.replace("kWh", "therms") for line in list(layouts.green_button())[:400]]
    with pytest.raises(InputError, match="is in therms"):
        read(lines, "dispatch")


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: [f'# note {at}, with, commas and a " mark' for at in range(500)] + lines,
        lambda lines: ["Made on,2024-01-05", "2023,1", "", *lines, "Total,9", "Source: us"],
        lambda lines: ["time,load", ",(MW)", *lines[1:]],
        lambda lines: [f"# {lines[0]}", *lines[1:]],
        lambda lines: [*lines[:100], lines[0], *lines[100:]],
        lambda lines: [f",{line}," for line in lines],
        lambda lines: [line.replace(",", "\t") for line in lines],
        lambda lines: [lines[0], *lines[:0:-1]],
    ],
)
def test_what_surrounds_the_table_changes_nothing(read, change):
    hours = read(change(stamped("%Y-%m-%d %H:%M", values=YEAR[:400])), "dispatch")
    assert (hours.start, hours.load, hours.kw_per_unit) == (NEW_YEAR, YEAR[:400], 1_000)


def test_bare_numbers_are_a_year_of_hours_or_of_quarters(read):
    hours = read(f"{mw / 1e7:.6e}" for mw in YEAR)
    assert (hours.start, hours.kw_per_unit) == (None, None)
    assert hours.load == pytest.approx([mw / 1e7 for mw in YEAR])
    assert read(["kWh", *["0.25"] * 35_040]).load == [1] * 8_760
    with pytest.raises(InputError, match="8,759 rows of data and no dates"):
        read(map(str, YEAR[1:]))


@pytest.mark.parametrize(
    ("cell", "load", "other"), [("41.250", 41.25, "41250"), ('"41,250"', 41_250, "41.250")]
)
def test_three_digits_after_a_mark_are_read_with_a_warning(read, cell, load, other):
    hours = read(["load_mw", *[cell] * 8_760])
    assert (hours.load[0], f"it means {other}" in said(hours, warnings=True)) == (load, True)


def test_decimal_commas_are_told_from_two_columns(read):
    assert read(["Load, kW", *(f"{mw},5" for mw in YEAR)]).load[0] == YEAR[0] + 0.5
    assert read(f"{at},{mw}" for at, mw in enumerate(YEAR)).load == YEAR


def test_a_workbook_with_notes_and_a_sheet_for_each_zone(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the data"])
    for name, times in (("North", 1), ("South", 2)):
        sheet = book.create_sheet(name)
        sheet.append(["Date", "Time", "Load (MW)"])
        for at, mw in enumerate(YEAR[:200]):
            sheet.append([NEW_YEAR + timedelta(at // 24), time(at % 24), mw * times])
    book.save(tmp_path / "book.xlsx")
    with zipfile.ZipFile(tmp_path / "book.zip", "w") as archive:
        archive.write(tmp_path / "book.xlsx", "book.xlsx")
    hours = read(tmp_path / "book.zip", "dispatch", column="North")
    assert (hours.start, hours.load) == (NEW_YEAR, YEAR[:200])
    with pytest.raises(InputError, match="each sheet: North and South"):
        read(tmp_path / "book.xlsx", "dispatch")


def test_the_parts_of_a_year_are_joined_from_a_folder(read, tmp_path):
    header, *rows = stamped("%Y-%m-%dT%H:%M%z")
    (folder := tmp_path / "parts").mkdir()
    (folder / "b.csv").write_text("\n".join([header, *rows[:4_344]]))
    (folder / "a.csv.gz").write_bytes(gzip.compress("\n".join([header, *rows[4_344:]]).encode()))
    assert read(folder).load == YEAR
    assert read(folder / "b.csv").load == YEAR[:4_344]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (gzip.compress(b"1\n" * 600_000), "unpacked, is over the limit of 1 MB"),
        (gzip.compress(b"1\n" * 9_000)[:-9], "cannot be unpacked"),
        (b"PK\x03\x04 and no more", "cannot be unpacked"),
        (b"\xd0\xcf\x11\xe0 and no more", "cannot be read as a workbook"),
        (b"<html><body>Log in</body></html>", "no table of numbers"),
        (b"", "is empty"),
    ],
    ids=range(6),
)
def test_a_bad_download_is_refused(read, tmp_path, monkeypatch, content, words):
    monkeypatch.setattr(packed, "LARGEST_DATA_BYTES", 2**20)
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=words):
        read(tmp_path / "data")


def test_daily_rows_are_refused_as_such(read):
    lines = stamped("%Y-%m-%d", zone=UTC)
    with pytest.raises(InputError, match="rows 24 hours apart"):
        read([lines[0], *lines[1::24]])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("#,load_mw", "{at},{mw}"),
        ("hour,load_mw,2030,as_of", "{at},{mw},5,2024-01-05"),
        ("load_mw,sunrise,notes", "{mw},06:{time:%d},{note}"),
        ("date,hour,load_mw,min,period,timezone", "{time:%F,%H},{mw},-2.5,{weekday},local"),
        ("year,month,day,hour,load_mw", "1,{time:%m},{weekday},{time:%H},{mw}"),
    ],
)
def test_columns_that_only_look_like_times_are_passed_over(read, header, row):
    times = (NEW_YEAR + timedelta(hours=at) for at in range(8_760))
    rows = (
        row.format(at=at, time=when, mw=mw, weekday=when.isoweekday(), note="a;b" * (at % 3))
        for at, (when, mw) in enumerate(zip(times, YEAR, strict=True))
    )
    assert read([header, *rows], "weather").load == YEAR
