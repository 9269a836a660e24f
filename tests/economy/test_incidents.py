"""An incident's first month, against the same month without it."""

import pytest

from tests.helpers import event, flow_usd, sector, town


@pytest.fixture(scope="module")
def calm():
    return town(10_000).run(4)


def with_incident(kind, on="2027-02-01"):
    return town(10_000, events=[event(on, kind, months=1)]).run(4)


@pytest.fixture(scope="module")
def oil():
    return with_incident("oil_crisis")


def price(results, letter):
    return sector(results, letter, "revenue_usd") / sector(results, letter, "sold_units")


@pytest.mark.parametrize(
    ("purpose", "multiplier"),
    [("petrol", 3), ("bus_diesel", 3), ("groceries", 1.12), ("clothes", 1.12)],
)
def test_oil_raises_prices_until_it_ends(calm, oil, purpose, multiplier):
    ratios = [
        dear / usual
        for dear, usual in zip(flow_usd(oil, purpose), flow_usd(calm, purpose), strict=True)
    ]
    assert ratios[:3] == pytest.approx([1, multiplier, 1], rel=0.02)


@pytest.mark.parametrize(("letters", "multiplier"), [("AC", 0.8), ("FGI", 0.85), ("JKLNR", 1)])
def test_oil_cuts_revenue_by_sector_until_it_ends(calm, oil, letters, multiplier):
    for letter in letters:
        ratios = price(oil, letter) / price(calm, letter)
        assert ratios[:2] == pytest.approx([1, multiplier], rel=1e-6)
        assert ratios[2] == pytest.approx(1, rel=0.01)


def test_a_local_cut_goes_outside_and_goods_are_charged_after_it(oil):
    cut, revenue = flow_usd(oil, "incident_cut", payee="outside"), sector(oil, "FGI", "revenue_usd")
    assert cut == pytest.approx([0, revenue[1] * 0.15 / 0.85, 0, 0], abs=1)
    shares = {"G": 0.79, "I": 0.45, "K": 0.46, "N": 0.38, "R": 0.43}
    goods = sum(sector(oil, letter, "revenue_usd")[1] * share for letter, share in shares.items())
    assert flow_usd(oil, "cost_of_goods")[1] == pytest.approx(goods, abs=1)


def test_a_month_feels_an_incident_for_the_days_that_it_lasts(calm):
    half = with_incident("oil_crisis", on="2027-02-15")
    assert flow_usd(half, "bus_diesel")[1] == 2 * flow_usd(calm, "bus_diesel")[1]


@pytest.mark.parametrize(
    ("kind", "software", "shops"), [("recession", 0.8, 0.8), ("tech_boom", 2, 1)]
)
def test_other_incidents(calm, kind, software, shops):
    results = with_incident(kind)
    ratios = [price(results, letter)[1] / price(calm, letter)[1] for letter in "JG"]
    assert ratios == pytest.approx([software, shops], rel=1e-6)


def test_a_brownout_cuts_output_and_reaches_jobs():
    lit, short = (
        town(10_000, params__town__starting_january_spare=spare).run(12) for spare in (0.25, -0.25)
    )
    days = short.grid_daily.head(31)
    share = days["industry_kwh"].sum() / days["industry_demand_kwh"].sum()
    made = sector(short, "C", "made_units")[0] / sector(lit, "C", "made_units")[0]
    assert made == pytest.approx(share, rel=0.01)
    assert sector(short, "C", "jobs")[-1] < 0.9 * sector(lit, "C", "jobs")[-1]
