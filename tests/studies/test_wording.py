"""A study's sentences against its tables, on made-up runs."""

import re
from dataclasses import replace
from datetime import date
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from city_sim import load_scenario
from city_sim.scenario.catalogue import all_parameters
from city_sim.studies.findings import Comparison, Context, Sweep
from city_sim.studies.metrics import GROUP_MEASURES, METRICS, OF_A_UTILITY
from city_sim.studies.reporting.wording.comparison import TOPICS
from city_sim.studies.reporting.wording.households import FIFTH_HEADINGS
from city_sim.studies.reporting.wording.inputs import entry_text, key_labels, value_text
from city_sim.studies.reporting.wording.summary import sections_of, worded
from city_sim.studies.runs.jobs import cohorts_key
from city_sim.studies.statistics import contrasts, effects, sensitivity

BASE = load_scenario("baseline", {"months": 2})
WAYS = {"higher": "rise", "lower": "fall"}
KINDS = ["same"] * 2 + ["noise"] * 3 + ["shift"] * 4 + ["missing"]
SEEDS = st.integers(0, 2**32)


def outcomes(draws, settings, seeds):
    """Unchanged, noise, shifted, or missing on some seeds, for each setting after the first."""
    values = np.tile(100 + draws.normal(size=seeds), (settings, 1))
    for row in values[1:]:
        kind = KINDS[draws.integers(len(KINDS))]
        row += (kind != "same") * draws.normal(size=seeds) + (kind == "shift") * draws.normal(0, 9)
        row[(kind == "missing") & (draws.random(seeds) < 0.7)] = np.nan
    return values


def runs_of(settings, seeds, figures):
    rows = settings[np.repeat(np.arange(settings.height), seeds)]
    return rows.with_columns(
        seed=np.tile(np.arange(1, seeds + 1), settings.height),
        **{name: pl.Series(values.ravel()).fill_nan(None) for name, values in figures.items()},
        warning=pl.lit(None, pl.String),
        error=pl.lit(None, pl.String),
    )


def made_up_comparison(seed, seeds):
    draws, names = np.random.default_rng(seed), ["base", "variant"]
    figures = {name: outcomes(draws, 2, seeds) for name in METRICS}
    if seed % 2:
        figures = {name: each for name, each in figures.items() if name not in OF_A_UTILITY}
    runs = runs_of(pl.DataFrame({"scenario": names}), seeds, figures)
    cells = {
        (kind, group, measure): outcomes(draws, 2, seeds)
        for kind, measures in GROUP_MEASURES.items()
        for group in contrasts._GROUPS[kind]
        for measure in measures
    }
    records = {name: [{"groups": {}} for _ in range(seeds)] for name in names}
    for ((kind, group, measure), values), side, at in product(cells.items(), (0, 1), range(seeds)):
        kept = records[names[side]][at]["groups"]
        key = cohorts_key(0) if kind == "cohort" else kind
        kept.setdefault(key, {}).setdefault(group, {})[measure] = values[side, at]
    scenarios = dict.fromkeys(names, BASE)
    return worded(
        Comparison(
            title="",
            runs=runs,
            inputs=contrasts.inputs(scenarios),
            differences=contrasts.differences(runs),
            groups=contrasts.groups("variant", *records.values(), BASE, 0),
            carbon=contrasts.carbon(runs),
            monthly=pl.DataFrame(),
            _context=Context(budget_rule=True, cohorts={"variant": ""}),
        )
    )


def prose(found):
    parts = [part for section in sections_of(found) for part in section.parts]
    return " ".join(part for part in parts if isinstance(part, str)).lower()


def test_every_metric_has_a_topic():
    assert {name for names in TOPICS.values() for name in names} | {"public_works_usd"} == {
        *METRICS
    }


