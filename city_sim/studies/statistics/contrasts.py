"""The tables of a comparison. In each mapping and frame, the first scenario is the base."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from datetime import date
from itertools import product
from typing import Any

import polars as pl

from city_sim.core.calendar import add_months
from city_sim.core.names import SECTOR_LETTERS
from city_sim.files.toml import toml_text
from city_sim.scenario.changes import describe_entry
from city_sim.scenario.reading.data_files import KEPT_KEYS
from city_sim.scenario.reading.draft import ADDED_LISTS
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.folders.fingerprint import digest
from city_sim.studies.inputs.own_code import CODE_TABLES, code_in_use
from city_sim.studies.inputs.settings import leaves, value_at
from city_sim.studies.metrics import (
    GROUP_MEASURES,
    METRICS,
    OF_HOMES_THAT_BUY,
    OF_HOMES_WITH_A_UTILITY,
    OF_SOME_TOWNS,
    SERIES,
    is_output,
    outputs_in,
)
from city_sim.studies.runs.jobs import RunRecord, cohorts_key
from city_sim.studies.statistics.intervals import (
    DIFFERENCE_COLUMNS,
    changes,
    difference,
    estimate,
    ratio_of_means,
)

BySeed = Sequence[RunRecord | None]  # None for a run that failed

_GROUPS = {"cohort": "12345", "fifth": "12345", "sector": SECTOR_LETTERS}
_NOT_INPUTS = ("title", "description", "seed", "years", "months", *ADDED_LISTS, *CODE_TABLES)


def _frame(rows: Sequence[Any], texts: Sequence[str], others: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(rows, {**dict.fromkeys(texts, pl.String), **others}, orient="row")


def inputs(scenarios: Mapping[str, Scenario]) -> pl.DataFrame:
    (_, base), *variants = scenarios.items()
    rows: list[tuple[str, str, str | None, str | None]] = []
    for name, variant in variants:
        before, after = _plain_settings(base), _plain_settings(variant)
        rows += [
            (name, key, before.get(key), after.get(key)) for key in changed_keys(base, variant)
        ]
        for key in ADDED_LISTS:
            dropped, added = changed_entries(base, variant, key)
            rows += [(name, key, _entry_text(entry), None) for entry in dropped]
            rows += [(name, key, None, _entry_text(entry)) for entry in added]
            if not dropped and not added and value_at(base, key) != value_at(variant, key):
                rows.append((name, key, "in one order", "in another"))
    return _frame(rows, ("scenario", "key", "base", "variant"), {})


def changed_keys(base: Scenario, variant: Scenario) -> list[str]:
    before, after = _plain_settings(base), _plain_settings(variant)
    return [key for key in before | after if before.get(key) != after.get(key)]


def changed_entries(base: Scenario, variant: Scenario, key: str) -> tuple[list[Any], list[Any]]:
    """The buildings or events that only the base has, and those that only the variant has."""
    before, after = (value_at(each, key) for each in (base, variant))
    by_text = {_entry_text(entry): entry for entry in (*before, *after)}
    old, new = (Counter(map(_entry_text, each)) for each in (before, after))
    dropped, added = (
        [by_text[text] for text in each.elements()] for each in (old - new, new - old)
    )
    return dropped, added


def differs_from_the_start(base: Scenario, variant: Scenario) -> bool:
    keys = [key for key in changed_keys(base, variant) if not key.startswith("trace.")]
    return bool(keys) or value_at(base, "buildings") != value_at(variant, "buildings")


def first_difference(base: Scenario, variant: Scenario) -> date | None:
    """The first day on which their inputs differ, if there is one in the run."""
    if differs_from_the_start(base, variant):
        return base.start

    def on(day: date, scenario: Scenario) -> list[Any]:
        return [
            value_at(scenario, "events")[at] for at in setup_of(scenario).events_by_day.get(day, ())
        ]

    days = sorted({*setup_of(base).events_by_day, *setup_of(variant).events_by_day})
    differing = (day for day in days if on(day, base) != on(day, variant))
    return next((day for day in differing if day < setup_of(base).end), None)


def _plain_settings(scenario: Scenario) -> dict[str, str]:
    settings = setup_of(scenario).settings
    kept = {key: value for key, value in settings.items() if key not in _NOT_INPUTS}
    return {
        key: f"a file with digest {digest(value)}" if key in KEPT_KEYS else toml_text(value)
        for key, value in (*leaves(kept), *code_in_use(scenario).items())
    }


def _entry_text(entry: dict[str, Any]) -> str:
    return f"{entry.get('on', '')} {describe_entry(entry)}".strip()


def _base_and_variants(runs: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    base, *variants = runs.partition_by("scenario")
    return base, variants


def differences(runs: pl.DataFrame) -> pl.DataFrame:
    base, variants = _base_and_variants(runs)
    rows = [
        (variant["scenario"][0], metric, *astuple(difference(base[metric], variant[metric])))
        for variant in variants
        for metric in (*METRICS, *outputs_in(runs.columns))
        # A rule's figure has nothing to differ from, where one side lacks the rule.
        if not (is_output(metric) or metric in OF_SOME_TOWNS)
        or (metric in runs and base[metric].count() and variant[metric].count())
    ]
    return _frame(rows, ("scenario", "metric"), DIFFERENCE_COLUMNS)


def carbon(runs: pl.DataFrame) -> pl.DataFrame:
    base, variants = _base_and_variants(runs)
    rows = []
    for variant in variants:
        avoided = changes(variant["carbon_tonnes"], base["carbon_tonnes"])
        cost = changes(base["power_cost_usd"], variant["power_cost_usd"])
        means = estimate(avoided).mean, estimate(cost).mean
        rows.append((variant["scenario"][0], *means, *astuple(ratio_of_means(cost, avoided))))
    numbers = ("tonnes_avoided", "extra_cost_usd", "usd_per_tonne", "low", "high")
    return _frame(rows, ("scenario",), dict.fromkeys(numbers, pl.Float64))


def groups(
    name: str, before: BySeed, after: BySeed, base: Scenario, months_before: int, burn_in: int = 0
) -> pl.DataFrame:
    """One variant's. `months_before` counts the whole months before its first difference, and is
    at least the months of the burn-in."""

    def values(records: BySeed, kept_as: str, group: str, measure: str) -> list[Any]:
        return [each and each["groups"][kept_as][group].get(measure) for each in records]

    def both_have(measure: str) -> bool:
        return all(
            any(value is not None for value in values(side, "fifth", "3", measure))
            for side in (before, after)
        )

    kinds = (OF_HOMES_WITH_A_UTILITY, OF_HOMES_THAT_BUY)
    lacking = [name for names in kinds if not both_have(names[0]) for name in names]
    rows, last = [], add_months(base.start, base.months - 1)
    for kind, measures in GROUP_MEASURES.items():
        skipped = months_before if kind == "cohort" else burn_in
        kept_as = cohorts_key(skipped) if kind == "cohort" else kind
        for cell in product(_GROUPS[kind], measures):
            if cell[1] in lacking:
                continue
            found = difference(*(values(each, kept_as, *cell) for each in (before, after)))
            rows.append((name, kind, *cell, *astuple(found), add_months(base.start, skipped), last))
    period = dict.fromkeys(("first_month", "last_month"), pl.Date)
    return _frame(rows, ("scenario", "by", "group", "measure"), {**DIFFERENCE_COLUMNS, **period})


def monthly(scenarios: Mapping[str, Scenario], records: Mapping[str, BySeed]) -> pl.DataFrame:
    schema = {"seed": pl.Int64, "month": pl.Date, **dict.fromkeys(SERIES, pl.Float64)}
    parts = [_frame([], ("scenario",), schema)]
    for name, scenario in scenarios.items():
        months = [add_months(scenario.start, number) for number in range(scenario.months)]
        parts += [
            pl.DataFrame(
                {"scenario": name, "seed": seed, "month": months, **record["series"]},
                parts[0].schema,
            )
            for seed, record in enumerate(records[name], 1)
            if record
        ]
    return pl.concat(parts, rechunk=True)
