"""The rules that one city runs: their parts, their steps, and the state that they keep."""

from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.agents.own.overrides import warn_of_idle_decisions
from city_sim.agents.own.state import copied, is_plain_data
from city_sim.agents.registry import Registry
from city_sim.core.errors import DecisionError, InputError
from city_sim.core.system.users_code import users_line
from city_sim.results.frames import Frames
from city_sim.results.recorder import Recorder
from city_sim.simulation.levers.billed_draw import BilledDraw
from city_sim.simulation.payments import Payments
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column, ColumnValues
from city_sim.simulation.rules.outputs import CityOutput, Output
from city_sim.simulation.rules.rule import (
    Placement,
    Rule,
    members,
    parameter_model,
    placements,
)
from city_sim.simulation.rules.streams import CityStream, RandomStream
from city_sim.simulation.schedule import Step


class RunningRules:
    def __init__(
        self, city: Any, rules: list[Rule], frames: Frames, recorder: Recorder, agents: Registry
    ) -> None:
        self._city, self._agents, self._town = city, agents, agents.town
        self._frames = frames
        self.by_name = {type(rule).__name__: rule for rule in rules}
        agents.rules = self.by_name
        warn_of_idle_decisions(agents.subclasses, self.by_name)
        self.acting: Rule | None = None  # whose step is running
        self.payments = Payments(agents.town, frames)
        self.billed_draw = BilledDraw(frames)
        own = (self.payments.missed, self.payments.spent, self.billed_draw.excess_days)
        self._columns = {column.name: column for column in own}
        self._parts: dict[str, set[str]] = {}
        for name, rule in self.by_name.items():
            parts = self._make_parts(rule, frames, recorder)
            vars(rule).update(parts)
            self._parts[name] = {*parts, *rule._working}
        self._first_values = copied({name: self._values(name) for name in self.by_name}, {}, "")

    def _make_parts(self, rule: Rule, frames: Frames, recorder: Recorder) -> dict[str, Any]:
        """This city's own columns, streams and tables, in place of the class's declarations."""
        rule_name = type(rule).__name__
        parts: dict[str, Any] = {}
        if isinstance(rule, BuiltInRule):
            parts = {"town": self._town, "grid": self._agents.grid, "agents": self._agents}
            parts["cohorts"] = recorder.cohorts
        for name, declared in members(type(rule)).items():
            if isinstance(declared, Column):
                parts[name] = self._columns[f"{rule_name}.{name}"] = ColumnValues(declared, frames)
                frames._add_column(declared.kind, name, parts[name].at)
            elif isinstance(declared, Output):
                parts[name] = CityOutput(declared, self._town, recorder)
            elif isinstance(declared, RandomStream):
                parts[name] = CityStream(declared, rule_name, frames)
        return parts

    def start(self, but: Container[str] = ()) -> None:
        for rule in [rule for name, rule in self.by_name.items() if name not in but]:
            self._as_a_step(rule, "start")()

    def steps(self) -> list[tuple[Step, Placement]]:
        return [
            (Step(f"{name}.{method}", self._as_a_step(rule, method), rule=rule), place)
            for name, rule in self.by_name.items()
            for method, place in placements(type(rule)).items()
        ]

    def _as_a_step(self, rule: Rule, name: str) -> Callable[[], None]:
        method = getattr(rule, name)

        @wraps(method)
        def run() -> None:
            if isinstance(rule, BuiltInRule):  # its faults are ours, and its kernels may add rows
                self.acting = rule
                try:
                    method(self._city)
                finally:
                    self.acting = None
                return
            with self._acting_for(rule, name):
                method(self._city)

        return run

    @contextmanager
    def _acting_for(self, rule: Rule, method: str) -> Iterator[None]:
        self._agents.tables_changed()
        self.acting, self._frames._turn = rule, object()
        try:
            yield
        except Exception as error:
            where = f", in {line}" if (line := users_line(error)) else ""
            raise DecisionError(
                f"{type(rule).__name__}.{method}() failed on {self._town.today}{where}: "
                f"{type(error).__name__}: {error}"
            ) from error
        finally:
            self.acting = self._frames._turn = None

    def check_purpose(self, purpose: str) -> None:
        allowed = self.acting.purposes if self.acting else None
        if allowed is not None and purpose not in allowed:
            raise InputError(f'"{purpose}" is not among its purposes: {", ".join(allowed)}.')

    def _values(self, name: str) -> dict[str, Any]:
        """Its parameters, and whatever else it has set on itself."""
        attributes = vars(self.by_name[name]).items()
        return {key: value for key, value in attributes if key not in self._parts[name]}

    def stored_values(self) -> dict[str, dict[str, Any]]:
        """As JSON's own types. The scenario holds the parameters that a rule has not changed."""
        stored: dict[str, dict[str, Any]] = {name: {} for name in self.by_name}
        for name, rule in self.by_name.items():
            parameters, first = parameter_model(type(rule)).model_fields, self._first_values[name]
            for key, value in self._values(name).items():
                plain = value.item() if isinstance(value, np.generic) else value
                if key in parameters and plain == first[key]:
                    continue
                if not is_plain_data(plain):
                    raise InputError(
                        f"The rule {name} cannot be stored: its {key} is {value!r:.80}. Keep a "
                        "value for each agent in a Column. Other state must be plain bool, int, "
                        "float, str, None, list, or dict with str keys."
                    )
                stored[name][key] = plain
        return stored

    def stored_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            f"rules.{name}.{part}": getattr(column, part)
            for name, column in self._columns.items()
            for part in ("values", "ids")
        }

    def restore(self, values: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
        """A column that a rule has gained since it was stored starts at its default."""
        for name, rule in self.by_name.items():
            vars(rule).update(values.get(name, {}))
            for key in rule._working:
                vars(rule).pop(key, None)
        for name, column in self._columns.items():
            if f"rules.{name}.ids" in arrays:
                column.restore(arrays[f"rules.{name}.values"], arrays[f"rules.{name}.ids"])

    def copy_from(self, source: "RunningRules", twins: dict[int, Any]) -> None:
        """`twins` is a memo for `deepcopy`, so that state which names an agent names its twin."""
        values = {
            name: copied(source._values(name), twins, f"the state of the rule {name}")
            for name in self.by_name
            if name in source.by_name
        }
        self.restore(values, source.stored_arrays())
