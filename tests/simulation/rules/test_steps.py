"""Where a rule's steps run, and switching rules on and off."""

import polars as pl
import pytest

from city_sim import (
    InputError,
    Rule,
    step,
)
from city_sim.results.report.findings import findings
from tests.helpers import flow_usd
from tests.simulation.rules.examples import Grant, Lottery, small


def test_steps_run_before_after_and_in_place_of_named_ones():
    class NoSupport(Rule):
        @step(replaces="pay_benefits")
        def withhold(self, city):
            """Pays nobody."""

        @step(before="pay_wages")
        def first(self, city): ...

    city = small(Grant, NoSupport, Lottery)
    names = city.schedule.monthly
    at = names.index("NoSupport.withhold")
    assert names[at + 1 : at + 3] == ["Grant.monthly", "Lottery.monthly"]
    assert names[names.index("pay_wages") - 1] == "NoSupport.first"
    assert "In place of pay_benefits. Pays nobody." in str(city.schedule)
    assert len(set(city.schedule)) == len(list(city.schedule))
    assert flow_usd(city.run(1), "pensions") == [0]


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ({"after": "pay_wage"}, "Did you mean pay_wages"),
        ({"after": "check_the_books"}, "the month is closed"),
        ({"replaces": "check_the_books"}, "the month is closed"),
        ({"replaces": "run_the_grid"}, "cannot be replaced"),
        ({"replaces": "group_cohorts_if_due"}, "cannot be replaced"),
    ],
)
def test_a_step_in_an_impossible_place_is_refused(place, words):
    with pytest.raises(InputError, match=words):
        small(type("Lost", (Rule,), {"act": step(**place)(lambda *_: None)}))


def test_a_rule_switched_off_in_a_live_city_gives_back_the_step_that_it_replaced():
    class NoSupport(Rule):
        @step(replaces="pay_benefits")
        def withhold(self, city): ...

    city = small(NoSupport, Grant)
    city.run(1)
    city.rules["NoSupport"].enabled = city.rules["Grant"].enabled = False
    results = city.fork().run(1)
    assert [usd > 0 for usd in flow_usd(results, "pensions")] == [False, True]
    assert [usd > 0 for usd in flow_usd(results, "grant")] == [True, False]


def test_the_summary_names_the_rules_that_set_a_run_apart():
    results = small(Grant(usd=400), rules__Crime__enabled=False).run(1)
    assert set(findings(results)["What happened?"][1:]) == {
        "The run began with the built-in rule Crime switched off.",
        "The run began with the rule Grant on, with usd = 400.0.",
    }


@pytest.mark.parametrize(("name", "purpose"), [("Crime", "theft"), ("Tourism", "visitor_spending")])
def test_a_built_in_rule_can_be_switched_off(name, purpose):
    hard = {"city__residents": 2_000, "params__housing__monthly_crime_chance": 1}
    hard |= {"policy__pension_usd": 0, "policy__unemployment_benefit_usd": 0}
    on, off = (small(**hard, **{f"rules__{name}__enabled": each}).run(6) for each in (True, False))
    assert sum(flow_usd(on, purpose)) > 0
    assert off.flows_monthly.filter(pl.col("purpose") == purpose).is_empty()
