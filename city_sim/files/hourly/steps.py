"""Brings rows to hours: energy is summed, and power averaged."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.hourly.request import Note
from city_sim.files.hourly.tables.table import Numbers, TextTable
from city_sim.files.hourly.times.clock import OnClock
from city_sim.files.hourly.times.stamps import TYPICAL_YEAR
from city_sim.files.hourly.times.zones import HOUR

MOST_YEARS = 50
_MINUTE = timedelta(minutes=1)
_ROWS_TO_CHANGE_STEP = 8


@dataclass(frozen=True)
class Timeline:
    """The rows that count, in order of time, with the hour of each and its share of that hour."""

    start: datetime
    rows: list[int]
    hours: list[int]
    shares: list[float]
    is_dated: bool = True
    is_typical: bool = False  # dated, but in no year

    @property
    def hour_count(self) -> int:
        return self.hours[-1] + 1

    def when(self, hour: int) -> str:
        if not self.is_dated:
            return f"hour {hour + 1:,}"
        return (
            f"{self.start + hour * HOUR:{'%d %b %H:%M' if self.is_typical else '%Y-%m-%d %H:%M'}}"
        )

    def start_of(self, hour: int) -> datetime | None:
        """None for the start of a year that the file does not name."""
        time = self.start + hour * HOUR
        is_nameless = self.is_typical and time == datetime(time.year, 1, 1)
        return None if is_nameless or not self.is_dated else time

    @property
    def step_text(self) -> str:
        minutes = sorted({round(60 * share) for share in self.shares})
        return "an hour" if minutes == [60] else f"{' and '.join(map(str, minutes))} minutes"

    def energy(self, values: Numbers, is_energy: bool) -> float:
        """The sum of the rows as they stand."""
        pairs = zip(self.rows, self.shares, strict=True)
        return sum((values[row] or 0) * (1 if is_energy else share) for row, share in pairs)

    def hourly(self, values: Numbers, is_energy: bool) -> tuple[Numbers, int]:
        """Each hour's mean power, and how many hours have it from only some of their steps."""
        energy, covered = [0.0] * self.hour_count, [0.0] * self.hour_count
        for row, hour, share in zip(self.rows, self.hours, self.shares, strict=True):
            if (value := values[row]) is not None:
                energy[hour] += value if is_energy else value * share
                covered[hour] += share
        covered = [1.0 if abs(share - 1) < 1e-9 else share for share in covered]
        means = [
            each / share if share else None for each, share in zip(energy, covered, strict=True)
        ]
        return means, sum(0 < share < 1 for share in covered)


def undated_timeline(rows: int, step: timedelta) -> Timeline:
    hours = [row * step // HOUR for row in range(rows)]
    start = datetime(TYPICAL_YEAR, 1, 1)
    return Timeline(start, [*range(rows)], hours, [step / HOUR] * rows, is_dated=False)


def dated_timeline(
    table: TextTable, clock: OnClock, columns: list[Numbers], notes: list[Note]
) -> Timeline:
    """Blank rows at either end are left out."""
    timed = [(start, row) for row, start in enumerate(clock.starts) if start]
    held = [(start, row) for start, row in timed if any(each[row] is not None for each in columns)]
    if not held:
        raise InputError(f"{table.origin} has no numbers at any time that the clocks show.")
    row_at = dict(reversed(held))
    times = sorted(row_at)
    steps = _steps(table, times)
    if twice := [(start, row) for start, row in held if row_at[start] != row]:
        for start, row in twice:
            if any(each[row] != each[row_at[start]] for each in columns):
                raise _repeat(table, clock.column, row, row_at[start], "with another value")
            if start + steps[0] not in row_at and start != times[-1]:  # a slip, and not a copy
                raise _repeat(table, clock.column, row, row_at[start], "and the next is missing")
        text = (
            f"{counted(len(twice), 'row')} given twice, first on line {table.rows[twice[0][1]][0]}"
        )
        notes.append(Note(f"{text}: counted once.", is_warning=True))
    if blank := sum(not times[0] <= start <= times[-1] for start, _ in timed):
        notes.append(Note(f"Left out: {counted(blank, 'row')} with no reading, at its ends."))
    first = times[0].replace(minute=0)
    if times[-1] - first > timedelta(days=366 * MOST_YEARS):
        raise InputError(
            f"{table.origin} runs from {times[0]:%Y} to {times[-1]:%Y}, over the limit of "
            f"{MOST_YEARS} years."
        )
    rows, hours = [row_at[time] for time in times], [(time - first) // HOUR for time in times]
    shares = [step / HOUR for step in steps]
    return Timeline(first, rows, hours, shares, is_typical=clock.is_typical)


def _repeat(table: TextTable, column: str, row: int, first: int, how: str) -> InputError:
    text, line = table.column(column)[row], table.rows[first][0]
    return table.fault(row, column, f"{text} repeats the hour of line {line}, {how}")


def _steps(table: TextTable, times: list[datetime]) -> list[timedelta]:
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
