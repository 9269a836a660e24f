"""Part-time work, ill health, screening and aid: what makes some households poor."""

import math

import numpy as np
import polars as pl
import pytest

from city_sim import City, Company
from city_sim.economy.households.money import aid
from city_sim.economy.labour import applying, jobs, payroll, screening
from city_sim.state.layouts import Status
from tests.economy.scene import USD, scene
from tests.helpers import assert_books_balance, assert_same_tables, flow_usd, town

RULES = ("PersonalPay", "PartTimeWork", "LabourForceExit", "IllHealth", "ApplicantScreening")
ALL_ON = {f"rules__{name}__enabled": True for name in (*RULES, "LowIncomeAid", "LocalSuppliers")}


@pytest.fixture(scope="module")
def morning():
    return town(3_000, base="us_town")


def test_half_a_week_has_half_the_offer_the_floor_the_output_and_the_benefit():
    here = scene(policy__minimum_wage_usd=2_000)
    person, company, world = here.person, here.company, here.world
    person.hours_percent, person.wage_cents = 50, 600 * USD
    assert applying.own_offer_cents(person, company, 3_000 * USD, world) == 1_500 * USD
    assert jobs.benefit_cents(person, world) == 800 * USD
    jobs.count_work(person, company, here.town.day + 31, world)
    assert company.labour == 0.5
    payroll.accrue_wages(here.town)
    assert person.wage_cents == 1_000 * USD


def test_the_young_work_part_time_most_and_the_average_worker_is_as_before(morning):
    staff = morning.frames.people.filter(status="employed")
    short = pl.col("hours_share") < 1
    young, prime = (
        staff.filter(pl.col("age").is_between(*ages)).select(short.mean()).item()
        for ages in ((18, 23), (28, 55))
    )
    assert (young, prime) == pytest.approx((0.46, 0.12), abs=0.09)  # some 150 are young
    assert staff.filter(short)["hours_share"].mean() == pytest.approx(0.45, abs=0.03)
    companies = morning._town.companies.rows
    output = np.average(companies["staff_output_factor"], weights=companies["staff"])
    assert output == pytest.approx(1, abs=0.01)


def test_pay_follows_a_change_of_hours():
    never = dict.fromkeys(("at_18", "at_23", "at_28", "at_55", "at_64"), 0)
    city = town(300, rules__PersonalPay__enabled=True, rules__PartTimeWork__share_by_age=never)
    person = city._town.people.rows[0]
    person.status, person.hours_percent, person.wage_cents = Status.SEEKING, 40, 800 * USD
    city.rules["PartTimeWork"].review_hours(city)
    assert (person.hours_percent, person.wage_cents) == (100, 2_000 * USD)


def test_the_ill_are_the_national_share_and_more_where_fewer_work(morning):
    def ill(city):
        adults = city.frames.people.filter(pl.col("age").is_between(18, 65, closed="left"))
        return (adults["status"] == "on_disability").mean()

    # Twice as many adults under 65 are outside the labour force: 32%, against 16%.
    fewer = town(3_000, base="us_town", profile__labour_force_share=0.68 * 0.614)
    assert (ill(morning), ill(fewer)) == pytest.approx((0.056, 0.11), abs=0.015)
    built = fewer.results.profile_built.filter(figure="labour_force_share")
    assert built["built"][0] == pytest.approx(built["asked"][0], abs=0.01)


def test_a_worker_whose_health_fails_leaves_the_job_and_the_story_says_so():
    city = town(300, **ALL_ON, trace__sample=100)
    city.rules["IllHealth"]._shares_by_year = [1.0] * 151
    before = city.frames.people.filter(status="employed").select("id")
    results = city.run(2)
    stopped = city.frames.people.join(before, on="id").filter(status="on_disability")
    assert stopped.height > 5
    assert stopped["employer"].null_count() == stopped.height
    told = [f"Person {each} is on disability benefit now." for each in stopped["id"]]
    assert set(told) & set(results.traces["text"])


def test_a_disability_benefit_follows_earnings_between_its_floor_and_double(morning):
    world, person = morning.fork()._town.world, morning._town.people.rows[:1].copy()[0]
    paid = []
    for person.talent in (0.01, 0.999):
        paid.append(payroll.disability_benefit_cents(person, world) / world.markets.pay_level)
    assert paid == pytest.approx([943 * USD, 2 * 1_540 * USD], abs=2)


def test_fewer_applications_are_read_from_the_less_talented_and_late_in_a_spell():
    terms = {"typical_share": 0.4, "talent_exponent": 0.5, "monthly_decay": 0.1}
    here = scene(rules__ApplicantScreening=terms)
    person, shares = here.person, []
    assert screening.share_read(person, here.world) == 1  # of someone in work
    person.status = Status.SEEKING
    for person.talent, days in ((0.5, 0), (0.2, 0), (0.5, 304), (0.99, 0)):
        person.jobless_since = here.town.day - days
        shares.append(screening.share_read(person, here.world))
    assert shares == pytest.approx([0.4, 0.2, 0.4 / math.e, 1], abs=0.001)


