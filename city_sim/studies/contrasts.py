"""The tables of a comparison. In each mapping and frame, the first scenario is the base."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import polars as pl

from city_sim.core.calendar import add_months
from city_sim.core.names import SECTOR_LETTERS
from city_sim.scenario.changes import describe_entry
from city_sim.scenario.data_files import KEPT_KEYS
from city_sim.scenario.scenario import Scenario
from city_sim.scenario.writing import toml_text
from city_sim.studies.intervals import changes, difference, estimate, ratio
from city_sim.studies.metrics import GROUP_MEASURES, METRICS, SERIES
from city_sim.studies.runner import Record
from city_sim.studies.settings import leaves
from city_sim.studies.store import digest

Records = Mapping[str, Sequence[Record | None]]  # each scenario's, by seed; None if it failed

_GROUPS = {"fifth": tuple("12345"), "sector": SECTOR_LETTERS}
_ENTRIES = ("buildings", "events")
_NOT_INPUTS = ("title", "description", "seed", "years", "months", *_ENTRIES)
_DIFFERENCE = {
    **dict.fromkeys(("base", "variant", "mean", "low", "high"), pl.Float64),
    "seeds": pl.Int64,
    "verdict": pl.String,
}


def _frame(rows: Sequence[Any], texts: Sequence[str], others: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(rows, {**dict.fromkeys(texts, pl.String), **others}, orient="row")


def inputs(settings: Mapping[str, dict[str, Any]]) -> pl.DataFrame:
    (_, base), *variants = settings.items()
    rows: list[tuple[str, str, str | None, str | None]] = []
    for name, variant in variants:
        before, after = _plain_settings(base), _plain_settings(variant)
        rows += [
            (name, key, before.get(key), after.get(key))
            for key in before | after
            if before.get(key) != after.get(key)
        ]
        for key in _ENTRIES:
            old, new = (Counter(map(_entry_text, each[key])) for each in (base, variant))
            rows += [(name, key, text, None) for text in (old - new).elements()]
            rows += [(name, key, None, text) for text in (new - old).elements()]
            if old == new and base[key] != variant[key]:
                rows.append((name, key, "in one order", "in another"))
    return _frame(rows, ("scenario", "key", "base", "variant"), {})


def _plain_settings(settings: dict[str, Any]) -> dict[str, str]:
    kept = {key: value for key, value in settings.items() if key not in _NOT_INPUTS}
    return {
        key: f"a file with digest {digest(value)}" if key in KEPT_KEYS else toml_text(value)
        for key, value in leaves(kept)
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
        for metric in METRICS
    ]
    return _frame(rows, ("scenario", "metric"), _DIFFERENCE)


def carbon(runs: pl.DataFrame) -> pl.DataFrame:
    base, variants = _base_and_variants(runs)
    rows = []
    for variant in variants:
        avoided = changes(variant["carbon_tonnes"], base["carbon_tonnes"])
        cost = changes(base["power_cost_usd"], variant["power_cost_usd"])
        means = estimate(avoided).mean, estimate(cost).mean
        rows.append((variant["scenario"][0], *means, *astuple(ratio(cost, avoided))))
    numbers = ("tonnes_avoided", "extra_cost_usd", "usd_per_tonne", "low", "high")
    return _frame(rows, ("scenario",), dict.fromkeys(numbers, pl.Float64))


def groups(records: Records) -> pl.DataFrame:
    base, *variants = records

    def values(name: str, kind: str, group: str, measure: str) -> list[Any]:
        return [each and each["groups"][kind][group][measure] for each in records[name]]

    cells = [
        (kind, group, measure)
        for kind, measures in GROUP_MEASURES.items()
        for group in _GROUPS[kind]
        for measure in measures
    ]
    rows = [
        (name, *cell, *astuple(difference(values(base, *cell), values(name, *cell))))
        for name in variants
        for cell in cells
    ]
    return _frame(rows, ("scenario", "by", "group", "measure"), _DIFFERENCE)


def monthly(scenarios: Mapping[str, Scenario], records: Records) -> pl.DataFrame:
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
