"""Weeks small enough to work out on paper."""

import math
from statistics import NormalDist

import numpy as np
import pytest

from city_sim import InputError
from city_sim.dispatch import storage
from city_sim.dispatch.estimate import Estimator, estimate
from city_sim.dispatch.exact import CleanTarget
from city_sim.dispatch.odds import chances_within
from city_sim.dispatch.resources import STANDARD_RESOURCES
from city_sim.dispatch.year import OutageWeeks
from city_sim.planning import Resource, Year, dispatch

FLAT = np.full(168, 1_000.0)
DAYLIGHT = np.tile(np.repeat([0.0, 1.0], 12), 7)
COAL_AND_HYDROGEN = (Resource("coal", 20, emitting=True), Resource("hydrogen", 100))


def test_a_battery_moves_four_hours_of_sun_into_each_night():
    year, gw = Year(FLAT, {"solar_pv": DAYLIGHT}), {"solar_pv": 3, "battery": 1, "natural_gas": 2}
    done = dispatch(year, gw)
    out, into = 4_000 * 0.92, 4_000 / 0.92
    assert done.emitting_mwh == pytest.approx(7 * (12_000 - out))
    assert done.cost_usd == pytest.approx(
        7 * ((12_000 - out) * 41.15 + (12_000 + into) * 0.1 + out * 0.15)
    )
    share = 100 * (12_000 + into) / (24_000 + into - out)
    assert done.clean_share_pct == pytest.approx(share)
    assert estimate(year, gw) == pytest.approx((100, share), abs=1e-3)


def test_a_ramp_also_joins_a_weeks_last_hour_to_its_first():
    load = FLAT.copy()
    load[-1] = 0
    done = dispatch(Year(load), {"natural_gas": 1})
    assert done.unserved_mw[[0, -2]] == pytest.approx([500, 500])
    assert done.unserved_mwh == pytest.approx(1_000)


def test_too_much_must_run_output_is_spilled_and_the_wind_stays_off():
    done = dispatch(Year(FLAT), {"nuclear": 3, "onshore_wind": 1, "battery": 1})
    assert (done.spilled_mwh, done.cost_usd) == pytest.approx((168 * 500, 168 * 1_500 * 10.43))
    assert (done.reliability_pct, done.clean_share_pct) == (100, 100)
    assert not done.output_mw["onshore_wind"].any()


def test_a_slow_plant_may_go_below_its_minimum_to_meet_a_dip_in_availability():
    available = np.ones(168)
    available[10] = 0
    done = dispatch(Year(FLAT, {"nuclear": available}), {"nuclear": 1})
    assert done.output_mw["nuclear"][8:13] == pytest.approx([400, 200, 0, 200, 400])


@pytest.mark.parametrize(
    ("penalty", "clean_pct", "usd_per_mwh"), [(50, 0, 20 + 0.6 * 50), (200, 60, 0.4 * 20 + 60)]
)
def test_a_target_is_just_met_if_the_penalty_is_dearer(penalty, clean_pct, usd_per_mwh):
    year = Year(FLAT, {}, COAL_AND_HYDROGEN)
    done = dispatch(year, {"coal": 1, "hydrogen": 1}, CleanTarget(60, penalty))
    assert (done.clean_share_pct, done.cost_usd) == pytest.approx(
        (clean_pct, 168_000 * usd_per_mwh)
    )


def test_the_estimate_follows_the_merit_order_and_minimum_output():
    year, gw = Year(FLAT, {}, COAL_AND_HYDROGEN), np.array([0.75, 1])
    assert Estimator(year, year.names).percentages(gw) == pytest.approx((100, 25))
    assert Estimator(year, year.names, surcharge=200).percentages(gw) == pytest.approx((100, 100))
    forced = Year(FLAT, {}, (Resource("coal", 20, 0.4, emitting=True), Resource("wind")))
    assert estimate(forced, {"coal": 1, "wind": 2}) == pytest.approx((100, 60))


def test_nothing_installed_serves_nothing_and_is_not_clean():
    done = dispatch(Year(FLAT), {})
    assert (done.reliability_pct, done.clean_share_pct, done.cost_usd) == pytest.approx(
        (0, 0, 168e7)
    )


def test_an_outage_sets_the_worst_week_and_the_margin():
    year = Year(np.full(8_760, 1_000.0)).with_outage(OutageWeeks(49, ("natural_gas",)))
    done = dispatch(year, {"natural_gas": 1.5})
    assert done.unserved_mwh == pytest.approx(
        250 * (4 * 168 + 24)
    )  # the last week has the spare day
    assert (done.worst_week, done.reserve_margin_pct) == (52, pytest.approx(-25))


def test_a_village_gives_a_countrys_percentages():
    load = 1_000 + 600 * np.sin(np.arange(168) / 3)
    gw = {"nuclear": 0.8, "battery": 0.2, "natural_gas": 0.3, "solar_pv": 0.5}
    large = dispatch(Year(load, {"solar_pv": DAYLIGHT}), gw)
    small = dispatch(Year(load / 1e6, {"solar_pv": DAYLIGHT}), {k: v / 1e6 for k, v in gw.items()})
    assert 90 < large.reliability_pct < 100
    assert small.cost_usd * 1e6 == pytest.approx(large.cost_usd, rel=1e-9)
    assert small.reliability_pct == pytest.approx(large.reliability_pct, abs=1e-7)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: dispatch(Year(FLAT), {"solar": 1}), "Did you mean solar_pv"),
        (lambda: dispatch(Year(FLAT), {"battery": -1}), "battery is -1 GW"),
        (lambda: dispatch(Year(FLAT), {"battery": math.nan}), "battery is nan GW"),
        (lambda: dispatch(Year(FLAT), {}, CleanTarget(60, 10_000)), "below the cost of lost load"),
        (lambda: Year(FLAT[:100]), "at least 168 hours"),
        (lambda: Year(FLAT * math.nan), "Load must be"),
        (lambda: Year(FLAT, {"solar_pv": FLAT}), "share from 0 to 1"),
        (lambda: Resource("tank", storage_hours=4, emitting=True), "a store cannot emit"),
    ],
)
def test_nonsense_is_refused(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


def test_the_storage_rules():
    store = storage.store_record(STANDARD_RESOURCES["battery"], 10)
    assert [storage.most_charge(store, level) for level in (0.0, 35.4)] == pytest.approx([10, 5])
    assert [storage.most_discharge(store, level, 0.5) for level in (40.0, 2.0)] == pytest.approx(
        [5, 1.84]
    )
    assert [storage.level_change(store, out) for out in (-10.0, 9.2)] == pytest.approx([9.2, -10])


def test_the_chance_of_keeping_within_a_limit_is_the_normal_distributions():
    deviations = np.array([-1.0, 0.0, 1.0, 2.0])
    rising, falling = (0.5 + 0.1 * deviations) ** 2, (0.5 - 0.1 * deviations) ** 2
    crossings = np.array([-2.0, 0.5, 3.0])
    shares = np.column_stack([rising, falling, np.zeros(4)])
    found = chances_within(shares, deviations, (0.5 + 0.1 * crossings) ** 2)
    assert found == pytest.approx(np.array([[p, p, 1] for p in map(NormalDist().cdf, crossings)]))


def test_a_store_without_hours_is_pointed_out():
    with pytest.warns(UserWarning, match="tank has no storage_hours, so it runs as a generator"):
        Resource("tank", charge_efficiency=0.8)
