"""Tenure, out-commuting, leaving the labour force, and weak migration."""

import numpy as np
import polars as pl
import pytest

from city_sim import City, Household, InputError
from city_sim.core.ledger import Holder, Purpose
from city_sim.economy.households import migration
from city_sim.economy.households.homes import housing, owning
from city_sim.economy.households.money import living_costs
from city_sim.economy.labour import exits, jobs, outside_jobs, seekers
from city_sim.state.layouts import Housing, IncomeClass, Status
from tests.economy.scene import USD, scene, set_balance, share_of_draws
from tests.helpers import assert_books_balance, assert_same_tables, event, flow_usd, sector, town

RULES = ("HomeTenure", "OutCommuting", "LabourForceExit", "CountyMigration")
CLOSURE = [event("2027-03-01", "close_companies", sector="C", jobs=150)]
MONTHS = 20


def on(*rules):
    return {f"rules__{name}__enabled": True for name in rules}


def after_closure(*rules, **overrides):
    city = town(events=CLOSURE, **on(*rules), **overrides)
    city.run(MONTHS)
    return city


@pytest.fixture(scope="module")
def plain():
    return after_closure().results


@pytest.fixture(scope="module")
def staying():
    return after_closure(*RULES)


def owner(cash_usd):
    """With a mortgage of $600, on a home that would let for $1,000, and basics of $800."""
    here = scene(**on("HomeTenure"), params__treasury__landlords_building_share_of_rent=0.4)
    household = here.household
    here.home.rent_cents, household.basics_cents = 1_000 * USD, 800 * USD
    household.owns_home, household.mortgage_cents = True, 600 * USD
    household.mortgage_until = here.town.day + 100
    set_balance(here, household.cash, cash_usd)
    return here


def paid_usd(here, *purposes):
    paid = here.town.ledger.paid_cents[Holder.HOUSEHOLDS]
    return [paid[:, purpose].sum() / USD for purpose in purposes]


@pytest.mark.parametrize(
    ("cash", "paid", "arrears"),
    [(5_000, [600, 150, 400], 0), (1_650, [600, 150, 100], 0), (500, [500, 0, 0], 250)],
)
def test_an_owner_pays_the_bills_and_then_such_upkeep_as_the_basics_leave(cash, paid, arrears):
    here = owner(cash)
    owning.pay_for_own_home(here.household, here.home, here.world)
    assert paid_usd(here, Purpose.MORTGAGES, Purpose.PROPERTY_COSTS, Purpose.HOME_UPKEEP) == paid
    assert here.household.arrears_cents == here.household.missed_cents == arrears * USD
    assert here.household.rent_paid_cents == sum(paid) * USD


def test_a_mortgage_ends_with_its_term():
    here = owner(5_000)
    assert owning.owners_costs_cents(here.household, here.home, here.world) == 1_150 * USD
    here.household.mortgage_until = here.town.day - 1
    assert owning.owners_costs_cents(here.household, here.home, here.world) == 550 * USD


@pytest.mark.parametrize(("months", "foreclosures"), [(11.9, 0), (12.1, 1)])
def test_foreclosure_takes_a_year_of_arrears(months, foreclosures):
    here = owner(0)
    set_balance(here, here.household.nest_egg, 0)
    here.world.ties.owners_moving_chance = 0
    here.household.arrears_cents = round(months * 750 * USD)
    here.household.usual_income_cents = 0
    housing.households_move(here.town)
    assert here.world.tally.foreclosures == foreclosures
    assert here.household.owns_home == (here.household.housing == Housing.HOUSED) != foreclosures


def test_owners_leave_a_quarter_as_often_and_county_migration_weakens_the_push():
    chances = {"background": 0.0, "with_no_earner": 0.8}
    here = scene(**on("HomeTenure"), params__households__monthly_leaving_chance=chances)
    household = here.household
    household.owners = household.workers = 0
    household.longest_spell_days, household.income_class = 400, IncomeClass.LOWER

    def leaving(owns_home):
        household.owns_home = owns_home
        return share_of_draws(household, lambda: migration.leaves_town(household, here.world))

    assert (leaving(False), leaving(True)) == pytest.approx((0.8, 0.2), abs=0.025)
    here.world.ties.hardship_multiple = 0.5
    assert leaving(False) == pytest.approx(0.4, abs=0.025)


