"""Generated years against the statistics of Path to Zero's data."""

import numpy as np
import pytest

from city_sim.dispatch.profiles import generate_profiles

# Standard deviation; autocorrelation at 1 and 24 hours; worst and best week; mean by quarter.
FIGURES = {
    "solar_pv": (0.33, (0.94, 0.93), (0.16, 0.35), (0.25, 0.30, 0.26, 0.20)),
    "onshore_wind": (0.30, (0.96, 0.38), (0.18, 0.74), (0.60, 0.49, 0.34, 0.45)),
    "offshore_wind": (0.38, (0.95, 0.22), (0.08, 0.80), (0.61, 0.50, 0.32, 0.60)),
}


@pytest.fixture(scope="module")
def years():
    return [generate_profiles(seed, 2030) for seed in range(12)]


@pytest.mark.parametrize("name", FIGURES)
def test_sun_and_wind_have_the_datas_statistics(years, name):
    deviation, memory, extreme_weeks, quarters = FIGURES[name]
    hourly = np.array([each.availability[name] for each in years])
    assert 0 <= hourly.min() < hourly.max() <= 1
    assert hourly.reshape(12, 4, -1).mean(axis=2) == pytest.approx(
        np.tile(quarters, (12, 1)), abs=0.005
    )
    assert hourly.std() == pytest.approx(deviation, abs=0.015)
    lagged = [np.corrcoef(hourly[:, k:].ravel(), hourly[:, :-k].ravel())[0, 1] for k in (1, 24)]
    assert lagged == pytest.approx(memory, abs=0.04)
    weeks = hourly[:, :8_736].reshape(12, 52, -1).mean(axis=2)
    assert (weeks.min(axis=1).mean(), weeks.max(axis=1).mean()) == pytest.approx(
        extreme_weeks, abs=0.08
    )


def test_the_winds_blow_together_and_the_sun_sets(years):
    winds = [
        np.concatenate([y.availability[f"{at}shore_wind"] for y in years]) for at in ("on", "off")
    ]
    assert np.corrcoef(winds)[0, 1] == pytest.approx(0.57, abs=0.04)
    rooftops = years[0].availability["distributed_solar"]
    assert rooftops.mean() == pytest.approx(0.18, abs=0.003)
    assert not rooftops.reshape(-1, 24)[:, [0, 1, 2, 3, 21, 22, 23]].any()


def test_load_has_the_datas_range_and_peaks_on_winter_evenings(years):
    for each in years:
        gw = 50.4 * each.load_shape
        assert (gw.max(), gw.mean(), gw.min()) == pytest.approx((100, 50.4, 25.2), abs=0.1)
        assert 17 <= gw[: 31 * 24].reshape(-1, 24).mean(axis=0).argmax() <= 20


def test_a_seed_and_a_calendar_year_fix_the_hours(years):
    assert (generate_profiles(0, 2030).load_shape == years[0].load_shape).all()
    assert (years[1].load_shape != years[0].load_shape).any()
    assert [len(generate_profiles(2**62, year).load_shape) for year in (2031, 2032)] == [8760, 8784]
