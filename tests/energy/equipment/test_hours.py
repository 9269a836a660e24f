"""One site's day, against sums worked by hand. Its battery loses a tenth each way."""

import numpy as np
import pytest

from city_sim.core.names import RUNG_COUNT, USE_COUNT, Rung, Use
from city_sim.core.tables import new_rows
from city_sim.energy.equipment.hours import (
    MAY_CHARGE,
    MAY_DISCHARGE,
    ONE_PRICE,
    SITE,
    Flow,
    simulate_hours,
)
from city_sim.energy.equipment.lit_day import plain_roofs, simulate_plain_roofs
from city_sim.energy.equipment.prices import battery_plan
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.tariffs.tariff import Tariff
from city_sim.state.world import record_of

FILE = rule_files()["OwnEquipment"]
OWN = {"battery_round_trip": 0.81, "battery_kw_per_kwh": 0.5, "battery_charging_hours": 5}
TERMS = record_of("OwnEquipment", FILE.defaults | OWN)
SUN = np.array([0] * 10 + [0.5] * 4 + [0] * 10, float)
LOADS = np.ones((24, RUNG_COUNT, USE_COUNT))


def site(load_kw, car_kw=0, **sizes):
    sites, draws = new_rows(SITE, 1), np.zeros((1, USE_COUNT))
    sites["rung"], draws[0, Use.EVERYDAY], draws[0, Use.CAR_CHARGING] = Rung.HOMES, load_kw, car_kw
    for name, size in sizes.items():
        sites[name] = size
    return sites, draws, np.ones((1, 1))


def live(who, stored=0.0, served=1.0, plan=ONE_PRICE):
    """Its flows that are not 0, its meter's hours, and what its battery ends with."""
    stored, flows = np.array([float(stored)]), np.zeros((1, len(Flow)))
    when = np.full((1, 24), served, float), LOADS, SUN, np.full(24, plan)
    meter = simulate_hours(*who, np.zeros(1, np.int64), *when, stored, flows, TERMS)[2, 0]
    found = {flow.name.lower(): flows[0, flow] for flow in Flow if abs(flows[0, flow]) > 1e-12}
    return found, meter, stored[0]


def test_panels_meet_the_load_first_and_export_the_rest():
    flows, meter, _ = live(site(1, solar_kw=6))
    assert flows == {"made": 12, "saved": 4, "exported": 8}
    assert meter.tolist() == [1] * 10 + [-2] * 4 + [1] * 10


def test_the_quick_day_agrees():
    sites, draws, _ = site(1, solar_kw=6)
    flows = np.zeros((1, len(Flow)))
    by_rung = simulate_plain_roofs(*plain_roofs(sites, draws, np.ones(1)), LOADS, SUN, flows)
    own, offered = by_rung[:, :, Rung.HOMES]
    assert flows[0, [Flow.MADE, Flow.SAVED, Flow.EXPORTED]].tolist() == [12, 4, 8]
    assert (own.tolist(), offered.tolist()) == ([*SUN * 2], [*SUN * 4])


def test_a_battery_moves_spare_sun_to_the_evening_and_keeps_its_reserve():
    flows, meter, left = live(site(1, solar_kw=6, battery_kwh=10), stored=2)
    given = 8 * 0.81
    expected = {"made": 12, "charged": 8, "discharged": given, "saved": 4 + given}
    assert flows == pytest.approx(expected)
    assert meter == pytest.approx([1] * 10 + [0] * 10 + [0.52] + [1] * 3)
    assert left == pytest.approx(2)


def test_without_panels_it_buys_cheap_hours_for_dear_ones():
    plan = [MAY_CHARGE] * 6 + [0] * 11 + [MAY_DISCHARGE] * 4 + [0] * 3
    flows, meter, left = live(site(1, battery_kwh=10), stored=6, plan=plan)
    assert meter == pytest.approx([3, 3, 1 + 0.4 / 0.9] + [1] * 14 + [0] * 4 + [1] * 3)
    assert flows["saved"] == pytest.approx(4 - 4 / 0.9)
    assert left == pytest.approx(10 - 4 / 0.9)


def test_at_one_price_and_without_panels_it_waits_for_an_outage():
    assert live(site(1, battery_kwh=10), stored=10)[0] == {}


def test_it_keeps_a_home_lit_until_it_is_empty_and_lets_the_car_wait():
    flows, meter, left = live(site(2, car_kw=1, battery_kwh=10), stored=10, served=0)
    expected = {"discharged": 9, "ridden": 9, "lacked": 63, "cut_off_hours": 24, "dark_hours": 19.5}
    assert flows == pytest.approx(expected)
    assert (left, meter.any()) == (pytest.approx(0), False)


def test_in_an_outage_panels_work_only_with_a_battery():
    assert live(site(1, solar_kw=6), served=0)[0].keys() == {
        "lacked",
        "cut_off_hours",
        "dark_hours",
    }
    flows = live(site(1, solar_kw=6, battery_kwh=10), served=0)[0]
    assert (flows["made"], flows["ridden"]) == pytest.approx((12, 4 + 8 * 0.81))


def test_a_generator_makes_up_a_brownout_as_far_as_its_size_allows():
    flows, meter, _ = live(site(10, generator_kw=4), served=0.25)
    assert flows == {"generated": 96, "ridden": 96, "lacked": 84}
    assert meter.sum() == 60


@pytest.mark.parametrize(("peak_usd", "is_worth_it"), [(0.124, True), (0.123, False)])
def test_a_battery_trades_only_where_the_gap_repays_its_loss(peak_usd, is_worth_it):
    peak = {"from_hour": 17, "to_hour": 21, "days": "weekdays", "usd_per_kwh": peak_usd}
    plan = battery_plan(Tariff(usd_per_kwh=0.1, periods=[peak]), 0.81)[0].tolist()
    weekday = [MAY_CHARGE] * 17 + [MAY_DISCHARGE] * 4 + [MAY_CHARGE] * 3
    assert plan == (weekday if is_worth_it else [ONE_PRICE] * 24) + [ONE_PRICE] * 24
