"""A town that follows `[grid] load`."""

from datetime import date, datetime, timedelta

import polars as pl
import pytest

from city_sim import City, InputError
from tests.helpers import assert_same_tables, bare, building, day, event, flow_usd, town

# The rule book's seasons, weighted by each month's days.
MEAN_SEASON = (1.1 * 31 + 1.06 * 28 + 1.03 * 30 + 1.06 * 31 + 1.08 * 31 + 1.06 * 31 + 183) / 365
HOMES = building("house", count=8), building("gas_plant", output_kwh_day=1e6)


@pytest.fixture
def load(tmp_path):
    def write(kw, first=datetime(2018, 1, 1), days=365, **more):
        times = [first + timedelta(hours=hour) for hour in range(24 * days)]
        table = pl.DataFrame({"time": times, "load_kw": [float(kw(time)) for time in times]})
        table.write_csv(tmp_path / "load.csv")
        return {"grid__load": str(tmp_path / "load.csv"), "grid__resolution": "hourly"} | more

    return write


def hot_july(time):
    return (3 if time.month == 7 else 1) * (2 if time.hour == 16 else 1)


def warnings_of(results):
    return " ".join(results.log.filter("warning")["text"])


@pytest.mark.parametrize("resolution", ["daily", "hourly"])
def test_the_town_keeps_its_yearly_energy_and_takes_the_files_days(load, resolution):
    results = bare(*HOMES, months=12, **load(hot_july, grid__resolution=resolution)).run()
    year_kwh = 8 * 30 * 365 * MEAN_SEASON
    assert results.grid_daily["demand_kwh"].sum() == pytest.approx(year_kwh)
    usual_kwh = year_kwh / (365 + 2 * 31)
    assert day(results, "2027-01-09")["demand_kwh"] == pytest.approx(usual_kwh)
    assert day(results, "2027-07-09")["demand_kwh"] == pytest.approx(3 * usual_kwh)
    assert results.grid_monthly["january_demand_kwh"].to_list() == pytest.approx([usual_kwh] * 12)
    if resolution == "hourly":
        hours = results.grid_hourly["demand_kwh"][15:18].to_list()
        assert hours == pytest.approx([usual_kwh / 25 * each for each in (1, 2, 1)])


def test_a_file_as_given_is_the_towns_demand_whatever_its_companies_do(load):
    file = load(lambda time: 1_000 * hot_july(time), grid__load_level="file")
    closure = event("2027-06-10", "close_companies", sector="C", jobs=100)
    results = town(500, start=date(2027, 6, 1), events=[closure], **file).run(2)
    hours = results.grid_hourly
    assert hours["demand_kwh"].to_list() == pytest.approx(
        [1e3 * hot_july(t) for t in hours["time"]]
    )
    assert results.summary["lost_load_hours"] == 0
    assert "far from real" not in warnings_of(results)


def test_a_file_far_larger_than_the_town_gets_a_warning(load):
    results = bare(*HOMES, **load(lambda _: 1_000, grid__load_level="file")).run()
    assert "24,000 kWh, and this town's buildings would draw 248" in warnings_of(results)


def test_the_log_names_the_file_without_its_folder(load, tmp_path):
    log = " ".join(bare(*HOMES, **load(hot_july)).run().log["text"])
    assert "hours of load.csv, starting from its 2018-01-01" in log
    assert str(tmp_path) not in log


def test_a_file_of_zeros_is_refused(load):
    with pytest.raises(InputError, match="no load"):
        bare(*HOMES, **load(lambda _: 0))


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (date(2027, 1, 1), [2019, 2020, 2019]),  # the first January that it has, and round again
        (date(2020, 1, 1), [2020, 2019, 2020]),  # its own dates
    ],
)
def test_several_years_come_round_in_turn(load, start, expected):
    file = load(lambda time: time.year, datetime(2018, 7, 1), 731, grid__load_level="file")
    file["grid__resolution"] = "daily"
    days = bare(*HOMES, start=start, months=25, **file).run().grid_daily
    new_years = days.filter(pl.col("date").dt.ordinal_day() == 1)["demand_kwh"] / 24
    assert new_years.to_list() == pytest.approx(expected)


def test_a_leap_day_repeats_the_day_before_and_later_dates_stay_in_place(load):
    file = load(lambda time: 100 * time.month + time.day, grid__load_level="file")
    days = bare(*HOMES, start=date(2028, 2, 1), months=2, **file).run().grid_daily
    assert (days["demand_kwh"][27:31] / 24).to_list() == pytest.approx([228, 228, 301, 302])


def test_bills_follow_the_file_and_supply_is_sized_for_its_peak(load):
    results = town(500, start=date(2027, 6, 1), **load(hot_july)).run(2)
    june, july = flow_usd(results, "power_bills", payer="households")
    assert july / june == pytest.approx(3 * 31 / 30, rel=0.05)
    assert results.summary["lost_load_hours"] == 0


def test_a_dark_home_loses_its_share_of_a_heavy_day(load):
    # July's 16:00 is 2 of the day's 25 parts, and the plant carries every other hour.
    file = load(lambda time: 10 * hot_july(time), grid__load_level="file")
    plant = building("gas_plant", output_kwh_day=31 * 24)
    city = bare(building("house"), plant, start=date(2027, 7, 1), **file)
    city.run()
    assert city._town.buildings.rows["power_share"][0] == pytest.approx(23 / 25)


def test_a_run_stands_alone_without_its_load_file(load, tmp_path):
    city = town(300, **load(hot_july, grid__load_level="file"), months=2)
    city.run(1)
    city.save(tmp_path / "run", report=False)
    (tmp_path / "load.csv").unlink()
    assert_same_tables(City.resume(tmp_path / "run").run(1), city.run(1))
    assert_same_tables(City(tmp_path / "run/scenario.toml").run(2), city.results)


def test_part_of_a_year_is_followed_as_far_as_it_goes(load):
    file = load(lambda time: time.day, datetime(2018, 2, 1), 28, grid__load_level="file")
    results = bare(*HOMES, months=3, **file).run()
    kw = [day(results, on)["demand_kwh"] / 24 for on in ("2027-01-05", "2027-02-05", "2027-03-05")]
    assert kw == pytest.approx([14.5, 5, 14.5])
    assert "holds only 1 February to 28 February" in warnings_of(results)
