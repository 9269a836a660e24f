"""The forms in which Python may give a study a scenario."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.scenario.reading.draft import ADDED_LISTS
from city_sim.scenario.reading.loading import amended, changed, load_quietly
from city_sim.scenario.scenario import Scenario
from city_sim.studies.inputs.settings import check_one_length

ScenarioSource = str | Path | Scenario | Mapping[str, Any]


def scenario_from(source: ScenarioSource, origin: str, base: Scenario | None = None) -> Scenario:
    """A dict is read like a file that extends `base`, or else baseline. Its keys may be dotted."""
    if isinstance(source, Scenario):
        return source
    if isinstance(source, str | Path):
        return load_quietly(source)
    if not isinstance(source, Mapping) or not all(isinstance(key, str) for key in source):
        raise InputError(
            f"{origin}: a scenario is a file, a built-in name, a Scenario or a dict of settings, "
            f"not {source!r:.80}."
        )
    values = dict(source)
    if "extends" in values or base is None:
        base = scenario_from(values.pop("extends", "baseline"), f"{origin}: extends")
    check_one_length(values, origin)
    added = {key: values.pop(key) for key in ADDED_LISTS if key in values}
    scenario = changed(base, values, origin)
    return amended(scenario, origin, added) if added else scenario
