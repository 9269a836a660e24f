import numpy as np
import polars as pl
import pytest

from city_sim import Company, JobSeeker
from city_sim.core.names import Sector
from city_sim.economy.labour import applying, hiring, jobs, payroll, seekers, turnover
from city_sim.scenario.cautions import cautions
from city_sim.state.buildings import tiles_apart
from city_sim.state.layouts import Housing, JobEnd, Status
from tests.economy.scene import USD, scene, set_balance, share_of_draws
from tests.helpers import event, flow_usd, town


def let_go(here, quits=False):
    jobs.end_job(
        here.person,
        here.company,
        here.household,
        JobEnd.QUIT if quits else JobEnd.LAID_OFF,
        here.world,
    )


def accepts(here, usd):
    asking = seekers.reservation_wage_cents(here.person, here.household, here.world)
    return seekers.accepts_offer(
        here.person, here.household, here.company, usd * USD, asking, here.world
    )


def test_a_trainee_is_paid_for_thirty_days_before_making_anything():
    here = scene()
    here.person.hired_on = here.town.day
    jobs.count_work(here.person, here.company, here.town.day + 31, here.world)
    assert (here.company.labour, here.company.wages_cents) == (1 / 31, 3_150 * USD)


def test_ranking_is_by_skills_then_former_staff_then_the_shortest_spell():
    here = scene()
    let_go(here)

    def rank(skilled, former, days, record=False, housing=Housing.HOUSED):
        person = here.person
        person.trade, person.has_record = Sector.G if skilled else Sector.A, record
        person.last_employer_id = here.company.id if former else 0
        person.jobless_since, here.household.housing = here.town.day - days, housing
        return applying.applicant_rank(person, here.household, here.company, here.world)

    in_order = [
        (True, True, 900),
        (True, False, 5),
        (True, False, 7),
        (False, True, 0),
        (False, False, 0),
    ]
    ranks = [rank(*each) for each in in_order]
    assert ranks == sorted(ranks)
    plain = rank(True, False, 5)
    assert rank(True, False, 5, housing=Housing.SHELTERED) == plain
    assert rank(True, False, 5, housing=Housing.ON_THE_STREET) > rank(True, False, 900)
    assert rank(True, False, 5, record=True) > rank(True, False, 900)


@pytest.mark.parametrize(
    ("savings", "asks"), [(5_000, 3_150), (1_000, 3_150), (500, 1_575), (0, 0)]
)
def test_people_hold_out_while_all_their_savings_cover_a_month_of_basics(savings, asks):
    here = scene(policy__unemployment_benefit_usd=0)
    let_go(here)
    here.household.basics_cents = 1_000 * USD
    set_balance(here, here.household.cash, 0.1 * savings)
    set_balance(here, here.household.nest_egg, 0.9 * savings)
    assert seekers.reservation_wage_cents(here.person, here.household, here.world) == asks * USD
    assert (accepts(here, 3_150), accepts(here, 2_000)) == (True, asks <= 2_000)


def test_a_claimant_with_no_savings_holds_out_until_the_benefit_ends():
    here = scene()
    let_go(here)
    here.household.basics_cents = 2_000 * USD
    set_balance(here, here.household.cash, 0)
    set_balance(here, here.household.nest_egg, 0)
    for here.person.benefit_payments_left, asks in ((12, 3_150), (2, 3_150), (1, 2_520), (0, 0)):
        assert seekers.reservation_wage_cents(here.person, here.household, here.world) == asks * USD


def test_a_claimant_looks_harder_as_the_benefit_runs_down_and_when_it_ends():
    here = scene(params__labour__search_ease={"per_month_covered": 0.5, "on_benefit": 4})
    let_go(here)
    here.household.rent_cents = here.household.basics_cents = 1_600 * USD  # two benefits in all
    set_balance(here, here.household.cash, 6_400)
    for here.person.benefit_payments_left, effort in ((12, 1 / 7), (4, 1 / 5), (0, 1 / 2)):
        found = seekers.search_effort(here.person, here.household, here.world)
        assert found == pytest.approx(effort)


def test_those_who_start_looking_again_have_given_up_their_old_wage():
    here = scene(params__labour__monthly_return_to_search_chance=1)
    let_go(here)
    here.person.status = Status.DISCOURAGED
    turnover.update_discouragement(here.town)
    assert (here.person.status, here.person.wage_cents) == (Status.SEEKING, 0)


def test_most_employers_have_more_applicants_than_seats_whatever_their_talent():
    has_a_choice, talents = [], []

    class Watching(Company):
        def ranks(self, applicants):
            has_a_choice.append(len(applicants) > self._record.offers_left)
            talents.extend(each._record.talent for each in applicants)
            return super().ranks(applicants)

    town(5_000, agent_classes=[Watching]).run(6)
    assert np.mean(has_a_choice) > 0.55
    assert np.mean(talents) == pytest.approx(0.5, abs=0.06)


