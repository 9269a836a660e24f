"""Reads a folder's files as one: the parts of each download in turn, and downloads side by side."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import PurePath

from city_sim.core.errors import InputError
from city_sim.files.hourly.reading import read_hours, resources_alone
from city_sim.files.hourly.request import Choices, Hours, Note, Request
from city_sim.files.hourly.source import GENX_SHARES, HourlyFile
from city_sim.files.hourly.tables.reshaping import stacked
from city_sim.files.hourly.tables.table import TextTable
from city_sim.files.hourly.times.stamps import TYPICAL_LEAP_YEAR, TYPICAL_YEAR, YEAR_LENGTHS
from city_sim.files.hourly.times.zones import offset_text

_DAYS_TO_LOOK_BACK = 2


def read_file(file: HourlyFile, request: Request) -> Hours:
    """The hours of one file or of several, with each note on a part opening with its name."""
    if len(downloads := read_each_download(file, request)) == 1:
        return downloads[0][1]
    notes = (
        Note(f"{PurePath(origin).name}: {text}", is_warning)
        for origin, hours in downloads
        for text, is_warning in hours.notes
    )
    return replace(side_by_side(downloads), notes=tuple(notes))


def read_each_download(file: HourlyFile, request: Request) -> list[tuple[str, Hours]]:
    """The load's hours and then each sun's or wind's, on one clock, each after its origin."""
    first, *others = _downloads(file, request)
    if not others or request.wants_load_alone:
        hours = read_hours(first, request)
        why = "it holds no load" if request.use == "bill" else "sun and wind belong in grid.weather"
        unread = (Note(f"{PurePath(each.origin).name} is not used: {why}.") for each in others)
        return [(first.origin, replace(hours, notes=(*hours.notes, *unread)))]
    choices = request.choices
    year = choices.year if resources_alone(first, request) else None
    written_in = None if request.use == "dispatch" else choices.file_time_zone
    beside = Choices(time_zone=choices.time_zone, file_time_zone=written_in, year=year)
    asked = [(first, request)]
    asked += [(each, replace(request, choices=beside, is_beside_a_load=True)) for each in others]
    read = [read_hours(*each) for each in asked]
    if zone := _zone_for_those_in_utc([table for table, _ in asked], read, request):
        for at, (table, each) in enumerate(asked):
            if not read[at].clock.is_local:
                in_zone = replace(each, choices=replace(each.choices, time_zone=zone))
                read[at] = read_hours(table, in_zone)
    return [(table.origin, hours) for (table, _), hours in zip(asked, read, strict=True)]


def side_by_side(downloads: list[tuple[str, Hours]]) -> Hours:
    """Each of the first's hours takes the others' of that date and time, or of the day before."""
    (first_origin, first), *others = downloads
    shares = dict(first.shares)
    for origin, other in others:
        if twice := shares.keys() & other.shares.keys():
            raise InputError(f"{origin} is a second file for {min(twice)}. Keep one.")
        row_of = {f"{time:%m%d%H}": row for row, time in enumerate(_times(other))}
        rows = []
        for time in _times(first):
            days = (f"{time - timedelta(back):%m%d%H}" for back in range(_DAYS_TO_LOOK_BACK + 1))
            if (row := next((row_of[day] for day in days if day in row_of), None)) is None:
                raise InputError(f"{origin} has no hours for {time:%d %B}, as {first_origin} has.")
            rows.append(row)
        shares |= {name: [hourly[row] for row in rows] for name, hourly in other.shares.items()}
    return replace(first, shares=shares)


def _downloads(file: HourlyFile, request: Request) -> list[TextTable]:
    """The parts that hold the same things as one table each, the load's first."""
    if len(file.tables) == 1:
        return list(file.tables.values())
    groups: dict[frozenset[str], dict[str, TextTable]] = defaultdict(dict)
    for name, table in file.tables.items():
        is_of_genx = name.casefold().startswith(GENX_SHARES)  # whose resources have any names
        groups[frozenset([name]) if is_of_genx else resources_alone(table, request)][name] = table
    return [stacked(groups[held], file.origin, "file") for held in sorted(groups, key=bool)]


def _zone_for_those_in_utc(
    tables: list[TextTable], read: list[Hours], request: Request
) -> str | None:
    """The local files' clock, if others are in UTC alone and so would be hours out of step."""
    in_utc = [table for table, hours in zip(tables, read, strict=True) if not hours.clock.is_local]
    if len(in_utc) in (0, len(tables)):
        return None
    for hours in read:
        if hours.clock.is_local and hours.clock.utc_offset is not None:
            return offset_text(hours.clock.utc_offset)
    local = next(table for table, hours in zip(tables, read, strict=True) if hours.clock.is_local)
    raise InputError(
        f"{in_utc[0].origin} gives its times in UTC, and {local.origin} in a local time that it "
        f"does not name, so their hours cannot be matched. Set {request.option('time_zone')} to "
        'that zone, such as "America/Chicago".'
    )


def _times(hours: Hours) -> list[datetime]:
    count = len(next(iter(hours.shares.values())) if hours.load is None else hours.load)
    year = TYPICAL_LEAP_YEAR if count == YEAR_LENGTHS[-1] else TYPICAL_YEAR
    start = hours.start or datetime(year, 1, 1)
    return [start + timedelta(hours=hour) for hour in range(count)]