def test_the_first_owners_are_the_national_share_and_are_older_and_richer():
    frames = town(**on("HomeTenure")).frames
    ages = frames.people.group_by(id="household").agg(pl.col("age").max())
    homes = frames.households.join(ages, on="id")
    assert homes["owns_home"].mean() == pytest.approx(0.652, abs=0.001)
    owners, renters = (homes.filter(owns_home=each) for each in (True, False))
    assert owners["age"].mean() > renters["age"].mean() + 4
    working_age = pl.col("age") < 65  # the retired own most often, and have least income
    owning, renting = (each.filter(working_age)["usual_income_usd"] for each in (owners, renters))
    assert owning.mean() > 1.05 * renting.mean()
    assert renters["mortgage_usd"].sum() == 0
    assert 0.3 < (owners["mortgage_usd"] == 0).mean() < 0.55


def test_builders_and_estate_agents_keep_their_custom_when_households_own():
    def custom(results):
        builders = flow_usd(results, "building_work")[0] + flow_usd(results, "home_upkeep")[0]
        return builders, flow_usd(results, "property_services")[0]

    assert custom(town(**on("HomeTenure")).run(1)) == pytest.approx(custom(town().run(1)), rel=0.02)


def test_homes_given_up_are_bought_and_the_tables_agree_on_tenure(staying):
    results, homes = staying.results, staying.frames.households
    months = results.city_monthly
    assert months["departures"].sum() > 50
    assert months["homeowners"][-1] == months["homeowners"][0] == homes["owns_home"].sum()
    agents = staying.agents_by_type[Household]
    assert sum(each.mortgage_usd for each in agents) == pytest.approx(homes["mortgage_usd"].sum())
    assert sum(each.owns_home for each in agents) == months["homeowners"][-1]
    renters = homes.filter(owns_home=False, housing="housed")
    assert months["mean_rent_usd"][-1] == pytest.approx(renters["rent_usd"].mean())
    owners = results.tenure_monthly.filter(pl.col("tenure") != "renting", month=months["month"][0])
    paid = [flow_usd(results, each)[0] for each in ("mortgages", "property_costs", "home_upkeep")]
    assert (owners["households"] * owners["housing_cost_usd"]).sum() == pytest.approx(sum(paid))


def test_commuters_are_employed_but_hold_none_of_the_towns_jobs(staying):
    results, people = staying.results, staying.frames.people
    months, commuters = results.city_monthly, people.filter(status="works_outside")
    assert months["working_outside"][-1] == commuters.height > 10
    assert commuters["employer"].null_count() == commuters.height
    assert (months["jobs"].to_numpy() == sector(results, "ACFGIJKLNPQR", "jobs")).all()
    assert (months["employed"] == months["jobs"] + months["working_outside"]).all()
    assert months["unemployment_rate"].to_list() == pytest.approx(
        (months["unemployed"] / (months["unemployed"] + months["employed"])).to_list()
    )
    assert results.spells.filter(outcome="hired_outside").height >= commuters.height
    assert results.spells.filter(reason="outside_job_ended")["from_work"].all(ignore_nulls=False)
    assert_books_balance(results)


def commuter():
    here = scene(**on("OutCommuting"))
    here.person.employer = -1
    outside_jobs.start_outside_job(here.person, here.company.sector, here.town.day, here.world)
    here.person.wage_cents = 3_100 * USD
    return here


def test_an_outside_wage_is_paid_by_the_day_and_taxed_in_the_town():
    here = commuter()
    jobs.pay_outside_wage(here.person, here.household, here.town.day + 10, here.world)
    assert here.household.income_cents == 800 * USD  # ten days of January's 31, less 20%
    assert paid_usd(here, Purpose.INCOME_TAX) == [200]


def test_commuting_costs_petrol_so_a_job_in_town_may_pay_that_much_less():
    here = commuter()
    person, household, world = here.person, here.household, here.world
    usual = living_costs.petrol_usd(household, world)
    household.commuters = 1
    assert living_costs.petrol_usd(household, world) == pytest.approx(usual + 110)
    asking = seekers.reservation_wage_cents(person, household, world)
    assert asking == 2_990 * USD
    offers = (2_980 * USD, 3_000 * USD)
    taken = [
        seekers.accepts_offer(person, household, here.company, each, asking, world)
        for each in offers
    ]
    assert taken == [False, True]


