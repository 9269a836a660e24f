"""Other orders of service than the rule book's: brownout priorities and rolling blackouts."""

import numpy as np
import pytest

from city_sim import City, Household, InputError, Rule, load_scenario
from city_sim.results.report.render import report_page
from tests.helpers import assert_same_tables, bare, building, day, town

JANUARY = 1.1
SHOPS_FIRST = ["shops", "industry", "civic", "homes"]


def street(supply_kwh_day):
    """Ten houses of 30 kWh a day, and a shop of 200."""
    plant = building("coal_plant", output_kwh_day=supply_kwh_day * JANUARY)
    return bare(plant, building("house", count=10), building("shop", seats=10))


def houses(city):
    buildings = city.select("buildings")
    return buildings.where(buildings["kind"] == "house")


def test_a_rung_that_is_moved_up_is_served_first_and_the_report_follows(tmp_path):
    usual, city = street(320), street(320)
    city.set_ladder(SHOPS_FIRST)
    before, after = day(usual.run()), day(city.run())
    assert (before["dark_homes"], before["shops_kwh"]) == (0, pytest.approx(20 * JANUARY))
    assert (after["dark_homes"], after["shops_kwh"]) == (6, pytest.approx(200 * JANUARY))
    assert "industry last" in report_page(usual.results, {})._text
    assert "industry last" not in report_page(city.results, {})._text
    city.save(tmp_path / "run", report=False)
    assert day(City.resume(tmp_path / "run").run(1), "2027-02-01")["shops_kwh"] > 200


def test_the_highest_priority_is_lit_first_and_among_equals_the_oldest():
    city = street(3 * 30)
    city.set_priority(houses(city), [0, 0, 0, 0, 0, 0, 0, 1, 0, 2])
    city.run()
    assert houses(city)["dark_days"].tolist() == [0, 31, 31, 31, 31, 31, 31, 0, 31, 0]


def test_an_order_that_could_not_be_followed_is_refused():
    city = street(100)
    for rungs in (["homes"], "homes", [*SHOPS_FIRST, "homes"], None):
        with pytest.raises(InputError, match="each rung once"):
            city.set_ladder(rungs)
    with pytest.raises(InputError, match="not lit whole"):
        city.set_priority(city.select("buildings"), 1)


class Rota(Rule):
    """Each day another third of the homes goes to the back of the queue."""

    def daily(self, city):
        homes = city.select(Household)
        city.set_priority(homes, 1.0 * ((homes["building"] + city.today.day) % 3 > 0))


@pytest.mark.parametrize("resolution", ["daily", "hourly"])
def test_each_meter_follows_a_rolling_blackout_also_through_a_fork(resolution):
    keys = {"city.residents": 200, "city.power": "none", "grid.resolution": resolution}
    demand = day(town(200).run(1))
    supply = demand["civic_demand_kwh"] + 0.8 * demand["homes_demand_kwh"]
    keys |= {
        "buildings": [building("coal_plant", output_kwh_day=supply)],
        "utility.billing": "metered",
        "city.migration": False,
    }
    usual, city = (City(load_scenario("baseline", keys), rules=rules) for rules in ([], [Rota]))
    for _ in range(12):
        city.step()
    twin = city.fork()
    assert_same_tables(city.run(1), twin.run(1))  # and each close has audited every kWh
    usual.run(1)
    rolling, fixed = (each.frames.households["dark_hours"] for each in (city, usual))
    assert 0 < rolling.max() < 0.6 * fixed.max()
    homes = city.frames.households.filter(housing="housed")
    if resolution == "daily":
        lit_days = 31 - homes["dark_days"].to_numpy()
        assert np.allclose(homes["power_kwh"], 30 * JANUARY * lit_days)
