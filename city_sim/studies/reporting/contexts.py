"""Puts a study's inputs into words while they are at hand, to be kept beside its tables."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any

from city_sim.core.calendar import add_months
from city_sim.core.words import counted, listed, month_span
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.cautions import cautions
from city_sim.scenario.keys.events import SetPolicy
from city_sim.scenario.reading.data_files import KEPT_KEYS
from city_sim.scenario.reading.draft import ADDED_LISTS
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.findings import Context
from city_sim.studies.inputs.own_code import code_in_use
from city_sim.studies.inputs.settings import value_at
from city_sim.studies.reporting.wording.code import code_changes
from city_sim.studies.reporting.wording.inputs import day_text, entry_text, key_labels, value_text
from city_sim.studies.runs.plants import is_sized, sizing_changes
from city_sim.studies.statistics.contrasts import changed_entries, changed_keys

_MOST_CHANGES_NAMED = 6
_DAILY = "by the day, which does not test the hours"


def period_of(scenario: Scenario, burn_in_months: int = 0) -> str:
    first, last = (add_months(scenario.start, n) for n in (burn_in_months, scenario.months - 1))
    return month_span(first, last)


def _burn_in(months: int) -> list[str]:
    return [f"The metrics leave out a burn-in of {counted(months, 'month')}."] * bool(months)


def has_budget_rule(scenario: Scenario) -> bool:
    setup = setup_of(scenario)
    later = (
        each.changes.get("budget_rule") for each in setup.events if isinstance(each, SetPolicy)
    )
    return bool(setup.policy["budget_rule"] or any(later))


def _town(scenario: Scenario) -> str:
    residents = counted(value_at(scenario, "city.residents"), "resident")
    step = "by the hour" if value_at(scenario, "grid.resolution") == "hourly" else _DAILY
    return f"a town of {residents}, whose grid is run {step}"


def study_cautions(scenario: Scenario) -> list[str]:
    """A run pays nothing for what stands on day one, but a study's cost of power counts it."""
    said = cautions(setup_of(scenario))
    return [text for text in said if not ("cost_usd" in text and "already paid for" in text)]


def comparison_cautions(scenarios: Mapping[str, Scenario]) -> list[str]:
    whose: dict[str, list[str]] = {}
    for name, scenario in scenarios.items():
        for caution in study_cautions(scenario):
            whose.setdefault(caution, []).append(name)
    return [f"{listed(names)}: {caution}" for caution, names in whose.items()]


def comparison_context(
    scenarios: Mapping[str, Scenario],
    seeds: int,
    notes: list[str],
    grouped_on: Mapping[str, date | None],
    burn_in_months: int = 0,
) -> Context:
    """`grouped_on` has None for a variant with other households than the base's.

    It is empty for a study of format 1, which had no cohorts or shared plants.
    """
    (base_name, base), *variants = scenarios.items()
    return Context(
        period=period_of(base, burn_in_months),
        burn_in_months=burn_in_months,
        cautions=notes,
        settings=[
            f"Each scenario ran on seeds 1 to {seeds:,}, for {counted(base.months, 'month')}: "
            f"{period_of(base)}. The base, {base_name}, is {_town(base)}.",
            *_burn_in(burn_in_months),
            *_code_of(base, "the base"),
        ],
        budget_rule=any(map(has_budget_rule, scenarios.values())),
        variants={
            name: [
                _what_differs(base, each),
                *_own_dates(base, each),
                *_whose_plants(base, each, bool(grouped_on)),
            ]
            for name, each in variants
        },
        cohorts={name: _grouping(base, day) for name, day in grouped_on.items()},
    )


def _code_of(scenario: Scenario, subject: str, varied: Collection[str] = ()) -> list[str]:
    fixed = {
        key: value
        for key, value in code_in_use(scenario).items()
        if not any(f"{key}.".startswith(f"{each}.") for each in varied)
        # The project's own rules are part of the town, which the scenario's file describes.
        if key.split(".")[1] not in rule_files() or value is False
    }
    parts, _ = code_changes({}, fixed)
    return [f"In {subject}, {'; '.join(parts)}."] * bool(parts)


