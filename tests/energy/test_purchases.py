"""Who buys equipment, and with whose money."""

import math
from datetime import date

import numpy as np
import polars as pl
import pytest
from matplotlib.patches import StepPatch

from city_sim import City, Company, Household, InputError, load_scenario
from city_sim.energy.equipment.stock import Technology
from city_sim.results.energy_answers import energy_answers
from city_sim.results.plots.style import narrow
from city_sim.results.plots.svg import as_svg
from city_sim.results.report.findings import findings
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.cautions import cautions
from city_sim.scenario.scenario import setup_of
from city_sim.simulation.rules.equipment import stories, willingness
from city_sim.simulation.rules.equipment.quotes import QUOTE
from city_sim.state.layouts import Housing
from city_sim.state.world import record_of
from tests.helpers import assert_books_balance, assert_same_tables, flow_usd, town

SOLAR = "rooftop_solar"


@pytest.fixture(scope="module")
def settled():
    made = town(1_500, base="us_town")
    made.run(6)
    return made


@pytest.fixture
def city(settled):
    return settled.fork()


@pytest.fixture(scope="module")
def hurried(settled):
    """A year in which everyone acts who is willing, under a rebate and cheap loans."""
    made = settled.fork()
    made.rules["EquipmentPurchases"].own_chance_year = 1.0
    made.set_policy(solar_rebate_usd_per_kw=1_200, equipment_loan_rate_cut=0.03)
    made.run(12)
    return made


def buyer(city, technology=SOLAR, savings_usd=0):
    """The best-paid owner that can buy it, having done so with these savings."""
    for home in sorted(city.agents_by_type[Household], key=lambda each: -each.usual_income_usd):
        if home.owns_home:
            city.pay(home, "outside", home.savings_usd, "levy", income=False)
            city.pay("outside", home, savings_usd, "gift", income=False)
            try:
                home.buy(technology)
            except InputError:
                continue
            return home
    raise AssertionError("nobody could buy")


def last_purchase(city):
    return city.run(1).equipment_purchases.filter(reason="asked").row(-1, named=True)


def test_patience_follows_dgen_and_neighbours_follow_bass():
    file = rule_files()["EquipmentPurchases"]
    terms = record_of("EquipmentPurchases", file.defaults)
    limits = willingness.accepted_years((np.arange(10_000) + 0.5) / 10_000, terms)
    shares = [(limits >= years).mean() for years in (3, 7, 10, 15, 20, math.inf)]
    assert shares == pytest.approx([0.78, 0.41, 0.26, 0.12, 0.045, 0], abs=0.005)
    # With 6% served of a willing 30%, Bass's model sells to (p + q * 6 / 30) * 24% in a year.
    unserved = np.linspace(0.06, 0.3, 1_000)
    sold = willingness.chance_to_act(0.06, unserved, 0, terms).mean() * 0.24
    assert sold == pytest.approx((0.002 + 0.3 * 0.2) * 0.24, rel=0.02)
    assert willingness.chance_to_act(np.array([0, 1]), 0.4, 0, terms) == pytest.approx(
        [0.002, 0.302]
    )
    years = willingness.payback_years(np.array([900.0, 900, 0]), np.array([300.0, -1, -1]))
    assert years.tolist() == [3, math.inf, math.inf]


def test_a_purchase_from_savings_is_its_price_less_the_rebate(city):
    city.set_policy(solar_rebate_usd_per_kw=1_000)
    city.step()
    home = buyer(city, savings_usd=400_000)
    left_usd, bought = home.savings_usd, last_purchase(city)
    assert (bought["household"], bought["paid_by"]) == (home.id, "savings")
    assert bought["price_usd"] == pytest.approx(2_736 * bought["size"])
    assert left_usd == pytest.approx(400_000 - 1_736 * bought["size"])
    assert bought["payback_years"] == pytest.approx(
        1_736 * bought["size"] / bought["saving_usd_year"]
    )
    with pytest.raises(InputError, match="has that already"):
        home.buy(SOLAR)
    renter = next(each for each in city.agents_by_type[Household] if not each.owns_home)
    with pytest.raises(InputError, match="rents its home"):
        renter.buy("home_battery")


