"""Answers to prices, shifting and going cold, against hand figures."""

import math

import numpy as np
import polars as pl
import pytest

from city_sim import City, Company, DecisionError, Household
from city_sim.core.tables import new_record, new_rows, record_type
from city_sim.economy.households.money.going_without import look_ahead
from city_sim.energy.uses.elasticity import fuel_burners
from city_sim.results.report.findings import findings
from city_sim.scenario.built_in_rules import rule_files
from city_sim.state.layouts import BUILDING, HOUSEHOLD, Heating
from tests.helpers import assert_books_balance, assert_same_tables, event, flow_usd, town

ANSWERING = {"rules__EnergyPriceResponse": {}}
EVENINGS = {"usd_per_kwh": 0.15, "periods": [{"from_hour": 16, "to_hour": 22, "usd_per_kwh": 0.3}]}
SHIFTING = {"utility__billing": "metered", "rules__TimeOfUseShifting": {}}
PAYING = "What do people pay, and go without?"


def use(multiple, bills, at_once, in_the_end):
    """After so many months at this multiple of the usual price."""
    return multiple ** -(at_once + (in_the_end - at_once) * (1 - math.exp(-bills / 20)))


def homes_kwh(results):
    rows = results.fifths_monthly.with_columns(kwh=pl.col("power_kwh") * pl.col("households"))
    rows = rows.group_by("month", maintain_order=True).sum()
    return (rows["kwh"] / (rows["households"] - rows["homeless"])).to_numpy()


def story(city, household):
    return " ".join(city.results.traces.filter(id=household, topic="energy")["text"])


@pytest.fixture(scope="module")
def usual():
    return town(300).run(4)


def test_at_the_usual_prices_nothing_changes(usual):
    answering = town(300, **ANSWERING).run(4)
    assert homes_kwh(answering) == pytest.approx(homes_kwh(usual))
    assert flow_usd(answering, "petrol") == flow_usd(usual, "petrol")
    fuels = rule_files()["EndUses"].defaults["fuel_usd_per_kwh"]
    assert (
        fuels.items() <= rule_files()["EnergyPriceResponse"].defaults["usual_usd_per_kwh"].items()
    )


def test_a_dearer_price_from_day_one_is_answered_from_the_first_bill(usual):
    prices = {"policy__home_power_usd_per_kwh": 0.33, "policy__business_power_usd_per_kwh": 0.26}
    city = town(300, trace__households=[1], **ANSWERING, **prices)
    results = city.run(4)
    wanted = [1, *(use(2, bills, 0.04, 0.35) for bills in (1, 2, 3))]
    assert homes_kwh(results) / homes_kwh(usual) == pytest.approx(wanted)
    shops = results.price_response_monthly.filter(customers="shops")["mean_use"][1]
    assert shops == pytest.approx(use(2, 1, 0.04, 0.25))
    billed = [
        each.meters_monthly.filter(customers="shops")["billed_kwh"] for each in (results, usual)
    ]
    assert billed[0][1] / billed[1][1] == pytest.approx(shops, abs=0.01)
    assert "2.00 times the usual price" in story(city, 1)
    assert "2.00 times the 16.5 cents" in results.log.filter(topic="prices")["text"][0]
    assert "less power (each extra unit cost 2.00 times" in " ".join(findings(results)[PAYING])


def test_a_discount_is_a_lower_price_for_those_who_get_it():
    discount = {"share": 0.5, "take_up": 1, "poverty_line_multiple": 3}
    city = town(300, rules__HomeTariffDiscount=discount, **ANSWERING)
    city.run(1)
    homes = city.frames.households.filter(pl.col("power_kwh") > 0)
    cheap = homes["power_discount_usd"] > 0
    assert homes.filter(cheap)["power_use"].median() == pytest.approx(use(0.5, 1, 0.04, 0.35))
    assert homes.filter(~cheap)["power_use"].median() == pytest.approx(1)


def test_dear_petrol_is_bought_less_and_so_burns_less_carbon():
    spike = [event("2027-01-01", "fuel_price", fuel="petrol", scale=1.5, months=3)]
    terms = {"events": spike, "policy__carbon_price_usd_per_tonne": 0.001}
    fixed, answering = town(300, **terms).run(1), town(300, **terms, **ANSWERING).run(1)
    less = use(1.5, 1, 0.1, 0.3)
    assert flow_usd(answering, "petrol")[0] / flow_usd(fixed, "petrol")[0] == pytest.approx(
        less, 1e-3
    )
    assert (
        answering.carbon_monthly["petrol_tonnes"][0]
        < 0.97 * fixed.carbon_monthly["petrol_tonnes"][0]
    )


