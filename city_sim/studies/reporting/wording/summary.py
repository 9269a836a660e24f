"""Everything that a study says, in order."""

from dataclasses import replace
from typing import TypeVar

from city_sim.studies.findings import Calibration, Comparison, Findings, Sweep, context_of
from city_sim.studies.reporting.wording import calibration, comparison, sweep, warnings
from city_sim.studies.reporting.wording.sections import Section

Kind = TypeVar("Kind", bound=Findings)


def sections_of(found: Findings) -> list[Section]:
    own: list[Section] = []
    if isinstance(found, Comparison):
        own = comparison.sections(found)
    elif isinstance(found, Sweep):
        own = sweep.sections(found)
    elif isinstance(found, Calibration):
        own = calibration.sections(found)
    return own + warnings.failed_runs(found)


def opening_of(found: Findings) -> str:
    return " ".join(context_of(found).settings)


def worded(found: Kind) -> Kind:
    """With its `warnings` and `summary` filled in."""
    summary = [opening_of(found)]
    for section in (each for each in sections_of(found) if each.leads):
        summary += [f"{section.title}."] * isinstance(found, Comparison)
        summary += [part for part in section.parts if isinstance(part, str)]
    return replace(found, warnings=warnings.of_study(found), summary=[*filter(None, summary)])
