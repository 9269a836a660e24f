"""Files that leave their clock, their unit or their areas to be worked out."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from city_sim import InputError
from tests.files.hourly.layouts import CHICAGO, HOUR, YEAR, hours, said, us

WEEK = YEAR[: 7 * 24]
JULY = datetime(2023, 7, 3)


def july(zone):
    """From the wall clock's midnight: one hour, and then a week of standard time."""
    first = (JULY - datetime(2023, 1, 1, tzinfo=zone).utcoffset()).replace(tzinfo=UTC)
    return [
        ((first + at * HOUR).astimezone(zone), mw) for at, mw in enumerate([WEEK[-1], *WEEK], -1)
    ]


def test_cet_in_a_header_keeps_summer_time(read):
    rows = (f"{at:%d.%m.%Y %R},{mw}" for at, mw in july(ZoneInfo("Europe/Berlin")))
    found = read(["Time (CET),Actual Total Load [MW]", *rows])
    assert (found.start, found.load) == (JULY, WEEK)


def test_a_column_of_zones_may_have_a_longer_name(read):
    rows = (f"{at:%F %R},{mw},US/Central" for at, mw in july(CHICAGO))
    found = read(["interval_start,load_kw,interval_timezone", *rows])
    assert (found.start, found.load) == (JULY, WEEK)


def test_one_summer_in_no_zone_is_not_called_standard_time(read):
    lines = ["time,load_mw", *(f"{at:%F %R},{mw}" for at, mw in july(CHICAGO))]
    assert "may show summer time. Set grid.time_zone" in said(read(lines))
    assert read(lines, time_zone="Central").load == WEEK


def test_entsoes_file_library_is_in_utc(read):
    rows = (
        f"{at.astimezone(UTC):%F %T}.000\tFR\t{mw}" for at, mw in july(ZoneInfo("Europe/Paris"))
    )
    found = read(["DateTime\tMapCode\tTotalLoadValue", *rows], time_zone="Europe/Paris")
    assert (found.start, found.load, found.kw_per_unit) == (JULY, WEEK, 1_000)


def test_a_zone_that_overrules_the_files_is_warned_of(read):
    lines = ["time (UTC),load_mw", *(f"{at:%F %R},{mw}" for at, _, mw in hours(values=WEEK))]
    overruled = read(lines, file_time_zone="Central")
    assert "says that its times are in UTC" in said(overruled, warnings=True)
    assert said(read(lines, file_time_zone="UTC", time_zone="UTC"), warnings=True) == ""


def test_areas_in_different_zones_are_told_apart(read):
    rows = (
        f"{area},{us((at + HOUR).astimezone(zone))},{us((at + HOUR).astimezone(UTC))},{mw}"
        for area, zone in (("CISO", ZoneInfo("America/Los_Angeles")), ("ERCO", CHICAGO))
        for at, _, mw in hours(zone, WEEK)
    )
    header = "Balancing Authority,Local Time at End of Hour,UTC Time at End of Hour,Demand (MW)"
    with pytest.raises(InputError, match="a series for each Balancing Authority: CISO and ERCO"):
        read([header, *rows])


def test_an_area_may_be_numbered(read):
    rows = (
        f"{at:%F %R},{area},{mw + area - 4001}"
        for area in (4001, 4002)
        for at, _, mw in hours(values=WEEK)
    )
    assert read(["time,Sub-Region,Demand (MW)", *rows], column="4001").load == WEEK


@pytest.mark.parametrize(
    ("header", "kw"), [("Energy Consumption time Period Start", 4), ("time", 1)]
)
def test_quarter_hours_with_no_unit_are_known_as_energy_or_said_to_be_averaged(read, header, kw):
    rows = (f"{JULY + at * HOUR / 4:%F %R},1" for at in range(4 * 48))
    found = read([f"{header},Delivered", *rows])
    assert found.load == [kw] * 48
    assert ("averaged to hours" in said(found)) == (kw == 1)


def test_a_workbook_is_limited_by_its_furthest_filled_cell(read, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "load.xlsx"
    for row in [("time", "load_mw"), *((JULY + at * HOUR, mw) for at, mw in enumerate(WEEK))]:
        book.active.append(row)
    book.active["XFD2000"].number_format = "0.0"
    book.save(path)
    assert read(path).load == WEEK
    book.active["XFD2000"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match=r"20,000,000 cells.*column XFD and row 2,000"):
        read(path)
