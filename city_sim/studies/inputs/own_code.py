"""A user's rules and subclasses in a study.

The model is imported only where there is such code, or a scenario names some. So any other
study's driver stays light.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from city_sim.core.errors import InputError
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.scenario import Scenario, setup_of, with_settings
from city_sim.studies.folders.code_digest import code_digest
from city_sim.studies.folders.manifest import OWN_CODE
from city_sim.studies.inputs.settings import Values, leaves, value_at
from city_sim.studies.paired_panels import Recording
from city_sim.studies.runs.packed_code import PackedCode

if TYPE_CHECKING:
    from city_sim.simulation.own_code.code import Code

CODE_TABLES = ("rules", "code")
_NO_SUBCLASSES: Values = {"agent_classes": [], "city_class": "City"}


def _names_code(scenario: Scenario) -> bool:
    return any(value_at(scenario, table) for table in CODE_TABLES)


@dataclass(frozen=True)
class OwnCode:
    packed_code: PackedCode | None = None  # what each job carries
    metrics: list[str] = field(default_factory=list)  # from its rules' tables
    _given: "Code | None" = None

    @classmethod
    def of(cls, rules: Any, agent_classes: Any, city_class: Any, travels: bool) -> "OwnCode":
        """If it `travels` to other processes, code that cannot is refused at once."""
        if not (rules or agent_classes or city_class):
            return cls()
        from city_sim.simulation.city import City
        from city_sim.simulation.own_code.code import Code

        if city_class is not None and City not in getattr(city_class, "__mro__", ()):
            raise InputError(f"city_class: {city_class!r:.80} is not a subclass of City.")
        given = Code.of(
            rules or (), agent_classes or (), None if city_class is City else city_class
        )
        code = given.without_values()
        return cls(PackedCode.of(code, code_digest(code), travels), given.output_columns, given)

    @property
    def _code(self) -> "Code":
        from city_sim.simulation.own_code.code import Code

        return self._given or Code()

    @property
    def identity(self) -> dict[str, str]:
        """The values of a rule's parameters are in the scenarios."""
        return {OWN_CODE: self.packed_code.digest} if self.packed_code else {}

    def offered_to(self, scenarios: Sequence[Scenario]) -> list[Scenario]:
        """With the instances' values and the subclasses' names, which never hide a difference.

        A value replaces one that all the scenarios share, and else fills in where none is stated.
        Where some scenarios name subclasses, the others have none.
        """
        if not (self._given or any(map(_names_code, scenarios))):
            return list(scenarios)
        rules = [dict(value_at(each, "rules") or {}) for each in scenarios]
        for name, given in self._code.given_values.items():
            tables = [each.get(name, {}) for each in rules]
            shared = {
                key: value
                for key, value in given.items()
                if all(table.get(key) == tables[0].get(key) for table in tables)
            }
            for own, table in zip(rules, tables, strict=True):
                own[name] = given | table | shared
        named = [value_at(each, "code") or {} for each in scenarios]
        none = {key: value for key, value in _NO_SUBCLASSES.items() if any(key in n for n in named)}
        return [
            with_settings(each, {k: v for k, v in (("rules", own), ("code", none | names)) if v})
            for each, own, names in zip(scenarios, rules, named, strict=True)
        ]

    def switched_on(self, scenario: Scenario, origin: str) -> Scenario:
        """For a scenario that has been offered the code, and may since have been changed."""
        if not (self._given or _names_code(scenario)):
            return scenario
        try:
            return self._code.without_values().switched_on(scenario)
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None

    def for_runs_of(self, scenarios: Collection[Scenario]) -> "OwnCode":
        """With the metrics of the rules that they use. Refuses once what would fail every run."""
        if not self._given:
            return self
        from city_sim.simulation.own_code.fitting import check_fit

        for each in scenarios:
            check_fit(self._given, each)
        rules = tuple(rule for each in scenarios for rule in self._given.named_in(each))
        return replace(self, metrics=replace(self._given, rules=rules).output_columns)

    def check_recording(self, recording: Recording, scenarios: Collection[Scenario]) -> None:
        """Refuses once a name that no arm has. One that only some have is null in the others."""
        if recording.attributes:
            from city_sim.simulation.own_code.fitting import check_recordable

            check_recordable(self._code, scenarios, recording.attributes)

    def cautions(self, scenarios: Collection[Scenario]) -> list[str]:
        return self._given.unused_in(scenarios) if self._given else []


def code_chosen_by(scenario: Scenario) -> str:
    """The same for scenarios that name the same rules and subclasses, whatever their values."""
    switches = {key: value for key, value in code_in_use(scenario).items() if is_a_switch(key)}
    return str([switches, *(value_at(scenario, "rules") or ())])


def is_a_switch(key: str) -> bool:
    """Whether a key says what code runs, as against the value of a rule's parameter."""
    parts = key.split(".")
    return parts[0] == "code" or (parts[0] == "rules" and parts[2:] == ["enabled"])


def code_in_use(scenario: Scenario) -> Values:
    """By dotted key, what of its `rules` and `code` sets it apart from a scenario with neither."""
    if not _names_code(scenario):
        return {}
    settings = setup_of(scenario).settings
    built_in = [name for name, each in rule_files().items() if each.on_by_default]
    found: Values = {}
    for name, table in settings.get("rules", {}).items():
        is_on = table.get("enabled", True)
        if is_on != (name in built_in):
            defaults = rule_files()[name].defaults if name in rule_files() else {}
            usual = dict(leaves(defaults, f"rules.{name}"))
            values = leaves(table if is_on else {}, f"rules.{name}")
            found |= {key: value for key, value in values if value != usual.get(key)}
            found[f"rules.{name}.enabled"] = is_on
    named = settings.get("code", {}).items()
    return found | {f"code.{key}": value for key, value in named if value != _NO_SUBCLASSES[key]}
