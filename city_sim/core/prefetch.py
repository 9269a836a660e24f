"""Asks the processor for a record before it is needed. A hint changes no result."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

from city_sim.core.tables import CACHE_LINE_BYTES, Record

ROWS_AHEAD = 8  # for a record that a row leads to
_OWN_ROWS_AHEAD = 48  # for the table that is being passed over


def prefetch(record: Record) -> None:
    """Asks for a record's first two cache lines."""


def read_ahead(record: Record) -> None:
    """In a pass over a table, asks for the first fields of a later row. It may lie past the end."""


def read_whole_ahead(record: Record) -> None:
    """The same, for a pass that reads fields all along a row."""


@intrinsic  # type: ignore[untyped-decorator]
def _hint(_: Any, record: Any, offset: Any) -> Any:  # noqa: ARG001 - numba counts them
    def generate(context: Any, builder: Any, __: Any, arguments: Any) -> Any:
        word, start = ir.IntType(32), builder.bitcast(arguments[0], cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        # The three numbers mean: to read, to keep close, and data rather than code.
        builder.call(fetch, [builder.gep(start, [arguments[1]]), word(0), word(3), word(1)])
        return context.get_dummy_value()

    return types.none(record, types.int64), generate


def _hints(start: int, stop: int) -> Callable[[Any], None]:
    def hint(record: Any) -> None:
        for offset in range(start, stop, CACHE_LINE_BYTES):
            _hint(record, offset)

    return hint


@overload(prefetch)  # type: ignore[untyped-decorator]
def _prefetch(record: Any) -> Callable[[Any], None]:  # noqa: ARG001 - numba matches the names
    return _hints(0, 2 * CACHE_LINE_BYTES)


@overload(read_ahead)  # type: ignore[untyped-decorator]
def _read_ahead(record: Any) -> Callable[[Any], None]:
    start, may_straddle = _OWN_ROWS_AHEAD * record.size, bool(record.size % CACHE_LINE_BYTES)
    return _hints(start, start + CACHE_LINE_BYTES + may_straddle)


@overload(read_whole_ahead)  # type: ignore[untyped-decorator]
def _read_whole_ahead(record: Any) -> Callable[[Any], None]:
    start = _OWN_ROWS_AHEAD // 2 * record.size
    return _hints(start, start + record.size)
