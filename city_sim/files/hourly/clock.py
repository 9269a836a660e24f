"""Puts each row's start on one clock: the asked-for zone's standard time, all year."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from city_sim.core.errors import InputError
from city_sim.files.hourly import daylight
from city_sim.files.hourly.conventions import convention_of
from city_sim.files.hourly.daylight import LocalTimes
from city_sim.files.hourly.request import Note, Request
from city_sim.files.hourly.table import Table
from city_sim.files.hourly.times import Written
from city_sim.files.hourly.zones import (
    HOUR,
    UTC,
    Zone,
    checked_zone,
    offset_text,
    usual_zones,
    zone_named,
)


@dataclass(frozen=True)
class Placed:
    """Evenly running times. A row that stands for no time has None."""

    times: list[datetime | None]
    offset: timedelta | None  # from UTC, if that is known
    said: str  # the clock that the file was written in
    is_local: bool = True


@dataclass(frozen=True)
class OnClock:
    column: str
    starts: list[datetime | None]
    is_typical: bool
    notes: list[Note]


def put_on_clock(
    table: Table, ways: list[Written], loads: list[float | None], request: Request
) -> OnClock:
    town = _chosen_zone(request, "time_zone")
    ways, source = _with_unsaid_facts(ways, table, loads, request)
    way = min(ways, key=lambda each: (not _is_exact(each), each.zone is None))
    step = min(way.step, HOUR)
    marks_ends = _marks_ends(way, ways, loads)
    if marks_ends and not _is_exact(way):
        placed = _placed_by_ends(way, loads, town, table, request)
    else:
        placed = _placed(way, loads, town, table, request)
        placed = _moved(placed, -step * marks_ends)
    own = _own_offset(way, placed, ways, step * marks_ends)
    target = town.standard_offset(way.walls[0]) if town else own
    marks = f"mark the {'end' if marks_ends else 'start'} of each step"
    text = f'Times ("{way.column}") {marks}, in {placed.said}{source}.'
    notes = []
    if target is not None and placed.offset is not None:
        placed = _moved(placed, target - placed.offset)
    elif placed.offset is not None:
        notes += _without_a_zone(table, request)
    if town:
        text += (
            f" They are put on {town.name}'s standard time"
            if town.name[:3] != "UTC"
            else " They are put on"
        )
        text += (
            f" ({offset_text(target or timedelta())})."
            if town.name[:3] != "UTC"
            else f" {town.name}."
        )
        if own is not None and target is not None and abs(own - target) > HOUR:
            apart = abs(own - target) / HOUR
            notes.append(
                Note(
                    f"The file's local time, {offset_text(own)}, is {apart:g} hours from "
                    f"{request.option('time_zone')}, so its days are shifted by as much.",
                    is_warning=True,
                )
            )
    elif placed.is_local or own is not None:
        known = "" if own is None else f" ({offset_text(own)})"
        text += f" They are put on the file's own standard time{known}."
    return OnClock(way.column, placed.times, way.is_typical, [Note(text), *notes])


def _chosen_zone(request: Request, choice: str) -> Zone | None:
    name = getattr(request.choices, choice)
    try:
        return None if name is None else checked_zone(name)
    except ValueError as error:
        raise InputError(f"{request.option(choice)}: {error}.") from None


def _is_exact(way: Written) -> bool:
    """Whether it is in UTC, or each row gives its own offset."""
    return bool(way.zone and way.zone.is_utc) or (all(way.zones) and _offsets(way) is not None)


def _with_unsaid_facts(
    ways: list[Written], table: Table, loads: list[float | None], request: Request
) -> tuple[list[Written], str]:
    """With the zone that the user gives, or that the layout implies, and where it came from."""
    given, first = _chosen_zone(request, "file_time_zone"), ways[0]
    if convention := convention_of(table):
        local = LocalTimes(first.walls, first.repeats, loads, min(first.step, HOUR))
        if first.zone or any(first.zones) or not daylight.in_standard_time(local, usual_zones()):
            ways = [replace(way, marks_ends=way.marks_ends is not False) for way in ways]
            if not (given or first.zone or any(first.zones)):
                source = (
                    f", as {convention.publisher} writes this layout "
                    f"({request.option('file_time_zone')} says otherwise)"
                )
                return [replace(ways[0], zone=UTC)], source
    if given is None:
        return ways, ""
    way = next((each for each in ways if not _is_exact(each)), ways[0])
    return [replace(way, zone=given, zones=[""] * len(way.zones))], (
        f", as {request.option('file_time_zone')} says"
    )


def _marks_ends(way: Written, ways: list[Written], loads: list[float | None]) -> bool:
    """Unlabelled times mark ends if they run from one step after midnight up to a midnight."""
    for each in (way, *ways):
        if each.marks_ends is not None:
            return each.marks_ends
    first, last = min(way.walls), max(way.walls)
    if (
        len(ways) > 1
        or _is_exact(way)
        or (first - way.step).time() != last.time()
        or (last.hour or last.minute)
    ):
        return False
    # Ends skip 03:00 in America's spring, and starts 02:00.
    local = LocalTimes(way.walls, way.repeats, loads, min(way.step, HOUR))
    return not any(daylight.follows(local, zone) for zone in usual_zones()[:2])


def _moved(placed: Placed, by: timedelta) -> Placed:
    return replace(placed, times=[time and time + by for time in placed.times]) if by else placed


def _placed_by_ends(
    way: Written, loads: list[float | None], town: Zone | None, table: Table, request: Request
) -> Placed:
    """An end is written as its start plus a step, or as the clock shows it. They differ twice a
    year."""
    step = min(way.step, HOUR)
    starts = replace(way, walls=[wall - step for wall in way.walls])
    zones = [zone for zone in (way.zone, town, *usual_zones()[:2]) if zone]
    as_starts, as_ends = (
        LocalTimes(each.walls, way.repeats, loads, step) for each in (starts, way)
    )
    if not any(daylight.follows(as_starts, zone) for zone in zones[:1]) and any(
        daylight.follows(as_ends, zone) for zone in zones[:1]
    ):
        return _moved(_placed(way, loads, town, table, request), -step)
    return _placed(starts, loads, town, table, request)


def _offsets(way: Written) -> list[timedelta] | None:
    """Each row's offset from UTC, if every row names one."""
    by_name = {}
    for name in set(way.zones):
        if not (zone := zone_named(name)) or (zone.is_summer is None and zone.name[:3] != "UTC"):
            return None
        by_name[name] = zone.standard_offset(way.walls[0]) + bool(zone.is_summer) * HOUR
    return [by_name[name] for name in way.zones]


