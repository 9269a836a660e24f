from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from city_sim import InputError
from tests.files.hourly.layouts import HOUR, YEAR, hours, said, stamped, utc

NEW_YEAR = datetime(2023, 1, 1)
CST = timezone(-6 * HOUR)
FORTNIGHT = YEAR[: 14 * 24]


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("time", "%d/%m/%y %H:%M"),
        ("time", "%m-%d-%Y %I %p"),
        ("", "%a, %d %b %Y %H:%M:%S"),
        ("when", '"%B %d, %Y %I:%M%p"'),
        ("time", "%d-%b-%y %H.%M"),
        ("time", "%Y%m%d:%H10"),
        ("timestamp", "%Y%m%d%H"),
        ("time", "%Y-%m-%dT%H:%M:%S.000%z"),
        ("time", '"%m/%d/%Y %I %p, Central Time"'),
        ("Year,Month,Day,Hour,Minute", "%Y,%m,%d,%H,30"),
        ("date,hour", "%Y%m%d,%H"),
        ("day,period", "%d.%m.%Y,%H:00-%H:59"),
    ],
)
def test_times_as_they_are_written(read, header, form):
    form = f'"{form}"' if form.startswith("%a") else form
    found = read(stamped(form, f"{header},load_mw", values=FORTNIGHT), "dispatch")
    assert (found.start, found.load) == (NEW_YEAR, FORTNIGHT)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("unix time", lambda start: int(start.timestamp())),
        ("date", lambda start: 44_927 + (start.replace(tzinfo=None) - NEW_YEAR) / timedelta(1)),
        ("time", lambda start: start.replace(tzinfo=None) - timedelta(milliseconds=3)),
        ("Date,HE", lambda start: f"{start:%F},{start.hour + 1}"),
        ("Date,Hour", lambda start: f"{start:%F},{start.hour + 1}"),
        ("Date,Hour", lambda start: f"{start:%F},{start.hour + 1}.0"),
        ("Date,Time", lambda start: f"{start:%F},{start.hour + 1}00"),
        ("Date,Time", lambda start: f"{start:%F},{start + HOUR:%R}"),
        ("Year,Month,Day,Hour,Minute", lambda start: f"{start:%Y,%b,%d},{start.hour + 1},60"),
        ("Interval End", lambda start: f"{start + HOUR:%F %R}"),
    ],
)
def test_counts_and_ends_of_hours(read, header, cell):
    lines = [f"{header},load_mw", *(f"{cell(at)},{mw}" for at, _, mw in hours(values=FORTNIGHT))]
    found = read(lines, "dispatch", time_zone="America/Chicago")
    assert (found.start, found.load) == (NEW_YEAR, FORTNIGHT)


@pytest.mark.parametrize(("column", "times"), [("load_kw", 1), ("load_kwh", 2)])
def test_power_is_averaged_and_energy_summed(read, column, times):
    rows = (
        f"{start:%F},{start.hour * 2 + start.minute // 30 + 1},{mw + (1 if start.minute else -1)}"
        for start, _, mw in hours(values=FORTNIGHT, parts=2)
    )
    found = read([f"date,settlement_period,{column}", *rows], "dispatch")
    assert (found.start, found.load) == (NEW_YEAR, [mw * times for mw in FORTNIGHT])


@pytest.mark.parametrize("zone", ["America/Chicago", "Australia/Sydney", "America/Santiago"])
def test_summer_time_is_taken_out_whether_or_not_the_zone_is_given(read, zone):
    lines = stamped("%F %R", zone=ZoneInfo(zone))
    summer = ZoneInfo(zone).dst(NEW_YEAR)
    for choices in ({}, {"time_zone": zone}):
        found = read(lines, "dispatch", **choices)
        assert (found.start, found.load) == (NEW_YEAR - summer, YEAR)


def test_a_file_in_standard_time_is_left_so(read):
    assert read(stamped("%F %R", zone=CST), time_zone="America/Chicago").load == YEAR


def test_a_summer_alone_is_taken_to_be_in_the_towns_summer_time(read):
    header, *rows = stamped("%F %R")
    found = read([header, *rows[4_343:4_700]], "dispatch", time_zone="America/Chicago")
    assert (rows[4_343][:16], found.start) == ("2023-07-01 00:00", datetime(2023, 6, 30, 23))


def test_ends_by_the_clock_skip_another_hour_than_starts_do(read):
    lines = ["Local Time at End of Hour,load_mw", *(f"{end:%F %R},{mw}" for _, end, mw in hours())]
    assert read(lines).load == YEAR
    assert read(lines[:4_000], "dispatch").load == YEAR[:3_999]


def test_utc_alone_is_not_taken_for_a_towns_time(read):
    lines = ["time_utc,load_mw", *(f"{utc(start):%F %R},{mw}" for start, _, mw in hours())]
    with pytest.raises(InputError, match=r"in UTC, and no local time\. Set grid\.time_zone"):
        read(lines)
    assert "Set grid.time_zone" in said(read(lines, "weather"), warnings=True)
    assert read(lines, time_zone="America/Chicago").load == YEAR
    assert read(lines, time_zone="UTC-5").load == YEAR[-1:] + YEAR[:-1]
    lines[0] = "time,load_mw"
    assert read(lines, time_zone="Central", file_time_zone="UTC").load == YEAR


def test_a_day_that_looks_shifted_gets_a_warning(read):
    evening = [
        (900, 1_000, 1_200)[(at % 24 > 4) + (at % 24 == 19)] - (at % 24 == 3) for at in range(8_760)
    ]
    lines = ["time,load_mw", *(f"{utc(at):%F %R},{mw}" for at, _, mw in hours(values=evening))]
    assert "lowest at 09:00 and highest at 01:00" in said(read(lines), warnings=True)


def test_a_year_is_chosen_from_several(read):
    values = [*YEAR, *(mw + 1 for mw in YEAR + YEAR[:24]), *YEAR[:50]]
    lines = stamped("%F %R", zone=UTC, values=values)
    first = read(lines, "dispatch")
    assert (first.load, "2023, is used" in said(first, True), "--year" in said(first)) == (
        YEAR,
        True,
        True,
    )
    assert read(lines, "dispatch", year=2024).load == values[8_760:-50]
    assert read(lines).load == values[:-2]
    with pytest.raises(InputError, match=r"not hold all of 2025.*all of 2023, 2024"):
        read(lines, year=2025)


def test_an_unknown_zone_is_named(read):
    lines = stamped("%F %R XYZT", values=FORTNIGHT)
    with pytest.raises(InputError, match=r'line 2, time: "XYZT" is no known .*--file-time-zone'):
        read(lines, "dispatch")
    with pytest.raises(InputError, match=r"--time-zone: .* Did you mean America/Chicago"):
        read(lines, "dispatch", time_zone="Chicago")
