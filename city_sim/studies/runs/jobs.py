"""What a worker is asked, and answers. It is apart from `measuring`, which loads the model."""

import re
from calendar import month_name
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from city_sim.scenario.scenario import Scenario
from city_sim.studies.paired_panels import Recording
from city_sim.studies.runs.packed_code import PackedCode

BETWEEN_WARNINGS = " | "  # in a run's `warning`
_FIGURE_OR_MONTH = re.compile("|".join([r"[\d,.]+", *month_name[1:]]))
_TELLING_CHARACTERS = 40
RunRecord = dict[str, Any]  # as `measuring.measure` gives it, and a study folder stores it


@dataclass(frozen=True)
class Job:
    """A scenario, and what it takes from its base on each seed."""

    scenario: Scenario
    plants_of: Scenario | None = None
    cohorts_of: Scenario | None = None  # as grouped on its first morning
    packed_code: PackedCode | None = None  # the user's own code


@dataclass(frozen=True)
class Wanted:
    """What to keep of a run beside the usual metrics, and from which month."""

    series: Sequence[str] = ()
    cohorts_after: Sequence[int] = ()  # the months that each period skips; with none, no groups
    outputs: Sequence[str] = ()  # the metrics of rules
    burn_in_months: int = 0
    recording: Recording = field(default_factory=Recording)


def cohorts_key(months_skipped: int) -> str:
    """Where a run's record keeps the cohorts' means for a period."""
    return f"cohort after {months_skipped} months"


def kind_of_warning(text: str) -> str:
    """The same for warnings that differ only in their figures and dates."""
    return _FIGURE_OR_MONTH.sub("", text)[:_TELLING_CHARACTERS]