def test_a_cheap_loan_is_an_annuity_whose_lender_is_made_whole(city):
    city.set_policy(equipment_loan_rate_cut=1)
    city.step()
    city.rules["EquipmentPurchases"].own_chance_year = 0.0  # or it would borrow again
    city.rules["EquipmentPurchases"].imitation_chance_year = 0.0
    city.rules["EquipmentLoans"].years = 1
    city.rules["EquipmentLoans"].most_share_of_spare_income = 1.0
    home = buyer(city, "insulation")
    city.pay("outside", home, 800_000, "gift", income=False)
    bought = last_purchase(city)
    # Twelve instalments of $333.33 are worth $3,831.93 at 8%.
    assert (bought["borrowed_usd"], bought["loan_subsidy_usd"]) == (4_000, 168.07)
    debts = city.rules["EquipmentLoans"].equipment_debt_usd
    assert debts[home] == pytest.approx(4_000 - 333.34)
    city.run(11)
    assert debts[home] == 0


def test_an_instalment_comes_out_of_the_budget(settled):
    spent = []
    for savings_usd in (0, 400_000):
        city = settled.fork()
        home = buyer(city, savings_usd=savings_usd)
        city.pay("outside", home, 400_000 - savings_usd, "gift", income=False)
        instalment_usd = city.rules["EquipmentLoans"].equipment_instalment_usd[home]
        assert (
            (last_purchase(city)["paid_by"] == "loan") == (instalment_usd > 0) == (not savings_usd)
        )
        spent.append(home.spending_usd)
    assert spent[0] == pytest.approx(spent[1], abs=0.1)


def test_a_loan_that_goes_unpaid_is_missed_and_then_written_off(city):
    home, loans = buyer(city), city.rules["EquipmentLoans"]
    home.follow()
    loans.default_months, owed_usd = 2, loans.equipment_debt_usd[home]
    for _ in range(2):
        city.pay(home, "outside", home.savings_usd, "levy", income=False)
        results = city.run(1)
    lent = results.equipment_loans_monthly
    assert lent["written_off_usd"][-1] == pytest.approx(owed_usd * (1 + 0.08 / 12) ** 2, abs=0.02)
    assert lent["missed_usd"].to_list() == pytest.approx(
        flow_usd(results, "loan_instalments", "missed_cents")
    )
    assert "Its lender wrote off" in str(city.history("household", home.id))


def test_the_tables_are_the_ledgers(hurried):
    results = hurried.results
    assert_books_balance(results)
    bought, firms, loans = (
        results.equipment_purchases,
        results.company_purchases,
        results.equipment_loans_monthly,
    )

    def flow(purpose, **where):
        usd = sum(flow_usd(results, purpose, **where))
        assert usd > 0
        return pytest.approx(usd)

    assert bought["price_usd"].sum() + firms["price_usd"].sum() == flow("equipment_purchases")
    for table in (bought, results.rebates_monthly):
        assert table["rebate_usd"].sum() == flow("equipment_rebates", payer="treasury")
        assert table["loan_subsidy_usd"].sum() == flow("loan_subsidies", payer="treasury")
    assert bought["borrowed_usd"].sum() == flow("equipment_loans")
    assert loans["repaid_usd"].sum() == flow("loan_instalments")
    ins, outs = ("lent", "interest"), ("repaid", "written_off", "left_town")
    gained, lost = (sum(loans[f"{name}_usd"] for name in names) for names in (ins, outs))
    assert (gained - lost).cum_sum().to_list() == pytest.approx(loans["owed_usd"].to_list())
    shares = rule_files()["EquipmentPurchases"].defaults["local_work_share"]
    work_usd = bought["price_usd"] @ bought["technology"].replace_strict(shares)
    work_usd += firms["price_usd"] @ firms["technology"].replace_strict(
        {SOLAR: 0.4, "backup_generator": 0.3}
    )
    assert work_usd - hurried.rules["EquipmentPurchases"].work_cents / 100 == flow(
        "installation_work"
    )
    assert results.adoption_monthly.height == 18 * 5 * 5
    said = " ".join(findings(results)["Who buys solar, heat pumps and cars?"])
    assert f"made {bought.height} purchases" in said
    assert "no forecast" in said


def test_adoption_rises_with_a_rebate_and_with_income_and_landlords_buy_less(hurried, city):
    city.rules["EquipmentPurchases"].own_chance_year = 1.0
    usual, helped = (
        each.equipment_purchases.filter(technology=SOLAR)
        for each in (city.run(12), hurried.results)
    )
    assert helped.height > 1.5 * usual.height > 0
    assert (helped["fifth"] >= 4).sum() > 1.5 * (helped["fifth"] <= 2).sum()
    assert (helped["paid_by"] == "landlord").mean() < 0.1


def test_a_zero_rebate_changes_nothing(settled):
    usual, offered = settled.fork(), settled.fork()
    usual.set_policy(growth=False)  # any event regroups the cohorts
    offered.set_policy(solar_rebate_usd_per_kw=0)
    tables = offered.run(1).tables
    for name, table in usual.run(1).tables.items():
        assert name == "log" or table.equals(tables[name]), name


