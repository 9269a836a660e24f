"""Record arrays as named columns, and the way back from the columns of an earlier version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.core.fields import Field, Numbering, fields_of

Legend = dict[str, Any]  # what a stored column's numbers and places stood for, as JSON


class UnknownStateError(Exception):
    """A checkpoint holds something that this version has no place for."""


@dataclass(frozen=True)
class StoredColumn:
    """A view of one innermost field of a record array."""

    values: NDArray[Any]
    codes: Numbering | None = None
    bits: Numbering | None = None
    axes: tuple[Numbering | None, ...] = (None,)  # the first runs along the rows

    @property
    def legend(self) -> Legend:
        axes = list(self.axes) if any(self.axes) else None
        parts = {"codes": self.codes, "bits": self.bits, "axes": axes}
        return {name: part for name, part in parts.items() if part}

    def fill(self, name: str, stored: NDArray[Any], legend: Legend) -> None:
        """Copies stored values in. The places of members that are new keep what they hold."""
        if self.codes and legend.get("codes", self.codes) != self.codes:
            stored = _recoded(stored, _moves(name, legend["codes"], self.codes))
        if self.bits and legend.get("bits", self.bits) != self.bits:
            moves = _moves(name, legend["bits"], self.bits).items()
            stored = np.sum([(stored.astype(int) >> old & 1) << new for old, new in moves], axis=0)
        places: list[Sequence[int]] = []
        stored_axes = legend.get("axes", [None] * stored.ndim)
        for axis, (then, now) in enumerate(zip(stored_axes, self.axes, strict=True)):
            if then and now and then != now:
                moves = _moves(name, then, now).items()
                stored = stored.take([old for old, _ in moves], axis)
                places.append([new for _, new in moves])
            else:
                places.append(range(self.values.shape[axis]))
        if stored.shape != tuple(map(len, places)):
            raise ValueError(f"{name} has the shape {stored.shape}")
        if not np.can_cast(stored.dtype, self.values.dtype, "same_kind"):
            raise ValueError(f"{name} has the type {stored.dtype}")
        is_unmoved = all(isinstance(each, range) for each in places)
        self.values[... if is_unmoved else np.ix_(*places)] = stored


def columns_of(name: str, rows: NDArray[Any]) -> dict[str, StoredColumn]:
    return dict(_innermost(name, StoredColumn(rows)))


def _innermost(name: str, column: StoredColumn) -> Iterator[tuple[str, StoredColumn]]:
    rows = column.values
    if rows.dtype.names is None:
        yield name, column
        return
    declared = fields_of(rows.dtype)
    for each in rows.dtype.names:
        field = declared.get(each, Field(rows.dtype[each]))
        axes = column.axes + (field.axes or (None,) * rows.dtype[each].ndim)
        inner = replace(column, values=rows[each], codes=field.codes, bits=field.bits, axes=axes)
        yield from _innermost(f"{name}.{each}", inner)


def _moves(name: str, then: Numbering, now: Numbering) -> dict[int, int]:
    """Each stored number, and the one that its member has today."""
    if unknown := [member for member in then if member not in now]:
        raise UnknownStateError(f"{unknown[0]} in {name}")
    return {number: now[member] for member, number in then.items()}


def _recoded(stored: NDArray[Any], moves: dict[int, int]) -> NDArray[Any]:
    recoded = stored.astype(np.int64)
    for old, new in moves.items():
        if old != new:
            recoded[stored == old] = new
    return recoded
