"""The short cuts that keep many orders and buildings quick, against the plain way."""

import numpy as np
import pytest

from city_sim.state.land import Land
from tests.helpers import bare, building, event


def order(name, usd, on="2027-01-10"):
    return event(on, "build", building=building("house", name=name, cost_usd=usd, build_months=0))


def test_money_that_comes_in_goes_to_the_earliest_order_that_it_covers():
    events = [
        order("dear", 900),
        order("early", 100),
        event("2027-01-10", "bond", amount_usd=150),
        order("late", 100),
        order("cheap", 50),
        event("2027-01-20", "bond", amount_usd=950),
    ]
    built = bare(events=events, city__treasury_usd=0).run().buildings
    days = built.select("name", built["works_from"].dt.day()).rows()
    assert days == [("early", 10), ("cheap", 10), ("dear", 21)]


@pytest.mark.parametrize("radius", [1, 12.5, 80, 100_000])
def test_smoke_is_the_sum_over_every_chimney(radius):
    city = bare(
        building("coal_plant", count=40, output_kwh_day=100),
        building("coal_plant", at=[2_000, 30], output_kwh_day=100),
        building("house", count=1_500),
        params__energy__coal_pollution_radius_tiles=radius,
    )
    rows = city.run().buildings
    x, y = ((rows[at] + rows[size] / 2).to_numpy() for at, size in (("x", "width"), ("y", "depth")))
    is_plant = (rows["kind"] == "coal_plant").to_numpy()
    apart = np.hypot(x[:, None] - x[is_plant], y[:, None] - y[is_plant])
    burned_kwh = city.results.grid_daily["coal_kwh"].sum() / 41
    strength = burned_kwh / city._town.params.coal_full_dispatch_kwh_month
    expected = (1 - apart / radius).clip(0).sum(axis=1) * strength
    assert rows["pollution"].to_numpy() == pytest.approx(expected)


def test_a_search_for_land_that_goes_on_finds_what_a_fresh_one_would():
    going_on, fresh, luck = Land([6, 4]), Land([6, 4]), np.random.default_rng(1)
    for _ in range(200):
        size, count = luck.choice([2, 9, 15], 2), int(luck.integers(1, 4))
        near, corner = (0.0, luck.choice([0.0, 50.0])), luck.integers(0, 200, 2)
        fresh.taken = fresh.taken.copy()  # as after a restore
        assert (going_on.place(size, count, near) == fresh.place(size, count, near)).all()
        for land in (going_on, fresh):
            land.reserve(corner, size)