def test_a_story_gives_the_sums_of_each_purchase(city):
    city.rules["EquipmentPurchases"].own_chance_year = 1.0
    city.set_policy(solar_rebate_usd_per_kw=1_200)
    twin = city.fork()
    for home in twin.agents_by_type[Household]:
        home.follow()
    bought = twin.run(1).equipment_purchases
    assert bought.equals(city.run(1).equipment_purchases)
    one = bought.filter(pl.col("paid_by") != "landlord").row(-1, named=True)
    told = " ".join(twin.results.traces.filter(id=one["household"])["text"])
    assert f"at ${one['price_usd']:,.0f}, less a rebate of ${one['rebate_usd']:,.0f}." in told
    assert f"a payback of {one['payback_years']:.1f} years" in told


def test_a_rebate_by_income_goes_to_the_poor_alone_and_the_utility_can_pay(city):
    city.rules["EquipmentPurchases"].own_chance_year = 1.0
    city.set_policy(solar_rebate_usd_per_kw=9_000, rebates_up_to_fifth=2, rebates_paid_by="utility")
    results = city.run(1)
    bought = results.equipment_purchases.filter(month=date(2027, 7, 1))
    assert bought["rebate_usd"].equals(
        bought["price_usd"] * (bought["fifth"] <= 2), check_names=False
    )
    assert results.utility_monthly["other_costs_usd"][-1] == pytest.approx(
        bought["rebate_usd"].sum()
    )
    assert bought["rebate_usd"].sum() > 0


def test_an_empty_treasury_gives_no_rebate_and_says_so(settled):
    def bought(rebate_usd):
        city = settled.fork()
        city.rules["EquipmentPurchases"].own_chance_year = 1.0
        city.pay("treasury", "outside", city.treasury_usd, "levy")
        city.set_policy(solar_rebate_usd_per_kw=rebate_usd)
        return city.run(1)

    offered = bought(2_000)
    assert offered.equipment_purchases.equals(bought(0).equipment_purchases)
    assert offered.rebates_monthly["unfunded"].sum() > 0
    assert offered.log.filter("warning", topic="equipment").height == 1


def test_a_stated_path_is_met_on_time_and_an_impossible_one_warns(city):
    city.set_policy(heat_pump_path_share=0.4, rooftop_solar_path_share=1, adoption_path_year=2028)
    results = city.run(6)
    pumps = results.adoption_monthly.filter(technology="heat_pump")
    have, everyone = (
        each.group_by("month").agg(pl.col("households").sum()).sort("month")["households"]
        for each in (pumps, results.fifths_monthly)
    )
    shares = (have / everyone).to_list()
    assert 0.4 <= shares[-1] < 0.42
    assert shares[8] == pytest.approx((shares[5] + 0.4) / 2, abs=0.02)
    (warning,) = results.log.filter("warning", pl.col("text").str.contains("stated path"))["text"]
    assert "100% for rooftop solar falls behind" in warning
    assert_books_balance(results)


def test_a_path_that_is_met_already_says_so_once(city):
    city.set_policy(heat_pump_path_share=0.02, adoption_path_year=2028)
    results = city.run(7)
    (warning,) = results.log.filter("warning", topic="equipment")["text"]
    assert "2% for heat pump is met already" in warning
    assert results.equipment_purchases.filter(reason="path").is_empty()


def test_the_report_follows_roofs_to_renters_and_the_peak_by_season(hurried):
    results = hurried.fork().run(6)
    said = findings(results)
    told = " ".join(said["Who buys solar, heat pumps and cars?"])
    last = pl.col("month").dt.year() == 2028
    meters = results.meters_monthly.filter(last)
    used = results.equipment_monthly.filter(last)["solar_used_kwh"].sum()
    lost = (used + meters["credited_kwh"].sum()) / (used + meters["billed_kwh"].sum())
    assert f"and {lost:.1%} from January to December 2028" in told
    rents = results.solar_bills_monthly.filter(last, group="renters_without_solar")
    cents = 100 * (rents["power_bill_usd"] @ rents["households"])
    assert f"and {cents / (rents['power_kwh'] @ rents['households']):.1f} in the last" in told
    mw = results.peaks_monthly["peak_mw"]
    winters = [mw.gather([first, first + 1, first + 11]).max() for first in (0, 12)]
    assert "went from {:.2f} to {:.2f} MW".format(*winters) in told
    assert energy_answers(results)["winter_peak_mw"] == max(winters)
    assert "credit for roofs' exports" in " ".join(said["What does living here cost?"])


