"""A user's rules and subclasses, through the studies."""

import sys
import threading
from types import ModuleType

import numpy as np
import pytest
from polars.testing import assert_frame_equal

from city_sim import (
    City,
    Household,
    InputError,
    JobSeeker,
    Output,
    Rule,
    calibrate,
    compare,
    load_scenario,
    load_study,
    step,
    sweep,
)
from city_sim.studies.folders.code_digest import code_digest

pytestmark = pytest.mark.usefixtures("no_report")

TINY = {"months": 2, "city.residents": 100}
QUICK = {"seeds": 2, "jobs": 1, "progress": False}


class Grant(Rule):
    usd: float = 100.0
    homes: int = 10
    grants = Output(paid_usd=float, paid_share=float, note=str)

    def monthly(self, city):
        homes = list(city.agents_by_type[Household])[: self.homes]
        paid = city.pay("outside", homes, self.usd, purpose="grant")
        self.grants.add(paid_usd=paid.sum(), paid_share=0.25, note="")


class Idle(JobSeeker):
    def accepts(self, _):
        return False


class Taxing(City):
    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.set_policy(income_tax=0.5)


def paid(found):
    return found.runs.filter(seed=1)["grants.paid_usd"].to_list()


def test_a_class_is_on_where_a_scenario_has_its_table_and_its_outputs_are_metrics(tmp_path):
    variant = {"title": "grant", "rules.Grant.usd": 400}
    found = compare(TINY, variant, rules=[Grant], out=tmp_path / "study", **QUICK)
    assert paid(found) == [0, 2 * 10 * 400]
    assert found.runs["grants.paid_share"].to_list() == [None, None, 0.25, 0.25]
    row = found.differences.filter(metric="grants.paid_usd").row(0, named=True)
    assert (row["mean"], row["verdict"]) == (8_000, "higher")
    said = " ".join(found.summary)
    assert "What differs: the rule Grant is on, with usd at $400 and homes at 10." in said
    assert "total of grants.paid_usd rises by $8,000, from $0" in said
    assert "by their fifth of income on the base's first morning" in said
    assert not found.warnings
    assert load_study(tmp_path / "study").summary == found.summary
    alone = City(tmp_path / "study" / "scenario-1-grant.toml", seed=2, rules=[Grant]).run()
    assert alone.summary["treasury_usd"] == found.runs["treasury_usd"][-1]


def test_an_instance_is_on_everywhere_and_hides_no_variants_value():
    base = TINY | {"months": 1, "rules.Grant.homes": 7}
    variants = {"rules.Grant.usd": 50}, {"rules.Grant.enabled": False}
    found = compare(base, *variants, rules=[Grant(usd=400, homes=3)], **QUICK)
    assert paid(found) == [3 * 400, 3 * 50, 0]
    said = " ".join(found.summary)
    assert "In the base, the rule Grant is on, with usd at $400 and homes at 3." in said
    assert "What differs: Grant.usd is $50, not $400." in said
    assert "What differs: the rule Grant is off." in said


def test_subclasses_are_in_every_scenario_unless_some_name_them():
    code = {"agent_classes": [Idle], "city_class": Taxing}
    variant = {"code": {"agent_classes": ["Idle"]}}
    found = compare(TINY, variant, **code, **QUICK)
    town = load_scenario("baseline", TINY)
    alone = [Taxing(town, 1, agent_classes=each).run().summary for each in ([], [Idle])]
    assert found.runs.filter(seed=1)["treasury_usd"].to_list() == [s["treasury_usd"] for s in alone]
    assert alone[0] != alone[1]
    assert "What differs: agents are of the subclass Idle." in " ".join(found.summary)


def test_a_rule_that_nothing_switches_on_is_warned_of():
    found = compare(TINY | {"months": 1}, {"rules.Crime.enabled": False}, rules=[Grant], **QUICK)
    assert "The rule Grant was given but does nothing" in found.warnings[0]
    assert "grants.paid_usd" not in found.runs.columns
    assert "What differs: the rule Crime is off." in " ".join(found.summary)


class Lost(Rule):
    @step(after="pay_wage")
    def act(self, city): ...


LOCK = threading.Lock()


class Locked(Rule):
    def monthly(self, _):
        LOCK.locked()


