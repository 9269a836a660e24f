"""Switches off each rule of the economy's rule book in turn, and sees whether anything changes.

Two towns are built alike and get the same random draws, so any difference is the rule's doing.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Floats
from city_sim.results.results import Results
from city_sim.scenario.reading.loading import load_quietly
from city_sim.simulation import switching
from city_sim.simulation.city import City
from city_sim.studies.validation.replicates import Settings
from city_sim.studies.validation.targets import read_folder

IN_EFFECT, EXPLAINED, NO_SWITCH, NO_EFFECT = "in_effect", "explained", "no_switch", "no_effect"
_MONTHS_BETWEEN_CHECKS = (2, 6, 12)  # the last is repeated; most rules show at the first one
_ROUNDING = 1e-6
_SEEDS_TRIED = 3  # a rule about a rare event may have nothing to act on in one run


@dataclass(frozen=True, kw_only=True)
class Switch:
    """One table of params/validation/switches/. docs/validation.md says what each key means."""

    name: str
    topic: str
    rule: str
    scenario: str = "baseline"
    outcome: str = ""
    set: Settings = field(default_factory=dict)
    skip: str = ""
    mask: dict[str, Any] = field(default_factory=dict)
    explanation: str = ""
    shows_with: Settings = field(default_factory=dict)

    @property
    def exists(self) -> bool:
        return bool(self.set or self.skip or self.mask)

    def turn_off(self, city: City) -> None:
        if self.set:
            switching.change_values(city, self.set)
        if self.skip:
            switching.skip_step(city, self.skip)
        if self.mask:
            switching.apply_mask(city, switching.Mask(**self.mask))


@dataclass(frozen=True)
class Divergence:
    """The first month, counting from 1, in which the outcome differs."""

    seed: int
    month: int
    with_rule: float
    without_rule: float


@dataclass(frozen=True)
class SwitchResult:
    switch: Switch
    status: str
    difference: Divergence | None = None  # for an explained rule, under its `shows_with`


def all_switches() -> list[Switch]:
    return [
        Switch(name=name, topic=topic, **table) for topic, name, table in read_folder("switches")
    ]


def monthly_outcome(results: Results, outcome: str) -> Floats:
    """A column of `city_monthly`, `sectors.COLUMN` over all sectors, or `paid.PURPOSE` in USD."""
    kind, _, name = outcome.rpartition(".")
    months = results.city_monthly
    if kind == "paid":
        rows = results.flows_monthly.filter(purpose=name)
        value = pl.col("paid_cents") / CENTS_PER_USD
    else:
        rows, value = results.sectors_monthly if kind == "sectors" else months, pl.col(name)
    totals = dict(rows.group_by("month").agg(value.sum()).rows())
    return np.array([totals.get(month, 0) for month in months["month"]], np.float64)


class _Control:
    """A scenario with every rule on, run only as far as some switch has needed."""

    def __init__(self, name: str, settings: Settings, seed: int) -> None:
        self.scenario, self.seed = load_quietly(name, settings), seed
        self._city = City(self.scenario, seed)
        self._results = self._city.results

    def outcome(self, name: str, months: int) -> Floats:
        if months > self._city.months_closed:
            self._results = self._city.run(months - self._city.months_closed)
        return monthly_outcome(self._results, name)[:months]

    def first_divergence(self, switch: Switch) -> Divergence | None:
        city = City(self.scenario, self.seed)
        switch.turn_off(city)
        for months in _months_checked(self.scenario.months):
            without = monthly_outcome(city.run(months - city.months_closed), switch.outcome)
            usual = self.outcome(switch.outcome, months)
            for at in np.flatnonzero(abs(usual - without) > _ROUNDING)[:1]:
                return Divergence(self.seed, int(at) + 1, float(usual[at]), float(without[at]))
        return None


def _months_checked(last_month: int) -> Iterator[int]:
    month, gaps = 0, iter(_MONTHS_BETWEEN_CHECKS)
    while month < last_month:
        month = min(last_month, month + next(gaps, _MONTHS_BETWEEN_CHECKS[-1]))
        yield month


def try_switches(
    switches: Iterable[Switch], seed: int, one_done: Callable[[], None] = lambda: None
) -> list[SwitchResult]:
    """An explanation stands only if the rule does show under the settings that it names."""
    controls: dict[str, _Control] = {}

    def difference(switch: Switch, settings: Settings, tries: int) -> Divergence | None:
        for each in range(seed, seed + tries):
            key = json.dumps([switch.scenario, settings, each], default=str)
            if key not in controls:
                controls[key] = _Control(switch.scenario, settings, each)
            if found := controls[key].first_divergence(switch):
                return found
        return None

    findings = []
    for switch in switches:
        if not switch.exists:
            finding = SwitchResult(switch, NO_SWITCH if switch.explanation else NO_EFFECT)
        elif found := difference(switch, {}, 1 if switch.explanation else _SEEDS_TRIED):
            finding = SwitchResult(switch, IN_EFFECT, found)
        elif switch.explanation and (found := difference(switch, switch.shows_with, _SEEDS_TRIED)):
            finding = SwitchResult(switch, EXPLAINED, found)
        else:
            finding = SwitchResult(switch, NO_EFFECT)
        findings.append(finding)
        one_done()
    return findings
