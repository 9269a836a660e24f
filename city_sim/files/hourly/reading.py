"""From a table to clean hours.

The steps: find the times, choose the series, put them on the clock, bring them to hours, choose
the span, clean, and say what was done.
"""

from dataclasses import replace

from city_sim.core.errors import InputError
from city_sim.core.words import counted, listed
from city_sim.files.hourly import echo, inspection, span
from city_sim.files.hourly.filling import Series, cleaned_load, cleaned_shares
from city_sim.files.hourly.headers import WEATHER_RESOURCES
from city_sim.files.hourly.request import LOAD, Clock, Hours, Note, Request
from city_sim.files.hourly.series.choosing import Chosen, choose_series
from city_sim.files.hourly.series.measures import read_series
from city_sim.files.hourly.steps import Timeline, dated_timeline, undated_timeline
from city_sim.files.hourly.tables.table import Numbers, TextTable
from city_sim.files.hourly.times.clock import put_on_clock
from city_sim.files.hourly.times.columns import TimeColumns, find_time_columns
from city_sim.files.hourly.times.undated import undated_notes, undated_step
from city_sim.files.hourly.times.written import written_times


def read_hours(table: TextTable, request: Request) -> Hours:
    times = find_time_columns(table)
    chosen = choose_series(table, times, request)
    _check_has_something(table, chosen, request)
    notes = [*map(Note, chosen.picked.remarks), *chosen.notes]
    table, by_row = read_series(chosen, times.telling, notes, may_export=request.use == "bill")
    line, clock = _timeline(table, times, list(by_row.values()), request, notes)
    series = _as_hours(table, chosen, line, by_row, notes)
    wanted = span.hours_to_use(table.origin, line, request, notes)
    held, places = span.hours_to_read(wanted, line, notes)
    opening, clean = [echo.rows_note(len(table.rows), line)], {}
    for name, whole in series.items():
        cleaned = (cleaned_load if name == LOAD else cleaned_shares)(
            whole.part(held), request, notes
        )
        clean[name] = [cleaned[place] for place in places]
        if name == LOAD:
            total = line.energy(by_row[LOAD], chosen.is_energy)
            opening.append(echo.load_note(chosen, whole, total))
            notes += echo.unit_notes(chosen, len(table.rows), line, request)
            notes += echo.use_notes(whole, total, clean[LOAD], wanted.start)
        else:
            opening.append(echo.shares_note(name, whole))
    load, unit = clean.pop(LOAD, None), chosen.unit
    hours = Hours(line.start_of(wanted.start), load, unit.kw if unit else None, clean, clock=clock)
    notes += inspection.doubts(table, chosen, hours, request)
    return replace(hours, notes=(*opening, *notes))


def resources_alone(table: TextTable, request: Request) -> frozenset[str]:
    """The resources in a file of sun or wind alone. It is empty for a file of load."""
    plain = Request("weather", resources=request.resources)
    try:
        chosen = choose_series(table, find_time_columns(table), plain)
    except InputError:
        return frozenset()  # several loads, among which the request may choose
    held = [chosen.output.resource] if chosen.output else chosen.shares
    return frozenset(() if chosen.load else held)


def _check_has_something(table: TextTable, chosen: Chosen, request: Request) -> None:
    if chosen.load or chosen.shares or chosen.output:
        return
    held = f"Its columns: {listed(table.header, 12)}."
    if request.use == "weather":
        wanted = ", ".join(["load_kw", *WEATHER_RESOURCES])
        raise InputError(
            f"{table.origin} has none of the columns {wanted}. {held} Name a load with "
            f"{request.option('column')}. For sun or wind give a plant's output, as PVWatts and "
            "Renewables.ninja do, and not irradiance or wind speed."
        )
    raise InputError(
        f"{table.origin} has no load. Name its column with {request.option('column')}. {held}"
        + " Sun and wind belong in grid.weather." * (request.use == "load")
    )


def _timeline(
    table: TextTable,
    times: TimeColumns,
    columns: list[Numbers],
    request: Request,
    notes: list[Note],
) -> tuple[Timeline, Clock]:
    if ways := written_times(table, times):
        on_clock = put_on_clock(table, ways, columns[0], request)
        notes += on_clock.notes
        return dated_timeline(table, on_clock, columns, notes), on_clock.clock
    notes += undated_notes(request)
    return undated_timeline(len(table.rows), undated_step(table, times)), Clock()


def _as_hours(
    table: TextTable, chosen: Chosen, line: Timeline, by_row: dict[str, Numbers], notes: list[Note]
) -> dict[str, Series]:
    series, most_partial = {}, 0
    for name, values in by_row.items():
        means, partial = line.hourly(values, is_energy=name == LOAD and chosen.is_energy)
        unit = chosen.unit if name == LOAD else None
        series[name] = Series(table.origin, chosen.column_of(name), means, line, unit)
        most_partial = max(most_partial, partial)
    if most_partial:
        text = f"In {counted(most_partial, 'hour')} some steps are missing"
        notes.append(Note(f"{text}: the others stand for them.", is_warning=True))
    return series
