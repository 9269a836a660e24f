"""Each built-in scenario shows what its name says."""

from datetime import date

import polars as pl
import pytest

from city_sim import City, load_scenario
from tests.helpers import sector


def run(name, **overrides):
    return City(load_scenario(name, overrides)).run()


@pytest.fixture(scope="module")
def baseline():
    return run("baseline")


def test_baseline_founds_shops_and_restaurants_and_crowds_its_local_trades(baseline):
    founded = baseline.companies.filter(pl.col("opened").dt.year() >= 2027)
    assert founded["sector"].is_in(["G", "I"]).mean() >= 0.3
    sold, made = (sector(baseline, "FGIKLNR", each).sum() for each in ("sold_units", "made_units"))
    assert 0.8 < sold / made < 0.94


def test_baseline_is_uneventful(baseline):
    summary = baseline.summary
    assert (summary["short_days"], summary["treasury_missed_usd"]) == (0, 0)
    assert 0.035 <= summary["mean_unemployment_rate"] <= 0.08
    assert 9_000 < summary["residents"] < 12_000
    assert min(summary["companies_opened"], summary["companies_closed"]) > 50


def test_oil_crisis_costs_jobs_and_then_passes():
    def unemployment(results, year):
        months = results.city_monthly.filter(pl.col("month").dt.year() == year)
        return months["unemployment_rate"].mean()

    crisis, calm = run("oil_crisis"), run("oil_crisis", events=[])
    assert unemployment(crisis, 2030) > unemployment(calm, 2030) + 0.01
    assert unemployment(crisis, 2032) < unemployment(crisis, 2030)


def test_winter_brownout_is_short_in_january_but_not_in_april():
    days = run("winter_brownout").grid_daily
    short = days.filter(pl.col("delivered_kwh") < pl.col("demand_kwh"))["date"]
    assert date(2028, 1, 15) in short
    assert date(2028, 4, 15) not in short
    assert set(days.filter(pl.col("dark_homes") > 0)["date"].dt.month()) == {1}


def test_clean_current_is_won_only_with_a_clean_backup():
    won = run("clean_current")
    assert won.grid_monthly["carbon_label"][0] == "Mixed"
    assert won.summary["clean_current_won"] > "2029-03-01"
    coal_backup = run("clean_current", **{"events.3.set.backup_order": "cheapest"})
    assert coal_backup.summary["clean_current"] == "under_review"


def test_power_exporter_earns_more_with_each_tower():
    days = run("power_exporter").grid_daily.filter(pl.col("date").dt.month() == 4)
    yearly = days.group_by(pl.col("date").dt.year()).agg(pl.col("export_revenue_usd").sum())
    earned = dict(yearly.rows())
    assert 0 < earned[2028] < earned[2029] < earned[2030]
    assert days["exported_kwh"].sum() > days["delivered_kwh"].sum()


@pytest.fixture(scope="module")
def without_events():
    """Most experiments are then the same town, which is run once."""
    runs = {}

    def find(name):
        scenario = load_scenario(name, {"months": 24, "events": [], "title": "", "description": ""})
        if (text := scenario.to_toml()) not in runs:
            runs[text] = City(scenario).run()
        return runs[text]

    return find


@pytest.mark.parametrize(
    ("name", "measure", "sign"),
    [
        ("factory_closure", lambda results: results.city_monthly["employed"], -1),
        ("bridge_closure", lambda results: results.city_monthly["hard_to_reach"], 1),
        (
            "minimum_wage",
            lambda results: sector(results, "A", "wages_usd") / sector(results, "A", "jobs"),
            1,
        ),
        ("basic_income", lambda results: results.city_monthly["income_gini"], -1),
        ("generous_support", lambda results: results.city_monthly["unemployment_rate"], 1),
        ("tech_boom", lambda results: sector(results, "J", "revenue_usd"), 1),
    ],
)
def test_an_experiment_moves_what_it_is_named_for(name, measure, sign, without_events):
    shocked, calm = measure(run(name, months=24)), measure(without_events(name))
    assert shocked[13] == calm[13]
    assert sign * (shocked[23] - calm[23]) > 0.04 * calm[23]


def test_winter_storm_darkens_homes_on_its_days_alone_and_is_paid_for_afterwards():
    results = run(
        "winter_storm", **{"city.residents": 2_000, "start": date(2028, 1, 1), "months": 2}
    )
    dark = results.grid_daily.filter(pl.col("dark_homes") > 0)["date"]
    assert date(2028, 1, 17) <= dark.min() <= dark.max() <= date(2028, 1, 20)
    assert results.utility_monthly["fuel_adjustment_usd_per_kwh"][1] > 0.005
