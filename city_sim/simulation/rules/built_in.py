"""The base of the project's own rules, which may hand the town's rows to kernels."""

from functools import cached_property
from typing import Any, ClassVar

from pydantic import BaseModel

from city_sim.agents.registry import Registry
from city_sim.core.errors import InputError
from city_sim.core.tables import Record
from city_sim.energy.grid.grid import Grid
from city_sim.results.tables.cohorts import Cohorts
from city_sim.scenario.built_in_rules import rule_files, rule_model
from city_sim.simulation.rules.rule import Rule
from city_sim.state.town import Town
from city_sim.state.world import record_of


class BuiltInRule(Rule):
    """Its parameters, with their sources, and its switch are in `params/rules/<name>.toml`."""

    town: ClassVar[Town]
    grid: ClassVar[Grid]
    agents: ClassVar[Registry]  # for `decisions.ask_subclasses`, and its `tracer` for stories
    cohorts: ClassVar[Cohorts]
    _working: ClassVar[tuple[str, ...]] = ("params",)
    _is_fixed: ClassVar[bool] = False  # if code beyond its steps reads its values, once

    @classmethod
    def _parameter_model(cls) -> type[BaseModel]:
        return rule_model(cls.__name__)

    @classmethod
    def _whole_table(cls, table: dict[str, Any]) -> dict[str, Any]:
        return rule_files()[cls.__name__].values(table)

    @cached_property
    def params(self) -> Record:
        """Its parameters as they now are, in a record that a kernel can read."""
        return record_of(type(self).__name__, vars(self))

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_fixed and name in self._parameter_model().model_fields:
            raise InputError(
                f"{type(self).__name__}.{name} is fixed before the first day, and cannot change in "
                f"a live city. Set rules.{type(self).__name__}.{name} in the scenario."
            )
        super().__setattr__(name, value)
        if name in rule_files()[type(self).__name__].parameters:
            vars(self).pop("params", None)