def test_the_search_widens_as_a_spell_lengthens():
    city = town(**on("OutCommuting"), rules__OutCommuting__months_to_widen_search=4)
    rule, person, today = (
        city.rules["OutCommuting"].params,
        city._town.people.rows[0],
        city._town.day,
    )
    widths = []
    for days in (0, 61, 400):
        person.jobless_since = today - days
        widths.append(outside_jobs.search_width(person, 0.0, rule, today))
    assert widths == pytest.approx([0, 0.5, 1], abs=0.01)


@pytest.mark.parametrize(
    ("age", "days_out", "shares"),
    [(60, 200, [0.3, 0.1, 0.2]), (40, 200, [0, 0.1, 0.2]), (60, 30, [0, 0, 0])],
)
def test_only_the_old_retire_early_and_only_after_a_search(age, days_out, shares):
    chances = {"early_retirement": 0.3, "disability": 0.1, "caring": 0.2}
    city = town(300, rules__LabourForceExit__monthly_exit_chance=chances)
    made, rule = city._town, city.rules["LabourForceExit"].params
    person = made.people.rows[0]
    person.status, person.born, person.jobless_since = (
        Status.SEEKING,
        made.day - age * 366,
        made.day - days_out,
    )
    ends = np.array(
        [
            exits.status_after_search(person, draw, rule, made.now)
            for draw in np.arange(0.005, 1, 0.01)
        ]
    )
    ways = (Status.RETIRED_EARLY, Status.ON_DISABILITY, Status.CARING)
    assert [np.mean(ends == way) for way in ways] == pytest.approx(shares)


def test_the_first_exits_leave_the_labour_force_whole_and_are_paid_from_outside():
    city, usual = town(**on("LabourForceExit")), town().frames.people["status"]
    status = city.frames.people["status"]
    in_the_force = ["employed", "owner", "seeking"]
    assert status.is_in(in_the_force).sum() == usual.is_in(in_the_force).sum()
    disabled = (status == "on_disability").sum()
    assert disabled > 0
    assert flow_usd(city.run(1), "disability_benefit", payer="outside") == [disabled * 1_540]


def test_some_who_stopped_looking_come_back(staying):
    spells = staying.results.spells
    stopped = spells.filter(outcome="stopped_looking").select("person", stopped="ended")
    assert spells.join(stopped, on="person").filter(pl.col("began") > pl.col("stopped")).height


@pytest.mark.parametrize(
    ("rule", "column"), [("OutCommuting", "working_outside"), ("LabourForceExit", "retired_early")]
)
def test_a_closure_sends_people_out_of_the_towns_job_market(plain, rule, column):
    counts = after_closure(rule).results.city_monthly[column]
    assert counts[-1] > counts[0]
    assert plain.city_monthly[column].sum() == 0


@pytest.mark.parametrize("rule", ["HomeTenure", "CountyMigration"])
def test_each_rule_alone_keeps_residents_after_a_closure(plain, rule):
    kept = after_closure(rule).results.city_monthly["residents"][-1]
    assert kept > plain.city_monthly["residents"][-1]


def test_stories_tell_of_tenure_and_work_outside():
    brisk = {
        "rules__OutCommuting__monthly_job_loss_chance": 0.3,
        "rules__OutCommuting__monthly_chance_when_slack": 1,
        "rules__LabourForceExit__months_out_of_work": 0,
        "rules__LabourForceExit__monthly_exit_chance__early_retirement": 0.5,
        "rules__CountyMigration__own_reasons_multiple": 30,
        "rules__HomeTenure__newcomer_odds_multiple": 1,
    }
    city = town(300, events=CLOSURE, **brisk, trace__sample=100)
    results = city.run(7)
    told = " ".join(results.traces["text"])
    for words in (
        "owns outright",
        "that it owns, on a mortgage of",
        "It bought its home",
        "works outside town",
        "lost their job outside town",
        "is in early retirement now",
    ):
        assert words in told
    owned = results.households_monthly.filter("owns_home")["id"][0]
    assert "housing costs $" in str(city.history("household", owned))


def test_a_fork_and_a_resumed_run_go_on_alike(staying, tmp_path):
    city = town(events=CLOSURE, **on(*RULES))
    city.run(MONTHS - 4)
    city.save(tmp_path / "run", report=False)
    for twin in (city.fork(), City.resume(tmp_path / "run")):
        assert_same_tables(twin.run(4), staying.results)


def test_a_live_city_refuses_new_terms(staying):
    with pytest.raises(InputError, match="fixed before the first day"):
        staying.rules["HomeTenure"].foreclosure_months = 1