def test_the_old_shortlist_parameters_still_load_and_say_that_they_do_nothing():
    (caution,) = cautions(town(200, months=1, params__labour__shortlist_chance=0.5)._town.setup)
    assert "shortlist_chance has no effect in this version" in caution


def test_a_companys_staff_judge_by_their_own_pay():
    here = scene()
    here.company.wages_cents = 100 * here.person.wage_cents  # all but one of them were paid
    set_balance(here, here.company.account, 0)
    jobs.pay_wage(here.person, here.company, here.household, here.town.day + 31, here.world)
    assert quit_chance(here) == 1


def test_poaching_needs_a_premium_only_outside_the_workers_trade():
    here = scene()
    assert [accepts(here, usd) for usd in (3_150, 3_151)] == [False, True]
    here.person.trade = Sector.I
    assert [accepts(here, usd) for usd in (3_460, 3_470)] == [False, True]


@pytest.mark.parametrize(
    ("days", "quits", "claims"), [(183, False, True), (150, False, False), (900, True, False)]
)
def test_the_benefit_is_for_those_let_go_after_six_months(days, quits, claims):
    here = scene()
    here.person.hired_on = here.town.day - days
    let_go(here, quits)
    assert jobs.draws_benefit(here.person, here.world) == claims


def test_the_benefit_stops_for_those_who_stop_looking_and_never_starts_for_owners():
    here = scene()
    let_go(here)
    here.person.status = Status.DISCOURAGED
    owner = here.town.people.rows[here.company.owner]
    jobs.end_job(owner, here.company, here.household, JobEnd.LAID_OFF, here.world)
    assert not jobs.draws_benefit(here.person, here.world)
    assert not jobs.draws_benefit(owner, here.world)


def test_the_benefit_pays_twelve_times():
    class Refusing(JobSeeker):
        def accepts(self, _):
            return False

    quiet = {"monthly_quit_chance": 0, "monthly_dismissal_chance": 0}
    closure = event("2027-01-01", "close_companies", sector="C", jobs=10_000)
    city = town(
        agent_classes=[Refusing],
        events=[closure],
        params__labour=quiet,
        city__treasury_usd=1e9,
        city__migration=False,
    )
    paid = flow_usd(city.run(13), "unemployment_benefit")
    assert paid[0] % 1_600 == 0
    assert paid[11] > 0.9 * paid[0] > 200 * 1_600
    assert paid[11] - paid[12] > 0.85 * paid[0]


@pytest.mark.parametrize(("wage", "chance"), [(2_000, 0), (2_300, 0.5), (2_600, 1)])
def test_a_job_must_beat_the_benefit(wage, chance):
    here = scene(policy__unemployment_benefit_usd=2_000)
    let_go(here)
    assert seekers.chance_despite_support(here.person, wage * USD, here.world) == pytest.approx(
        chance
    )


def test_a_basic_income_makes_low_pay_easier_to_refuse_except_for_altruists():
    here = scene("Q", residents=5_000, policy__basic_income_usd=8_000)
    let_go(here, quits=True)
    here.company.vocation = True
    assert share_of_draws(here.person, lambda: accepts(here, 5_000)) == pytest.approx(0.5, abs=0.03)
    here.person.altruist = True
    assert share_of_draws(here.person, lambda: accepts(here, 5_000)) == 1


def quit_chance(here):
    return turnover.quit_chance(here.person, here.household, here.company, here.world)


def test_the_worst_paid_drift_off_to_live_on_a_basic_income():
    here = scene(policy__basic_income_usd=10_080)  # take-home pay is 2,520: half of the line
    assert quit_chance(here) == pytest.approx(0.04)
    here.person.altruist = here.company.vocation = True
    assert quit_chance(here) == here.params.monthly_quit_chance


@pytest.mark.parametrize(("tax", "chance"), [(0.96, 0.5), (1, 1)])
def test_the_quit_floor(tax, chance):
    here = scene(policy__income_tax=tax)
    here.household.adults, here.household.basics_cents = 2, 2_016 * USD  # a floor of 252
    assert quit_chance(here) == pytest.approx(chance)


def test_dismissal_follows_the_persons_and_the_companys_state():
    here = scene()
    usual = turnover.dismissal_chance(here.person, here.company, here.world)
    here.company.loss_months, here.person.hired_on = 1, here.town.day - 60
    assert turnover.dismissal_chance(here.person, here.company, here.world) == 4 * usual
    here.person.absent_months = 3
    assert turnover.dismissal_chance(here.person, here.company, here.world) == 1


