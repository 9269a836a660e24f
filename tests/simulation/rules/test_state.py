"""A rule's own columns, draws and parameters, and the runs that keep them."""

import numpy as np
import pytest
from polars.testing import assert_frame_equal

from city_sim import (
    City,
    Column,
    Household,
    InputError,
    Rule,
    load_results,
    load_scenario,
)
from city_sim.results.report.findings import findings
from tests.helpers import assert_same_tables, flow_usd
from tests.simulation.rules.examples import Grant, Lottery, small


def test_a_rules_state_forks_saves_resumes_and_shows_in_frames(tmp_path):
    whole, part = small(Lottery(usd=20)), small(Lottery(usd=20))
    results = whole.run(4)
    part.run(2)
    part.save(tmp_path / "run", report=False)
    for other in (part.fork(), City.resume(tmp_path / "run", rules=[Lottery])):
        assert_same_tables(results, other.run(2))
        assert_frame_equal(whole.frames.households, other.frames.households)
        assert (other.rules["Lottery"].rounds, other.rules["Lottery"].usd) == (4, 20)
    assert part.rules["Lottery"].rounds == 2
    assert results.prizes["paid_usd"].to_list() == flow_usd(results, "prize")
    assert results.prizes["winners"].mean() == pytest.approx(
        whole.frames.households.height / 2, rel=0.2
    )
    assert set(whole.frames.households["won_usd"]) == {0, 20, 40, 60, 80}
    assert load_results(tmp_path / "run").prizes.equals(results.prizes.head(2))


def test_a_newcomer_does_not_inherit_a_column():
    class Mark(Rule):
        founder = Column(Household, False)

        def start(self, city):
            self.founder[city.select(Household)] = True

    city = small(Mark, city__residents=2_000)
    last = city.frames.households["id"].max()
    city.run(12)
    homes = city.frames.households
    assert homes["founder"].equals(homes["id"] <= last)
    assert not homes["founder"].all()


def test_a_rule_that_only_draws_changes_nothing():
    usual, drawing = small().run(2), small(Lottery(usd=0)).run(2)
    assert_same_tables(usual, drawing)


def test_parameters_come_from_the_scenario_and_an_instance_wins():
    assert small(Lottery, rules__Lottery__usd=7).rules["Lottery"].usd == 7
    rule = small(Lottery(usd=9), rules__Lottery={"usd": 7, "chance": 0.1}).rules["Lottery"]
    assert (rule.usd, rule.chance) == (9, 0.1)
    assert "Lottery" not in small(Lottery, rules__Lottery__enabled=False).rules


def test_a_rule_reads_and_sets_policy_and_its_run_replays():
    class Ratchet(Rule):
        def monthly(self, city):
            assert city.params["energy"]["residential_kwh_per_unit_day"] == 30
            city.set_policy(basic_income_usd=city.policy["basic_income_usd"] + np.float64(10))

    results = small(Ratchet).run(3)
    first, second, third = flow_usd(results, "basic_income")
    assert (first, third / second) == (0, pytest.approx(2, rel=0.05))
    assert_same_tables(results, City(results.scenario, rules=[Ratchet]).run())
    assert findings(results)["What happened?"][-1] == (
        "Rules changed policy 3 times. The log's last entry for that is of 2027-03-31: The rule "
        "Ratchet sets basic_income_usd = 30."
    )


def test_a_parameter_changed_on_a_live_rule_is_checked():
    city = small(Grant(usd=400), climate__like="cold")
    with pytest.raises(InputError, match=r"rules\.Grant\.usd"):
        city.rules["Grant"].usd = "plenty"
    with pytest.raises(InputError, match="fixed before the first day"):
        city.rules["Climate"].enabled = False
    assert (city.rules["Grant"].usd, city.rules["Climate"].enabled) == (400, True)


def test_a_run_that_used_code_does_not_run_again_without_it(tmp_path):
    class Thrifty(Household): ...

    class MyCity(City): ...

    scenario = load_scenario("baseline", {"city.residents": 100, "months": 1})
    for city, words in (
        (City(scenario, rules=[Grant]), "the rule Grant"),
        (City(scenario, agent_classes=[Thrifty]), "the agent classes Thrifty"),
        (MyCity(scenario), "MyCity, a subclass of City"),
    ):
        (tmp_path / "scenario.toml").write_text(city.run().scenario.to_toml())
        with pytest.raises(InputError, match=words):
            City(tmp_path / "scenario.toml")
