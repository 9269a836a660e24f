"""Demand that follows the weather, and who lives and works in each building."""

import os
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

from city_sim import load_scenario
from city_sim.energy.uses.shapes import heat_pump_shape
from city_sim.scenario.cautions import cautions
from city_sim.scenario.scenario import setup_of
from tests.helpers import bare, building, event, flow_usd, town

DATA = Path(os.environ.get("CITY_SIM_REFERENCE", ""), "data")
ALIKE = {"rules__EndUses__spread": {"habits": 0, "fabric": 0}}


@pytest.fixture(scope="module")
def cold():
    city = town(1_500, climate__like="cold", city__migration=False)
    return city, city.run(1)


def test_a_heat_pump_weakens_in_the_cold_and_then_needs_backup():
    pump = {"cop_at_freezing": 2.6, "cop_per_degree": 0.06, "backup_below_c": -5}
    air_c = np.array([10.0, 0, -15, -40])
    power = heat_pump_shape(17 - air_c, air_c, 17, pump)
    assert power == pytest.approx([7 / 3.2, 17 / 2.6, 22 / 1.7 + 10, 57])


def test_an_empty_data_centre_draws_a_tenth_of_its_four_megawatts():
    centre = bare(building("coal_plant"), building("data_centre"), climate__like="mixed", months=12)
    results = centre.run()
    assert results.grid_daily["industry_kwh"].mean() / 24 == pytest.approx(400, rel=0.02)
    steady = results.end_uses_monthly.filter(use="round_the_clock")["delivered_kwh"].sum()
    assert steady == pytest.approx(0.96 * 400 * 8_760, rel=1e-3)


def test_a_data_centres_customers_repay_its_power():
    def accounts(share):
        only = {"software_office": {"town_share": 0}}
        given = {"utility__billing": "metered", "rules__EndUses__data_centre_pass_through": share}
        city = town(1_500, climate__like="mixed", params__buildings=only, **given)
        city.run(1)
        return city.frames.companies.filter(sector="J").row(0, named=True)

    repaid, alone = accounts(1), accounts(0)
    assert repaid["power_kwh"] == pytest.approx(repaid["seats"] * 100 * 744, rel=0.06)
    gain_usd = repaid["revenue_usd"] - alone["revenue_usd"]
    assert gain_usd == pytest.approx(0.13 * repaid["power_kwh"], rel=0.02)


def test_heating_fuel_sets_a_homes_winter_power_and_its_fuel(cold):
    city, results = cold
    homes = city.frames.households.filter(pl.col("power_kwh") > 0)
    means = homes.group_by("heating").agg(pl.col("power_kwh", "fuel_kwh", "fuel_carbon_kg").mean())
    mean = {row["heating"]: row for row in means.iter_rows(named=True)}
    assert mean["resistance"]["power_kwh"] > 2 * mean["gas"]["power_kwh"]
    assert mean["gas"]["fuel_kwh"] > 20 * mean["resistance"]["fuel_kwh"]
    assert mean["gas"]["fuel_carbon_kg"] == pytest.approx(0.181 * mean["gas"]["fuel_kwh"], rel=0.02)
    fuels = results.home_fuels_monthly
    paid, missed = (
        flow_usd(results, "heating_fuel", f"{each}_cents")[0] for each in ("paid", "missed")
    )
    assert paid + missed == pytest.approx(fuels["billed_usd"].sum())
    gas = fuels.filter(fuel="gas").row(0, named=True)
    assert gas["billed_usd"] == pytest.approx(0.048 * gas["kwh"], rel=1e-4)
    fifths = results.fifths_monthly
    assert (fifths["fuel_bill_usd"] * fifths["households"]).sum() == pytest.approx(paid)
    bills = fifths["fuel_bill_usd"] + fifths["power_bill_usd"]
    assert fifths["home_energy_burden"].to_list() == pytest.approx(bills / fifths["income_usd"])


def test_a_households_kwh_by_hand():
    city = town(300, climate__like="cold", city__migration=False, **ALIKE)
    kinds = city.frames.buildings.select(building="id", kind="kind")
    homes = city.frames.households.join(kinds, on="building").filter(kind="house")
    home = homes.filter(heating="resistance", adults=2, children=0).row(0, named=True)
    _, fuels, _ = (demand := city._grid.demand).dwellings.lived_in()
    assert not fuels[home["id"] - 1].any()  # so its water is electric too
    people, income = 2 / 2.5, home["usual_income_usd"] / 5_600
    everyday, _, _, _, water, cooling, heating, *_ = demand.hours(2027)[:744, 1].mean(axis=0)
    kwh_day = (
        6_600 / 365.25 * people**0.3 * income**0.11 * everyday
        + 2_800 / 365.25 * people**0.67 * income**0.06 * water
        + 4.4 * people**-0.05 * income**0.07 * heating
        + 2.75 * people**0.12 * income**0.18 * cooling
    )
    weather = city.run(1).weather_daily
    assert heating == pytest.approx(
        17 - weather["mean_c"].mean(), abs=1.2
    )  # the sun helps a little
    got = city.frames.households.filter(id=home["id"])["power_kwh"].item()
    assert got == pytest.approx(31 * kwh_day, rel=1e-3)


