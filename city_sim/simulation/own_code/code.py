"""A user's own rules and subclasses, and the scenario that names them.

A scenario holds only names. The code comes from Python, or from a file given on the command line,
so no file that is merely opened can run any.
"""

import json
import sys
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from city_sim.agents.own.state import copied
from city_sim.agents.registry import sort_subclasses
from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.system.users_code import is_users_file
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.reading.finding import InputFile
from city_sim.scenario.scenario import Scenario, setup_of, with_settings
from city_sim.simulation.rules.listed import BUILT_IN_RULES
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import (
    Rule,
    check_declaration,
    checked_parameters,
    members,
    parameter_model,
)

_HOW_TO_GIVE = "Add --rules FILE.py, or from Python give"


def _class_of(rule: Rule | type[Rule]) -> type[Rule]:
    return rule if isinstance(rule, type) else type(rule)


@lru_cache(maxsize=256)
def _file_of(defined: type) -> InputFile | None:
    """Read once, since a later edit of the file does not change the class."""
    name = getattr(sys.modules.get(defined.__module__), "__file__", None)
    return InputFile.at("code", Path(name)) if name and is_users_file(name) else None


@dataclass(frozen=True)
class Code:
    """A rule's class is at hand for a scenario to switch on. An instance is on, with its values."""

    rules: tuple[Rule | type[Rule], ...] = ()
    agent_classes: tuple[type, ...] = ()
    city_class: type | None = None  # a subclass of City

    @classmethod
    def of(cls, rules: Any = (), agent_classes: Any = (), city_class: type | None = None) -> "Code":
        rules, classes = _listed(rules), _listed(agent_classes)
        for each in classes:
            sort_subclasses([each], warn=False)
        names = [each.__name__ for each in BUILT_IN_RULES]
        for rule in rules:
            if not issubclass(_class_of(rule), Rule):
                raise InputError(f"rules: {rule!r:.80} is not a Rule or a subclass of Rule.")
            if (name := _class_of(rule).__name__) in names:
                raise InputError(f"rules: there is already a rule called {name}. Rename one.")
            check_declaration(_class_of(rule))
            names.append(name)
        return cls(rules, classes, city_class)

    def __bool__(self) -> bool:
        return bool(self.rules or self.agent_classes or self.city_class)

    @property
    def rule_names(self) -> list[str]:
        return [each.__name__ for each in self.rule_classes]

    @property
    def rule_classes(self) -> list[type[Rule]]:
        return list(map(_class_of, self.rules))

    @property
    def classes(self) -> list[type]:
        return [*self.rule_classes, *self.agent_classes, *filter(None, [self.city_class])]

    def files(self) -> list[InputFile]:
        """Those that define its classes and their bases. A notebook's classes have none."""
        found = (_file_of(base) for each in self.classes for base in each.__mro__)
        return list(dict.fromkeys(filter(None, found)))

    @property
    def given_values(self) -> dict[str, dict[str, Any]]:
        """The parameters that each instance was given, by its rule's name."""
        return {
            type(rule).__name__: _parameters_of(rule)
            for rule in self.rules
            if isinstance(rule, Rule)
        }

    @property
    def output_columns(self) -> list[str]:
        """The columns of its rules' tables that hold amounts, such as "grants.paid_usd"."""
        parts = (part for each in self.rule_classes for part in members(each).values())
        found = (
            f"{table.name}.{name}"
            for table in parts
            if isinstance(table, Output)
            for name, kind in table.columns.items()
            if kind in (int, float) and name != "id" and not name.endswith("_id")
        )
        return list(dict.fromkeys(found))

    def switched_on(self, scenario: Scenario, every_rule: bool = False) -> Scenario:
        """The scenario with this code written into it, and each rule's parameters spelt out.

        Subclasses are used unless the scenario lists its own. A rule's class is on only where the
        scenario has its table, or with `every_rule`.
        """
        settings = setup_of(scenario).settings
        tables, named = dict(settings.get("rules", {})), dict(settings.get("code", {}))
        given = self.given_values
        for name in self.rule_names if every_rule else given:
            tables[name] = tables.get(name, {}) | given.get(name, {})
        if self.agent_classes:
            named.setdefault("agent_classes", [each.__name__ for each in self.agent_classes])
        if self.city_class:
            named.setdefault("city_class", self.city_class.__name__)
        for name, file in rule_files().items():  # so that a stored run keeps its values
            if file.parameters and file.is_on(settings):
                tables.setdefault(name, {})
        classes = {each.__name__: each for each in (*BUILT_IN_RULES, *self.rule_classes)}
        for name, table in tables.items():
            if name in classes:
                values = checked_parameters(classes[name], table)
                tables[name] = {key: value for key, value in values.items() if value is not None}
            elif table.get("enabled") is not False:
                raise InputError(
                    f"This scenario uses the rule {name}, whose code was not given."
                    f"{did_you_mean(name, classes)} {_HOW_TO_GIVE} rules=[{name}]."
                )
        self._check_subclasses(named)
        found = {"rules": tables, "code": named}
        return with_settings(scenario, {key: value for key, value in found.items() if value})

    def resuming(self, scenario: Scenario) -> Scenario:
        """A stored run's scenario. Its past was lived with its rules' stored values, which stay."""
        resumed = self.switched_on(_with_more_agent_classes(scenario, self), every_rule=True)
        was, now = (setup_of(each).settings.get("rules", {}) for each in (scenario, resumed))
        for name, table in was.items():
            for key, value in table.items():
                given = now[name].get(key)  # a date is stored as text, and a tuple as a list
                if value not in (given, json.loads(json.dumps(given, default=str))):
                    raise InputError(
                        f"This run has {name}.{key} = {value!r}. Resume it with the class, as "
                        f'rules=[{name}], and then set city.rules["{name}"].{key}.'
                    )
        if added := [name for name in now if name not in was and name not in rule_files()]:
            raise InputError(
                f"This run did not use the rule {added[0]}, so it cannot go on with it."
            )
        return resumed

    def named_in(self, scenario: Scenario) -> list[Rule | type[Rule]]:
        tables = setup_of(scenario).settings.get("rules", {})
        return [rule for rule in self.rules if _class_of(rule).__name__ in tables]

    def unused_in(self, scenarios: Collection[Scenario]) -> list[str]:
        """A warning for each class that none of these uses. They are from `switched_on`."""
        settings = [setup_of(each).settings for each in scenarios]
        named = [each.get("code", {}) for each in settings]
        rules = {name for each in settings for name in each.get("rules", {})}
        classes = {
            name
            for each in named
            for name in (*each.get("agent_classes", ()), each.get("city_class"))
        }
        cities = self.city_class.__mro__ if self.city_class else ()
        unused = [each for each in self.agent_classes if each.__name__ not in classes]
        if not any(each.__name__ in classes - {"City"} for each in cities):
            unused += cities[:1]
        return [
            f"The rule {name} was given but does nothing, since no scenario switches it on. "
            f"Add a table [rules.{name}], or set rules.{name}.enabled=true."
            for name in self.rule_names
            if name not in rules
        ] + [
            f"The subclass {each.__name__} was given but does nothing, since no scenario's [code] "
            "names it."
            for each in unused
        ]

    def _check_subclasses(self, named: dict[str, Any]) -> None:
        given = [each.__name__ for each in self.agent_classes]
        if missing := ", ".join(n for n in named.get("agent_classes", ()) if n not in given):
            raise InputError(
                f"This scenario uses the agent classes {missing}, whose code was not given. "
                f"{_HOW_TO_GIVE} agent_classes=[{missing}]."
            )
        bases = [each.__name__ for each in (self.city_class or object).__mro__]
        if (name := named.get("city_class", "City")) not in ("City", *bases):
            raise InputError(
                f"This scenario uses {name}, a subclass of City whose code was not given. Add "
                f"--rules FILE.py, or from Python use {name} in place of City."
            )

    def without_values(self) -> "Code":
        """For scenarios that already hold the instances' parameters, and may since have changed."""
        return replace(self, rules=tuple(map(_without_values, self.rules)))

    def agent_classes_of(self, scenario: Scenario) -> list[type]:
        """In the scenario's order, which decides between those that apply to the same agent."""
        names = setup_of(scenario).settings.get("code", {}).get("agent_classes", [])
        if names == [each.__name__ for each in self.agent_classes]:  # two may share a name
            return list(self.agent_classes)
        named = (each for each in self.agent_classes if each.__name__ in names)
        return sorted(named, key=lambda each: names.index(each.__name__))

    def rules_of(self, scenario: Scenario) -> list[Rule]:
        """For a scenario from `switched_on`. The built-in rules come first."""
        setup, given = setup_of(scenario), dict(zip(self.rule_names, self.rules, strict=True))
        built_in = [(each, setup.rule(each.__name__)) for each in BUILT_IN_RULES]
        return [_with_values(rule, table) for rule, table in built_in if table is not None] + [
            _with_values(given[name], table)
            for name, table in setup.settings.get("rules", {}).items()
            if name in given and table.get("enabled", True)
        ]


