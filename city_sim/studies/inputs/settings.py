"""Reads and changes a loaded scenario by dotted keys."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl

from city_sim.core.errors import InputError
from city_sim.files.text import as_choice, folded
from city_sim.files.toml import toml_text
from city_sim.scenario.scenario import Scenario, setup_of

Values = dict[str, Any]


def _child(node: Any, part: str) -> Any:
    if isinstance(node, list):
        return node[int(part)] if part.isdecimal() and int(part) < len(node) else None
    return node.get(part) if isinstance(node, dict) else None


def value_at(scenario: Scenario, key: str) -> Any:
    """None if the scenario does not state it."""
    node: Any = setup_of(scenario).settings
    for part in key.split("."):
        node = _child(node, part)
    return node


def proper_key(scenario: Scenario, typed: str) -> str:
    """A key in the scenario's own letter case, without stray spaces or brackets.

    A space may stand for an underscore, as it does in a spreadsheet's heading.
    """
    node: Any = setup_of(scenario).settings
    parts: list[str] = []
    for written in re.sub(r"\[(\d+)\]", r".\1", typed).split("."):
        # A rule that the scenario does not yet name has its class's letter case.
        part = written.strip() if parts[:1] == ["rules"] else folded(written)
        names = node if isinstance(node, dict) else ()
        parts.append(next((name for name in names if as_choice(name) == as_choice(part)), part))
        node = _child(node, parts[-1])
    return ".".join(parts)


def leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted key and its value. A list of tables is entered; any other list is a value."""
    if isinstance(node, list) and node and isinstance(node[0], dict):
        node = dict(enumerate(node))
    if not isinstance(node, dict):
        yield key, node
        return
    for name, item in node.items():
        yield from leaves(item, f"{key}.{name}" if key else name)


def check_one_length(keys: Collection[str], origin: str) -> None:
    """The later would silently replace the earlier."""
    if "years" in keys and "months" in keys:
        raise InputError(f"{origin}: years, months: give one of them, not both.")


def describe(values: Values) -> str:
    listed = ", ".join(f"{key} = {toml_text(value)}" for key, value in values.items())
    return listed or "the scenario's own settings"


def settings_table(keys: Sequence[str], rows: Sequence[Values]) -> pl.DataFrame:
    """A column for each key. Lists, tables and values of mixed types are written as TOML."""
    columns = []
    for key in keys:
        cells = [row.get(key) for row in rows]
        kinds = {type(cell) for cell in cells if cell is not None}
        if kinds & {list, dict} or (len(kinds) > 1 and kinds != {int, float}):
            cells = [cell if isinstance(cell, str | None) else toml_text(cell) for cell in cells]
        columns.append(pl.Series(key, cells, strict=False))
    return pl.DataFrame(columns)
