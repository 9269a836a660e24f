"""The project's own rule modules as a scenario sees them: which are on, and with what values.

Each has a file in `params/rules/`. Its parameters stay out of the world record, so that a new rule
recompiles nothing.
"""

import tomllib
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import create_model

from city_sim.core.resources import data_folder
from city_sim.files.toml import merged, toml_text
from city_sim.files.validation.schemas import Key
from city_sim.files.validation.validating import examined, validated
from city_sim.scenario.catalogue import Parameter
from city_sim.scenario.keys.entries import Entry
from city_sim.scenario.keys.messages import ScenarioWording
from city_sim.scenario.keys.sections import shaped_like

# Lists that must be in order: rising or falling.
_ORDERED = {
    "HomeTenure": {"outright_ages": "rise"},
    "LocalAges": {"retirees_arriving_ages": "rise"},
    "EquipmentPurchases": {"payback_years": "rise", "willing_share": "fall"},
}


@dataclass(frozen=True)
class RuleFile:
    name: str
    parameters: dict[str, Parameter]
    summary: str
    on_by_default: bool = False
    # A dotted key that switches it on in place of its own table: by being given, or by this value.
    on_with: str | None = None
    on_with_value: Any = None
    off_without: str | None = None  # another rule, whose switching off takes this one with it
    needs: tuple[str, ...] = ()  # other rules, without which it cannot run

    @property
    def defaults(self) -> dict[str, Any]:
        values = {name: deepcopy(each.value) for name, each in self.parameters.items()}
        return {"enabled": True} | values

    @property
    def switch(self) -> str:
        """What a scenario adds to switch it on."""
        if self.on_with is None:
            return f"[rules.{self.name}]"
        if self.on_with_value is None:
            return self.on_with if "." in self.on_with else f"[{self.on_with}]"
        return f"{self.on_with} = {toml_text(self.on_with_value)}"

    def is_on(self, settings: dict[str, Any]) -> bool:
        table = settings.get("rules", {}).get(self.name)
        if table is not None and table.get("enabled") is False:
            return False
        if self.off_without and not rule_files()[self.off_without].is_on(settings):
            return False
        if self.on_with is None:
            return self.on_by_default or table is not None
        value: Any = settings
        for part in self.on_with.split("."):
            value = (value or {}).get(part)
        return value is not None and self.on_with_value in (None, value)

    def values(self, table: dict[str, Any]) -> dict[str, Any]:
        """A scenario's table, laid over the defaults."""
        whole = merged(self.defaults, table)
        return validated(rule_model(self.name), whole, key=("rules", self.name)).model_dump()


@cache
def rule_files() -> dict[str, RuleFile]:
    found = {}
    for path in sorted((data_folder("params") / "rules").glob("*.toml")):
        entries = tomllib.loads(path.read_text(encoding="utf-8"))
        about, topic = entries.pop("rule"), f"rules.{path.stem}"
        parameters = {name: Parameter(topic, name, **entry) for name, entry in entries.items()}
        found[path.stem] = RuleFile(path.stem, parameters, **about)
    return found


def rule_parameters() -> list[Parameter]:
    return [each for file in rule_files().values() for each in file.parameters.values()]


@cache
def rule_model(name: str) -> type[Entry]:
    fields: dict[str, Any] = {
        key: (shaped_like(each.value, each), each.value)
        for key, each in rule_files()[name].parameters.items()
    }
    return create_model(name, __base__=Entry, enabled=(bool, True), **fields)


def rule_values(settings: dict[str, Any], name: str) -> dict[str, Any] | None:
    """A rule's parameters as the scenario sets them, or None where it is off."""
    file = rule_files()[name]
    return file.values(settings.get("rules", {}).get(name, {})) if file.is_on(settings) else None


def rule_faults(settings: dict[str, Any]) -> Iterator[tuple[Key, str]]:
    files = rule_files()
    for name, file in files.items():
        if table := settings.get("rules", {}).get(name):
            found = examined(rule_model(name), merged(file.defaults, table), ScenarioWording())
            yield from ((["rules", name, *key], why) for key, why in found.faults)
            for listed, way in ({} if found.faults else _ORDERED.get(name, {})).items():
                if (values := file.values(table)[listed]) != sorted(values, reverse=way == "fall"):
                    yield ["rules", name, listed], f"its values must {way} from first to last."
        for other in (files[each] for each in file.needs if file.is_on(settings)):
            if not other.is_on(settings):
                key: Key = [*(file.on_with or f"rules.{name}").split(".")]
                yield key, f"the rule {name} needs {other.name}, which is off. See {other.switch}."


def idle_rule_settings(settings: dict[str, Any]) -> Iterator[str]:
    """A table cannot switch on a rule that another key does."""
    for name, table in settings.get("rules", {}).items():
        file = rule_files().get(name)
        if file and table.get("enabled", True) and not file.is_on(settings):
            also = f" and the rule {file.off_without}" if file.off_without else ""
            needs = f"{file.switch}{also}"
            if file.off_without and file.on_with is None:
                other = rule_files()[file.off_without]
                needs = f"the rule {other.name}, which is off. See {other.switch}"
            yield f"rules.{name} does nothing, since that rule runs only with {needs}."
