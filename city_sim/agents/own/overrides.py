"""Checks a user's subclasses and settings, so that none of them silently does nothing."""

import inspect
import warnings
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

from city_sim.core.errors import InputError
from city_sim.core.hideable import Hideable

Method = TypeVar("Method", bound=Callable[..., Any])

# Each act, and the decision that the city asks in its place.
_ACTS = {
    "leave": "leaves",
    "close": "closes",
    "buy": "buys",
    "found": "founds",
    "hire": "ranks",
    "lay_off": "plans_staff",
    "set_price": "sets_price_usd",
    "move": None,
    "quit": None,
}


@cache
def decisions_of(kind: type) -> tuple[str, ...]:
    """The methods that the city asks a kind of agent, which `kinds` alone defines."""
    own = (each for each in kind.__mro__ if each.__module__ == "city_sim.agents.kinds")
    members = (pair for each in own for pair in vars(each).items())
    return tuple(name for name, value in members if name[0] != "_" and callable(value))


def check_subclass(subclass: type, kind: type, warn: bool) -> None:
    """A name that agents have gained since a release may be a user's own, so that only warns."""
    for name in dir(kind):
        ours = inspect.getattr_static(kind, name)
        if name[0] == "_" or ours is inspect.getattr_static(subclass, name):
            continue
        text = (
            f"{subclass.__name__}.{name} would change nothing: it only shows what the model holds. "
            f"Give yours another name, or override a decision: {', '.join(decisions_of(kind))}."
        )
        if name == "pos":
            _check_pos(subclass, warn)
        elif isinstance(ours, property) and ours.fget.__module__.startswith("city_sim"):
            raise InputError(text)
        elif warn and isinstance(ours, Hideable):
            warnings.warn(text, stacklevel=6)
        elif warn and name in _ACTS:
            _warn_of_an_idle_act(subclass, name)
    if warn:
        _warn_of_misspellings(subclass, kind)


def _check_pos(subclass: type, warn: bool) -> None:
    """Mesa sets `pos` on every agent, so a released subclass can have only one that it can set."""
    own = inspect.getattr_static(subclass, "pos")
    text = (
        f"{subclass.__name__}.pos would not be read when the city finds neighbours. Set self.pos "
        "in __init__ or step() instead."
    )
    if isinstance(own, property) and own.fset is None:
        raise InputError(text)
    if warn:
        warnings.warn(text, stacklevel=7)


def _warn_of_an_idle_act(subclass: type, name: str) -> None:
    """Unless another of its methods names it, it was probably meant to be called by the city."""
    own = (each for each in subclass.__mro__ if not each.__module__.startswith("city_sim."))
    methods = [m for each in own for n, m in vars(each).items() if n != name]
    is_called = any(name in m.__code__.co_names for m in methods if inspect.isfunction(m))
    if callable(getattr(subclass, name)) and not is_called:
        advice = f" The decision that it asks is {_ACTS[name]}." if _ACTS[name] else ""
        text = f"{subclass.__name__}.{name} is an act, which the city itself never calls.{advice}"
        warnings.warn(text, stacklevel=7)


def _warn_of_misspellings(subclass: type, kind: type) -> None:
    decisions = decisions_of(kind)
    unanswered = [name for name in decisions if getattr(subclass, name) is getattr(kind, name)]
    for name, value in vars(subclass).items():
        near = get_close_matches(name, unanswered, n=1, cutoff=0.75)
        if near and callable(value) and name[0] != "_" and not hasattr(kind, name):
            text = f"{subclass.__name__}.{name} is not a decision. Did you mean {near[0]}?"
            warnings.warn(text, stacklevel=7)


def check_setting(agent: object, name: str, value: object) -> None:
    """For a name that its class already has. A property refuses by itself."""
    ours = inspect.getattr_static(type(agent), name)
    if isinstance(ours, Hideable):
        text = f"Setting {name} on an agent changes nothing in the model, and hides its own figure."
        warnings.warn(text, stacklevel=3)
    elif inspect.isfunction(ours) and ours.__module__.startswith(("city_sim.agents.kinds", "mesa")):
        is_asked = name == "step" or name in decisions_of(type(agent))  # type: ignore[arg-type]
        is_new = name == "step" or hasattr(ours, "asked_by")
        if is_asked and (callable(value) or not is_new):
            raise InputError(
                f"The city would never ask a {name} that is set on one agent. Override it in a "
                "subclass, and give that in agent_classes."
            )


def asked_by(rule: str) -> Callable[[Method], Method]:
    """Marks an agent's method as a decision of this built-in rule."""

    def mark(method: Method) -> Method:
        method.asked_by = rule  # type: ignore[attr-defined]
        return method

    return mark


def warn_of_idle_decisions(subclasses: Mapping[Any, list[Any]], on: Collection[str]) -> None:
    """A warning and not an error, so that one subclass can serve both sides of a comparison."""
    for kind, listed in subclasses.items():
        for name, method in vars(kind).items():
            rule = getattr(method, "asked_by", None)
            if rule is None or rule in on:
                continue
            for subclass in listed:
                if getattr(subclass, name) is not method:
                    text = (
                        f"{subclass.__name__}.{name} will never be asked: it is a decision of "
                        f"{rule}, which is off. Add [rules.{rule}]."
                    )
                    warnings.warn(text, stacklevel=6)
