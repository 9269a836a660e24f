"""Which sectors export, the latitude and the batteries' efficiency are a scenario's to set."""

import polars as pl
import pytest

from tests.helpers import assert_books_balance, bare, building, day, flow_usd, sector, town


def test_a_trade_that_sells_outside_leaves_its_local_custom_to_go_there():
    usual, away = (town(params__economy__sells_outside_by_sector__G=each).run(1) for each in (0, 1))
    gained = flow_usd(away, "export_sales")[0] - flow_usd(usual, "export_sales")[0]
    assert gained == pytest.approx(sector(away, "G", "revenue_usd")[0])
    assert flow_usd(away, "unmet_demand")[0] > flow_usd(usual, "unmet_demand")[0] + gained / 2
    assert_books_balance(away)


@pytest.mark.parametrize(("latitude", "sunny_hours"), [(0, 12), (60, 6)])
def test_the_latitude_sets_the_length_of_a_winters_day(latitude, sunny_hours):
    # At 60 degrees in early January, cos(half the day) = tan 60 × tan 23, which gives 5.7 hours.
    plants = building("solar_farm"), building("house")
    city = bare(*plants, grid__resolution="hourly", params__hourly__latitude_degrees=latitude)
    assert city.run().grid_hourly.head(24).filter(pl.col("solar_kwh") > 0).height == sunny_hours


def test_a_battery_loses_its_share_each_way():
    plants = building("solar_farm"), building("battery", power_kw=1_000, stores_kwh=100)
    settings = {"grid__resolution": "hourly", "params__hourly__battery_efficiency": 0.5}
    assert day(bare(*plants, **settings).run())["charging_kwh"] == pytest.approx(200)