def _with_more_agent_classes(scenario: Scenario, code: Code) -> Scenario:
    """A run may be resumed with subclasses beyond those that it had."""
    named = setup_of(scenario).settings.get("code", {})
    if "agent_classes" not in named:
        return scenario
    names = [each.__name__ for each in code.agent_classes]
    names += [name for name in named["agent_classes"] if name not in names]
    return with_settings(scenario, {"code": named | {"agent_classes": names}})


def _listed(given: Any) -> tuple[Any, ...]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str | type)
    return tuple(given) if is_many else (given,)


def _parameters_of(rule: Rule) -> dict[str, Any]:
    fields = parameter_model(type(rule)).model_fields
    given = {key: value for key, value in vars(rule).items() if key in fields}
    for key, value in given.items():
        if value is None and fields[key].default is not None:  # it would pass for the default
            raise InputError(
                f"{type(rule).__name__}.{key}: a scenario cannot hold None. Make None its default."
            )
    return given


def _with_values(rule: Rule | type[Rule], table: dict[str, Any]) -> Rule:
    """A rule for one city alone, so that the same instance can be given to several."""
    own: Rule = rule() if isinstance(rule, type) else copied(rule, {}, repr(rule))
    vars(own).update(checked_parameters(type(own), table))
    return own


def _without_values(rule: Rule | type[Rule]) -> Rule | type[Rule]:
    if isinstance(rule, type):
        return rule
    bare = copy(rule)
    for name in parameter_model(type(rule)).model_fields:
        vars(bare).pop(name, None)
    return bare