@settings(max_examples=25)
@given(SEEDS, st.integers(2, 6))
def test_a_comparison_claims_no_noise_and_hides_no_clear_result(seed, seeds):
    found = made_up_comparison(seed, seeds)
    said, verdicts = prose(found), dict(found.differences.select("metric", "verdict").rows())
    named = set()
    for (name, verdict), (way, verb) in product(verdicts.items(), WAYS.items()):
        if re.search(rf"(: |\. |and ){re.escape(METRICS[name].subject.lower())} {verb}s? by", said):
            assert verdict == way
            named.add(name)
    clear = {name for name, verdict in verdicts.items() if verdict in WAYS}
    counted = re.search(r"the table has (\d+) more clear", said)
    assert len(clear - named - {"public_works_usd"}) == (int(counted[1]) if counted else 0)
    assert len(named - {"public_works_usd"}) <= len(TOPICS)
    assert ("pay the tariff" in said) == (
        "power_cost_usd" in clear and "home_energy_usd" not in found.runs
    )
    assert ("coal burned for export" in said) == bool(clear & {*TOPICS["carbon"][:3]})
    assert all(named & {*names} for names in TOPICS.values() if clear & {*names})
    shares = found.differences.filter(
        pl.col("metric").is_in(clear & {*TOPICS["who has equipment"]})
    )
    assert {*shares.top_k(1, by=pl.col("mean").abs())["metric"]} <= named
    assert ("more into public works" in said) == (verdicts["public_works_usd"] == "higher")
    assert ("cut public works" in said) == (verdicts["public_works_usd"] == "lower")
    for phrase, name, verdict in (
        ("the takings", "treasury_income_usd", "higher"),
        ("more in power bills", "power_bills_usd", "higher"),
        ("it avoids", "carbon_tonnes", "lower"),
        ("because it emits", "carbon_tonnes", "higher"),
        ("burns for export gives off", "export_carbon_tonnes", "higher"),
        ("costs the city less", "power_cost_usd", "lower"),
        ("more demand unmet", "delivered_share", "lower"),
    ):
        assert phrase not in said or verdicts[name] == verdict


def test_customers_are_not_said_to_be_spared_a_cost_where_only_the_variant_has_a_utility():
    found = made_up_comparison(1, 3)
    is_variant = pl.col("scenario") == "variant"
    dearer = found.runs.with_columns(power_cost_usd=is_variant * 1e6)
    metered = dearer.with_columns(home_energy_usd=pl.when(is_variant).then(150.0))
    said = [
        prose(replace(found, runs=runs, differences=contrasts.differences(runs)))
        for runs in (dearer, metered)
    ]
    assert ["pay the tariff" in each for each in said] == [True, False]


@settings(max_examples=10)
@given(SEEDS, st.integers(2, 6))
def test_each_fifth_is_named_exactly_where_its_change_is_clear(seed, seeds):
    found = made_up_comparison(seed, seeds)
    sentences = re.split(r"[.:] ", found.summary[-1].lower())
    for (measure, metric), (way, verb) in product(GROUP_MEASURES["cohort"].items(), WAYS.items()):
        said = "".join(each for each in sentences if each.startswith(f"{metric.subject} {verb}"))
        clear = found.groups.filter(by="cohort", measure=measure, verdict=way)["group"]
        if len(clear) < 5:  # or one sentence may cover them all
            named = [key for key, name in FIFTH_HEADINGS.items() if f"the {name.lower()}" in said]
            assert named == clear.to_list()
            assert "every fifth" not in said


def made_up_sweep(settings, figures, design, labels=None):
    keys, seeds = settings.columns, next(iter(figures.values())).shape[1]
    runs = runs_of(settings.with_row_index("setting", 1), seeds, figures)
    return worded(
        Sweep(
            title="",
            runs=runs,
            means=effects.means(runs, list(figures)),
            sensitivity=sensitivity.no_indices(),
            differences=effects.differences(runs, list(figures), design),
            effects=effects.effects(runs, keys, list(figures), design),
            _context=Context(labels=labels or {key: f"the {key}" for key in keys}, design=design),
        )
    )


GRID = pl.DataFrame(list(product([1, 2, 3], ["x", "y"])), ["a", "b"], orient="row")


@settings(max_examples=40)
@given(SEEDS, st.integers(1, 5), st.sampled_from(["grid", "csv", "sobol"]))
def test_a_sweep_states_a_direction_exactly_where_its_table_has_one(seed, seeds, design):
    values = outcomes(np.random.default_rng(seed), GRID.height, seeds)
    found = made_up_sweep(GRID, {"carbon_tonnes": values}, design)
    table, said = found.differences if design == "csv" else found.effects, prose(found)
    for way, verb in WAYS.items():
        assert (f" {verb} by" in said) == (way in table["verdict"])
        for key in GRID.columns if design != "csv" else ():
            claimed = re.search(rf"{verb} by [\d.]+ (on average )?when the {key} goes", said)
            assert bool(claimed) == (way in table.filter(key=key)["verdict"])