def test_an_offer_rises_weekly_after_a_month_up_to_what_the_worker_brings():
    here = scene(params__labour__weekly_offer_raise=0.02)
    company, offers = here.company, []
    company.planned_staff, company.worth_cents = company.staff + 1, 3_300 * USD
    for _ in range(9):
        hiring.review_offer(company, here.world)
        offers.append(company.wage_offer_cents / USD)
        here.town.now.day += 7
    assert offers == [3_150] * 5 + [3_213, 3_277.26, 3_300, 3_300]
    company.worth_cents = 3_149 * USD
    hiring.review_offer(company, here.world)
    assert company.openings == 0


def test_salaries_rise_to_a_new_minimum_and_never_fall():
    changes = [
        event("2027-02-01", "policy", set={"minimum_wage_usd": 3_000}),
        event("2027-03-01", "policy", set={"minimum_wage_usd": 0}),
    ]
    city = town(events=changes)
    people = city._town.people.rows
    cook = people[(people["trade"] == Sector.I) & (people["status"] == Status.EMPLOYED)]["id"] - 1
    lowest = [city.run(1) and city._town.people.rows["wage_cents"][cook].min() for _ in range(3)]
    stayed = city._town.people.rows[cook]
    stayed = stayed[
        (stayed["status"] == Status.EMPLOYED) & (stayed["hired_on"] < city._town.day - 90)
    ]
    assert lowest[0] == 2_350 * USD
    assert set(stayed["wage_cents"]) == {3_000 * USD}


@pytest.mark.parametrize(("tax", "pay"), [(0, 5_500), (0.2, 6_875), (0.5, 11_000), (0.9, 11_000)])
def test_public_pay_makes_up_for_tax_only_up_to_the_cap(tax, pay):
    assert payroll.civic_pay_floor_cents(10_000 * USD, tax, scene().params) == pay * USD


def test_public_pay_keeps_up_with_a_dear_town():
    schools = (
        town(params__economy__cost_of_living__food=12_000).run(2).sectors_monthly.filter(sector="P")
    )
    assert schools["wages_usd"][1] / schools["jobs"][1] > 12_000 * 0.5 * 1.1 / 0.8


@pytest.mark.parametrize(
    ("change", "floor_factor"),
    [
        ({}, 0.5 * 1.1 / 0.8),
        ({"params__economy__job_acceptance_floor_fraction": 0.6}, 0.6 * 1.1 / 0.8),
        ({"params__economy__civic_wage_floor_headroom": 1.3}, 0.5 * 1.3 / 0.8),
        ({"policy__income_tax": 0.4}, 0.5 * 1.1 / 0.6),
        ({"policy__income_tax": 0.7}, 0.5 * 1.1 / 0.5),
    ],
)
def test_public_pay_rises_with_the_floor_in_an_ordinary_town(change, floor_factor):
    city = town(params__labour__public_wage_covers_floor_usd=1_000, **change)
    floor, wage = city.run(1).city_monthly["public_pay_floor_usd", "mean_public_wage_usd"].row(0)
    assert 1_700 < floor / floor_factor < 2_400  # one adult's rent and basics
    assert wage == pytest.approx(4_900 + floor - 1_000)


def test_nearer_jobs_are_easier_to_find():
    def mean_commute_of_the_hired(looks):
        city = town(10_000, params__labour__openings_seen_per_application=looks)
        city.run(6)
        made = city._town
        people, buildings = made.people.rows, made.buildings.rows
        hired = people[
            people["alive"]
            & (people["status"] == Status.EMPLOYED)
            & (people["hired_on"] > made.day - 180)
        ]
        homes, works = (
            made.households.rows["home"][hired["household"]],
            made.companies.rows["building"][hired["employer"]],
        )
        return sum(map(tiles_apart, buildings[homes], buildings[works])) / len(hired)

    assert mean_commute_of_the_hired(8) < 0.85 * mean_commute_of_the_hired(1)


def test_the_discouraged_leave_the_headline_rate_but_not_the_broad_one():
    closure = event("2027-01-01", "close_companies", sector="C", jobs=10_000)
    results = town(events=[closure], policy__unemployment_benefit_usd=0, city__migration=False).run(
        12
    )
    months = results.city_monthly
    assert months["discouraged"][:5].max() < 0.1 * months["unemployed"][0]  # only the first seekers
    last = months.row(-1, named=True)
    assert last["discouraged"] > 30
    wanting = last["unemployed"] + last["discouraged"]
    assert last["broad_unemployment_rate"] == wanting / (wanting + last["employed"])
    assert last["unemployment_rate"] == last["unemployed"] / (last["unemployed"] + last["employed"])
    assert results.spells["ended"].null_count() == wanting
    assert results.spells.filter(pl.col("ended") < pl.col("began")).is_empty()
