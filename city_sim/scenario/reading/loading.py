"""Makes a scenario from its files, or from another scenario."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.toml import NotTomlError, parse_toml, toml_text
from city_sim.scenario.reading.data_files import DataFiles
from city_sim.scenario.reading.draft import Draft, as_toml_types
from city_sim.scenario.reading.finding import Layer, find_scenario, read_layers
from city_sim.scenario.scenario import Scenario, setup_of


def load_quietly(source: str | Path, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """As the public `load_scenario`, but it logs no cautions: those are left to the caller."""
    return load_with(source, [("overrides", *item) for item in (overrides or {}).items()])


def load_with(source: str | Path, overrides: list[tuple[str, str, Any]]) -> Scenario:
    """As `load_quietly`, with each override given as its origin, key and value."""
    path = find_scenario(source)
    draft = Draft()
    for layer in read_layers(path):
        draft.add_layer(layer)
    for origin, key, value in overrides:
        draft.override(origin, key, value)
    return Scenario(draft.finish(title=path.stem))


def amended(scenario: Scenario, origin: str, changes: dict[str, Any]) -> Scenario:
    """The scenario as a file that extended it with these settings would give it."""
    draft = Draft.of(setup_of(scenario), scenario.title)
    kept = {"description": scenario.description} if scenario.description else {}
    draft.add_layer(Layer(origin, kept | as_toml_types(changes)))
    return Scenario(draft.finish(title=scenario.title))


def changed(
    scenario: Scenario, values: Mapping[str, Any], origin: str, files: DataFiles | None = None
) -> Scenario:
    """The scenario with these dotted keys set. Its files are not read again.

    `files` finds any that the values name, which are otherwise sought in the current folder.
    """
    draft = Draft.of(setup_of(scenario), origin)
    for key, value in values.items():
        draft.override(origin, key, value, files)
    return Scenario(draft.finish(scenario.title))


def scenario_from_settings(settings: dict[str, Any], origin: str) -> Scenario:
    """For a resolved scenario, which stands alone: no file that it names is opened."""
    if isinstance(grid := settings.get("grid"), dict):
        settings = settings | {"grid": {"weather_csv": None, "load_csv": None} | grid}
    if isinstance(climate := settings.get("climate"), dict):
        settings = settings | {"climate": {"file_csv": None} | climate}
    draft = Draft()
    draft.add_layer(Layer(origin, settings), stands_alone=True)
    return Scenario(draft.finish(title=origin))


def parse_assignment(text: str) -> tuple[str, Any]:
    """Splits `KEY=VALUE`. The value is TOML, and a bare word is text."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {text}: write KEY=VALUE, such as --set policy.income_tax=0.25.")
    key = key.strip()
    try:
        return key, parse_toml(f"{toml_text(key)} = {value}", "--set")[key]
    except NotTomlError:
        return key, value.strip()
