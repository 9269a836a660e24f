"""Record arrays: the form in which state reaches kernels."""

from functools import cache
from typing import Any, TypeAlias

import numba
import numpy as np
from numba.extending import typeof_impl
from numpy.typing import NDArray

from city_sim.core.fields import Field, defaults, layout_notes
from city_sim.core.ids import new_ids
from city_sim.core.kernel import kernel

# A record's fields exist only at run time, so these names document rather than constrain.
Record: TypeAlias = Any
Rows: TypeAlias = Any
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

_WORD = 8
CACHE_LINE_BYTES = 64
NO_ROW = -1
LINK = np.dtype(np.int32)  # a row of another table, or NO_ROW
DAY = np.dtype(np.int32)  # a date's ordinal


class _Row(np.void):  # type: ignore[misc]
    """Lets Python read and write `row.field`, as kernels do. np.record is far slower at it."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except (KeyError, ValueError):
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    @property
    def data(self) -> Any:
        """numba asks for this on each call, to find the record's address.

        numpy's own answer spells out every field, which takes 50 µs for the world.
        """
        return self


# numba would otherwise work out each layout's type afresh for every kernel that it loads.
_numba_type = cache(numba.from_dtype)
_type_of_any_array = typeof_impl.dispatch(np.ndarray)
typeof_impl.register(_Row)(lambda row, _: _numba_type(row.dtype))


def _type_of_array(array: NDArray[Any], context: Any) -> Any:
    if array.dtype.type is _Row and array.flags.c_contiguous and array.flags.writeable:
        return numba.types.Array(_numba_type(array.dtype), array.ndim, "C")
    return _type_of_any_array(array, context)


typeof_impl.register(np.ndarray)(_type_of_array)


def record_type(**fields: Any) -> np.dtype[Any]:
    """A record's layout. Give each field as a type, as `(type, shape)` or as a `Field`.

    A row reads as `row.field` and a column as `rows["field"]`. Arrays stay plain: a recarray makes
    a new dtype at every turn, which numba is slow to match.
    """
    fields = {name: each if type(each) is Field else Field(each) for name, each in fields.items()}
    # A dtype with its own row class forgets its alignment, so the offsets are worked out here.
    formats, offsets, end = [np.dtype(field.dtype) for field in fields.values()], [], 0
    for field in formats:
        alignment = _WORD if field.base.names else field.alignment
        offsets.append(end + -end % alignment)
        end = offsets[-1] + field.itemsize
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
    padded = np.dtype(layout | {"itemsize": end + -end % _WORD})
    return np.dtype((_Row, padded), metadata=layout_notes(fields))


def new_rows(layout: np.dtype[Any], count: int) -> Rows:
    """Rows in which every field has its default."""
    return _with_defaults(np.zeros(count, layout))


def _aligned_rows(layout: np.dtype[Any], count: int) -> Rows:
    """They start on a cache line, so that a row's first fields cost one trip to memory."""
    size = count * layout.itemsize
    room = np.zeros(size + CACHE_LINE_BYTES, np.uint8)
    start = -room.ctypes.data % CACHE_LINE_BYTES
    return _with_defaults(room[start : start + size].view(layout))


def _with_defaults(rows: Rows) -> Rows:
    for path, default in defaults(rows.dtype):
        column: Rows = rows
        for name in path:
            column = column[name]
        column[...] = default
    return rows


def new_record(layout: np.dtype[Any]) -> Record:
    return new_rows(layout, 1)[0]


@kernel
def _first_dead(rows: Rows, most: int) -> Ints:
    found, count = np.empty(most, np.int64), 0
    for row in range(len(rows)):
        if count == most:
            break
        if not rows[row].alive:
            found[count] = row
            count += 1
    return found[:count]


class Table:
    """Rows with an `id` and an `alive` flag. A dead row is used again; its id never is."""

    def __init__(
        self, layout: np.dtype[Any], links: tuple[str, ...] = (), reuse: bool = True
    ) -> None:
        self._links, self._reuse = links, reuse
        self._store, self._blank = new_rows(layout, 0), new_rows(layout, 1)
        self._blank["alive"] = True
        for link in links:
            self._blank[link] = NO_ROW
        self.rows: Rows = self._store
        self.next_id = 1  # the next serial number
        self._ids: Ints | None = None

    def add(self, count: int, marks: Ints | None = None) -> Ints:
        """Makes `count` blank rows alive and returns their positions. `rows` may move.

        `marks`, from `Town.marks`, keep their ids apart from those of a fork's new agents.
        """
        if count == 0:
            return np.empty(0, np.int64)
        reused = _first_dead(self.rows, count if self._reuse else 0)
        used = len(self.rows)
        self._grow_to(used + count - len(reused))
        added = np.concatenate([reused, np.arange(used, len(self.rows))])
        as_bytes = f"V{self.rows.itemsize}"  # numpy would copy the rows field by field
        self.rows.view(as_bytes)[added] = self._blank.view(as_bytes)
        self.rows["id"][added] = new_ids(self.next_id, count, marks)
        self.next_id += count
        return added

    @property
    def ids(self) -> Ints:
        """Packed together, so that a pass over them is quick. A new array once rows are added."""
        if self._ids is None:
            self._ids = self.rows["id"].copy()
        return self._ids

    def living(self) -> Ints:
        return np.flatnonzero(self.rows["alive"])

    def restore(self, length: int, next_id: int) -> None:
        """Sizes the table for a checkpoint, whose columns the caller then copies in."""
        self._grow_to(length)
        for link in self._links:
            self.rows[link] = NO_ROW  # in case the checkpoint is older than the link
        self.next_id = next_id

    def _grow_to(self, length: int) -> None:
        if length > len(self._store):
            store = _aligned_rows(self._store.dtype, length + length // 8)
            store[: len(self.rows)] = self.rows
            self._store = store
        self.rows, self._ids = self._store[:length], None
