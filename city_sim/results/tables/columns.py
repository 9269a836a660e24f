"""Turns record fields into result columns."""

from enum import IntEnum
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from city_sim.core.calendar import UNIX_EPOCH
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Sector, label
from city_sim.core.tables import Flags, Rows


def dates(ordinals: ArrayLike) -> pl.Series:
    """Ordinal 0 stands for no date."""
    days = np.asarray(ordinals, np.int32)
    return pl.Series(days - UNIX_EPOCH).cast(pl.Date).scatter(np.flatnonzero(days == 0), None)


def names(codes: ArrayLike, members: type[IntEnum]) -> pl.Series:
    words = [""] * (max(members) + 1)
    for member in members:
        words[member] = member.name if members is Sector else label(member)
    return pl.Series(words).gather(np.asarray(codes, np.int64))


def unless(missing: Flags, values: Rows | pl.Series) -> pl.Series:
    """The values, with nulls where they are missing."""
    return pl.Series(values).clone().scatter(np.flatnonzero(missing), None)


def frame(columns: dict[str, Any]) -> pl.DataFrame:
    """Whole numbers widen to 64 bits, so that arithmetic on a table cannot overflow."""
    return pl.DataFrame(columns).cast({pl.Int8: pl.Int64, pl.Int16: pl.Int64, pl.Int32: pl.Int64})


def in_dollars(rows: Rows, *stems: str) -> dict[str, Any]:
    return {f"{stem}_usd": rows[f"{stem}_cents"] / CENTS_PER_USD for stem in stems}
