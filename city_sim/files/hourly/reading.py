"""From a file to clean hours.

The steps: find the table, find its times, choose the series, put them on the clock, bring them to
hours, choose the span, mend, and say what was done.
"""

from dataclasses import replace
from datetime import datetime

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.hourly import echo, inspection, measures, span
from city_sim.files.hourly.clock import put_on_clock
from city_sim.files.hourly.headers import some_of
from city_sim.files.hourly.mending import Series, mended_load, mended_shares
from city_sim.files.hourly.request import LOAD, Hours, Note, Request
from city_sim.files.hourly.series import Chosen, choose_series
from city_sim.files.hourly.stamps import TYPICAL_YEAR
from city_sim.files.hourly.steps import Column, Timeline, timeline
from city_sim.files.hourly.table import Table
from city_sim.files.hourly.time_columns import TimeColumns, find_time_columns
from city_sim.files.hourly.times import written_times
from city_sim.files.hourly.undated import undated_step
from city_sim.files.hourly.zones import HOUR


def read_hours(table: Table, request: Request) -> Hours:
    times = find_time_columns(table)
    chosen = choose_series(table, times, request)
    _check_has_something(table, chosen, request)
    notes: list[Note] = []
    table, values = _values(chosen, times, notes)
    line, is_dated, is_typical = _timeline(table, times, values, request, notes)
    is_energy = bool(chosen.unit and chosen.unit.is_energy)
    hourly = {name: line.hourly(each, is_energy and name == LOAD) for name, each in values.items()}
    count, start = line.hours[-1] + 1, line.start if is_dated else None
    if partial := max(partial for _, partial in hourly.values()):
        text = f"In {counted(partial, 'hour')} some steps are missing: the others stand for them."
        notes.append(Note(text, is_warning=True))
    wanted = span.hours_to_use(table.origin, None if is_typical else start, count, request, notes)
    held = (
        range(max(0, wanted.start), min(count, wanted.stop))
        if len(wanted) != count
        else range(count)
    )
    places = span.positions(wanted, count, None if is_typical else start, notes)
    when = echo.namer(start, is_typical)
    clean = {}
    for name, (means, _) in hourly.items():
        series = Series(
            table.origin,
            chosen.shares.get(name) or chosen.load or name,
            means[held.start : held.stop],
            lambda hour: when(hour + held.start),
        )
        if name == LOAD:
            series = replace(
                series, name=chosen.load or "", power=echo.power(chosen), energy=echo.energy(chosen)
            )
        mended = (mended_load if name == LOAD else mended_shares)(series, request, notes)
        clean[name] = [mended[place - held.start] for place in places]
    heading = f"{counted(len(table.rows), 'row')} of {line.step_text}"
    heading += f", from {when(0)} to {when(count)}." if is_dated else ", with no dates."
    opening = [Note(heading), *echo.series_notes(chosen, line, values, when)]
    first = start + wanted.start * HOUR if start else None
    if LOAD in clean:
        notes += echo.use_notes(
            chosen, line, values[LOAD], clean[LOAD], lambda at: when(wanted.start + at)
        )
    load = clean.pop(LOAD, None)
    hours = Hours(first, load, chosen.unit.kw if chosen.unit else None, clean)
    notes += inspection.cautions(table, chosen, hours, request)
    if is_typical and first and (first.month, first.day, first.hour) == (1, 1, 0):
        hours = replace(hours, start=None)
    return replace(hours, notes=(*opening, *notes))


def has_load(table: Table, request: Request) -> bool:
    """False for a file of sun or wind alone."""
    try:
        chosen = choose_series(
            table, find_time_columns(table), Request("weather", resources=request.resources)
        )
    except InputError:
        return True  # several loads, among which the request may choose
    return bool(chosen.load or not (chosen.shares or chosen.output))


def _check_has_something(table: Table, chosen: Chosen, request: Request) -> None:
    if chosen.load or chosen.shares or chosen.output:
        return
    held = f" Its columns: {some_of(table.header)}."
    if request.use == "weather":
        wanted = "load_kw, solar_pv, distributed_solar, onshore_wind, offshore_wind"
        raise InputError(f"{table.origin} has none of the columns {wanted}.{held}")
    raise InputError(
        f"{table.origin} has no load. Name its column with {request.option('column')}.{held}"
        + " Sun and wind belong in grid.weather." * (request.use == "load")
    )


def _values(
    chosen: Chosen, times: TimeColumns, notes: list[Note]
) -> tuple[Table, dict[str, Column]]:
    """The rows that were picked, and each series' number in each."""
    table, values = chosen.picked.table, {}
    if chosen.picked.parts and chosen.load:
        table, values[LOAD] = measures.summed_load(chosen, times.telling, notes)
    elif chosen.load:
        values[LOAD] = measures.load(table, chosen, notes)
    for name, column in chosen.shares.items():
        values[name] = measures.shares(table, column, chosen, notes)
    if chosen.output:
        values[chosen.output.resource] = measures.output_shares(table, chosen.output, chosen, notes)
    return table, values


def _timeline(
    table: Table, times: TimeColumns, values: dict[str, Column], request: Request, notes: list[Note]
) -> tuple[Timeline, bool, bool]:
    """With whether the rows are dated, and whether their year is only a typical one."""
    columns = list(values.values())
    if ways := written_times(table, times):
        placed = put_on_clock(table, ways, columns[0], request)
        notes += placed.notes
        line = timeline(table, placed.column, placed.starts, columns, notes)
        return line, True, placed.is_typical
    step, rows = undated_step(table, times), range(len(table.rows))
    hours = [row * step // HOUR for row in rows]
    notes += inspection.undated_notes(request)
    line = Timeline(datetime(TYPICAL_YEAR, 1, 1), [*rows], hours, [step / HOUR] * len(rows))
    return line, False, False
