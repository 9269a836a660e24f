import polars as pl
import pytest
from polars.testing import assert_frame_equal

from city_sim import City, load_scenario
from city_sim.studies.calibration import calibrate
from city_sim.studies.inputs.study_file import built_in_studies
from tests.helpers import town
from tests.studies.study_files import ORDER, RUINOUS_COUNT, TINY, finished, study

HOME_KWH = "params.energy.residential_kwh_per_unit_day"
ONE_SEED = "seeds = 1\ncheck_seeds = 2\n"
# A hospital that draws 22,000 kWh a day in January, and plants with no upkeep to choose from.
HOSPITAL = """
[set]
months = 1
city = { residents = 0, power = "none", migration = false }
params.energy.floor_kwh_per_tile_day = 0
buildings = [
    { kind = "solar_farm", output_kwh_day = 10_000, cost_usd = 1_000 },
    { kind = "nuclear_plant", output_kwh_day = 3_000, cost_usd = 400 },
    { kind = "hospital", seats = 0, beds = 100 },
]
"""
PLANTS = '"buildings.0.count" = { low = 0, high = 3 }\n"buildings.1.count" = { low = 0, high = 3 }'
LIT = 'minimise = "plants_price_usd"\n[[limits]]\nmetric = "delivered_share"\nat_least = 1'


def test_known_parameters_are_recovered_from_a_synthetic_run(tmp_path):
    truth = {HOME_KWH: 22, "policy.income_tax": 0.31}
    run = town(100, 1, **truth).run(1)
    (tmp_path / "seen.csv").write_text(
        f"Month,Homes\n2027-01,{run.grid_daily['homes_kwh'].sum()}\n"
    )
    income = run.city_monthly["household_income_usd"][0] / run.city_monthly["households"][0]
    top = f"""{ONE_SEED}trials = 60
    [[targets]]
    series = "homes_kwh"
    file = "seen.csv"
    column = "homes"
    [[targets]]
    metric = "mean_household_income_usd"
    value = {income}
    tolerance = {income / 100}
    """
    vary = f"{HOME_KWH} = {{ low = 5, high = 60 }}\npolicy.income_tax = {{ low = 0, high = 0.6 }}"
    found = calibrate(study(tmp_path, top, vary), jobs=1, out=tmp_path / "out")
    assert found.values == pytest.approx(truth, rel=0.1)

    check = found.runs.filter(stage="check")
    assert check["seed"].to_list() == [2, 3]
    replayed = City(load_scenario(tmp_path / "out/fitted.toml"), 3).run()
    assert replayed.summary["treasury_usd"] == check["treasury_usd"][1]
    checked = found.fit.filter(kind="target")["checked"].item()
    assert checked == pytest.approx(check["mean_household_income_usd"].mean())


def test_the_built_in_readings_are_those_of_the_run_that_their_study_names():
    truth = {HOME_KWH: 22, "params.energy.worker_kwh_per_seat_day": 31}
    days = town(5_000, 1_000, **truth).run(12).grid_daily
    seen = pl.read_csv(built_in_studies()["recover_parameters"].with_name("meter_readings.csv"))
    months = days.group_by(month=pl.col("date").dt.strftime("%Y-%m"), maintain_order=True)
    assert_frame_equal(months.agg(pl.col(seen.columns[1:]).sum().round().cast(pl.Int64)), seen)


def test_a_fit_to_one_seeds_luck_is_caught_on_the_others(tmp_path):
    lucky = town(100, 1).run(1).summary["treasury_usd"]
    target = f'[[targets]]\nmetric = "treasury_usd"\nvalue = {lucky}\ntolerance = 0.01'
    found = calibrate(
        study(tmp_path, f"{ONE_SEED}trials = 1\n{target}", 'city.wind = ["calm"]'), jobs=1
    )
    assert found.fit.select("fitted", "holds").row(0) == (lucky, False)
    assert "the fit misses 1 of 1 goal: the treasury at the end" in " ".join(found.summary)


@pytest.mark.usefixtures("no_report")
def test_the_cheapest_plants_within_a_limit_are_found_again_on_resume(tmp_path):
    path, out = study(tmp_path, f"{ONE_SEED}trials = 40\n{LIT}", PLANTS, HOSPITAL), tmp_path / "out"
    found = calibrate(path, jobs=1, out=out)
    assert list(found.values.values()) == [2, 1]  # 23,000 kWh for $2,400; three farms cost $3,000
    assert found.fit.select("checked", "holds").rows() == [(2_400, None), (1, True)]
    for name in sorted(finished(out))[::4]:
        (out / "finished" / name).unlink()
    kept = finished(out)
    assert_frame_equal(calibrate(path, jobs=1, out=out, resume=True).runs, found.runs)
    assert kept.items() < finished(out).items()


def test_no_scenario_is_offered_when_nothing_keeps_within_the_limits(tmp_path):
    path = study(tmp_path, f"{ONE_SEED}trials = 3\n{LIT}", '"buildings.0.count" = [0, 1]', HOSPITAL)
    found = calibrate(path, jobs=1)
    assert (found.scenario, found.values, found.fit.height) == (None, {}, 0)
    assert "Of 3 trials, none finished within the limits." in found.summary[-1]


def test_a_search_goes_on_past_failed_runs(tmp_path):
    vary = f'"events.0.building.count" = [0, 1, {RUINOUS_COUNT}]'
    top = f'{ONE_SEED}trials = 16\nmaximise = "plants_price_usd"'
    found = calibrate(study(tmp_path, top, vary, TINY + ORDER), jobs=1)
    assert list(found.values.values()) == [1]
    assert set(found.failures["events.0.building.count"]) == {RUINOUS_COUNT}
    assert found.trials.filter(pl.col("loss").is_null()).height == found.failures.height


def test_a_goal_that_the_town_does_not_measure_is_named(tmp_path):
    top = f'{ONE_SEED}trials = 1\nminimise = "peak_mw"'
    found = calibrate(study(tmp_path, top, "policy.income_tax = [0.1]"), jobs=1)
    assert found.scenario is None
    assert found.warnings[0].startswith("No run has a figure for peak_mw. Only some towns")
    assert "none finished with a figure for every goal" in found.summary[-1]
