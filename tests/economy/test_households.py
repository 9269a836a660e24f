import numpy as np
import polars as pl
import pytest

from city_sim import Household
from city_sim.core.ledger import Holder, Purpose
from city_sim.economy.households import migration
from city_sim.economy.households.homes import housing
from city_sim.economy.households.money import classes, saving, spending
from city_sim.economy.labour import jobs
from city_sim.simulation.rules import crime
from city_sim.state.layouts import IncomeClass, JobEnd
from tests.economy.scene import USD, scene, set_balance, share_of_draws
from tests.helpers import assert_books_balance, building, event, flow_usd, town


def month_of_one_household(cash, usual=6_000, nest_egg=0, rich=False, **overrides):
    """Two adults, a child and a car, paying $1,500 rent in January. Dollars paid and missed."""
    here = scene(**overrides)
    one, ledger = here.household, here.town.ledger
    here.town.households.rows["alive"] = False
    one.alive, one.adults, one.children, one.drivers = True, 2, 1, 1
    one.usual_income_cents, here.home.rent_cents = usual * USD, 1_500 * USD
    one.income_class = IncomeClass.HIGH_NET_WORTH if rich else IncomeClass.MIDDLE
    set_balance(here, one.cash, cash)
    set_balance(here, one.nest_egg, nest_egg)
    ledger.paid_cents[:] = 0
    spending.households_spend(here.town)
    paid, missed = (
        flows[Holder.HOUSEHOLDS].sum(axis=0) / USD
        for flows in (ledger.paid_cents, ledger.missed_cents)
    )
    return paid, missed, one


def test_the_cost_of_living_counts_adults_children_the_home_and_the_car():
    *_, one = month_of_one_household(9_000)
    assert one.basics_cents / USD == pytest.approx(
        2.6 * (375 * 1.06 + 60) + 30 * 1.1 * 31 * 0.165 + 180 + 120, abs=0.01
    )


def test_spending_follows_usual_income_not_cash():
    paid, _, one = month_of_one_household(90_000)
    assert one.spending_cents / USD == pytest.approx(0.95 * 4_500, abs=0.05)
    assert paid[Purpose.BANKING] == pytest.approx(4_500 * 0.0764823, abs=0.01)


def test_rent_comes_first_and_groceries_next():
    paid, missed, one = month_of_one_household(1_800)
    assert (paid[Purpose.RENT], paid[Purpose.GROCERIES], paid.sum()) == (1_500, 300, 1_800)
    assert missed[Purpose.POWER_BILLS] > 0
    assert one.went_short
    _, missed, one = month_of_one_household(1_000)
    assert (missed[Purpose.RENT], one.arrears_cents) == (500, 500 * USD)


def test_fun_is_cut_first():
    easy, tight = (month_of_one_household(cash)[0] for cash in (9_000, 4_800))
    kept = {
        purpose: tight[purpose] / easy[purpose]
        for purpose in (Purpose.MEALS_OUT, Purpose.SHOPPING, Purpose.GROCERIES)
    }
    assert kept[Purpose.MEALS_OUT] < kept[Purpose.SHOPPING] < kept[Purpose.GROCERIES] == 1


def test_savings_cover_rent_and_basics_when_cash_is_gone():
    _, missed, one = month_of_one_household(0, nest_egg=50_000)
    assert (missed.sum(), one.went_short, one.spending_cents) == (
        0,
        False,
        pytest.approx(one.basics_cents, abs=3),
    )


def test_one_bad_month_changes_usual_income_little():
    here = scene()
    here.household.usual_income_cents = 9_000 * USD
    saving.update_incomes_and_savings(here.town)
    assert here.household.usual_income_cents == 7_500 * USD


def test_the_wealthy_pay_their_expenses_once_a_household_with_tax_on_top():
    paid, *_ = month_of_one_household(9_000, nest_egg=2e6, rich=True)
    assert (paid[Purpose.PRIVATE_SERVICES], paid[Purpose.SALES_TAX]) == (4_500, 270)


@pytest.mark.parametrize(
    ("income", "savings", "expected"),
    [
        (3_990, 0, "LOWER"),
        (4_010, 0, "MIDDLE"),
        (11_990, 0, "MIDDLE"),
        (12_010, 0, "UPPER"),
        (0, 1e6, "HIGH_NET_WORTH"),
    ],
)
def test_classes(income, savings, expected):
    here = scene()
    one = here.household
    one.adults, one.children, one.usual_income_cents = 2, 2, income * USD
    set_balance(here, one.cash, 0)
    set_balance(here, one.nest_egg, savings)
    assert (
        classes.income_class(one, classes.equivalised_cents(one), 3_000.0 * USD, here.params)
        == IncomeClass[expected]
    )


@pytest.mark.parametrize(
    ("home", "content"),
    [
        ({}, [True, True, True, False]),
        ({"premium": True}, [True] * 4),
        ({"premium": True, "aura": 0.01}, [True, True, True, False]),
        ({"pollution": 0.05}, [True, False, False, False]),
        ({"premium": True, "last_crime_on": 739_980}, [True, False, False, False]),
    ],
)
def test_who_puts_up_with_what(home, content):
    here = scene()
    for name, value in ({"premium": False, "aura": 0} | home).items():
        here.home[name] = value
    assert [
        housing.is_content(here.household, here.home, here.world)
        for here.household.income_class in IncomeClass
    ] == content


