"""Rules of a user's own."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pydantic import Field

from city_sim import (
    City,
    Column,
    Company,
    DecisionError,
    Household,
    InputError,
    Output,
    RandomStream,
    Rule,
    load_results,
    load_scenario,
    step,
)
from city_sim.results.report.findings import findings
from tests.helpers import assert_books_balance, assert_same_tables, building, day, flow_usd


class Grant(Rule):
    usd: float = 100.0

    def monthly(self, city):
        poor = city.agents_by_type[Household].select(lambda h: h.usual_income_usd < 3_000)
        for household in poor:
            city.pay("treasury", household, self.usd, purpose="grant")


class Lottery(Rule):
    usd: float = Field(50.0, ge=0, le=1_000)
    chance: float = 0.5
    purposes = ("prize",)
    won_usd = Column(Household, 0.0)
    draw = RandomStream()
    prizes = Output(winners=int, paid_usd=float)

    def start(self, _):
        self.rounds = 0

    def monthly(self, city):
        homes = city.select(Household)
        winners = homes.where(self.draw.happens(self.chance, homes))
        paid = city.pay("treasury", winners, self.usd, purpose="prize")
        self.won_usd[winners] += paid
        self.prizes.add(winners=len(winners), paid_usd=paid.sum())
        self.rounds += 1


def small(*rules, **settings):
    dotted = {key.replace("__", "."): value for key, value in settings.items()}
    return City(load_scenario("baseline", {"city.residents": 400, **dotted}), seed=1, rules=rules)


def monthly(action):
    return type("Probe", (Rule,), {"monthly": lambda _, city: action(city)})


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


def write_two_values(city):
    city.rules["Lottery"].won_usd[city.select(Household)] = [1.0, 2.0]


def test_a_rule_that_only_draws_changes_nothing():
    usual, drawing = small().run(2), small(Lottery(usd=0)).run(2)
    assert_same_tables(usual, drawing)


def test_parameters_come_from_the_scenario_and_an_instance_wins():
    assert small(Lottery, rules__Lottery__usd=7).rules["Lottery"].usd == 7
    rule = small(Lottery(usd=9), rules__Lottery={"usd": 7, "chance": 0.1}).rules["Lottery"]
    assert (rule.usd, rule.chance) == (9, 0.1)
    assert "Lottery" not in small(Lottery, rules__Lottery__enabled=False).rules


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


def test_less_draw_reaches_the_grid_and_the_bill():
    class Insulate(Rule):
        def start(self, city):
            buildings = city.select("buildings")
            city.set_draw(buildings.where(buildings["rung"] != "none"), 0.8)

    usual, insulated = small().run(1), small(Insulate).run(1)
    assert day(insulated)["demand_kwh"] == pytest.approx(0.8 * day(usual)["demand_kwh"])
    for payer in ("households", "companies"):
        was, now = (flow_usd(each, "power_bills", payer=payer)[0] for each in (usual, insulated))
        assert now == pytest.approx(0.8 * was, rel=1e-3)


@pytest.mark.parametrize(("on", "factor"), [(31, 0), (5, 0.5)])
def test_bills_follow_the_whole_months_draw_and_not_the_last_days(on, factor):
    class OneDay(Rule):
        def daily(self, city):
            buildings = city.select("buildings")
            today = factor if (city.today.month, city.today.day) == (1, on) else 1
            city.set_draw(buildings.where(buildings["rung"] != "none"), today)

    city = small(OneDay)
    for _ in range(10):
        city.step()
    usual, changed = small().run(2), city.fork().run(2)
    assert_same_tables(changed, city.run(2))
    for payer in ("households", "companies"):
        was, now = (flow_usd(each, "power_bills", payer=payer) for each in (usual, changed))
        assert now[0] == pytest.approx(was[0] * (30 + factor) / 31, rel=1e-3)
    february = (each.fifths_monthly["power_kwh"][-1] for each in (usual, changed))
    assert next(february) == pytest.approx(next(february))


def test_draw_that_a_load_file_overrides_is_warned_of(tmp_path):
    (tmp_path / "load.csv").write_text("load_kw\n" + "1000\n1100\n" * 4_380)
    file = {"grid__load": str(tmp_path / "load.csv"), "grid__load_level": "file"}
    halve = monthly(lambda c: c.set_draw(c.select(Household), 0.5))
    log = small(halve, grid__resolution="hourly", **file).run(2).log
    assert sum("set_draw changes only bills" in str(row) for row in log.rows()) == 1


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


def test_a_derated_plant_gives_less_from_that_day():
    class Drought(Rule):
        def daily(self, city):
            city.set_output(city.select("buildings"), 0.25 if city.today.day == 2 else 1)

    plant = [building("coal_plant", output_kwh_day=1_000)]
    city = small(Drought, city__residents=0, city__power="none", buildings=plant)
    assert city.run(1).grid_daily["supply_kwh"][:3].to_list() == [1_000, 250, 1_000]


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


def test_the_summary_names_the_rules_that_set_a_run_apart():
    results = small(Grant(usd=400), rules__Crime__enabled=False).run(1)
    assert set(findings(results)["What happened?"][1:]) == {
        "The run began with the built-in rule Crime switched off.",
        "The run began with the rule Grant on, with usd = 400.0.",
    }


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


@pytest.mark.parametrize(("name", "purpose"), [("Crime", "theft"), ("Tourism", "visitor_spending")])
def test_a_built_in_rule_can_be_switched_off(name, purpose):
    hard = {"city__residents": 2_000, "params__housing__monthly_crime_chance": 1}
    hard |= {"policy__pension_usd": 0, "policy__unemployment_benefit_usd": 0}
    on, off = (small(**hard, **{f"rules__{name}__enabled": each}).run(6) for each in (True, False))
    assert sum(flow_usd(on, purpose)) > 0
    assert off.flows_monthly.filter(pl.col("purpose") == purpose).is_empty()


def test_a_selection_kept_until_some_have_gone_is_refused():
    class Forgetful(Rule):
        def start(self, city):
            self.homes = city.select(Household)

        def monthly(self, city):
            city.pay("outside", self.homes, 1, purpose="gift")

    with pytest.raises(DecisionError, match="have gone"):
        small(Forgetful, city__residents=2_000).run(12)