@pytest.mark.parametrize(
    ("income", "rent", "food_aid", "rent_aid"),
    [(900, 1_000, 384, 730), (2_000, 1_500, 234, 700), (5_000, 1_000, 0, 0)],
)
def test_aid_is_the_cost_less_three_tenths_of_income(income, rent, food_aid, rent_aid):
    """An adult and a child eat $384 of basic food, and rent is helped up to $1,300."""
    here = scene(rules__LowIncomeAid__enabled=True, residents=2_000)
    rule = town(50, rules__LowIncomeAid__enabled=True).rules["LowIncomeAid"].params
    household = here.household
    household.adults, household.children, household.rent_cents = 1, 1, rent * USD
    asked = household, income * USD, rule, here.world
    assert aid.food_aid_cents(*asked) == food_aid * USD
    assert aid.rent_aid_cents(*asked) == rent_aid * USD
    household.owns_home = True
    assert aid.rent_aid_cents(*asked) == 0


def test_partners_are_alike_and_the_talented_have_saved_more(morning):
    people, households = morning._town.people.rows, morning._town.households.rows
    own = people[~people["lives_with_parents"]]
    pairs = np.flatnonzero(np.diff(own["household"]) == 0)
    alike = np.corrcoef(own["talent"][pairs], own["talent"][pairs + 1])[0, 1]
    assert 0.15 < alike == pytest.approx(morning._town.world.likeness.partners, abs=0.1)
    savings = (households["cash"]["cents"] + households["nest_egg"]["cents"])[own["household"]]
    low, high = (np.median(savings[each]) for each in (own["talent"] < 0.2, own["talent"] > 0.8))
    assert high > 5 * low


def test_us_town_starts_with_the_nations_share_of_poor_households(morning):
    bands = morning.results.profile_built.filter(figure="income_bands").head(3)
    # Under $15,000 and under $25,000, from the American Community Survey.
    assert bands["built"].cum_sum()[1:].to_list() == pytest.approx([0.086, 0.153], abs=0.025)


def test_the_books_balance_and_a_fork_and_a_resumed_run_go_on_alike(morning, tmp_path):
    city = morning.fork()
    city.run(1)
    city.save(tmp_path / "run", report=False)
    twins = city.fork(), City.resume(tmp_path / "run")
    results = city.run(2)
    for twin in twins:
        assert_same_tables(twin.run(2), results)
    assert_books_balance(results)
    assert min(flow_usd(results, "food_aid") + flow_usd(results, "rent_aid")) > 0


@pytest.fixture(scope="module")
def followed():
    city = town(600, base="us_town", trace__sample=600)
    city.run(13)
    return city


def told(city, words):
    return city.results.traces.filter(pl.col("text").str.contains(words))


def test_each_households_aid_is_shown_and_its_story_says_when_it_began_and_stopped(followed):
    results, households = followed.results, followed.frames.households
    paid_usd = flow_usd(results, "food_aid")[-1] + flow_usd(results, "rent_aid")[-1]
    assert households["food_and_rent_aid_usd"].sum() == pytest.approx(paid_usd, rel=0.05)
    last = told(followed, "began to get aid|aid stopped").group_by("id").last()
    last = last.join(households, on="id")
    began = last["text"].str.contains("began")
    assert 0 < began.sum() < last.height
    assert (began == (last["food_and_rent_aid_usd"] > 0)).all()


def test_stories_give_the_hours_behind_a_wage_and_the_layoffs_put_off(followed):
    assert told(followed, r"a month for \d+% of a full week at company").height
    assert told(followed, r"full week now, for \$").height
    kept = told(followed, "laid nobody off")["text"]
    counts = kept.str.extract_groups(r"had (\d+) staff and planned for (\d+)").struct.unnest()
    assert kept.len()
    assert (counts["1"].cast(int) > counts["2"].cast(int)).all()


class Planner(Company):
    def plans_staff(self):
        return super().plans_staff()


@pytest.mark.parametrize(
    ("surplus", "profit_usd", "classes", "waits"),
    [(1, 100, (), True), (1, -100, (), False), (3, 100, (), False), (1, 100, [Planner], False)],
)
def test_only_a_small_surplus_is_hoarded_and_only_in_profit(surplus, profit_usd, classes, waits):
    terms = {"monthly_layoff_chance": 0, "small_surplus_share": 0.1}
    city = town(300, agent_classes=classes, rules__StaffHoarding=terms)
    companies, rule = city._town.companies.rows, city.rules["StaffHoarding"]
    company = companies[np.flatnonzero(~companies["civic"])[0]]
    company.staff, company.planned_staff = 10, 10 - surplus
    company.accounts.profit_cents = profit_usd * USD
    rule.put_off_layoffs(city)
    assert company.planned_staff == (10 if waits else 10 - surplus)
    rule.go_back_to_plans(city)
    assert company.planned_staff == 10 - surplus