def test_prices_fall_at_the_stated_pace(city):
    city.set_policy(equipment_price_fall_per_year=0.75)
    city.run(6)
    buyer(city, savings_usd=400_000)
    bought = last_purchase(city)
    assert bought["price_usd"] == pytest.approx(2_736 / 2 * bought["size"])


@pytest.mark.parametrize("is_followed", [False, True])
def test_a_companys_story_tells_each_purchase_once(settled, is_followed):
    city = settled.fork()
    for company in city.agents_by_type[Company] if is_followed else ():
        company.follow()
    city.add_event("blackout", days=3)
    bought = city.run(6).company_purchases
    buyer = bought.filter(technology="backup_generator")["company"][-1]
    assert str(city.history("company", buyer)).count("It bought") == (
        bought.filter(company=buyer).height
    )


def test_subclasses_decide_and_an_outage_sells_generators(settled):
    class Eager(Household):
        def buys(self, quote):
            return quote.technology == "insulation" or super().buys(quote)

    class Never(Company):
        def buys(self, _):
            return False

    def generators(city):
        return city.run(6).company_purchases.filter(technology="backup_generator").height

    struck = settled.fork()
    struck.add_event("blackout", days=3)
    own = struck.fork(agent_classes=[Eager, Never])
    assert generators(struck) > generators(own) == 0
    assert set(own.results.equipment_purchases.filter(reason="subclass")["technology"]) == {
        "insulation"
    }
    assert generators(settled.fork()) == 0


def test_loans_and_prices_survive_a_save(hurried, tmp_path):
    twin = hurried.fork()
    twin.save(tmp_path / "run", report=False)
    assert_same_tables(twin.run(2), City.resume(tmp_path / "run").run(2))


@pytest.mark.parametrize(
    ("base", "settings", "words"),
    [
        ("baseline", {"policy.solar_rebate_usd_per_kw": 9}, "no effect while nobody buys"),
        ("baseline", {"rules.EquipmentPurchases.enabled": True}, "only with [climate]."),
        ("us_town", {"policy.rebates_up_to_fifth": 2}, "no effect without a rebate"),
        ("us_town", {"policy.adoption_path_year": 2030}, "no effect without a stated path"),
        ("us_town", {"policy.heat_pump_path_share": 0.3, "years": 2}, "only part of the way"),
        ("us_town", {"policy.solar_rebate_usd_per_kw": 1.2}, "dollars a watt, write 1200"),
        ("us_town", {"policy.equipment_loan_rate_cut": 0.5}, "loans cost only 0.08"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_an_idle_lever_brings_a_caution(base, settings, words):
    assert words in " ".join(cautions(setup_of(load_scenario(base, settings))))


def test_a_lever_that_works_is_not_called_idle():
    levers = {"battery_rebate_usd_per_kwh": 400, "export_credit": "none", "sell_surplus": False}
    assert not [*cautions(setup_of(load_scenario("us_town", {"policy": levers})))]


def test_a_curve_out_of_order_is_refused():
    with pytest.raises(InputError, match="must fall"):
        load_scenario("us_town", {"rules.EquipmentPurchases.willing_share": [0.1] * 9 + [0.2]})


def test_the_chart_of_adoption_is_its_table_and_fits_a_phone(hurried):
    results = hurried.results
    with narrow():  # a layout that fails is a warning, and so an error here
        chart = results.plots.adoption()
        assert b"Rooftop solar" in as_svg(chart)
    richest = chart.axes[0].findobj(StepPatch)[-1].get_data().values
    assert (
        list(richest)
        == results.adoption_monthly.filter(technology=SOLAR, fifth=5)["share"].to_list()
    )


def test_a_landlords_purchase_is_told_only_to_those_who_live_there(city):
    tracer, households = city._state.agents.tracer, city._town.households.rows
    homes = households["home"]
    tenant, evicted = np.flatnonzero(homes == np.bincount(homes).argmax())[:2]
    households["housing"][evicted] = Housing.ON_THE_STREET
    tracer.follow("household", *households["id"][[tenant, evicted]].tolist())
    quotes = np.zeros(1, QUOTE)
    quotes[["row", "is_landlords", "payback_years"]] = tenant, True, np.inf
    stories.tell_of_purchases(tracer, Technology.INSULATION, quotes, "path")
    ((_, _, told, _, text),) = (note for note in tracer.notes if note[3] == "equipment")
    assert told == households["id"][tenant]
    assert "That owner expected to gain nothing. " in text
