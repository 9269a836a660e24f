"""Asks the processor for a record before it is needed."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

from city_sim.core.tables import Record

ROWS_AHEAD = 8
_CACHE_LINE_BYTES = 64


def prefetch(record: Record) -> None:
    """A hint for a record's first fields. It changes no result."""


@intrinsic  # type: ignore[untyped-decorator]
def _hint(_: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, __: Any, arguments: Any) -> Any:
        word, start = ir.IntType(32), builder.bitcast(arguments[0], cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for offset in (0, _CACHE_LINE_BYTES - 1):  # a record may straddle two lines
            # The three numbers mean: to read, to keep close, and data rather than code.
            builder.call(fetch, [builder.gep(start, [word(offset)]), word(0), word(3), word(1)])
        return context.get_dummy_value()

    return types.none(record), generate


@overload(prefetch)  # type: ignore[untyped-decorator]
def _compiled(record: Any) -> Callable[[Any], None]:  # noqa: ARG001 - numba matches the names
    def hint(record: Any) -> None:
        _hint(record)

    return hint
