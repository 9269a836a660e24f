from datetime import UTC

import pytest

from city_sim import InputError
from tests.files.hourly.layouts import YEAR, hours, said, stamped

SPRING = YEAR[:2_400]


def with_cells(cells, values=SPRING):
    return stamped("%F %R", zone=UTC, values=[cells.get(at, mw) for at, mw in enumerate(values)])


def test_a_short_gap_is_bridged_and_a_long_one_takes_the_days_on_each_side(read):
    lines = with_cells({100: "", 101: "n/e", 2_000: -5})
    del lines[501:511]
    found = read(lines)
    third = (YEAR[102] - YEAR[99]) / 3
    assert found.load[100:102] == pytest.approx([YEAR[99] + third, YEAR[102] - third])
    assert found.load[505] == (YEAR[481] + YEAR[529]) / 2
    held = sum(SPRING) - sum(YEAR[at] for at in (100, 101, 2_000, *range(500, 510)))
    assert f"total is {held:,} MWh" in said(found)
    for words in ("13 hours, in 3 gaps", f"adds {sum(found.load) - held:,.0f} MWh", "-5 on line"):
        assert words in said(found, warnings=True)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (dict.fromkeys(range(24, 193), "-"), "gap of 169 hours from 2023-01-02 00:00"),
        (dict.fromkeys(range(1, 2_000, 8), ""), "lacks 250 of its 2,400 hours"),
        (dict.fromkeys(range(12, 8_760, 24), -2), "line 14, load_mw: -2 is not from 0"),
    ],
)
def test_too_much_to_mend_is_refused(read, cells, words):
    with pytest.raises(InputError, match=words):
        read(with_cells(cells))


def test_a_spike_is_filled_for_a_town_and_kept_in_a_dispatch(read):
    lines = with_cells({700: 9_000, 900: 0})
    town, dispatch = read(lines), read(lines, "dispatch")
    assert [town.load[at] for at in (700, 900)] == [
        (YEAR[at - 1] + YEAR[at + 1]) / 2 for at in (700, 900)
    ]
    assert (dispatch.load[700], dispatch.load[900]) == (9_000, 0)
    for found in (town, dispatch):
        assert "9,000 MW at 2023-01-30 04:00" in said(found, warnings=True)
    assert read(lines, spikes="keep").load == dispatch.load
    assert read(lines, "dispatch", spikes="fill").load == town.load


def test_a_lone_peak_is_reported_and_filled_only_if_asked(read):
    lines = with_cells({700: 2_200})
    kept = read(lines)
    assert kept.load[700] == 2_200
    assert "2,200 MW at 2023-01-30 04:00, is a lone hour" in said(kept, warnings=True)
    assert read(lines, spikes="fill").load[700] == (YEAR[699] + YEAR[701]) / 2


def test_a_blackout_and_a_homes_own_peak_are_left_alone(read):
    blackout = {at: YEAR[at] * 0.3 for at in range(1_000, 1_060)}
    assert said(read(with_cells(blackout)), warnings=True) == ""
    home = [(1, 3, 1, 2)[at % 4] for at in range(2_400)]
    assert read(with_cells({500: 12}, home)).load[500] == 12


def test_a_row_given_twice_counts_once(read):
    lines = with_cells({})
    found = read([*lines, *lines[1:25]])
    assert (found.load, "24 rows given twice" in said(found, warnings=True)) == (SPRING, True)


def test_an_hour_with_a_quarter_missing_is_not_a_quarter_short(read):
    rows = [f"{start:%F %R},0.25" for start, _, _ in hours(values=YEAR[:200], parts=4)]
    del rows[41]
    found = read(["time,usage (kWh)", *rows], "dispatch")
    assert found.load == pytest.approx([1] * 200)
    assert "total is 199.75 kWh" in said(found)
    assert "In 1 hour some steps are missing" in said(found, warnings=True)