def test_dear_gas_is_burned_less():
    spike = [event("2027-01-01", "fuel_price", fuel="gas", scale=2, months=3)]
    terms = {"climate__like": "cold", "events": spike}
    runs = town(300, **terms, **ANSWERING).run(2), town(300, **terms).run(2)
    kwh = [each.home_fuels_monthly.filter(fuel="gas")["kwh"].to_numpy() for each in runs]
    assert kwh[0] / kwh[1] == pytest.approx([1, use(2, 1, 0.08, 0.25)], rel=1e-3)


@pytest.mark.parametrize("resolution", ["daily", "hourly"])
def test_shifting_keeps_each_days_kwh_and_lowers_the_bill(resolution):
    terms = {"tariffs__homes": EVENINGS, "grid__resolution": resolution}
    shifting, staying = (
        town(300, **terms, **SHIFTING),
        town(300, utility__billing="metered", **terms),
    )
    moved, stayed = shifting.run(1), staying.run(1)
    assert moved.grid_daily["homes_demand_kwh"].to_list() == pytest.approx(
        stayed.grid_daily["homes_demand_kwh"].to_list()
    )
    dear = pl.col("time").dt.hour().is_between(16, 21)
    if resolution == "hourly":
        asked = [each.grid_hourly.filter(dear)["demand_kwh"].sum() for each in (moved, stayed)]
        assert asked[0] < 0.98 * asked[1]
    hours = [each.metered_hours("household", 1) for each in (shifting, staying)]
    dear_kwh = [each.filter(dear)["kwh"].sum() for each in hours]
    assert dear_kwh[0] / dear_kwh[1] == pytest.approx(2**-0.14)
    bills = [
        each.frames.households.filter(id=1)["power_bill_usd"][0] for each in (shifting, staying)
    ]
    assert bills[1] - bills[0] == pytest.approx((dear_kwh[1] - dear_kwh[0]) * 0.15, abs=0.011)


def test_shifting_with_no_periods_says_that_it_does_nothing():
    assert any("no tariff has periods" in each for each in town(100, **SHIFTING).run(1).warnings)


@pytest.fixture(scope="module")
def pinched():
    """Two cold towns in which power is very dear. Only the second cuts back."""
    terms = {"climate__like": "cold", "policy__home_power_usd_per_kwh": 2.0}
    followed = {"trace__households": list(range(1, 200)), "rules__HeatingCutbacks": {}}
    cities = town(400, **terms), town(400, **terms, **followed)
    for city in cities:
        city.run(2)
    return cities


def test_what_is_forgone_is_what_the_twin_used_more(pinched):
    warm, cold = (city.results for city in pinched)
    month = cold.heating_cutbacks_monthly.row(1, named=True)
    power = [
        each.meters_monthly.filter(customers="homes")["billed_kwh"][1] for each in (warm, cold)
    ]
    fuel = [each.home_fuels_monthly.tail(4)["kwh"].sum() for each in (warm, cold)]
    assert month["households"] > 0
    assert month["power_kwh"] == pytest.approx(power[0] - power[1])
    assert month["fuel_kwh"] == pytest.approx(fuel[0] - fuel[1])
    fifths = cold.fifths_monthly.tail(5)
    assert fifths["going_without"].sum() == month["households"]
    forgone = (fifths["forgone_kwh"] * fifths["households"]).sum()
    assert forgone == pytest.approx(month["power_kwh"] + month["fuel_kwh"], rel=1e-6)
    assert 0 < cold.cohorts_monthly["going_without"].sum() <= month["households"]
    assert "hardship and no gain" in " ".join(findings(cold)[PAYING])
    assert_books_balance(cold)


def test_only_the_short_go_cold_and_they_miss_less(pinched):
    warm, cold = (city.results for city in pinched)
    months = cold.households_monthly
    february = months.filter(pl.col("month").dt.month() == 2)
    assert february.filter("went_short")["forgone_kwh"].min() > 0
    well_off = months.filter(pl.col("savings_usd") > 50_000)
    assert well_off.height
    assert well_off["forgone_kwh"].max() == 0
    missed = [
        each.flows_monthly.filter(payer="households")["missed_cents"].sum() for each in (warm, cold)
    ]
    assert missed[1] < missed[0]
    one = february.filter(pl.col("forgone_kwh") > 0)["id"][0]
    assert "turned down its heating" in story(pinched[1], one)
    assert "it went without" in str(
        pinched[1].agents_by_type[Household].select(lambda h: h.id == one)[0].history()
    )


