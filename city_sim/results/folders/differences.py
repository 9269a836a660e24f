"""Finds where a stored table first differs from the same table of another run."""

from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Any

import polars as pl

from city_sim.results.folders.reading import SLICE_ROWS

_DATES = ("month", "date", "time")


@dataclass(frozen=True)
class TableDifference:
    table: str
    month: date | None  # None for a table that is not in the order of time
    what: str


def first_difference(
    name: str, stored: pl.LazyFrame, again: pl.LazyFrame
) -> TableDifference | None:
    """Only the stored columns count, since a later version may have added others."""
    columns = stored.collect_schema().names()
    if lost := [each for each in columns if each not in again.collect_schema()]:
        return TableDifference(name, None, f"the new run has no column {lost[0]}")
    for first in count(0, SLICE_ROWS):
        then, now = (each.slice(first, SLICE_ROWS).collect() for each in (stored, again))
        shared = min(then.height, now.height)
        rows = {each: _first_unequal(then[each][:shared], now[each][:shared]) for each in columns}
        column = min(rows, key=rows.__getitem__)
        if (row := rows[column]) < shared:
            what = (
                f"in row {first + row + 1:,}, {column} is {then[column][row]!s:.80} in the folder "
                f"and {now[column][row]!s:.80} now"
            )
        elif then.height != now.height:
            where = "folder" if row < then.height else "new run"
            what = f"row {first + row + 1:,} is only in the {where}"
        elif then.height < SLICE_ROWS:
            break
        else:
            continue
        return TableDifference(name, _month_of(row, then, now), what)
    return None


def _first_unequal(then: pl.Series, now: pl.Series) -> int:
    """Their length if there is none."""
    if then.dtype != now.dtype:
        common: Any = (
            pl.Float64 if then.dtype.is_numeric() and now.dtype.is_numeric() else pl.String
        )
        then, now = then.cast(common), now.cast(common)
    return int(next(iter(then.ne_missing(now).arg_true()), len(then)))


def _month_of(row: int, *tables: pl.DataFrame) -> date | None:
    name = next((each for each in _DATES if each in tables[0].columns), None)
    days = [each[name][row] for each in tables if name and row < each.height]
    return min(
        (date(day.year, day.month, 1) for day in days if isinstance(day, date)), default=None
    )
