"""Rules that change what buildings draw and plants give."""

import pytest

from city_sim import (
    Household,
    Rule,
)
from tests.helpers import assert_same_tables, building, day, flow_usd
from tests.simulation.rules.examples import monthly, small


def test_less_draw_reaches_the_grid_and_the_bill():
    class Insulate(Rule):
        def start(self, city):
            buildings = city.select("buildings")
            city.set_draw(buildings.where(buildings["rung"] != "none"), 0.8)

    usual, insulated = small().run(1), small(Insulate).run(1)
    assert day(insulated)["demand_kwh"] == pytest.approx(0.8 * day(usual)["demand_kwh"])
    for payer in ("households", "companies"):
        was, now = (flow_usd(each, "power_bills", payer=payer)[0] for each in (usual, insulated))
        assert now == pytest.approx(0.8 * was, rel=1e-3)


@pytest.mark.parametrize(("on", "factor"), [(31, 0), (5, 0.5)])
def test_bills_follow_the_whole_months_draw_and_not_the_last_days(on, factor):
    class OneDay(Rule):
        def daily(self, city):
            buildings = city.select("buildings")
            today = factor if (city.today.month, city.today.day) == (1, on) else 1
            city.set_draw(buildings.where(buildings["rung"] != "none"), today)

    city = small(OneDay)
    for _ in range(10):
        city.step()
    usual, changed = small().run(2), city.fork().run(2)
    assert_same_tables(changed, city.run(2))
    for payer in ("households", "companies"):
        was, now = (flow_usd(each, "power_bills", payer=payer) for each in (usual, changed))
        assert now[0] == pytest.approx(was[0] * (30 + factor) / 31, rel=1e-3)
    february = (each.fifths_monthly["power_kwh"][-1] for each in (usual, changed))
    assert next(february) == pytest.approx(next(february))


def test_draw_that_a_load_file_overrides_is_warned_of(tmp_path):
    (tmp_path / "load.csv").write_text("load_kw\n" + "1000\n1100\n" * 4_380)
    file = {"grid__load": str(tmp_path / "load.csv"), "grid__load_level": "file"}
    halve = monthly(lambda c: c.set_draw(c.select(Household), 0.5))
    log = small(halve, grid__resolution="hourly", **file).run(2).log
    assert sum("set_draw changes only bills" in str(row) for row in log.rows()) == 1


def test_a_derated_plant_gives_less_from_that_day():
    class Drought(Rule):
        def daily(self, city):
            city.set_output(city.select("buildings"), 0.25 if city.today.day == 2 else 1)

    plant = [building("coal_plant", output_kwh_day=1_000)]
    city = small(Drought, city__residents=0, city__power="none", buildings=plant)
    assert city.run(1).grid_daily["supply_kwh"][:3].to_list() == [1_000, 250, 1_000]
