"""The city's whole state between two months, as plain arrays and JSON. Nothing is pickled."""

import json
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.core.errors import InputError
from city_sim.economy.month import make_room_for_spells
from city_sim.economy.orders import Bond, Order, Works
from city_sim.grid.grid import Grid

CHECKPOINT_FORMAT = 1
_TABLES = ("people", "households", "companies", "buildings")
_FACTS = "facts.json"


@dataclass(frozen=True)
class Checkpoint:
    facts: dict[str, Any]
    columns: dict[str, NDArray[Any]]  # one for each field, so that layouts may change


def _record_arrays(grid: Grid) -> dict[str, NDArray[Any]]:
    town = grid.town
    tables = {name: getattr(town, name).rows for name in _TABLES}
    return tables | {
        "world": town.world_rows,
        "grid": grid.state_rows,
        "roads": town.roads.rows,
        "districts": town.roads.districts,
    }


def _columns(name: str, rows: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """A view of each innermost field. Parameters are left out: the scenario holds them."""
    if rows.dtype.names is None:
        return {name: rows}
    fields = (field for field in rows.dtype.names if f"{name}.{field}" != "world.params")
    return {k: v for field in fields for k, v in _columns(f"{name}.{field}", rows[field]).items()}


def _all_columns(grid: Grid) -> dict[str, NDArray[Any]]:
    arrays = _record_arrays(grid).items()
    return {key: column for name, rows in arrays for key, column in _columns(name, rows).items()}


def take_checkpoint(grid: Grid, works: Works) -> Checkpoint:
    town = grid.town
    facts = {
        "format_version": CHECKPOINT_FORMAT,
        "today": town.today.isoformat(),
        "next_ids": {name: getattr(town, name).next_id for name in _TABLES},
        "building_kinds": list(town.setup.blueprints),
        "town_centre": [float(value) for value in town.land.centre],
        "works": asdict(works),
    }
    return Checkpoint(facts, _all_columns(grid) | {"land.taken": town.land.taken})


def write_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    arrays: dict[str, Any] = {_FACTS: np.array(json.dumps(checkpoint.facts)), **checkpoint.columns}
    np.savez_compressed(path, **arrays)


def read_checkpoint(path: Path) -> Checkpoint:
    with np.load(path, allow_pickle=False) as stored:
        columns = dict(stored)
    facts = json.loads(columns.pop(_FACTS).item())
    if facts["format_version"] > CHECKPOINT_FORMAT:
        raise InputError(
            f"{path} is checkpoint format {facts['format_version']}. Upgrade city_sim."
        )
    return Checkpoint(facts, columns)


def restore_checkpoint(checkpoint: Checkpoint, grid: Grid, works: Works) -> None:
    """Puts the state back into a city made from the same scenario."""
    town, facts, stored = grid.town, checkpoint.facts, checkpoint.columns
    for name in _TABLES:
        getattr(town, name).restore(len(stored[f"{name}.id"]), facts["next_ids"][name])
    for key, column in _all_columns(grid).items():
        column[...] = stored[key]
    town.land.taken, town.land.centre = stored["land.taken"].copy(), tuple(facts["town_centre"])
    works.waiting = [Order(**order) for order in facts["works"]["waiting"]]
    works.bonds = [Bond(**bond) for bond in facts["works"]["bonds"]]
    town.set_date(date.fromisoformat(facts["today"]))
    make_room_for_spells(town)
    grid.buildings_changed()
