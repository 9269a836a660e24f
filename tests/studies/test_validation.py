import json
import math
import re
import runpy
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import city_sim
from city_sim.cli.app import main
from city_sim.studies.validation import report, running
from city_sim.studies.validation.experiments import new_companies, pay, responses, steady_state
from city_sim.studies.validation.experiments.labour_survey import LabourSurvey
from city_sim.studies.validation.replicates import TOWNS, Experiment, Replicate
from city_sim.studies.validation.targets import Target, all_targets, find_experiment
from city_sim.studies.validation.verdicts import judge

ROOT = Path(__file__).parents[2]
TARGETS = all_targets()


def names_for(*experiments):
    return {each.name for each in TARGETS if each.experiment in experiments}


def test_the_baseline_stays_stable_and_calibrated_on_two_seeds():
    runs = [steady_state.default_town(Replicate("baseline", seed, 10_000)) for seed in (201, 202)]
    assert runs[0].keys() == names_for("default_town", "large_town")
    for target in TARGETS:
        is_promised = target.guided("baseline") or target.every_seed
        if is_promised and target.experiment == "default_town" and "baseline" in target.towns:
            verdict = judge(target, "baseline", 10_000, [run[target.name] for run in runs])
            assert verdict.holds is not False, verdict


def test_the_responses_are_measured_and_point_the_right_way():
    found, trial = {}, Replicate("baseline", 201, 10_000)
    for name in ("town_wide_shocks", "spending_out_of_work", "benefit_level", "benefit_length"):
        measures = getattr(responses, name)(trial)
        assert measures.keys() == names_for(name)
        found |= measures
    assert all(map(math.isfinite, found.values()))
    assert found["beveridge_correlation"] < 0 < found["benefit_elasticity"]
    assert found["local_multiplier"] > 1
    assert found["oil_unemployment"] > 0 > found["oil_value_added"]
    assert max(found["spending_at_job_loss"], found["spending_at_benefit_end"]) < 0


def test_the_chance_of_a_job_is_hires_over_the_weeks_spent_looking():
    weeks, hired = np.array([5.0, 12, 14, 30]), np.array([True, True, False, True])
    assert responses.weekly_hiring_chance(weeks, hired, 10, 20) == 1 / (2 + 4 + 10)


def test_the_pay_experiments_measure_their_targets(monkeypatch):
    monkeypatch.setattr(pay, "_YEARS", 2)
    monkeypatch.setattr(pay, "_YEARS_AFTER_LAYOFF", 1)
    for name in ("pay_differences", "mass_layoff"):
        found = getattr(pay, name)(Replicate("us_town", 201, 2_000))
        assert found.keys() == names_for(name)
        assert all(map(math.isfinite, found.values()))


def test_foundings_by_trade_measures_its_targets():
    found = new_companies.foundings_by_trade(Replicate("baseline", 201, 1_000))
    assert found.keys() == names_for("foundings_by_trade")


def test_exit_by_age_is_closures_over_months_lived():
    # A young company closes in its second month, and one of two old ones in its fourth.
    companies = pl.DataFrame(
        {
            "id": [1, 2, 3],
            "civic": False,
            "opened": [date(2027, 1, 1), date(2000, 1, 1), date(2000, 1, 1)],
            "closed": [date(2027, 2, 28), date(2027, 4, 30), None],
        }
    )
    months = [(id_, date(2027, month, 1)) for id_ in (1, 2, 3) for month in range(1, 5)]
    lived = pl.DataFrame(months[:2] + months[4:], schema=["id", "month"], orient="row")
    assert new_companies.exit_young_over_old(companies, lived) == (1 / 2) / (1 / 8)


@pytest.mark.parametrize("target", TARGETS, ids=lambda each: f"{each.name}-{each.experiment}")
def test_a_band_can_be_missed_and_a_figure_without_one_says_why(target):
    assert isinstance(find_experiment(target.topic, target.experiment), Experiment)
    assert set(target.towns) <= set(TOWNS)
    assert target.has_band != bool(target.not_judged)
    if not target.has_band:
        return
    assert target.if_missed
    if not target.every_seed:
        assert target.published and target.source  # noqa: PT018
        assert target.guided_calibration is not None
    if target.low is None or target.high is None:
        assert target.one_sided, "say what wrong model would miss a band with one end"
        assert target.low or target.high, "a band that asks only for a sign passes by luck"
    else:
        assert target.low < target.high


def test_no_two_targets_of_a_town_share_a_name():
    names = [(town, each.name) for each in TARGETS for town in each.towns if not each.every_seed]
    assert len(names) == len(set(names))


