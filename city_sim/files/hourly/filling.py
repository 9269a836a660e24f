"""Finds a series' gaps and spikes, and fills what may be filled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from city_sim.core.errors import InputError
from city_sim.core.words import counted, listed
from city_sim.files.hourly.headers import LoadUnit
from city_sim.files.hourly.request import Note, Request
from city_sim.files.hourly.steps import Timeline
from city_sim.files.hourly.tables.table import Numbers

LONGEST_GAP_HOURS = 168
MOST_MISSING_SHARE = 0.1
LONGEST_LINE_HOURS = 3  # a longer gap is filled from other days
SPIKE_RATIO = 3  # to the hours on both sides
_USUAL_SHARE = 0.995  # of hours, which set the usual range
_BEYOND_USUAL = 1.5
_STEADY_SHARE, _STEADY_RATIO = 0.99, 1.5
_SHOWN = 4


@dataclass(frozen=True)
class Series:
    """A column's mean in each hour, or None where it has none."""

    origin: str
    name: str
    values: Numbers
    line: Timeline
    unit: LoadUnit | None
    first_hour: int = 0  # on the timeline

    def part(self, hours: range) -> "Series":
        return replace(self, values=self.values[hours.start : hours.stop], first_hour=hours.start)

    def when(self, hour: int) -> str:
        return self.line.when(self.first_hour + hour)

    def power(self, value: float) -> str:
        return f"{rounded(value)} {self.unit.power}" if self.unit else rounded(value)

    def energy(self, value: float) -> str:
        return f"{rounded(value)} {self.unit.energy}" if self.unit else rounded(value)


def rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.6g}"


def cleaned_load(series: Series, request: Request, notes: list[Note]) -> list[float]:
    values = list(series.values)
    has_exports = any(value and value < 0 for value in values)
    if has_exports and request.choices.spikes == "fill":
        text = f"A load with exports is kept as given, so {request.option('spikes')} has no effect."
        notes.append(Note(text, is_warning=True))
    spikes, is_steady = (set(), False) if has_exports else (_spikes(values), _is_steady(values))
    if is_steady and (peak := _lone_peak(values, spikes)) is not None:
        _note_lone_peak(series, peak, request, notes)
        if request.choices.spikes == "fill":
            values[peak] = None
    choice = request.choices.spikes or ("fill" if request.use == "load" and is_steady else "keep")
    removed = sum(values[hour] or 0 for hour in spikes)
    if choice == "fill":
        values = [None if hour in spikes else value for hour, value in enumerate(values)]
    filled = _filled(values, series, request)
    _note_gaps(series, filled, notes, is_load=True)
    if spikes:
        found = [
            f"{series.power(series.values[at] or 0)} at {series.when(at)}" for at in sorted(spikes)
        ]
        option = request.option("spikes")
        if choice == "fill":
            change = sum(filled[hour] for hour in spikes) - removed
            done = (
                f"Filled like a gap, which {'adds' if change > 0 else 'takes off'} "
                f'{series.energy(abs(change))}; set {option} to "keep" if they are real.'
            )
        else:
            done = f'Kept as given; set {option} to "fill" if they are false.'
        text = (
            f"{counted(len(spikes), 'spike')}, over {SPIKE_RATIO} times or under 1/{SPIKE_RATIO} "
            f"of the hours on both sides: {listed(found, _SHOWN)}. {done}"
        )
        notes.append(Note(text, is_warning=True))
    zeros = [hour for hour, value in enumerate(values) if value == 0 and hour not in spikes]
    if zeros and is_steady:
        text = f"The load is 0 in {counted(len(zeros), 'hour')}, from {series.when(zeros[0])}."
        notes.append(Note(f"{text} If those readings are missing, leave their cells blank.", True))
    return filled


def cleaned_shares(series: Series, request: Request, notes: list[Note]) -> list[float]:
    filled = _filled(series.values, series, request)
    _note_gaps(series, filled, notes, is_load=False)
    return filled


def _gaps(values: Numbers) -> Iterator[range]:
    start = 0
    for is_gap, run in groupby(values, key=lambda value: value is None):
        end = start + sum(1 for _ in run)
        if is_gap:
            yield range(start, end)
        start = end


def _is_steady(values: Numbers) -> bool:
    """As a grid's load is, and one home's is not: it seldom jumps from hour to hour."""
    pairs = [(a, b) for a, b in pairwise(values) if a is not None and b is not None]
    gentle = sum(max(pair) <= _STEADY_RATIO * min(pair) for pair in pairs)
    return gentle >= _STEADY_SHARE * len(pairs) and 2 * values.count(0) < len(values)


