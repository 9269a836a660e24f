"""Puts each row's start on one clock: the asked-for zone's standard time, all year."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from city_sim.core.errors import InputError
from city_sim.files.hourly.conventions import convention_of
from city_sim.files.hourly.request import Clock, Note, Request
from city_sim.files.hourly.tables.table import Numbers, TextTable
from city_sim.files.hourly.times import daylight
from city_sim.files.hourly.times.placing import Placed, local_times, place_starts
from city_sim.files.hourly.times.written import Written
from city_sim.files.hourly.times.zones import (
    FURTHEST_OFFSET,
    HOUR,
    UTC,
    Zone,
    checked_zone,
    offset_text,
    usual_zones,
)

_NIGHT, _DAY = range(6), range(6, 22)


@dataclass(frozen=True)
class OnClock:
    column: str
    starts: list[datetime | None]
    is_typical: bool
    notes: list[Note]
    clock: Clock


def put_on_clock(
    table: TextTable, ways: list[Written], readings: Numbers, request: Request
) -> OnClock:
    """Of the ways in which the file gives its times, the surest is read."""
    town = chosen_zone(request, "time_zone")
    own_zones = {way.column: way.zone or next(iter(way.row_zones.values()), None) for way in ways}
    ways, source = _with_unsaid_facts(ways, table, readings, request)
    way = min(ways, key=lambda each: (not each.is_exact, each.zone is None))
    _check_row_zones(way, table, request)
    marks_ends = _marks_ends(way, ways, readings)
    placed = place_starts(way, marks_ends, readings, town)
    own = _own_offset(way, placed, ways, way.step * marks_ends)
    target = town.standard_offset(way.walls[0]) if town else own
    edge = "end" if marks_ends else "start"
    text = f'Times ("{way.column}") mark the {edge} of each step, in {placed.said}{source}.'
    is_local = bool(town) or placed.is_local or own is not None
    if is_local and not town and _may_be_summer_time(ways):
        text += (
            " Hours here are on the file's own clock, which may show summer time. Set "
            f"{request.option('time_zone')} to have standard time."
        )
    elif is_local:
        text += f" Hours here are in {_clock_name(town, target)}."
    notes = [Note(text), *_overruled(own_zones[way.column], way, request)]
    if placed.offset is not None and target is None:
        notes += _without_a_zone(table, request)
    elif placed.offset is not None and target is not None:
        placed = placed.moved(target - placed.offset)
    if own is not None and target is not None and abs(own - target) > HOUR:
        text = (
            f"The file's local time, {offset_text(own)}, is {abs(own - target) / HOUR:g} hours "
            f"from {request.option('time_zone')}, so its days are shifted by as much."
        )
        notes.append(Note(text, is_warning=True))
    return OnClock(way.column, placed.times, way.is_typical, notes, Clock(target, is_local))


def chosen_zone(request: Request, choice: str) -> Zone | None:
    name = getattr(request.choices, choice)
    try:
        return None if name is None else checked_zone(name)
    except ValueError as error:
        raise InputError(f"{request.option(choice)}: {error}.") from None


def _clock_name(town: Zone | None, offset: timedelta | None) -> str:
    if town and town.is_fixed:
        return town.name
    whose = f"{town.name}'s" if town else "the file's own"
    return f"{whose} standard time" + ("" if offset is None else f" ({offset_text(offset)})")


def _may_be_summer_time(ways: list[Written]) -> bool:
    """A file that names no local zone and lies wholly in one summer cannot show what it keeps."""
    zones = [zone for way in ways for zone in (way.zone, *way.row_zones.values()) if zone]
    if any(not zone.is_fixed for zone in zones):
        return False
    rule, walls = usual_zones()[0], ways[0].walls
    return all(
        rule.offset(wall) != rule.standard_offset(wall) for wall in [*walls[::24], walls[-1]]
    )


def _overruled(own: Zone | None, way: Written, request: Request) -> list[Note]:
    """If the zone that the column is read in is not the one that the file gives it."""
    wall = way.walls[0]
    if not (own and way.zone) or own.offset(wall) in (
        way.zone.offset(wall),
        way.zone.standard_offset(wall),
    ):
        return []
    text = f"The file says that its times are in {own.name}, but they are read in {way.zone.name}"
    return [Note(f"{text}, as {request.option('file_time_zone')} says.", is_warning=True)]


def _with_unsaid_facts(
    ways: list[Written], table: TextTable, readings: Numbers, request: Request
) -> tuple[list[Written], str]:
    """With the zone that the user gives, or that the layout implies, and where it came from."""
    given, option = chosen_zone(request, "file_time_zone"), request.option("file_time_zone")
    if request.is_beside_a_load and any(
        way.zone or way.row_zones or way.is_typical for way in ways
    ):
        given = None
    convention = convention_of(table)
    if (
        convention
        and convention.is_utc
        and not (convention.has_common_names and _is_plainly_local(ways[0], readings))
    ):
        ways = [replace(way, marks_ends=convention.marks_ends) for way in ways]
        if not (given or ways[0].zone or any(ways[0].zones)):
            source = f", as {convention.publisher} writes this layout ({option} overrides it)"
            return [replace(ways[0], zone=UTC)], source
    if given is None:
        return ways, ""
    way = min(ways, key=lambda each: each.is_exact != given.is_utc)
    return [replace(way, zone=given, zones=[""] * len(way.zones))], f", as {option} says"


def _is_plainly_local(way: Written, readings: Numbers) -> bool:
    """Its clocks change, or its load is least by night and most by day, unlike UTC's in the US."""
    if any(way.zones) or daylight.in_standard_time(local_times(way, readings), usual_zones()):
        return True
    by_hour = [0.0] * 24
    for wall, reading in zip(way.walls, readings, strict=True):
        by_hour[wall.hour] += reading or 0
    return by_hour.index(min(by_hour)) in _NIGHT and by_hour.index(max(by_hour)) in _DAY


