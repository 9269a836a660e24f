"""What `--rules` gives a command. The model is loaded only for it, or a scenario that needs it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from city_sim.cli.printing import warn
from city_sim.scenario.scenario import Scenario, setup_of, with_settings

if TYPE_CHECKING:
    from city_sim.results.folders.reading import StoredRun
    from city_sim.simulation.own_code.code import Code

Files = Sequence[Path] | None


def code_from(files: Files) -> "Code":
    from city_sim.simulation.own_code.files import read_code

    return read_code(files or ())


def checked_with(files: Files, scenario: Scenario) -> Scenario:
    needs_code = files or any(map(setup_of(scenario).settings.get, ("rules", "code")))
    return switched_on(code_from(files), scenario) if needs_code else scenario


def switched_on(code: "Code", scenario: Scenario) -> Scenario:
    """Refuses a scenario whose code is missing or does not fit, and warns of code left over."""
    from city_sim.simulation.own_code.fitting import check_fit

    scenario = code.switched_on(scenario)
    if code:
        check_fit(code, scenario)
    for text in code.unused_in([scenario]):
        warn(text)
    return scenario


def used_by(run: "StoredRun", code: "Code") -> "Code":
    """As much of the code as a stored run used. Refuses if any of that is missing."""
    scenario = run.scenario()
    # A run of 0.1.0 names its agent classes only in run.json.
    named = {"agent_classes": run.facts["agent_classes"], "city_class": "City"}
    named |= setup_of(scenario).settings.get("code", {})
    scenario = code.switched_on(with_settings(scenario, {"code": named}))
    used = replace(
        code,
        rules=tuple(code.named_in(scenario)),
        agent_classes=tuple(code.agent_classes_of(scenario)),
        city_class=None if named["city_class"] == "City" else code.city_class,
    )
    for each in code.classes:
        if each not in used.classes:
            warn(f"{each.__name__} was given but does nothing, since the run did not use it.")
    return used