def _spikes(values: Numbers) -> set[int]:
    """Runs of up to three hours, far from both neighbours and outside the usual range."""
    hours = [hour for hour, value in enumerate(values) if value is not None]
    held = [value for value in values if value is not None]
    if not (ordered := sorted(held)):
        return set()
    top = int(_USUAL_SHARE * (len(held) - 1))
    high, low = ordered[top] * _BEYOND_USUAL, ordered[-1 - top] / _BEYOND_USUAL
    low = low if _is_steady(values) else 0
    spikes, start = set[int](), 0
    for side, run in groupby(held, key=lambda value: (value > high) - (value < low)):
        end = start + sum(1 for _ in run)
        beside = held[max(0, start - 1) : start] + held[end : end + 1]
        if side and beside and end - start <= LONGEST_LINE_HOURS:
            spikes.update(
                hours[at]
                for at in range(start, end)
                if held[at] > SPIKE_RATIO * max(beside) or SPIKE_RATIO * held[at] < min(beside)
            )
        start = end
    return spikes


def _lone_peak(values: Numbers, spikes: set[int]) -> int | None:
    """The highest hour but for spikes, if it is the only one so high and leaps from both sides."""
    loads = [0 if hour in spikes else value or 0 for hour, value in enumerate(values)]
    hour = loads.index(max(loads))
    beside = loads[max(0, hour - 1) : hour] + loads[hour + 1 : hour + 2]
    leaps = len(beside) == 2 and all(0 < _STEADY_RATIO * each < loads[hour] for each in beside)
    return hour if leaps and loads.count(loads[hour]) == 1 else None


def _note_lone_peak(series: Series, hour: int, request: Request, notes: list[Note]) -> None:
    before, peak, after = (value or 0 for value in series.values[hour - 1 : hour + 2])
    done = f'Kept as given; set {request.option("spikes")} to "fill" if it is false.'
    if request.choices.spikes == "fill":
        done = f"Filled like a gap, which takes off {series.energy(peak - (before + after) / 2)}."
    text = (
        f"The peak, {series.power(peak)} at {series.when(hour)}, is a lone hour between "
        f"{series.power(before)} and {series.power(after)}. {done}"
    )
    notes.append(Note(text, is_warning=True))


def _filled(values: Numbers, series: Series, request: Request) -> list[float]:
    gaps, missing = list(_gaps(values)), values.count(None)
    longest = max(gaps, key=len, default=range(0))
    advice = "Download it again, or cut it to a part that is whole."
    if len(values) > 2 * 8_760:
        advice = f"Choose a whole year with {request.option('year')}."
    if len(longest) > LONGEST_GAP_HOURS:
        raise InputError(
            f'{series.origin}: "{series.name}" has a gap of {len(longest):,} hours from '
            f"{series.when(longest[0])}. The longest that is filled is {LONGEST_GAP_HOURS}. "
            + advice
        )
    if missing > MOST_MISSING_SHARE * len(values):
        raise InputError(
            f'{series.origin}: "{series.name}" lacks {missing:,} of its {len(values):,} hours, '
            f"from {series.when(gaps[0][0])}. At most {MOST_MISSING_SHARE:.0%} are filled. {advice}"
        )
    filled = [value or 0.0 for value in values]
    for gap in gaps:
        ends = [filled[at] for at in (gap.start - 1, gap.stop) if 0 <= at < len(values)]
        for hour in gap:
            days = _on_nearest_days(values, hour) if len(gap) > LONGEST_LINE_HOURS else []
            line = ends[0] + (ends[-1] - ends[0]) * (hour - gap.start + 1) / (len(gap) + 1)
            filled[hour] = sum(days) / len(days) if days else line
    return filled


def _on_nearest_days(values: Numbers, hour: int) -> list[float]:
    """The same hour of the nearest earlier day that has it, and of the nearest later one."""
    sides = (range(hour, -1, -24), range(hour, len(values), 24))
    found = (next((values[at] for at in side if values[at] is not None), None) for side in sides)
    return [value for value in found if value is not None]


def _note_gaps(series: Series, filled: list[float], notes: list[Note], is_load: bool) -> None:
    if not (gaps := list(_gaps(series.values))):
        return
    spans = listed([f"{len(gap)} from {series.when(gap[0])}" for gap in gaps], _SHOWN)
    rules = {
        "by a straight line"
        if len(gap) <= LONGEST_LINE_HOURS
        else "from the same hours of the days on each side"
        for gap in gaps
    }
    added = sum(filled[hour] for gap in gaps for hour in gap)
    adds = f", which adds {series.energy(added)}" * is_load
    text = (
        f'"{series.name}" is missing {counted(sum(map(len, gaps)), "hour")}, in '
        f"{counted(len(gaps), 'gap')}: {spans}. Filled {' or '.join(sorted(rules))}{adds}."
    )
    notes.append(Note(text, is_warning=True))
