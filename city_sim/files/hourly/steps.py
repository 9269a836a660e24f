"""Brings rows to hours: energy is summed, and power averaged."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.hourly.request import Note
from city_sim.files.hourly.table import Table
from city_sim.files.hourly.zones import HOUR

MOST_YEARS = 50
_MINUTE = timedelta(minutes=1)
_ROWS_TO_CHANGE_STEP = 8

Column = list[float | None]


@dataclass(frozen=True)
class Timeline:
    """The rows that count, in order of time, with the hour of each and its share of that hour."""

    start: datetime
    rows: list[int]
    hours: list[int]
    shares: list[float]

    @property
    def step_text(self) -> str:
        minutes = sorted({round(60 * share) for share in self.shares})
        return "an hour" if minutes == [60] else f"{' and '.join(map(str, minutes))} minutes"

    def energy(self, values: Column, is_energy: bool) -> float:
        """The sum of the rows as they stand."""
        pairs = zip(self.rows, self.shares, strict=True)
        return sum((values[row] or 0) * (1 if is_energy else share) for row, share in pairs)

    def hourly(self, values: Column, is_energy: bool) -> tuple[Column, int]:
        """Each hour's mean power, and how many hours have it from only some of their steps."""
        energy, covered = [0.0] * (self.hours[-1] + 1), [0.0] * (self.hours[-1] + 1)
        for row, hour, share in zip(self.rows, self.hours, self.shares, strict=True):
            if (value := values[row]) is not None:
                energy[hour] += value if is_energy else value * share
                covered[hour] += share
        covered = [1.0 if abs(share - 1) < 1e-9 else share for share in covered]
        means = [
            each / share if share else None for each, share in zip(energy, covered, strict=True)
        ]
        return means, sum(0 < share < 1 for share in covered)


def timeline(
    table: Table,
    column: str,
    starts: list[datetime | None],
    values: list[Column],
    notes: list[Note],
) -> Timeline:
    """Blank rows at either end, and rows given twice, are left out."""
    rows = [
        row
        for row, start in enumerate(starts)
        if start and any(each[row] is not None for each in values)
    ]
    if not rows:
        raise InputError(f"{table.origin} has no numbers in the series that was chosen.")
    at: dict[datetime, int] = {}
    twice = []
    for row in rows:
        start = starts[row] or datetime.min
        if (first := at.setdefault(start, row)) != row:
            if any(each[row] != each[first] for each in values):
                raise _repeat(table, column, row, first, "with another value")
            twice.append((start, row, first))
    times = sorted(at)
    steps = _steps(table, times)
    for start, row, first in twice:
        if start + steps[0] not in at and start != times[-1]:  # more likely a slip than a copy
            raise _repeat(table, column, row, first, "and the next is missing")
    if twice:
        lines = f"first on line {table.rows[twice[0][1]][0]}"
        notes.append(
            Note(f"{counted(len(twice), 'row')} given twice ({lines}) counted once.", True)
        )
    first_hour = times[0].replace(minute=0)
    if times[-1] - first_hour > timedelta(days=366 * MOST_YEARS):
        raise InputError(
            f"{table.origin} runs from {times[0]:%Y} to {times[-1]:%Y}, over the limit of "
            f"{MOST_YEARS} years."
        )
    hours = [(time - first_hour) // HOUR for time in times]
    return Timeline(
        first_hour, [at[time] for time in times], hours, [step / HOUR for step in steps]
    )


def _repeat(table: Table, column: str, row: int, first: int, how: str) -> InputError:
    text, line = table.column(column)[row], table.rows[first][0]
    return table.fault(row, column, f"{text} repeats the hour of line {line}, {how}")


def _steps(table: Table, times: list[datetime]) -> list[timedelta]:
    """How long each row lasts. A publisher may change its step part way through a file."""
    gaps = [later - earlier for earlier, later in pairwise(times)]
    usual = Counter(gaps).most_common(1)[0][0] if gaps else HOUR
    if usual > HOUR or HOUR % usual:
        apart = f"{usual / HOUR:g} hours" if usual > HOUR else f"{usual / _MINUTE:g} minutes"
        raise InputError(
            f"{table.origin} has rows {apart} apart. It needs one for each hour, or for each of "
            "some equal parts of an hour."
        )
    runs = [
        gap
        if not HOUR % gap
        and gaps[at : at + _ROWS_TO_CHANGE_STEP].count(gap) == _ROWS_TO_CHANGE_STEP
        else None
        for at, gap in enumerate(gaps)
    ]
    step, steps = next(filter(None, runs), usual), []
    for run, gap in zip([*runs, None], [*gaps, HOUR], strict=True):
        step = run or step
        steps.append(min(step, gap))
    return steps
