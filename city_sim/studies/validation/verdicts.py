"""Holds what was measured against its band, and counts what holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from city_sim.studies.statistics.intervals import student_margin
from city_sim.studies.validation.replicates import TOWNS
from city_sim.studies.validation.targets import Target

# The groups are counted apart, since holding a target that the model was tuned to proves less.
HELD_OUT, GUIDED, STABILITY, REPORTED = "held_out", "guided_calibration", "stability", "reported"
JUDGED_GROUPS = (HELD_OUT, GUIDED, STABILITY)


@dataclass(frozen=True)
class Verdict:
    name: str  # unique: for any town but the baseline it starts with the town's
    measures: str
    unit: str
    value: float
    least: float  # with `most`, a confidence interval; for a stability check, the extreme seeds
    most: float
    low: float | None
    high: float | None
    holds: bool | None  # None where there is no band
    published: str
    source: str
    likely_cause: str  # of a miss
    town: str
    group: str
    guided_calibration: bool | None
    not_judged: str
    seeds: int
    residents: int


@dataclass(frozen=True)
class Validation:
    seeds: Sequence[int]
    verdicts: list[Verdict]

    @property
    def towns(self) -> list[str]:
        return [town for town in TOWNS if any(each.town == town for each in self.verdicts)]

    @property
    def misses(self) -> list[Verdict]:
        return [each for each in self.verdicts if each.holds is False]

    def of(self, town: str, group: str) -> list[Verdict]:
        return [each for each in self.verdicts if (each.town, each.group) == (town, group)]

    def tally(self, town: str, group: str) -> tuple[int, int]:
        """How many hold, and of how many."""
        judged = self.of(town, group)
        return sum(bool(each.holds) for each in judged), len(judged)


def judge(target: Target, town: str, residents: int, values: list[float]) -> Verdict:
    """`values` has one for each seed."""
    name, measures, mean = target.name, target.measures, float(np.mean(values))
    if target.every_seed:
        name, measures = f"{name}_{residents}", f"{measures}, at {residents:,} residents"
        least, most = float(np.min(values)), float(np.max(values))
        holds, group = all(map(target.admits, values)), STABILITY
    else:
        margin = student_margin(stats.sem(values), len(values) - 1)
        least, most = mean - margin, mean + margin
        holds, group = target.admits(mean), GUIDED if target.guided(town) else HELD_OUT
    return Verdict(
        name=name if town == TOWNS[0] else f"{town}.{name}",
        measures=measures,
        unit=target.unit,
        value=mean,
        least=least,
        most=most,
        low=target.low,
        high=target.high,
        holds=holds if target.has_band else None,
        published=target.published,
        source=target.source,
        likely_cause=target.if_missed if target.has_band and not holds else "",
        town=town,
        group=group if target.has_band else REPORTED,
        guided_calibration=target.guided(town),
        not_judged=target.not_judged,
        seeds=len(values),
        residents=residents,
    )
