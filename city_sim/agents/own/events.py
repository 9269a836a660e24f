"""Carries the events on Mesa's schedule into a fork, where they act on the fork."""

from functools import partial
from types import CellType, FunctionType
from typing import Any

import mesa
from mesa.agent import AgentSet

from city_sim.agents import mesa_internals
from city_sim.agents.own.state import copied
from city_sim.core.system.users_code import names_in


def copy_events(source: mesa.Model, target: mesa.Model, twins: dict[int, Any]) -> None:
    """`twins` is a memo for `deepcopy`, which copies methods and partials but not functions."""
    own = mesa_internals.own_events(source)
    for event in own:
        function = mesa_internals.held_by(event)
        function = function.func if isinstance(function, partial) else function
        if isinstance(function, FunctionType) and id(function) not in twins:
            twins[id(function)] = _naming_twins(function, twins)
    mesa_internals.add_events(target, source, copied(own, twins, "a scheduled event"))


def _naming_twins(function: FunctionType, twins: dict[int, Any]) -> FunctionType:
    """The same function, but where it names the city or a part of it, it means the fork's."""
    names = function.__globals__
    used = (name for name in names_in(function.__code__) if name in names)
    swapped = {name: _twin(names[name], twins) for name in used}
    if any(twin is not names[name] for name, twin in swapped.items()):
        names = names | swapped
    cells = tuple(_twin_cell(cell, twins) for cell in function.__closure__ or ())
    defaults = tuple(_twin(each, twins) for each in function.__defaults__ or ())
    twin = FunctionType(function.__code__, names, function.__name__, defaults, cells)
    given = function.__kwdefaults__ or {}
    twin.__kwdefaults__ = {name: _twin(each, twins) for name, each in given.items()}
    return twin


def _twin_cell(cell: CellType, twins: dict[int, Any]) -> CellType:
    try:
        value = cell.cell_contents
    except ValueError:  # a variable that has no value yet
        return cell
    twin = _twin(value, twins)
    return cell if twin is value else CellType(twin)


def _twin(value: Any, twins: dict[int, Any]) -> Any:
    """A group of the city's agents is copied. Anything else of the user's own stays shared."""
    if id(value) in twins:
        return twins[id(value)]
    if isinstance(value, list | tuple | set | frozenset | dict | AgentSet):
        members = [*value, *value.values()] if isinstance(value, dict) else value
        if any(isinstance(each, mesa.Agent) and id(each) in twins for each in members):
            return copied(value, twins, "a group of agents that a scheduled event names")
    return value