@pytest.mark.parametrize(
    ("variant", "given", "words"),
    [
        ({"rules.Grant.usd": 1}, {}, "uses the rule Grant, whose code was not given"),
        ({"code.agent_classes": ["Idle"]}, {"rules": [Grant]}, "Idle, whose code was not given"),
        ({"rules.Grant.us": 1}, {"rules": [Grant]}, "Did you mean usd"),
        ({}, {"rules": [Lost()]}, "Did you mean pay_wages"),
        ({}, {"rules": [Locked()]}, "cannot be sent to workers.*lock"),
        ({}, {"city_class": Grant}, "not a subclass of City"),
        ({}, {"burn_in_months": 2}, "leaves nothing of a run of 2 months"),
        (7, {}, "Variant 1: a scenario is a file"),
    ],
)
def test_what_would_fail_every_run_is_refused_before_any(tmp_path, variant, given, words):
    with pytest.raises(InputError, match=words):
        compare(TINY, variant, out=tmp_path / "study", **given)
    assert not (tmp_path / "study").exists()


NOTEBOOK = """
from __future__ import annotations
from functools import cache
from typing import Annotated
from city_sim import City, Household, Output, Rule

SHARES = {"a": 0.5, "b": 0.5}

@cache
def part(usd):
    return usd * SHARES["a"]

class Thrifty(Household): ...

class Town(City): ...

class Gift(Rule):
    usd: Annotated[float, "a month"] = 10.0
    gifts = Output(paid_usd=float)

    def monthly(self, city):
        assert type(city) is Town and len(city.agents_by_type[Thrifty])
        self.gifts.add(paid_usd=city.pay("outside", "treasury", part(self.usd), "gift"))
"""


@pytest.fixture
def notebook(monkeypatch):
    """Runs source as a notebook's cells are run, and gives the arguments of a study."""

    def run(source=NOTEBOOK):
        monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
        exec(source, vars(main))
        return {"rules": [main.Gift], "agent_classes": [main.Thrifty], "city_class": main.Town}

    return run


@pytest.mark.usefixtures("one_worker")
def test_a_notebooks_classes_give_the_same_on_a_worker(notebook):
    arms, code = (TINY | {"months": 1}, {"rules.Gift.usd": 30}), notebook()
    here = compare(*arms, **code, **QUICK)
    assert here.runs["gifts.paid_usd"].to_list() == [0, 0, 15, 15]
    assert_frame_equal(compare(*arms, **code, **QUICK | {"jobs": 2}).runs, here.runs)


def test_resume_notices_changed_code(notebook, tmp_path):
    def resume(source, **more):
        arms = TINY, {"rules.Gift.usd": 30}
        return compare(*arms, **notebook(source), **QUICK, out=tmp_path, resume=True, **more)

    first = resume(NOTEBOOK, burn_in_months=1)
    assert_frame_equal(resume(f"# A remark\n{NOTEBOOK}", burn_in_months=1).runs, first.runs)
    with pytest.raises(InputError, match="the code of its rules or subclasses has changed"):
        resume(NOTEBOOK.replace('"a": 0.5', '"a": 0.6'), burn_in_months=1)
    with pytest.raises(InputError, match="the burn-in has changed"):
        resume(NOTEBOOK)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("usd * SHARES", "usd / SHARES"),
        ('"gift"', '"present"'),
        ("= 10.0", "= 11.0"),
        ("(Household): ...", "(Household):\n    limit = property(lambda _: 1)"),
        ("(City): ...", "(City):\n    def step(self): super().step()"),
    ],
)
def test_the_digest_follows_whatever_the_code_uses(notebook, old, new):
    before = code_digest(notebook())
    assert code_digest(notebook(f"{NOTEBOOK}\nUNUSED = 1")) == before
    assert code_digest(notebook(NOTEBOOK.replace(old, new))) != before


def test_a_failing_rule_is_told_with_its_file_and_line():
    class Broken(Rule):
        def monthly(self, _):
            raise KeyError("rent")

    found = compare(TINY, {"rules.Broken": {}}, rules=[Broken], **QUICK)
    line = Broken.monthly.__code__.co_firstlineno + 1
    said = f"Broken.monthly() failed on 2027-01-31, in {__file__}, line {line}: KeyError: 'rent'"
    assert found.failures["error"].to_list() == [said, said]


