"""The commands that only read: check, scenarios and params."""

import textwrap

from city_sim.cli.printing import WIDEST_LINE, print_wrapped
from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.words import counted
from city_sim.files.toml import read_toml, toml_text
from city_sim.scenario.built_in_rules import rule_parameters
from city_sim.scenario.catalogue import Parameter, all_parameters
from city_sim.scenario.changes import changed_settings, describe_entry
from city_sim.scenario.keys.profile import profile_keys
from city_sim.scenario.reading.climate_file import weather_notes
from city_sim.scenario.reading.data_files import FILE_KEYS, hours_of
from city_sim.scenario.reading.finding import built_in_scenarios
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.scenario.setup import Setup


def _changes(setup: Setup, brief: bool) -> list[str]:
    """If brief, a town that is built on `us_town` has what it takes from there in one line."""
    changes = changed_settings(setup)
    inherited = []
    if brief and setup.profile:
        from city_sim.cli.own_code import checked_with
        from city_sim.scenario.reading.loading import load_quietly

        usual = changed_settings(setup_of(checked_with(None, load_quietly("us_town"))))
        shared = [each for each in changes if each in usual]
        if len(shared) > len(usual) / 2:
            changes = [each for each in changes if each not in shared]
            inherited = [f"{counted(len(shared), 'setting')} as in us_town"]
    lines = [f"{key} = {value} (default: {default})" for key, default, value in changes]
    return lines + inherited


def print_changes(name: str, scenario: Scenario, brief: bool) -> None:
    setup = setup_of(scenario)
    length = f"{counted(setup.months, 'month')} from {setup.start}"
    print(f"{name} is valid: {length}, seed {scenario.seed}.")
    events = sorted(setup.settings["events"], key=lambda event: event["on"])
    sections = {
        "Changed from the defaults": _changes(setup, brief),
        "Buildings": [describe_entry(entry) for entry in setup.settings["buildings"]],
        "Events": [f"{event['on']}  {describe_entry(event)}" for event in events],
    }
    if not any(sections.values()):
        print("It changes nothing from the defaults.")
    for heading, lines in sections.items():
        if lines:
            print(f"\n{heading}:", *(f"  {line}" for line in lines), sep="\n")
    grid = setup.settings["grid"]
    for key in FILE_KEYS:
        if hours := hours_of(grid, key):
            print(f"\nRead from {grid[key]}, for grid.{key}:")
            for note in hours.notes:
                print_wrapped(note.text)
    if setup.climate and setup.climate.file:
        print(f"\nRead from {setup.climate.file}, for climate.file:")
        print_wrapped(" ".join(weather_notes(setup.climate)), hang=0)


def print_scenarios() -> None:
    for name, path in built_in_scenarios().items():
        print(name)
        print_wrapped(read_toml(path)["description"])


def print_parameters(word: str) -> None:
    parameters = [*all_parameters(), *profile_keys().values(), *rule_parameters()]
    if not word.strip():
        for parameter in parameters:
            print(textwrap.shorten(f"{parameter.key} = {toml_text(parameter.value)}", WIDEST_LINE))
        print("\nAdd a word to see units, ranges and sources: city-sim params wind")
        return
    sought = _searchable(word.strip())
    found = [each for each in parameters if sought in _searchable(f"{each.key} {each.description}")]
    if not found:
        hint = did_you_mean(word, [parameter.name for parameter in parameters])
        raise InputError(f'No parameter mentions "{word}".{hint}')
    for parameter in found:
        _print_parameter(parameter)


def _searchable(text: str) -> str:
    return text.casefold().replace("_", " ")


def _print_parameter(parameter: Parameter) -> None:
    print(parameter.key)
    print_wrapped(parameter.description)
    value = parameter.value
    if isinstance(value, list) and isinstance(value[0], dict):
        for entry in value:
            spare = entry.get("spare_kwh_day")
            hourly = f", or {spare / HOURS_PER_DAY:,.0f} kWh/h" if spare else ""
            print_wrapped(f"- {toml_text(entry)}{hourly}")
    else:
        print_wrapped(f"value:  {toml_text(value)}")
    print_wrapped(f"unit:   {parameter.unit}")
    print_wrapped(f"range:  {toml_text(parameter.range)}")
    print_wrapped(f"basis:  {parameter.basis}")
    print_wrapped(f"source: {parameter.source}")
    print()