def _placed(
    way: Written, loads: list[float | None], town: Zone | None, table: Table, request: Request
) -> Placed:
    names = sorted(set(way.zones) - {""})
    for name in names:
        if not zone_named(name):
            option = request.option("file_time_zone")
            raise table.fault(
                way.zones.index(name), way.column, f'"{name}" is no known time zone. Set {option}'
            )
    zones = [zone for zone in map(zone_named, names) if zone]
    if offsets := _offsets(way):
        standard = min(zone.standard_offset(way.walls[0]) for zone in zones)
        times = [wall - offset + standard for wall, offset in zip(way.walls, offsets, strict=True)]
        said = " and ".join(
            names[:4]
            if zones[0].name[:3] != "UTC"
            else dict.fromkeys(zone.name for zone in zones[:4])
        )
        return Placed([*times], standard, said, is_local=not all(zone.is_utc for zone in zones))
    if any(zone.name[:3] == "UTC" for zone in zones):
        row = [bool(name) for name in way.zones].index(not way.zones[0])
        raise table.fault(row, way.column, "give every time a UTC offset, or give none")
    zone = way.zone or next(iter(zones), None)
    if zone and zone.name[:3] == "UTC":
        return Placed([*way.walls], zone.offset(way.walls[0]), zone.name, not zone.is_utc)
    winter = {name for name in names if getattr(zone_named(name), "is_summer", None) is False}
    repeats = [mark or name in winter for mark, name in zip(way.repeats, way.zones, strict=True)]
    return _placed_locally(
        way, LocalTimes(way.walls, repeats, loads, min(way.step, HOUR)), zone, town
    )


def _placed_locally(
    way: Written, local: LocalTimes, zone: Zone | None, town: Zone | None
) -> Placed:
    """Times that name no zone are the town's. The file shows whether they keep summer time."""
    offset = zone.standard_offset(way.walls[0]) if zone else None
    where, rule = f"{zone.name} time" if zone else "local time (it names no zone)", zone or town
    if way.is_typical:
        return Placed([*way.walls], offset, f"{where}, for a typical year")
    if times := daylight.in_standard_time(local, [*filter(None, [rule]), *usual_zones()]):
        return Placed(times, offset, f"{where}, with summer time")
    if zone and zone.is_summer:
        return Placed([wall - HOUR for wall in way.walls], offset, f"{where}, in summer time")
    # "CET" and "EST" often stand for the whole year's clock.
    if rule and not daylight.meets_a_change(local, rule):
        times = daylight.by_rule(local, rule)
        if times[0] != way.walls[0]:
            return Placed(times, offset, f"{where}, taken as summer time")
    return Placed([*way.walls], offset, f"{where}, with no change of the clocks")


def _own_offset(
    way: Written, placed: Placed, ways: list[Written], back: timedelta
) -> timedelta | None:
    """The file's own standard time, from the column that was read or a local one beside it."""
    if placed.is_local or placed.offset is None:
        return placed.offset
    for other in ways:
        if other is way or (other.zone and other.zone.is_utc):
            continue
        if zone := other.zone or zone_named(other.zones[0]):
            return zone.standard_offset(other.walls[0])
        # By the day, since the hours round a change of the clocks are written in several ways.
        apart = [
            wall - time - back for wall, time in zip(other.walls, placed.times, strict=True) if time
        ]
        usual = [each for each in set(apart) if apart.count(each) > min(24, len(apart) // 3)]
        if usual and max(map(abs, usual)) <= 14 * HOUR:
            return min(usual)
    return None


def _without_a_zone(table: Table, request: Request) -> list[Note]:
    """For times in UTC alone. A dispatch does not mind whose day they are."""
    if request.use == "dispatch":
        return []
    advice = (
        f"Set {request.option('time_zone')} to the town's zone, such as "
        '"America/Chicago", or to "UTC".'
    )
    if request.use == "load":
        raise InputError(f"{table.origin} gives its times in UTC, and no local time. {advice}")
    return [Note(f"Its times are in UTC, and are taken as the town's own. {advice}", True)]
