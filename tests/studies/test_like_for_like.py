"""What a variant shares with its base: the automatic plants, and the households that it follows."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from city_sim import City, calibrate, compare, load_scenario, sweep
from tests.helpers import event
from tests.studies.study_files import study

pytestmark = pytest.mark.usefixtures("no_report")
DRAW = "params.energy.residential_kwh_per_unit_day"
COLD = {"params.energy.seasonal_demand": [1.6] + [1] * 11}


def scenario(title, **overrides):
    return load_scenario(
        "baseline", {"city.residents": 300, "months": 1, **overrides, "title": title}
    )


def test_a_variant_with_more_load_gets_the_bases_plants_and_goes_short(tmp_path):
    variants = scenario("cold", **COLD), scenario("larger", **{"city.residents": 600})
    found = compare(scenario("base"), *variants, seeds=2, jobs=1, out=tmp_path)
    base, cold, larger = found.runs.partition_by("scenario")
    assert base["plants_price_usd"].n_unique() == 2
    assert cold["plants_price_usd"].equals(base["plants_price_usd"])
    assert (cold["carbon_tonnes"] > base["carbon_tonnes"]).all()
    assert cold["short_days"].min() > base["short_days"].max() == larger["short_days"].max() == 0
    said = " ".join(found.summary)
    assert "It has the base's automatic plants." in said
    assert "It changes the number of residents, so its automatic plants are sized for it" in said
    assert "budget rule" not in said.partition("larger against base")[2]
    assert said.count("the two towns have different households") == 1
    replayed = City(tmp_path / "scenario-1-cold.toml", 2).run().summary
    assert replayed["lost_load_kwh"] == cold["lost_load_kwh"][1]


def test_a_built_in_rule_that_adds_demand_earns_no_larger_plants():
    lossy = scenario("lossy", **{"rules.LineLosses": {}})
    found = compare(scenario("base"), lossy, seeds=2, jobs=1)
    assert "It has the base's automatic plants." in " ".join(found.summary)
    assert found.differences.filter(metric="plants_price_usd")["verdict"].item() == "no change"


def test_settings_of_one_size_share_their_plants(tmp_path):
    vary = f'"city.residents" = [100, 200]\n{DRAW} = [30, 60]'
    found = sweep(study(tmp_path, "seeds = 1", vary), jobs=1)
    small, small_hungry, large, large_hungry = found.runs["plants_price_usd"]
    assert small == small_hungry < large == large_hungry
    assert "Automatic plants follow the number of residents, and no other key." in found.summary[0]


def test_a_sweeps_row_and_a_fit_replay_with_the_plants_that_they_had(tmp_path):
    path = study(tmp_path, "seeds = [4]", f"{DRAW} = [300]")
    swept = sweep(path, jobs=1, out=tmp_path / "swept").runs["lost_load_kwh"].item()
    alone = City(load_scenario(tmp_path / "swept/scenario.toml", {DRAW: 300}), 4).run()
    assert alone.summary["lost_load_kwh"] == swept > 0
    top = 'seeds = [4]\ntrials = 1\ncheck_seeds = 2\nminimise = "lost_load_kwh"'
    found = calibrate(study(tmp_path, top, f"{DRAW} = [300]"), jobs=1)
    assert (
        City(found.scenario).run().summary["lost_load_kwh"] == found.fit["fitted"].item() == swept
    )


def test_cohorts_are_grouped_on_the_eve_of_the_first_difference_and_not_of_a_shared_event():
    shared = event("2027-01-10", "close_companies", sector="C", jobs=30)
    dearer = event("2027-03-01", "policy", set={"home_power_usd_per_kwh": 0.33})
    base, variant = (
        scenario(name, months=4, events=events)
        for name, events in (("base", [shared]), ("dear", [shared, dearer]))
    )
    earlier = scenario("calm", months=4)  # its first difference is no concern of the other's
    found = compare(base, earlier, variant, seeds=2, jobs=1)
    march = date(2027, 3, 1)
    alone = scenario("", months=4, events=[shared], **{"trace.cohorts_on": march})
    poorest = [
        City(alone, seed).run().cohorts_monthly.filter(pl.col("month") >= march, fifth=1)
        for seed in (1, 2)
    ]
    rows = found.groups.filter(scenario="dear", by="cohort", group="1")
    income = np.mean([each["income_usd"].mean() for each in poorest])
    assert rows.filter(measure="income_usd")["base"].item() == pytest.approx(income)
    bill = rows.filter(measure="power_bill_usd").row(0, named=True)
    assert bill["mean"] == pytest.approx(bill["base"], rel=0.03)  # the price doubled
    assert (bill["first_month"], bill["last_month"]) == (march, date(2027, 4, 1))
    assert (
        "March to April 2027, by their fifth of income on the eve of 1 March" in found.summary[-1]
    )


def test_a_difference_from_the_first_day_does_not_move_households_between_fifths():
    """Ranked by their new income, pensioners would be the richest, and their gain that fifth's."""
    rich = scenario("rich", **{"policy.pension_usd": 50_000, "city.treasury_usd": 1e9})
    found = compare(scenario("base"), rich, seeds=2, jobs=1)
    gains = {
        by: found.groups.filter(by=by, measure="income_usd")["mean"] for by in ("cohort", "fifth")
    }
    assert gains["fifth"].arg_max() == 4
    assert gains["cohort"].arg_max() in (0, 1)