def test_a_burn_in_is_left_out_of_every_metric():
    base, variant = TINY | {"months": 3}, {"rules.Grant.usd": 400}
    found = compare(base, variant, rules=[Grant], burn_in_months=1, **QUICK)
    whole, first = (compare(base | {"months": n}, variant, rules=[Grant], **QUICK) for n in (3, 1))
    for total in ("power_cost_usd", "carbon_tonnes", "value_added_usd", "treasury_income_usd"):
        rest = whole.runs[total] - first.runs[total]
        assert found.runs[total].to_list() == pytest.approx(rest.to_list())
    assert found.runs["treasury_usd"].equals(whole.runs["treasury_usd"])
    assert paid(found) == [0, 2 * 10 * 400]
    bills = [
        each.groups.filter(measure="power_bill_usd")["base"].to_numpy()
        for each in (found, whole, first)
    ]
    assert 2 * bills[0] == pytest.approx(3 * bills[1] - bills[2])
    assert {month.month for month in found.groups["first_month"]} == {2}
    assert "Over February to March 2027" in " ".join(found.summary)
    assert found.monthly.equals(whole.monthly)


def test_a_dict_adds_its_events_to_the_bases_and_is_named_by_what_it_sets():
    def tax(day, rate):
        return {"kind": "policy", "on": day, "set": {"income_tax": rate}}

    base = TINY | {"events": [tax("2027-01-10", 0.1)]}
    variants = {"title": "dear", "events": [tax("2027-01-20", 0.3)]}, {"city.wind": "windy"}
    found = compare(base, *variants, burn_in_months=1, **QUICK)
    assert found.inputs.select("scenario", "key", "base").rows() == [
        ("dear", "events", None),
        ('city.wind = "windy"', "city.wind", '"calm"'),
    ]
    assert "dear first differs on 2027-01-20, within the burn-in" in found.warnings[0]


def test_a_rules_parameters_are_swept_over_an_instances_values():
    study = {
        "scenario": load_scenario("baseline", TINY),
        "seeds": 1,
        "burn_in_months": 1,
        "vary": {"rules.Grant.usd": {"low": 0, "high": 1, "steps": 3}},
    }
    found = sweep(study, rules=[Grant(usd=400, homes=4)], jobs=1, progress=False)
    assert found.runs["rules.Grant.usd"].to_list() == [0, 0.5, 1]
    assert found.means.filter(metric="grants.paid_usd")["mean"].to_list() == [0, 2, 4]
    assert "The figures cover February 2027." in found.summary[0]
    assert "In the scenario, the rule Grant is on, with homes at 4." in found.summary[0]
    assert not found.warnings


def test_a_study_file_switches_a_rule_on_and_asks_for_its_metric(tmp_path):
    path = tmp_path / "study.toml"
    text = 'seeds = 1\nmetrics = ["grants.paid_usd"]\nset.months = 1\nvary.city.residents = [100]\n'
    path.write_text(text)
    with pytest.raises(InputError, match="no setting switches on the rule"):
        sweep(path, rules=[Grant])
    path.write_text(f"{text}[set.rules.Grant]")
    assert sweep(path, rules=[Grant], jobs=1, progress=False).means["mean"].to_list() == [1_000]


def test_a_rules_parameter_is_calibrated_to_its_own_table(tmp_path):
    (tmp_path / "paid.csv").write_text("month,grants.paid_usd\n2027-01,9\n2027-02,300\n")
    study = {
        "scenario": TINY,
        **{"seeds": 1, "trials": 6, "check_seeds": 2},
        "vary": {"rules.Grant.homes": np.array([2, 3])},
        "targets": [
            {"metric": "grants.paid_usd", "value": 300},
            {"series": "grants.paid_usd", "file": str(tmp_path / "paid.csv")},
        ],
    }
    found = calibrate(study, rules=[Grant], burn_in_months=1, jobs=1, progress=False)
    assert found.values == {"rules.Grant.homes": 3}
    assert found.fit.select("checked", "holds").rows() == [(300, True), (0, True)]
    assert "in the burn-in are left out of the fit" in found.warnings[0]
    assert City(found.scenario, rules=[Grant]).rules["Grant"].homes == 3