def test_with_no_suitable_home_the_well_off_leave_and_the_rest_put_up_with_it():
    here = scene(params__households__monthly_leaving_chance__background=0)
    here.household.unsettled_months, here.household.owners, here.household.longest_spell_days = (
        6,
        0,
        0,
    )
    leaves = [
        migration.leaves_town(here.household, here.world)
        for here.household.income_class in IncomeClass
    ]
    assert leaves == [False, False, True, True]


def test_coal_smoke_over_the_whole_town_drives_the_wealthy_out():
    def wealthy_left(radius):
        city = town(params__energy__coal_pollution_radius_tiles=radius)
        city.run(8)
        return city.agents_by_type[Household].get("income_class").count("high_net_worth")

    assert wealthy_left(5_000) < 0.1 * wealthy_left(1)


def test_only_the_wealthy_arrive_at_the_finest_homes():
    city = town(
        buildings=[building("mansion", count=200)],
        params__households__monthly_arrival_chance__background=0.5,
    )
    first_newcomer = city._town.households.next_id
    city.run(1)
    rows = city._town.households.rows
    arrived = rows[
        rows["alive"]
        & (rows["id"] >= first_newcomer)
        & city._town.buildings.rows["premium"][rows["home"]]
    ]
    assert len(arrived) > 10
    assert (arrived["cash"]["cents"] + arrived["nest_egg"]["cents"]).min() >= 1e6 * USD


def test_arrears_lead_to_eviction_and_shelters_take_whom_they_can():
    broke = {
        "policy__pension_usd": 0,
        "params__economy__immigrant_savings_buckets": [0, 0, 0, 0, 0, 0],
    }
    results = town(buildings=[building("shelter", places=25)], city__migration=False, **broke).run(
        9
    )
    months = results.city_monthly
    assert months["evictions"][:2].sum() == 0 < months["evictions"][2:].sum()
    assert 25 >= months["sheltered"][-1] > 5
    assert months["homeless"][-1] > months["sheltered"][-1]
    assert_books_balance(results)


def test_a_few_who_go_short_steal_unless_they_draw_the_benefit():
    here = scene()
    assert share_of_draws(
        here.person, lambda: crime.turns_to_crime(here.person, here.world)
    ) == pytest.approx(0.03, abs=0.01)
    jobs.end_job(here.person, here.company, here.household, JobEnd.LAID_OFF, here.world)
    assert share_of_draws(here.person, lambda: crime.turns_to_crime(here.person, here.world)) == 0


def test_hardship_brings_crime_and_records():
    city = town(params__economy__cost_of_living__food=9_000, city__migration=False)
    results = city.run(12)
    assert results.city_monthly["crimes"].sum() > 10 * max(
        1, town().run(12).city_monthly["crimes"].sum()
    )
    assert city._town.people.rows["has_record"].any()
    assert sum(flow_usd(results, "theft")) > 0


def test_demolished_homes_put_their_households_out():
    results = town(
        events=[event("2027-01-10", "demolish", building="apartments")], city__migration=False
    ).run(1)
    month = results.city_monthly.row(0, named=True)
    assert "apartments" not in results.buildings["kind"]
    assert min(month["households_moved"], month["homeless"]) > 20


def test_people_are_born_grow_up_retire_and_die():
    city = town(10_000, city__migration=False)
    results = city.run(24)
    months, people = results.city_monthly, city._town.people.rows
    ages = (city._town.day - people["born"][people["alive"]]) / 365.2425
    # 1.1 children for each adult over 18 years.
    assert months["births"].sum() == pytest.approx(
        2 * ((ages >= 22) & (ages < 40)).sum() * 1.1 / 18, rel=0.15
    )
    assert months["deaths"].sum() / 2 / 10_000 == pytest.approx(0.009, abs=0.003)
    assert months["arrivals"].sum() == 0
    assert flow_usd(results, "pensions")[-1] == pytest.approx(2_200 * (ages >= 65).sum(), rel=0.01)
    assert flow_usd(results, "pensions", payer="outside")[-1] == pytest.approx(
        0.4 * flow_usd(results, "pensions")[-1]
    )


def test_newcomers_follow_openings_and_leavers_follow_joblessness():
    closure = event("2027-01-01", "close_companies", sector="C", jobs=800)
    usual, slump = (town(10_000, events=events).run(18).city_monthly for events in ([], [closure]))
    assert slump["arrivals"].sum() < 0.5 * usual["arrivals"].sum()
    assert slump["departures"].sum() > 1.5 * usual["departures"].sum()


def test_the_fifths_are_even_and_add_up():
    results = town(10_000).run(1)
    fifths = results.fifths_monthly
    assert np.ptp(fifths["households"].to_numpy()) <= 1
    assert fifths["income_usd"].is_sorted()
    spent = fifths.select((pl.col("spending_usd") * pl.col("households")).sum()).item()
    assert spent == pytest.approx(results.city_monthly["household_spending_usd"][0])
    assert fifths["energy_burden"][0] > fifths["energy_burden"][4]
