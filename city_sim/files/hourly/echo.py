"""Says what was read: the series, their units, totals and peaks."""

from collections.abc import Callable
from datetime import datetime

from city_sim.core.words import counted
from city_sim.files.hourly.mending import figure
from city_sim.files.hourly.request import LOAD, Note
from city_sim.files.hourly.series import Chosen
from city_sim.files.hourly.steps import Column, Timeline
from city_sim.files.hourly.zones import HOUR


def namer(start: datetime | None, is_typical: bool) -> Callable[[int], str]:
    if start is None:
        return lambda hour: f"hour {hour + 1:,}"
    form = "%d %b %H:%M" if is_typical else "%Y-%m-%d %H:%M"
    return lambda hour: (start + hour * HOUR).strftime(form)


def power(chosen: Chosen) -> str:
    return f" {chosen.unit.power}" if chosen.unit else ""


def energy(chosen: Chosen) -> str:
    return f" {chosen.unit.energy}" if chosen.unit else ""


def series_notes(
    chosen: Chosen, line: Timeline, values: dict[str, Column], when: Callable[[int], str]
) -> list[Note]:
    notes = []
    if LOAD in values:
        is_energy = bool(chosen.unit and chosen.unit.is_energy)
        means, _ = line.hourly(values[LOAD], is_energy)
        peak = max(range(len(means)), key=lambda hour: means[hour] or 0)
        rows = "".join(f", {name}" for name in chosen.picked.names)
        unit = f"in {chosen.unit}" if chosen.unit else "with no unit named"
        total = figure(line.energy(values[LOAD], is_energy)) + energy(chosen)
        notes.append(
            Note(
                f'Load: column "{chosen.load}"{rows}, {unit}. The file\'s total is {total}, and '
                f"its peak {figure(means[peak] or 0)}{power(chosen)} in the hour from {when(peak)}."
            )
        )
    notes += [*map(Note, chosen.picked.remarks), *chosen.notes]
    for name, shares in values.items():
        if name != LOAD:
            column = chosen.output.column if chosen.output else chosen.shares[name]
            held = [share for share in shares if share is not None] or [0]
            notes.append(
                Note(
                    f'{name}: column "{column}", with a mean of {sum(held) / len(held):.1%} of '
                    f"installed power and a peak of {max(held):.1%}."
                )
            )
    return notes


def use_notes(
    chosen: Chosen, line: Timeline, rows: Column, used: list[float], when: Callable[[int], str]
) -> list[Note]:
    """The figures of the hours that are used, if they are not the file's."""
    total = line.energy(rows, bool(chosen.unit and chosen.unit.is_energy))
    if abs(sum(used) - total) <= 1e-9 * total:
        return []
    peak = used.index(max(used))
    return [
        Note(
            f"As used: {counted(len(used), 'hour')} from {when(0)}, with a total of "
            f"{figure(sum(used))}{energy(chosen)} and a peak of {figure(used[peak])}"
            f"{power(chosen)} in the hour from {when(peak)}."
        )
    ]