class Frugal(Household):
    def uses_energy(self, price):
        return super().uses_energy(price) / 2

    def shifts_power(self, _):
        return 1.0

    def cuts_heating(self, _):
        return 0.5


class Agreeable(Household):
    def uses_energy(self, price):
        return super().uses_energy(price)

    def shifts_power(self, price_ratio):
        return super().shifts_power(price_ratio)

    def cuts_heating(self, month):
        return super().cuts_heating(month)


class AgreeableCompany(Company):
    def uses_energy(self, price):
        return super().uses_energy(price)

    def shifts_power(self, price_ratio):
        return super().shifts_power(price_ratio)


ALL = {**ANSWERING, **SHIFTING, "rules__HeatingCutbacks": {}}


def test_an_oil_home_with_a_new_heat_pump_still_goes_by_the_price_of_oil_for_its_water():
    home, its_row, burned = new_rows(BUILDING, 1), np.zeros(1, np.int64), np.array([[0.0, 10.0]])
    home["heating"], home["replaced_heating"] = Heating.HEAT_PUMP, Heating.OIL
    assert fuel_burners(burned, its_row, home)[1].tolist() == [Heating.OIL]
    usd = np.ones((len(Heating), 2))
    usd[Heating.OIL] = 3
    terms = new_record(record_type(most_cut=float, least_saving_usd=float, savings_kept=float))
    no_power = np.zeros((1, 1)), burned, np.zeros((3, 1))
    _, found = look_ahead(new_rows(HOUSEHOLD, 1), home, its_row, *no_power, usd, terms, True)
    assert found[0, 0] == 30  # with no savings, it is short of the whole bill


def test_a_subclass_decides_for_itself(usual):
    flat = {"usd_per_kwh": 0.165, "periods": [{"from_hour": 0, "to_hour": 1, "usd_per_kwh": 9.0}]}
    city = town(300, agent_classes=[Frugal], tariffs__homes=flat, trace__households=[1], **ALL)
    results = city.run(2)
    assert homes_kwh(results)[1] / homes_kwh(usual)[1] == pytest.approx(0.5 * (1 - 0.5 * 0.35))
    assert flow_usd(results, "petrol")[0] == pytest.approx(flow_usd(usual, "petrol")[0] / 2, 1e-3)
    assert story(city, 1).count("its subclass decided so") == 4


def test_a_nonsense_answer_is_refused():
    class Greedy(Household):
        def uses_energy(self, _):
            return -1

    with pytest.raises(DecisionError, match="a number from 0 to 4"):
        town(100, agent_classes=[Greedy], **ANSWERING).run(1)


def test_forks_resumed_runs_and_agreeing_subclasses_all_match(tmp_path):
    dearer = event("2027-02-10", "tariff", scale=3, **EVENINGS)
    terms = {"base": "us_town", "events": [dearer], "rules__HeatingCutbacks__savings_kept": 3}
    whole, parted = town(300, **terms).run(4), town(300, **terms)
    parted.run(2)
    parted.save(tmp_path / "run", report=False)
    for _ in range(10):
        parted.step()
    fork = parted.fork()
    while fork.months_closed < 4:
        fork.step()
    assert_same_tables(whole, fork.results)
    assert_same_tables(whole, City.resume(tmp_path / "run").run(2))
    asked = town(300, agent_classes=[Agreeable, AgreeableCompany], **terms).run(4)
    assert_same_tables(whole, asked)
    assert whole.load_shifting_monthly["customers"].n_unique() == 3


def test_the_dividend_by_fifth_adds_up_to_the_ledger():
    carbon = {"policy__carbon_price_usd_per_tonne": 100, "policy__carbon_takings": "dividend"}
    results = town(300, base="us_town", **carbon).run(1)
    fifths, month = results.carbon_fifths_monthly, results.carbon_monthly.row(0, named=True)
    assert fifths["mean_dividend_usd"].dot(fifths["households"]) == pytest.approx(
        flow_usd(results, "carbon_dividend")[0]
    )
    kwh = results.meters_monthly.filter(customers="homes")["billed_kwh"][0]
    on_power = month["power_usd"] * kwh / results.grid_daily["delivered_kwh"].sum()
    assert fifths["mean_charge_usd"].dot(fifths["households"]) == pytest.approx(
        on_power + month["heating_usd"] + month["petrol_usd"], rel=0.03
    )
    assert "which leaves +$" in " ".join(findings(results)["At what cost and carbon?"])