@pytest.mark.parametrize("electric", [0, 0.7, 1])
def test_homes_have_the_profiles_heating(electric):
    fuels = {"electricity": electric, "oil": 1 - electric}
    city = town(3_000, base="us_town", climate__like="mixed", profile__heating_fuel=fuels)
    heating = city.frames.households["heating"].drop_nulls()
    assert set(heating) <= {"oil", "resistance", "heat_pump"}
    assert (heating != "oil").mean() == pytest.approx(electric, abs=0.08)


def test_a_day_is_the_mean_of_its_hours():
    plants = [building("coal_plant"), building("wind_farm", output_kwh_day=900)]
    given = {"climate__like": "hot_humid", "city__power": "none", "buildings": plants}
    daily, hourly = (
        town(300, grid__resolution=each, **given).run(2).grid_daily for each in ("daily", "hourly")
    )
    assert daily["wind_kwh"].std() > 300
    assert daily["homes_kwh"].std() > 0.1 * daily["homes_kwh"].mean()
    for column in ("homes_kwh", "shops_kwh", "civic_kwh", "wind_kwh", "supply_kwh"):
        assert daily[column].to_numpy() == pytest.approx(hourly[column].to_numpy())


def test_a_cold_snap_raises_demand_on_its_days_alone(cold):
    snap = [event("2027-01-10", "cold_snap", days=3)]
    colder = town(1_500, climate__like="cold", city__migration=False, events=snap).run(1)
    rise = (
        colder.grid_daily["homes_demand_kwh"] / cold[1].grid_daily["homes_demand_kwh"]
    ).to_list()
    assert rise[:9] == [1] * 9
    assert min(rise[9:12]) > 1.15
    assert rise[15:] == pytest.approx([1] * 16)
    assert colder.home_fuels_monthly["kwh"].sum() > 1.03 * cold[1].home_fuels_monthly["kwh"].sum()


def test_shocks_retrofits_and_a_buildings_own_size_still_count():
    def civic_kwh(hospital, **settings):
        city = bare(building("coal_plant"), hospital, climate__like="mixed", **settings)
        return city.run().grid_daily["civic_kwh"].sum()

    usual = civic_kwh(building("hospital"))
    shock = [event("2027-01-01", "demand_shock", change=0.2, days=31)]
    assert civic_kwh(building("hospital"), events=shock) == pytest.approx(1.2 * usual)
    retrofitted = civic_kwh(building("hospital"), policy__efficiency_programme=True)
    assert retrofitted == pytest.approx(0.75 * usual)
    # 200 seats and 50 beds are 14,000 kWh by the rule book, and 70 more beds are as much again.
    assert civic_kwh(building("hospital", beds=120)) == pytest.approx(2 * usual)


def test_a_load_file_sets_the_hours_and_the_buildings_the_level(tmp_path):
    file, mw = tmp_path / "load.csv", 10 + np.arange(8_760) % 24 + np.arange(8_760) // 744
    pl.DataFrame({"load_mw": mw}).write_csv(file)
    given = {"climate__like": "cold", "grid__resolution": "hourly", "months": 12}
    sites = building("coal_plant"), building("school"), building("apartments")
    follows = bare(*sites, grid__load=str(file), **given).run().grid_hourly["demand_kwh"].to_numpy()
    assert follows / follows.mean() == pytest.approx(mw / mw.mean())
    own = bare(*sites, **given).run().grid_hourly["demand_kwh"]
    assert follows.sum() == pytest.approx(own.sum(), rel=0.03)


def test_settings_that_end_uses_replace_are_named():
    def said(**settings):
        scenario = load_scenario("baseline", {"climate.like": "cold", **settings})
        return " ".join(cautions(setup_of(scenario)))

    assert "rules.EndUses sets what" in said(**{"params.energy.student_kwh_day": 9})
    snap = {"events": [event("2027-01-10", "cold_snap", days=3)], "rules.EndUses.enabled": False}
    assert "does not follow a cold_snap" in said(**snap)
    assert not said()


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the reference data")
def test_austins_weather_explains_the_days_of_ercots_south_central_load():
    book = openpyxl.load_workbook(DATA / "load/Native_Load_2018.xlsx", read_only=True)
    header, *rows = book.active.values
    book.close()
    real = np.reshape([row[header.index("SCENT")] for row in rows], (365, 24)).sum(axis=1)
    weather = str(DATA / "weather/USA_TX_Austin-Camp.Mabry.722544_AMY2018.epw.gz")
    city = town(5_000, base="us_town", start="2018-01-01", climate={"file": weather})
    simulated = city.run(12).grid_daily["demand_kwh"].to_numpy()
    # Only the level is fitted, so the swings must be of the right size too.
    error = real - simulated * real.mean() / simulated.mean()
    assert 1 - error.var() / real.var() >= 0.8
