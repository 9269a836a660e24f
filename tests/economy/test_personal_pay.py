"""The rule under which people differ in pay."""

import math

import numpy as np
import polars as pl
import pytest

from city_sim import City
from city_sim.economy.labour import applying, jobs, personal_pay
from city_sim.setup.first_pay import give_first_pay, give_first_skills
from city_sim.state.layouts import JobEnd, Status
from city_sim.studies.validation.experiments.pay import employees, pay_structure
from tests.economy.scene import USD, scene
from tests.helpers import assert_books_balance, assert_same_tables, town

ON = {"rules": {"PersonalPay": {}}}
YEAR = 365.25


def plain_scene(**values):
    """A shop of the usual size and productivity, on a scale where a beginner has a skill of 1."""
    here = scene(rules={"PersonalPay": {"match_spread": 0, "experience_premium": 0.6, **values}})
    here.rule = here.town.rule_record("PersonalPay")
    here.luck = here.town.lifelong
    here.world.pay_scale.skill_level = here.world.pay_scale.pay_level = 1
    here.company.pay_factor = here.company.size_factor = 1
    be(here, 18)
    return here


def be(here, age, tenure=0, degree=False, talent=0.5):
    person, today = here.person, here.town.day
    person.born, person.hired_on = today - round(age * YEAR), today - round(tenure * YEAR)
    person.has_degree, person.talent = degree, talent


def going_rate_usd(here):
    companies = here.town.companies.rows
    return personal_pay.appraise(here.person, companies, here.rule, here.luck, here.world) / USD


@pytest.fixture(scope="module")
def first_morning():
    return town(10_000, **ON)


def test_pay_follows_degree_experience_tenure_and_talent():
    here = plain_scene(talent_spread=math.pi / math.sqrt(3) / 4)  # the fourth root of the odds
    for traits, factor in (
        ({"age": 18}, 1),
        ({"age": 18, "degree": True}, 1.6),
        ({"age": 33}, 1.45),
        ({"age": 60}, 1.6),
        ({"age": 60, "tenure": 10}, 1.6 * 1.253),
        ({"age": 18, "talent": 16 / 17}, 2),
    ):
        be(here, **traits)
        assert going_rate_usd(here) == pytest.approx(3_150 * factor, rel=1e-3)


def test_larger_and_more_productive_employers_pay_more():
    here = plain_scene(size_elasticity=0.25, productivity_elasticity=0.5)
    here.world.pay_scale.typical_log_staff[:] = math.log(here.company.staff / 16)
    here.company.productivity = 1.21
    personal_pay.review_employers(here.town.companies.rows, here.rule, here.world)
    assert going_rate_usd(here) == pytest.approx(3_150 * 2 * 1.1, rel=1e-3)
    assert here.person.output_factor == pytest.approx(2, rel=1e-3)


def test_an_offer_is_the_applicants_own_and_the_minimum_wage_lifts_only_the_low():
    here = plain_scene()

    def offer_usd(skill, posted_usd):
        here.person.skill = skill
        return (
            applying.own_offer_cents(here.person, here.company, posted_usd * USD, here.world) / USD
        )

    assert [offer_usd(2, 3_150), offer_usd(2, 3_465), offer_usd(0.25, 3_150)] == [
        6_300,
        6_930,
        1_260,
    ]
    here.town.policy.minimum_wage_usd = 4_000
    assert [offer_usd(0.5, 4_000), offer_usd(2, 4_000)] == [4_000, 6_300]


def test_output_follows_skill():
    here = plain_scene()
    here.person.skill = 1.5
    jobs.start_job(here.person, here.company, here.row, 0, here.town.day - 30)
    here.person.paid_until = here.town.day
    jobs.count_work(here.person, here.company, here.town.day + 31, here.world)
    assert here.company.labour == 1.5


def test_a_lost_job_takes_the_pay_for_tenure_with_it():
    here = plain_scene(monthly_concession=0.1)
    be(here, 60, tenure=10)
    here.person.wage_cents = going_rate_usd(here) * USD
    jobs.end_job(here.person, here.company, here.household, JobEnd.LAID_OFF, here.world)
    for share in (0.9, 0.81):
        personal_pay.lower_sights(here.person, here.rule, here.world)
        assert here.person.wage_cents / USD == pytest.approx(3_150 * 1.6 * share, rel=1e-3)


def test_the_average_first_worker_earns_the_trades_wage_and_makes_its_output(first_morning):
    made = first_morning._town
    staff = made.people.rows[made.people.rows["status"] == Status.EMPLOYED]
    usual = made.params.monthly_market_wage_by_sector[staff["trade"]] * USD
    assert (staff["wage_cents"] / usual).mean() == pytest.approx(1, abs=0.01)
    assert staff["output_factor"].mean() == pytest.approx(1)
    assert staff["wage_cents"].min() == 1_260 * USD


def test_sector_explains_little_and_the_regression_finds_the_degree_premium(first_morning):
    found = pay_structure(employees(first_morning))
    assert found["sector_share_of_pay_variance"] < 0.3
    assert found["degree_premium"] == pytest.approx(0.6, abs=0.08)
    assert pay_structure(employees(town()))["sector_share_of_pay_variance"] > 0.94


def test_first_pay_can_be_set_again_with_another_spread():
    made = town(**ON)._town
    staff = made.people.rows["status"] == Status.EMPLOYED
    first = made.people.rows["wage_cents"][staff]
    give_first_skills(made, spread=0.5)
    give_first_pay(made)
    assert np.log(made.people.rows["wage_cents"][staff]).std() < 0.85 * np.log(first).std()
    give_first_skills(made)
    give_first_pay(made)
    assert (made.people.rows["wage_cents"][staff] == first).all()


def test_salaries_rise_at_reviews_and_never_fall_and_newcomers_differ_too():
    city = town(**ON)
    before, last_id = employees(city), city.frames.people["id"].max()
    assert_books_balance(city.run(24))
    stayed = before.join(employees(city), on=["id", "hired"])
    rise = stayed["wage_usd_right"] / stayed["wage_usd"]
    assert rise.min() == 1 < 1.02 < rise.median()
    newcomers = employees(city).filter(pl.col("id") > last_id)
    assert newcomers["wage_usd"].n_unique() > 0.8 * newcomers.height > 12  # the number of sectors


def test_it_survives_a_fork_and_a_save(tmp_path):
    city = town(500, **ON)
    city.run(2)
    city.save(tmp_path / "run", report=False)
    others = city.fork(), City.resume(tmp_path / "run")
    whole = city.run(3)
    for other in others:
        assert_same_tables(whole, other.run(3))
