"""What a user's rule pays, and how it shows in the books."""

import polars as pl
import pytest

from city_sim import (
    Company,
    Household,
    Rule,
    step,
)
from tests.helpers import assert_books_balance, assert_same_tables, flow_usd
from tests.simulation.rules.examples import Grant, monthly, small


def test_a_grant_is_paid_by_name_and_counts_as_income():
    usual, granted = small(), small(Grant(usd=400))
    usual.run(1), granted.run(1)
    gain = granted.frames.households["income_usd"] - usual.frames.households["income_usd"]
    results = granted.results
    assert set(gain.round(2)) == {0, 400}
    assert flow_usd(results, "grant", payer="treasury", payee="households") == [round(gain.sum())]
    assert results.budget_monthly.filter(line="Grant")["paid_usd"].item() == round(gain.sum())
    assert_books_balance(results)


def test_whole_columns_give_what_agents_one_by_one_do():
    def at_once(city):
        homes = city.select(Household)
        city.pay("treasury", homes.where(homes["usual_income_usd"] < 3_000), 100, purpose="grant")

    assert_same_tables(small(Grant).run(3), small(monthly(at_once)).run(3))


def test_a_payment_that_is_not_income_moves_only_cash():
    lend = monthly(lambda c: c.pay("outside", c.select(Household), 70, "loan", income=False))
    usual, lent = small(), small(lend)
    usual.run(1), lent.run(1)
    before, after = usual.frames.households, lent.frames.households
    assert after["income_usd"].equals(before["income_usd"])
    assert (after["savings_usd"] - before["savings_usd"]).median() == pytest.approx(70)


def test_a_payer_gives_what_it_has_in_turn_and_misses_the_rest():
    city = small(city__treasury_usd=250)
    first = list(city.agents_by_type[Household])[:4]
    assert city.pay("treasury", first, 100, purpose="grant").tolist() == [100, 100, 50, 0]
    savings = first[0].savings_usd
    assert city.pay([first[0], first[0]], "outside", [5, 1e9], "fine").sum() == savings
    results = city.run(1)
    assert flow_usd(results, "grant", "missed_cents") == [150]
    assert results.fifths_monthly["missed_usd"].max() > 1e6
    assert_books_balance(results)


def test_a_levy_on_companies_comes_off_their_profit():
    def levy(city):
        companies = city.select(Company)
        city.pay(companies.where(~companies["civic"]), "treasury", 30, purpose="levy")

    usual, levied = (each.run(1).companies_monthly for each in (small(), small(monthly(levy))))
    private = ~usual["sector"].is_in(["P", "Q"])
    assert set((usual["profit_usd"] - levied["profit_usd"]).filter(private).round(2)) == {30}


def test_a_levy_after_the_accounts_shows_in_frames_and_counts_towards_closing():
    def levy(city):
        companies = city.select(Company)
        city.pay(companies.where(~companies["civic"]), "treasury", 1e7, purpose="levy")

    class Watch(Rule):
        @step(before="companies_close")
        def look(self, city):
            companies = city.frames.companies.filter(~pl.col("civic"))
            self.profits = companies["profit_usd"].to_list()
            rows = city._town.companies.rows
            self.loss_months = rows["loss_months"][rows["open"] & ~rows["civic"]].tolist()

    city = small(monthly(levy), Watch)
    city.run(1)
    assert max(city.rules["Watch"].profits) < -9e6
    assert set(city.rules["Watch"].loss_months) == {1}