def _check_row_zones(way: Written, table: TextTable, request: Request) -> None:
    for name, zone in way.row_zones.items():
        if zone is None:
            reason = f'"{name}" is no known time zone. Set {request.option("file_time_zone")}'
            raise table.fault(way.zones.index(name), way.column, reason)
        if zone.is_fixed and "" in way.zones:
            row = [bool(each) for each in way.zones].index(not way.zones[0])
            raise table.fault(row, way.column, "give every time a UTC offset, or give none")


def _marks_ends(way: Written, ways: list[Written], readings: Numbers) -> bool:
    """Unlabelled times mark ends if they run from one step after midnight up to a midnight."""
    for each in (way, *ways):
        if each.marks_ends is not None:
            return each.marks_ends
    edges = {(min(way.walls) - way.step).time(), max(way.walls).time()}
    if len(ways) > 1 or way.is_exact or edges != {time()}:
        return False
    # In spring, starts skip 02:00 and ends 03:00.
    local = local_times(way, readings)
    return not any(daylight.follows(local, zone) for zone in usual_zones()[:2])


def _own_offset(
    way: Written, placed: Placed, ways: list[Written], moved_back: timedelta
) -> timedelta | None:
    """The file's own standard time, from the column that was read or a local one beside it."""
    if placed.is_local or placed.offset is None:
        return placed.offset
    for other in ways:
        zone = other.zone or next(iter(other.row_zones.values()), None)
        if other is way or (zone and zone.is_utc):
            continue
        if zone and not zone.is_fixed:
            return zone.standard_offset(other.walls[0])
        pairs = zip(other.walls, placed.times, strict=True)
        apart = Counter(wall - utc - moved_back for wall, utc in pairs if utc)
        # The hours round a change of the clocks are written in several ways.
        usual = [each for each, count in apart.items() if count > min(24, apart.total() // 3)]
        if usual and max(map(abs, usual)) <= FURTHEST_OFFSET:
            return min(usual)
    return None


def _without_a_zone(table: TextTable, request: Request) -> list[Note]:
    """For times in UTC alone. A dispatch does not mind whose day they are."""
    if request.use == "dispatch":
        return []
    whose = "customer's" if request.use == "bill" else "town's"
    advice = (
        f'Set {request.option("time_zone")} to the {whose} zone, such as "America/Chicago", or to '
        '"UTC".'
    )
    if request.wants_load_alone:
        raise InputError(f"{table.origin} gives its times in UTC, and no local time. {advice}")
    return [Note(f"Its times are in UTC, and are taken as the town's own. {advice}", True)]
