"""Says how a scenario differs from the defaults."""

from collections.abc import Iterator
from typing import Any

from city_sim.core.words import counted
from city_sim.files.toml import toml_text
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.keys.document import default_document
from city_sim.scenario.reading.data_files import KEPT_KEYS
from city_sim.scenario.setup import Setup

_NOT_SETTINGS = ("title", "description", "buildings", "events")


def changed_settings(setup: Setup) -> list[tuple[str, str, str]]:
    """The key, the default and the scenario's value of each setting that differs."""
    settings = {key: value for key, value in setup.settings.items() if key not in _NOT_SETTINGS}
    rules = {
        name: file.defaults | {"enabled": file.on_by_default} for name, file in rule_files().items()
    }
    return list(_differences(default_document() | {"rules": rules}, settings, ""))


def _differences(default: Any, value: Any, key: str) -> Iterator[tuple[str, str, str]]:
    if key == "grid.automatic_supply_by_seed":
        yield key, "not set", f"given for {counted(len(value), 'seed')}"
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _differences((default or {}).get(name), item, f"{key}.{name}".lstrip("."))
    elif value != default and key not in KEPT_KEYS:
        yield key, "not set" if default is None else _brief(default), _brief(value)


def _brief(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return counted(len(value), "entry")
    return toml_text(value)


def describe_entry(entry: dict[str, Any]) -> str:
    """A building or an event on one line."""
    details = {key: value for key, value in entry.items() if key not in ("kind", "on")}
    listed = ", ".join(f"{key} = {toml_text(value)}" for key, value in details.items())
    return f"{entry['kind']}: {listed}" if listed else str(entry["kind"])
