"""A value that a rule keeps for each agent. It lives beside the tables, so nothing recompiles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.agents.base import TableAgent
from city_sim.core.errors import InputError
from city_sim.core.tables import Ints
from city_sim.results.frames import Frames
from city_sim.simulation.rules.rule import RulePart
from city_sim.simulation.selection import as_selection, kind_name

_DTYPES = {bool: np.bool_, int: np.int64, float: np.float64}


class Column(RulePart):
    """`received_usd = Column(Household, 0.0)`. The default's type is the column's.

    Read and write it by agent or by selection: `self.received_usd[households] += 100`.
    """

    def __init__(self, kind: type | str, default: bool | int | float = 0.0) -> None:
        if type(default) not in _DTYPES:
            raise InputError(f"A Column's default is a bool, an int or a float, not {default!r}.")
        self.kind, self.default = kind_name(kind), default

    def __getitem__(self, agents: object) -> Any:
        raise TypeError(f"The column {self.name} has values only in a rule that a city is running.")

    def __setitem__(self, agents: object, values: Any) -> None:
        self[agents]

    def by_row(self) -> NDArray[Any]:
        """For a built-in rule's kernel to read and write: one for each row of the table."""
        return self[None]  # type: ignore[no-any-return]

    def at(self, rows: Ints) -> NDArray[Any]:
        """For a built-in rule that needs a few rows, and no pass over them all."""
        return self[rows]  # type: ignore[no-any-return]

    def put(self, rows: Ints, values: NDArray[Any]) -> None:
        self[rows] = values


class ColumnValues:
    """One city's values, by row. Each is kept with its agent's id, since rows are used again."""

    def __init__(self, column: Column, frames: Frames) -> None:
        self.name, self.kind, self._default = column.name, column.kind, column.default
        self._frames = frames
        self.values: NDArray[Any] = np.zeros(0, _DTYPES[type(column.default)])
        self.ids: Ints = np.zeros(0, np.int64)
        self._room = self.values, self.ids  # longer arrays, of which those two are the start
        self._checked_against: Ints | None = None

    def restore(self, values: NDArray[Any], ids: Ints) -> None:
        self._room = self.values, self.ids = values.astype(self.values.dtype), ids.copy()
        self._checked_against = None

    def __getitem__(self, agents: object) -> Any:
        values = self.at(self._rows(agents))
        return values.item() if isinstance(agents, TableAgent) else values

    def __setitem__(self, agents: object, values: Any) -> None:
        rows, given = self._rows(agents), np.asarray(values)
        if not np.can_cast(given.dtype, self.values.dtype, "same_kind"):
            raise InputError(
                f"The column {self.name} holds {type(self._default).__name__} values, as its "
                f"default does, and cannot take {given.dtype} ones."
            )
        if given.size != 1 and given.shape != rows.shape:
            raise InputError(
                f"The column {self.name} takes one value, or one for each of the {len(rows):,} "
                f"selected, not {given.size:,}."
            )
        self.put(rows, given)

    def by_row(self) -> NDArray[Any]:
        self._table_ids()
        ids = self._frames._table(self.kind).ids
        if ids is not self._checked_against:  # rows have been added since
            new, self._checked_against = np.flatnonzero(ids != self.ids), ids
            self.values[new], self.ids[new] = self._default, ids[new]
        return self.values

    def at(self, rows: Ints) -> NDArray[Any]:
        is_theirs = self._table_ids()[rows] == self.ids[rows]
        return np.where(is_theirs, self.values[rows], self._default)

    def put(self, rows: Ints, values: NDArray[Any]) -> None:
        ids = self._table_ids()[rows]
        self.values[rows], self.ids[rows] = values, ids

    def _table_ids(self) -> Ints:
        """The table's ids, once there is room here for each of its rows."""
        ids: Ints = self._frames._table(self.kind).rows["id"]
        if (rows := len(ids)) > len(self.ids):
            if rows > len(self._room[1]):
                more = 0, rows + rows // 16 - len(self.ids)
                self._room = np.pad(self.values, more), np.pad(self.ids, more)
            self.values, self.ids = self._room[0][:rows], self._room[1][:rows]
        return ids

    def _rows(self, agents: object) -> Ints:
        selection = as_selection(self._frames, agents)
        if selection is None:
            return np.zeros(0, np.int64)
        if selection.kind != self.kind:
            raise InputError(f"The column {self.name} is of {self.kind}, not {selection.kind}.")
        return selection._current_rows()
