import json
import math
import re
import sys
from datetime import date
from pathlib import Path

import polars as pl
import pytest

import city_sim
from city_sim.cli.app import main
from city_sim.studies.validation import responses, steady_state
from city_sim.studies.validation import targets as validation
from city_sim.studies.validation.labour_survey import LabourSurvey


def test_a_quick_seeded_part_of_the_validation_holds():
    runs = [steady_state.steady_state(seed, 10_000, {}) for seed in (201, 202)]
    targets, stability = validation.read_bands("targets"), validation.read_bands("baseline")
    for name in runs[0].keys() & targets.keys():
        verdict = validation.judge_mean(name, targets[name], [run[name] for run in runs])
        assert verdict.holds is not False, verdict
    for name, band in stability.items():
        if 10_000 in band["towns"]:
            assert all(validation.is_within(run[name], band) for run in runs), name


def test_the_experiments_measure_every_other_target_and_point_the_right_way():
    experiments = (
        responses.town_wide_shocks,
        responses.spending_out_of_work,
        responses.benefit_level,
    )
    found = {name: value for each in experiments for name, value in each(201, 10_000, {}).items()}
    steady = steady_state.steady_state(201, 500, {})
    assert found.keys() == validation.read_bands("targets").keys() - steady.keys()
    assert all(map(math.isfinite, found.values()))
    assert found["beveridge_correlation"] < 0 < found["benefit_elasticity"]
    assert found["local_multiplier"] > 1
    assert found["oil_unemployment"] > 0 > found["oil_value_added"]
    assert max(found["spending_at_job_loss"], found["spending_at_benefit_end"]) < 0


def test_the_survey_follows_people_and_leaves_out_the_discouraged():
    def month(ids, statuses):
        employers = [1 if each == work else None for each in statuses]
        people = {"id": ids, "status": statuses, "employer": employers}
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
    band = {
        "measures": "",
        "unit": "number",
        "published": "",
        "source": "",
        "if_missed": "luck",
        "low": 1,
        "high": 3,
    }
    verdict = validation.judge_mean("x", band, [1.0, 2.0, 3.0])
    assert (verdict.holds, verdict.most) == (
        True,
        pytest.approx(2 + 4.303 / math.sqrt(3), abs=1e-3),
    )
    assert not validation.judge_mean("x", band, [3.0, 3.2]).holds
    assert not validation.judge_mean("x", band, [2.0, math.nan]).holds
    assert not validation.judge_every_seed("x", band, [2.0, 2.0, 3.1], 10).holds


def constant(seed, residents, settings):
    names = [*validation.read_bands("targets"), *validation.read_bands("baseline")]
    return dict.fromkeys(names, settings["policy.income_tax"] + (seed + residents % 7) / 1e4)


def test_the_command_prints_and_plots_each_verdict(monkeypatch, capsys, tmp_path):
    def run(*options):
        common = [
            "--seeds",
            "2",
            "--jobs",
            "1",
            "--set",
            "policy.income_tax=0.5",
            "--plot",
            str(plot),
        ]
        monkeypatch.setattr(sys, "argv", ["city-sim", "validate", *common, *options])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    plot, sizes = tmp_path / "chart.svg", (2_000, 10_000, 100_000)
    monkeypatch.setattr(
        validation,
        "tasks_for",
        lambda seeds: [(constant, seed, size) for seed in seeds for size in sizes],
    )
    holds = {each["name"]: each["holds"] for each in json.loads(run("--json")[1])["targets"]}
    assert (holds["survival_5_years"], holds["survival_1_year"]) == (True, False)
    assert "survival 5 years" in plot.read_text(encoding="utf-8")
    status, printed = run()
    assert (status, "Likely cause: Company turnover" in printed, "Axtell" in printed) == (
        0,
        True,
        True,
    )
    assert run("--set", "city.residents=5")[0] == run("--set", "policy.minimum_wage_usd=9")[0] == 2


def test_no_rule_reads_a_target():
    package = Path(city_sim.__file__).parent
    readers = [
        path
        for path in package.rglob("*.py")
        if re.search(r'"validation"|read_bands', path.read_text("utf-8"))
    ]
    assert {path.relative_to(package).parts[0] for path in readers} == {"studies"}