def test_the_survey_follows_people_and_leaves_out_the_discouraged():
    def month(ids, statuses):
        people = {"id": ids, "status": statuses}
        return pl.DataFrame(people).with_columns(out_of_work_since=date(2027, 1, 1))

    work, seek, gave_up = "employed", "seeking", "discouraged"
    survey, after_a_week, after_30_weeks = LabourSurvey(), date(2027, 1, 8), date(2027, 7, 30)
    survey.interview(month(range(1, 7), [work, work, seek, seek, gave_up, seek]), after_a_week)
    survey.interview(
        month([1, 2, 3, 4, 5, 7], [work, seek, work, seek, work, work]), after_30_weeks
    )
    found = survey.measures()
    assert (found["job_finding_rate"], found["job_loss_rate"]) == (1 / 2, 1 / 2)
    assert (found["median_spell_weeks"], found["long_spell_share"]) == (1, 2 / 5)


def test_a_verdict_is_the_mean_against_the_band():
    words = dict.fromkeys(("name", "topic", "experiment", "measures", "unit"), "x")
    target = Target(**words, low=1, high=3)
    verdict = judge(target, "baseline", 10, [1.0, 2.0, 3.0])
    assert verdict.holds
    assert verdict.most == pytest.approx(2 + 4.303 / math.sqrt(3), abs=1e-3)
    assert not judge(target, "baseline", 10, [3.0, 3.2]).holds
    assert not judge(target, "baseline", 10, [2.0, math.nan]).holds
    assert not judge(replace(target, every_seed=True), "baseline", 10, [2.0, 2.0, 3.1]).holds


def constant(task, settings):
    return dict.fromkeys(
        names_for(task.experiment), settings["policy.income_tax"] + task.seed / 1e6
    )


def test_the_command_and_the_page_count_each_group_apart_and_show_every_miss(
    monkeypatch, capsys, tmp_path
):
    def run(*options):
        common = ["--seeds", "2", "--jobs", "1", "--set", "policy.income_tax=0.5"]
        arguments = ["city-sim", "validate", *common, *options]
        monkeypatch.setattr(sys, "argv", arguments)
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    plot = tmp_path / "chart.svg"
    monkeypatch.setattr(running, "measure", constant)
    found = json.loads(run("--json", "--plot", str(plot))[1])
    holds = {each["name"]: each["holds"] for each in found["targets"]}
    assert (holds["survival_5_years"], holds["us_town.survival_1_year"]) == (True, False)
    assert {"new_employers", "last_treasury_10000"} <= {each["name"] for each in found["reported"]}
    groups = {each["name"]: each["group"] for each in found["targets"]}
    assert groups["exporter_job_share"] == "held_out" != groups["us_town.exporter_job_share"]
    assert "survival 5 years" in plot.read_text(encoding="utf-8")
    page = runpy.run_path(str(ROOT / "docs/write_validation.py"))["filled"](
        (ROOT / "docs/validation.md").read_text(encoding="utf-8"), report.from_json(found)
    )
    misses = [each for each in found["targets"] + found["stability"] if not each["holds"]]
    assert page.count("Likely cause:") == page.count("| **miss** |") == len(misses)

    # At 0.5, exporters' jobs and the first year (72% to 88%) miss, and the fifth year holds.
    chosen = ("exporter_job_share", "survival_1_year", "survival_5_years")
    status, printed = run("--town", "baseline", *(f"--only={name}" for name in chosen))
    assert status == 0
    assert "0 of 1 held-out targets and 1 of 2 targets that guided calibration hold" in printed
    assert "Likely cause: Company turnover" in printed
    refused = ("--set=city.residents=5", "--set=policy.minimum_wage_usd=9", "--town=x", "--only=x")
    assert [run(option)[0] for option in refused] == [2] * 4


def test_no_rule_reads_a_target():
    package = Path(city_sim.__file__).parent
    readers = [
        path
        for path in package.rglob("*.py")
        if re.search(r'"validation"|all_targets|read_tables\(', path.read_text("utf-8"))
    ]
    assert {path.relative_to(package).parts[0] for path in readers} == {"studies"}


def test_a_near_miss_is_not_rounded_onto_its_band():
    target = next(each for each in TARGETS if each.name == "local_multiplier")
    miss = judge(target, "us_town", 30_000, [1.2981, 1.2981])
    assert ": 1.298, against 1.3 to 2.6." in report.miss_sentence(miss)