def test_pairing_by_seed_finds_an_effect_that_the_seeds_own_spread_would_hide():
    luck = np.array([0, 500, -300, 900.0])
    values = (
        luck + 2 * GRID["a"].to_numpy()[:, None] + np.random.default_rng(1).normal(0, 0.1, (6, 4))
    )
    found = made_up_sweep(GRID, {"carbon_tonnes": values}, "grid")
    row = found.effects.filter(key="a", to_setting=5).row(0, named=True)
    test = stats.ttest_rel(values[4:].mean(axis=0), values[:2].mean(axis=0))
    assert (row["low"], row["high"]) == pytest.approx(tuple(test.confidence_interval()))
    assert re.fullmatch(
        r"Tonnes of CO2e rise by (3\.9|4)[.\d]* when the a goes from 1 to 3\. "
        r"Any effect of the b is within noise\.",
        found.summary[0],
    )


def test_effects_that_cancel_on_average_are_not_called_none():
    values = np.array([0, 0, 1, -1, 2, -2.0])[:, None] * np.ones(3)
    found = made_up_sweep(GRID, {"residents": values}, "grid")
    assert "the change in residents at the end depends on the b (−2 to +2)" in found.summary[0]


def test_a_samples_trend_is_that_of_a_regression():
    draws = np.random.default_rng(0)
    across = draws.random(30)
    values = (5 * across + draws.normal(size=30))[:, None] * np.ones(2)
    row = made_up_sweep(pl.DataFrame({"a": across}), {"residents": values}, "sobol").effects
    line = stats.linregress(across / np.ptp(across), values[:, 0])
    high = line.slope + stats.t.ppf(0.975, 28) * line.stderr
    assert row.select("mean", "high").row(0) == pytest.approx((line.slope, high))


def test_a_key_that_changed_nothing_is_warned_of():
    values = GRID["a"].to_numpy()[:, None] * np.array([1.0, 1.1])
    assert made_up_sweep(GRID, {"residents": values}, "grid").warnings == [
        "The b (b) changed no metric, at any value that was tried."
    ]


@pytest.mark.parametrize("design", ["morris", "sobol_indices"])
def test_sensitivity_tells_an_effect_from_a_reshuffle(design):
    shares = sensitivity.sample(design, 3, 16, seed=0)
    reshuffle = np.array(
        [np.random.default_rng(int(at * 1e9)).normal(size=3) for at in shares[:, 1]]
    )
    values = 3 * shares[:, :1] + reshuffle
    found = sensitivity.indices(design, "abc", shares, {"residents": values}, 0)
    assert dict(found.select("key", "verdict").rows()) == {
        "a": "matters",
        "b": "within noise",
        "c": "no change",
    }


def test_a_seed_of_0_is_a_seed_to_a_sampler_that_takes_it_for_none(monkeypatch):
    """As SALib 1.5.0 does."""
    from SALib.sample import morris

    monkeypatch.setattr(morris, "sample", lambda *_, **__: np.random.random())
    assert sensitivity.sample("morris", 2, 2, seed=0) == sensitivity.sample("morris", 2, 2, seed=0)


def test_keys_values_and_events_read_as_words():
    tower = {"kind": "transmission_tower", "faces": "west"}
    crisis = {"on": date(2027, 1, 5), "kind": "oil_crisis", "months": 18}
    scenario = load_scenario(
        "baseline", {"buildings": [tower, {"kind": "battery"}], "events": [crisis]}
    )
    keys = ["buildings.0.count", "buildings.1.count", "events.0.months", "policy.pension_usd"]
    assert list(key_labels(scenario, keys).values()) == [
        "the number of transmission towers facing west",
        "the number of batteries",
        "the length in months of the oil crisis",
        "the pension",
    ]
    assert entry_text(crisis) == "an oil crisis on 5 January 2027 (18 months)"
    assert value_text("policy.income_tax", 0.215) == "21.5%"
    assert value_text("policy.adoption_path_year", 2031) == "2031"
    assert value_text("policy.home_power_usd_per_kwh", 0.2) == "$0.20 per kWh"
    labels = key_labels(BASE, [each.key for each in all_parameters()])
    assert [label for label in labels.values() if "_" in label] == []
