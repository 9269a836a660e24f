"""A rule: one class that declares its parameters, columns, random streams, tables and steps."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar, Literal, TypeVar, cast, get_origin, get_type_hints

import numpy as np
from pydantic import BaseModel, create_model

from city_sim.core.errors import InputError, did_you_mean
from city_sim.files.validation import validated
from city_sim.scenario.keys.entries import Entry

Method = TypeVar("Method", bound=Callable[..., Any])
Position = Literal["before", "after", "replaces"]


@dataclass(frozen=True)
class Placement:
    side: Position
    step: str


# Where a method of one of these names runs, unless `step` places it elsewhere.
USUAL_PLACES = {
    "daily": Placement("before", "run_the_grid"),
    "weekly": Placement("after", "fill_openings"),
    "monthly": Placement("after", "pay_benefits"),
}
_NOT_RUN = {"step", "hourly", "quarterly", "yearly", "annual", "annually", "dayly", "dialy"}
_LAZY = (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)


def step(
    *, before: str | None = None, after: str | None = None, replaces: str | None = None
) -> Callable[[Method], Method]:
    """Runs a rule's method beside, or in place of, a step that `city.schedule` lists."""
    sides: dict[Position, str | None] = {"before": before, "after": after, "replaces": replaces}
    given = [Placement(side, name) for side, name in sides.items() if name is not None]
    if len(given) != 1:
        raise InputError("@step takes one of before=, after= and replaces=, with a step's name.")

    def place(method: Method) -> Method:
        method.placement = given[0]  # type: ignore[attr-defined]
        return method

    return place


class RulePart:
    """Something that a rule's class declares, and of which each city gets its own."""

    name: str

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name


class Rule:
    """Subclass it to add a mechanism to the city. See `docs/rules.md`.

    An annotated attribute is a parameter. `daily`, `weekly`, `monthly` and any method under `@step`
    are steps, and `start` runs once before the first day. Each is given the city.
    """

    enabled: bool = True
    purposes: ClassVar[tuple[str, ...] | None] = None  # if listed, it may pay for nothing else
    _working: ClassVar[tuple[str, ...]] = ()  # attributes that are worked out, and so never stored

    def __init__(self, **parameters: Any) -> None:
        vars(self).update(checked_parameters(type(self), parameters, only_given=True))

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(part := getattr(type(self), name, None), RulePart):
            raise InputError(
                f"{type(self).__name__}.{name} is a {type(part).__name__}, and assigning to it "
                f"would lose it. Write a column as self.{name}[agents] = ..., and a table with add."
            )
        fields = parameter_model(type(self)).model_fields
        if name in fields:
            now = {key: each for key, each in vars(self).items() if key in fields}
            plain = value.item() if isinstance(value, np.generic) else value
            value = checked_parameters(type(self), now | {name: plain}, only_given=True)[name]
        super().__setattr__(name, value)

    @classmethod
    def _parameter_model(cls) -> type[BaseModel]:
        return _model_of(cast(Any, cls))

    @classmethod
    def _whole_table(cls, table: dict[str, Any]) -> dict[str, Any]:
        return table

    def start(self, city: Any) -> None:
        """Runs once, on the first morning. A fork or a resumed run does not run it again."""

    def __repr__(self) -> str:
        names = [name for name in parameter_model(type(self)).model_fields if name in vars(self)]
        values = (f"{name}={getattr(self, name)!r}" for name in names if name != "enabled")
        return f"{type(self).__name__}({', '.join(values)})"


def parameter_model(rule: type[Rule]) -> type[BaseModel]:
    return rule._parameter_model()


@cache
def _model_of(rule: type[Rule]) -> type[BaseModel]:
    hints = get_type_hints(rule, include_extras=True)
    fields: dict[str, Any] = {
        name: (hint, getattr(rule, name, ...))
        for name, hint in hints.items()
        if name[0] != "_"
        and ClassVar not in (hint, get_origin(hint))
        and not isinstance(getattr(rule, name, None), RulePart)
    }
    return create_model(rule.__name__, __base__=_Parameters, **fields)


class _Parameters(Entry, validate_default=True, protected_namespaces=()):
    pass


def checked_parameters(
    rule: type[Rule], values: dict[str, Any], only_given: bool = False
) -> dict[str, Any]:
    """The rule's parameters, as a scenario's table would hold them."""
    model = parameter_model(rule)
    for name in values.keys() - model.model_fields.keys():
        if isinstance(default := getattr(rule, name, None), bool | int | float | str):
            raise InputError(
                f"{rule.__name__}.{name} has no type, so it is not a parameter. Declare it as "
                f"`{name}: {type(default).__name__} = {default!r}`."
            )
    if only_given:  # a scenario may yet give those that have no default
        needed = {name for name, field in model.model_fields.items() if field.is_required()}
        left_out: dict[str, Any] = dict.fromkeys(needed - values.keys(), (Any, None))
        model = create_model(rule.__name__, __base__=model, **left_out) if left_out else model
    checked = validated(model, rule._whole_table(values), key=("rules", rule.__name__))
    return checked.model_dump(include=set(values) if only_given else None)


def members(rule: type[Rule]) -> dict[str, Any]:
    """Everything that the class and its bases define, in the order written."""
    return {name: value for base in reversed(rule.__mro__) for name, value in vars(base).items()}


def placements(rule: type[Rule]) -> dict[str, Placement]:
    """The rule's steps, by the name of their method. An override keeps the place of its base."""
    found = {name: USUAL_PLACES[name] for name in members(rule) if name in USUAL_PLACES}
    for base in reversed(rule.__mro__):
        found |= {
            name: value.placement
            for name, value in vars(base).items()
            if isinstance(getattr(value, "placement", None), Placement)
        }
    return {name: place for name, place in found.items() if getattr(rule, name) is not None}


def has_steps(rule: type[Rule]) -> bool:
    return bool(placements(rule)) or rule.start is not Rule.start


def check_declaration(rule: type[Rule]) -> None:
    """Refuses a rule of which a step, or the whole, would silently do nothing."""
    _check_has_steps(rule)
    steps = {"start", *placements(rule)}
    for name, value in members(rule).items():
        if name in steps and any(is_lazy(value) for is_lazy in _LAZY):
            raise InputError(
                f"{rule.__name__}.{name} would never run. Write it without yield or async."
            )
        if name not in steps and inspect.isfunction(value) and _looks_like_a_step(name):
            raise InputError(
                f"{rule.__name__}.{name} looks like a step, but only start, daily, weekly, monthly "
                "and methods under @step run. For a longer period, test city.today in monthly. "
                f"If it is a helper, call it _{name}."
            )
    if isinstance(rule.purposes, str):
        raise InputError(f'{rule.__name__}.purposes needs a comma: ("{rule.purposes}",).')


def _looks_like_a_step(name: str) -> bool:
    if name[0] == "_" or name in USUAL_PLACES:
        return False
    return name.lower() in _NOT_RUN or bool(get_close_matches(name.lower(), USUAL_PLACES, 1, 0.9))


def _check_has_steps(rule: type[Rule]) -> None:
    if has_steps(rule):
        return
    own = [name for name, value in vars(rule).items() if callable(value) and name[0] != "_"]
    hint = next(filter(None, (did_you_mean(name, [*USUAL_PLACES, "start"]) for name in own)), "")
    raise InputError(
        f"{rule.__name__} has no step, so it would do nothing. Give it a method called daily, "
        f"weekly or monthly, or put @step(...) above one.{hint}"
    )