def _what_differs(base: Scenario, variant: Scenario) -> str:
    of_code, told = code_changes(code_in_use(base), code_in_use(variant))
    keys = [key for key in changed_keys(base, variant) if key not in told]
    labels = key_labels(variant, keys)
    parts = of_code + [
        f"its {KEPT_KEYS[key]} file has other contents"
        if key in KEPT_KEYS
        else f"{labels[key]} is {_new_value(key, value_at(base, key), value_at(variant, key))}"
        for key in keys
        if key not in KEPT_KEYS or key.removesuffix("_csv") not in keys
    ]
    for kind in ADDED_LISTS:
        dropped, added = changed_entries(base, variant, kind)
        parts += [f"it adds {entry_text(entry)}" for entry in added]
        parts += [f"it lacks {entry_text(entry)}" for entry in dropped]
        if not dropped and not added and value_at(base, kind) != value_at(variant, kind):
            parts.append(f"its {kind} come in another order")
    if (more := len(parts) - _MOST_CHANGES_NAMED) > 0:
        parts[_MOST_CHANGES_NAMED:] = [f"and {counted(more, 'more input')}"]
    return f"What differs: {'; '.join(parts)}." if parts else "Its inputs are the base's."


def _new_value(key: str, before: Any, after: Any) -> str:
    if before is None or after is None:
        return value_text(key, after)
    return f"{value_text(key, after)}, not {value_text(key, before)}"


def _own_dates(base: Scenario, variant: Scenario) -> list[str]:
    text = f"It covers {period_of(variant)}; the dates below are the base's."
    return [text] * (variant.start != base.start)


def _whose_plants(base: Scenario, variant: Scenario, shared: bool) -> list[str]:
    if not is_sized(variant):
        return []
    if not shared:
        return ["Its automatic plants were sized for it, so they may not be the base's."]
    if keys := list(sizing_changes(base, variant)):
        labels = listed(list(key_labels(variant, keys).values()))
        return [f"It changes {labels}, so its automatic plants are sized for it."]
    return ["It has the base's automatic plants."]


def _grouping(base: Scenario, day: date | None) -> str:
    if day is None:
        return "on the first morning (the two towns have different households)"
    return "on the base's first morning" if day <= base.start else f"on the eve of {day_text(day)}"


def varied_context(
    base: Scenario,
    keys: Sequence[str],
    sizing: Collection[str] | None,
    periods: Collection[str] = (),
    burn_in_months: int = 0,
) -> Context:
    """What a sweep and a calibration share. `sizing` has the keys by which a setting changed the
    sizing. It is None for a study of format 1, whose settings were each sized afresh."""
    period, *others = periods or [period_of(base, burn_in_months)]
    period = "each setting's own period" if others else period
    sentences = [f"The figures cover {period}.", *_burn_in(burn_in_months)]
    if not any(key in ("city", "grid", "city.residents", "grid.resolution") for key in keys):
        sentences.append(f"The scenario is {_town(base)}.")
    sentences += _code_of(base, "the scenario", keys)
    if sizing is None:
        sentences += ["Each setting's automatic plants were sized for it."] * is_sized(base)
    elif labels := list(key_labels(base, sorted(sizing)).values()):
        sentences.append(f"Automatic plants follow {listed(labels)}, and no other key.")
    elif is_sized(base):
        sentences.append("Every setting has the scenario's own automatic plants.")
    uneven = "The settings cover different periods, so their totals differ for that reason too."
    return Context(
        period=period,
        burn_in_months=burn_in_months,
        cautions=[uneven] * bool(others),
        settings=sentences,
        budget_rule=has_budget_rule(base) or "policy.budget_rule" in keys,
        labels=key_labels(base, keys),
    )
