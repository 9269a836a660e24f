"""The project's own rule modules as a scenario sees them: which are on, and with what values.

Each has a file in `params/rules/`. Its parameters stay out of the world record, so that a new rule
recompiles nothing.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from pydantic import create_model

from city_sim.core.system.resources import data_folder
from city_sim.core.words import listed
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

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Shared, so never to be changed."""
        return {"enabled": True} | {name: each.value for name, each in self.parameters.items()}

    @cached_property
    def switch(self) -> str:
        """What a scenario adds to switch it on."""
        if self.on_with is None:
            return f"[rules.{self.name}]"
        if self.on_with_value is None:
            return self.on_with if "." in self.on_with else f"[{self.on_with}]"
        return f"{self.on_with} = {toml_text(self.on_with_value)}"

    def is_on(self, settings: dict[str, Any]) -> bool:
        return not self.lacks(settings)

    def lacks(self, settings: dict[str, Any]) -> list[str]:
        """All that a scenario would have to add for the rule to run."""
        lacking = rule_files()[self.off_without].lacks(settings) if self.off_without else []
        table = settings.get("rules", {}).get(self.name)
        if not self._has_switch(settings, table) and self.switch not in lacking:
            lacking.append(self.switch)
        if table and table.get("enabled") is False:
            lacking.append(f"rules.{self.name}.enabled = true")
        return lacking

    def _has_switch(self, settings: dict[str, Any], table: dict[str, Any] | None) -> bool:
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


def rule_needs(settings: dict[str, Any], name: str) -> str:
    """What would switch a rule on, as a sentence has it after "needs" or "without"."""
    return listed(rule_files()[name].lacks(settings))


def rule_faults(settings: dict[str, Any]) -> Iterator[tuple[Key, str]]:
    files = rule_files()
    for name, file in files.items():
        if table := settings.get("rules", {}).get(name):
            found = examined(rule_model(name), merged(file.defaults, table), ScenarioWording())
            yield from ((["rules", name, *key], why) for key, why in found.faults)
            for ordered, way in ({} if found.faults else _ORDERED.get(name, {})).items():
                if (values := file.values(table)[ordered]) != sorted(values, reverse=way == "fall"):
                    yield ["rules", name, ordered], f"its values must {way} from first to last."
        for other in file.needs if file.is_on(settings) else ():
            if lacking := rule_needs(settings, other):
                key: Key = [*(file.on_with or f"rules.{name}").split(".")]
                yield key, f"the rule {name} needs {other}, which is off without {lacking}."
