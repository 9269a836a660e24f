"""Checks that every file of hourly data must pass. A fault is named by its line."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from city_sim.core.errors import InputError
from city_sim.core.tables import Floats
from city_sim.files.sheets import Sheet

YEAR_LENGTHS = (8_736, 8_760, 8_784)

_HOUR = timedelta(hours=1)
_CLOCK_CHANGE_MONTHS = (3, 4, 9, 10, 11)
_MONDAY, _FRIDAY = 0, 4


def numbers_up_to(sheet: Sheet, column: str, most: float, advice: str = "") -> Floats:
    texts, read = sheet.texts(column), dict[str, float]()
    for row, text in enumerate(texts):
        if text not in read:
            read[text] = sheet.number(row, column, text)
            if not 0 <= read[text] <= most:
                raise sheet.fault(row, column, f"{text} is not from 0 to {most:g}{advice}")
    return np.array([read[text] for text in texts])


def check_year_length(sheet: Sheet) -> None:
    if len(sheet.rows) not in YEAR_LENGTHS:
        raise InputError(
            f"{sheet.origin} has {len(sheet.rows):,} rows of data. "
            "A year needs one for each hour: 8,736, 8,760 or 8,784."
        )


def check_counts_hours(sheet: Sheet, column: str) -> None:
    """For a column that counts the hours of the year, or of each day."""
    counts = sheet.numbers(column)
    steps = np.diff(counts)
    if max(counts, default=0) <= 24:
        steps %= 24
    for row in np.flatnonzero(steps != 1)[:1].tolist():
        raise _out_of_step(sheet, column, row + 1, float(steps[row]))


def check_clock_runs(sheet: Sheet, column: str, clock: Sequence[timedelta]) -> None:
    """For times of day with no date beside them."""
    for row, (earlier, later) in enumerate(pairwise(clock), start=1):
        if (step := (later - earlier) / _HOUR % 24) != 1:
            raise _out_of_step(sheet, column, row, step)


def check_times_are_hourly(sheet: Sheet, column: str, times: Sequence[datetime]) -> None:
    """Local times may skip one hour and repeat another, where clocks change."""
    for row, time in enumerate(times):
        if (time.tzinfo is None) != (times[0].tzinfo is None):
            raise sheet.fault(row, column, "give every time a UTC offset, or give none")
    steps = [(later - earlier) / _HOUR for earlier, later in pairwise(times)]
    odd = [row for row, step in enumerate(steps, start=1) if step != 1]
    changes = [row for row in odd if steps[row - 1] in (0, 2) and _clocks_may_change(times[row])]
    paired = sorted(steps[row - 1] for row in changes) == [0, 2] and (
        times[changes[1]] - times[changes[0]] > timedelta(days=60)
    )
    for row in [row for row in odd if row not in changes] or ([] if paired else changes):
        raise _out_of_step(sheet, column, row, steps[row - 1])


def _clocks_may_change(time: datetime) -> bool:
    weekend_night = time.weekday() >= _FRIDAY and (time.hour <= 4 or time.hour == 23)
    # Where a Sunday's hours are numbered up to 23 or 25, the change shows as Monday begins.
    after_sunday = time.weekday() == _MONDAY and time.hour <= 1
    in_season = time.month in _CLOCK_CHANGE_MONTHS
    return time.tzinfo is None and in_season and (weekend_night or after_sunday)


def _out_of_step(sheet: Sheet, column: str, row: int, hours: float) -> InputError:
    if hours == 0:
        reason = "repeats the hour before it"
    elif hours > 1:
        reason = f"follows a gap: it is {hours:g} hours after the row before"
    else:
        reason = "is not one hour after the row before"
    return sheet.fault(row, column, f"{sheet.texts(column)[row]} {reason}")
