"""What a study varies: a scenario key, with a list of choices or a range of numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.validation import validated
from city_sim.scenario.scenario import Scenario
from city_sim.studies.inputs.keys import RangeKeys
from city_sim.studies.inputs.settings import Values, value_at


@dataclass(frozen=True)
class Levels:
    key: str
    values: list[Any]

    def at(self, share: float) -> Any:
        return self.values[min(int(share * len(self.values)), len(self.values) - 1)]


@dataclass(frozen=True)
class Range:
    key: str
    low: float
    high: float
    steps: int | None  # in a grid
    log: bool
    whole: bool

    def at(self, share: float) -> float:
        """The value this far along. Each whole number gets a stretch of its own."""
        if self.whole:
            return min(math.floor(self._between(share, self.high + 1)), int(self.high))
        return self._between(share, self.high)

    @property
    def values(self) -> list[float]:
        assert self.steps is not None
        even = (self._between(step / (self.steps - 1), self.high) for step in range(self.steps))
        return list(dict.fromkeys(round(value) if self.whole else value for value in even))

    def _between(self, share: float, high: float) -> float:
        low = self.low
        value = low * (high / low) ** share if self.log else low + (high - low) * share
        # Rounded so that a grid holds 0.3, not 0.30000000000000004.
        return float(min(max(float(f"{value:.12g}"), low), high))


Factor = Levels | Range


def read_factor(
    key: str, given: Any, scenario_with: Callable[[Values], Scenario], origin: str
) -> Factor:
    if isinstance(given, list) and given:
        return Levels(key, given)
    if not isinstance(given, dict):
        raise InputError(
            f"{origin}: {key}: give a list of values, or a range such as {{ low = 1, high = 5 }}. "
            "A value that stays the same belongs under [set]."
        )
    keys = validated(RangeKeys, given, origin=f"{origin}: {key}")
    low, high = keys.low, keys.high
    if low >= high:
        raise InputError(f"{origin}: {key}: low: {low:g} must be below high, {high:g}.")
    if keys.log and low <= 0:
        raise InputError(f"{origin}: {key}: low: {low:g} must be above 0 on a log scale.")
    ends = [value_at(scenario_with({key: end}), key) for end in (low, high)]
    return Range(key, low, high, keys.steps, keys.log, all(isinstance(end, int) for end in ends))
