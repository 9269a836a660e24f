"""Faulty rules, and what no rule may do."""

import pytest

from city_sim import (
    Column,
    Company,
    DecisionError,
    Household,
    InputError,
    Output,
    Rule,
)
from tests.simulation.rules.examples import Grant, Lottery, monthly, small


def write_two_values(city):
    city.rules["Lottery"].won_usd[city.select(Household)] = [1.0, 2.0]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Lottery(usd=-1), "rules.Lottery.usd"),
        (lambda: small(Lottery, rules__Lottery__usdd=1), "Did you mean usd"),
        (lambda: small(rules__Grant={}), "uses the rule Grant, whose code was not given"),
        (lambda: small(type("Idle", (Rule,), {"montly": print})), "Did you mean monthly"),
        (lambda: type("Bare", (Grant,), {"rate": 0.1})(rate=1), "rate: float = 0.1"),
        (lambda: small(type("X", (Grant,), {"yearly": lambda *_: 0})), "looks like a step"),
        (lambda: small(type("X", (Grant,), {"weeky": lambda *_: 0})), "looks like a step"),
        (lambda: small(type("X", (Grant,), {"daily": lambda *_: (yield)})), "would never run"),
        (lambda: small(type("X", (Grant,), {"purposes": "grant"})), "needs a comma"),
        (lambda: setattr(small(Lottery).rules["Lottery"], "won_usd", 0), "would lose it"),
        (lambda: write_two_values(small(Lottery)), "one for each of the .* selected, not 2"),
        (lambda: small(Grant, Grant(usd=1)), "already a rule called Grant"),
        (lambda: small(type("X", (Grant,), {"cash_usd": Column(Household)})), "already have"),
        (lambda: small(type("X", (Grant,), {"log": Output(n=int)})), "already have"),
    ],
)
def test_a_faulty_rule_is_refused_by_cause(make, words):
    with pytest.raises(InputError, match=words):
        make()


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda c: c.pay("treasury", "outside", -1, "gift"), "from 0 to"),
        (lambda c: c.pay("outside", "treasury", float("nan"), "gift"), "from 0 to"),
        (lambda c: c.pay("nowhere", "treasury", 1, "gift"), "has no account"),
        (lambda c: c.pay("outside", "treasury", 1, "=SUM(A1)"), "cannot be a purpose"),
        (lambda c: c.pay("outside", c.select(Household), [1, 2], "gift"), "one for each"),
        (lambda c: c.pay("outside", c.select(Company), 1, "gift"), "department"),
        (lambda c: c.select(Household)["incom_usd"], "Did you mean income_usd"),
        (lambda c: c.set_output(c.select("buildings"), 1.1), "from 0 to 1"),
        (lambda c: c.set_draw(c.select(Household), -1), "from 0 to"),
        (lambda c: c.set_draw(h := c.select(Household), h.ids % 2), "given different values"),
        (lambda c: c.pay("outside", "treasury", 1, "power_bills"), "kept for the city's own"),
        (lambda c: list(c.select(Household)), "loop over city.agents_by_type"),
        (lambda c: c.set_policy(income_tax=7), "policy.income_tax"),
        (lambda c: c.add_event("recession"), "cannot add an event in the middle of a day"),
        (lambda c: c.fork(), "cannot be stepped, forked"),
    ],
)
def test_a_rule_cannot_make_money_or_energy_from_nothing(action, words):
    with pytest.raises(DecisionError, match=f"Probe.monthly.*2027-01-31.*{words}"):
        small(monthly(action)).run(1)


def test_a_rule_keeps_to_the_purposes_that_it_lists():
    class Sloppy(Lottery):
        def monthly(self, city):
            city.pay("outside", "treasury", 1, purpose="prise")

    with pytest.raises(DecisionError, match="not among its purposes"):
        small(Sloppy).run(1)


def test_a_selection_kept_until_some_have_gone_is_refused():
    class Forgetful(Rule):
        def start(self, city):
            self.homes = city.select(Household)

        def monthly(self, city):
            city.pay("outside", self.homes, 1, purpose="gift")

    with pytest.raises(DecisionError, match="have gone"):
        small(Forgetful, city__residents=2_000).run(12)
