"""Turns a command's options into a scenario."""

from typing import Any

from city_sim.cli.printing import warn
from city_sim.core.errors import InputError
from city_sim.files.toml import merged
from city_sim.scenario.cautions import cautions
from city_sim.scenario.reading.data_files import file_notes
from city_sim.scenario.reading.loading import load_with, parse_assignment
from city_sim.scenario.scenario import Scenario, setup_of


def scenario_from_options(name: str, assignments: list[str] | None) -> Scenario:
    """As `with_options`, and prints any cautions."""
    scenario = with_options(name, assignments)
    for text in input_warnings(scenario):
        warn(text)
    return scenario


def with_options(name: str, assignments: list[str] | None, **flags: int | None) -> Scenario:
    """Applies each `--set` in turn, then flags such as `--seed`."""
    return load_with(name, _overrides(assignments, flags))


def as_overrides(assignments: list[str] | None, **flags: int | None) -> dict[str, Any]:
    """The same options by key, for a study. A key that is given again takes its later place."""
    values: dict[str, Any] = {}
    for _, key, value in _overrides(assignments, flags):
        values[key] = merged(values.pop(key, None), value)
    return values


def _overrides(
    assignments: list[str] | None, flags: dict[str, int | None]
) -> list[tuple[str, str, Any]]:
    """Each as its option, its key and its value."""
    given = {key: value for key, value in flags.items() if value is not None}
    if {"years", "months"} <= given.keys():
        raise InputError("Give --years or --months, not both.")
    overrides = [(f"--set {text}", *parse_assignment(text)) for text in assignments or ()]
    return overrides + [(f"--{key}", key, value) for key, value in given.items()]


def input_warnings(scenario: Scenario) -> list[str]:
    """What can be said against a scenario and its files before it runs."""
    setup = setup_of(scenario)
    of_files = [text for text, is_warning in file_notes(setup.settings["grid"]) if is_warning]
    return [*of_files, *cautions(setup)]
