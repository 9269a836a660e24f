"""Makes one column's times run evenly, and finds how they stand to UTC."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from city_sim.files.hourly.tables.table import Numbers
from city_sim.files.hourly.times import daylight
from city_sim.files.hourly.times.daylight import LocalTimes
from city_sim.files.hourly.times.written import Written
from city_sim.files.hourly.times.zones import HOUR, Zone, usual_zones


@dataclass(frozen=True)
class Placed:
    """Evenly running times. A row that stands for no time has None."""

    times: list[datetime | None]
    offset: timedelta | None  # from UTC, if that is known
    said: str  # the clock that the file was written in
    is_local: bool = True

    def moved(self, by: timedelta) -> "Placed":
        return replace(self, times=[time and time + by for time in self.times]) if by else self


def local_times(way: Written, readings: Numbers) -> LocalTimes:
    """Where only the hours round a change name their zone, winter's name marks the repeat."""
    winter = {name for name, zone in way.row_zones.items() if zone and zone.is_summer is False}
    repeats = [mark or name in winter for mark, name in zip(way.repeats, way.zones, strict=True)]
    return LocalTimes(way.walls, repeats, readings, way.step)


def place_starts(way: Written, marks_ends: bool, readings: Numbers, town: Zone | None) -> Placed:
    """When each row begins."""
    if not marks_ends:
        return _placed(way, readings, town)
    # An end is written as the clock shows it, or as its start plus a step. They differ only
    # where the clocks change.
    starts = replace(way, walls=[wall - way.step for wall in way.walls])
    zone = way.zone or town or usual_zones()[0]
    if way.is_exact or (
        daylight.follows(local_times(way, readings), zone)
        and not daylight.follows(local_times(starts, readings), zone)
    ):
        return _placed(way, readings, town).moved(-way.step)
    return _placed(starts, readings, town)


def _placed(way: Written, readings: Numbers, town: Zone | None) -> Placed:
    zones = {name: zone for name, zone in way.row_zones.items() if zone}
    if way.has_offsets:
        return _by_offsets(way, zones)
    zone = way.zone or next(iter(zones.values()), None)
    if zone and zone.is_fixed:
        return Placed([*way.walls], zone.offset(way.walls[0]), zone.name, not zone.is_utc)
    return _by_local_clock(way, local_times(way, readings), zone, town)


def _by_offsets(way: Written, zones: dict[str, Zone]) -> Placed:
    standards = {name: zone.standard_offset(way.walls[0]) for name, zone in zones.items()}
    standard = min(standards.values())
    ahead = {
        name: standards[name] + bool(zone.is_summer) * HOUR - standard
        for name, zone in zones.items()
    }
    times = [wall - ahead[name] for wall, name in zip(way.walls, way.zones, strict=True)]
    names = sorted({zone.name if zone.is_fixed else name for name, zone in zones.items()})
    return Placed([*times], standard, " and ".join(names[:4]), is_local=names != ["UTC"])


def _by_local_clock(
    way: Written, local: LocalTimes, zone: Zone | None, town: Zone | None
) -> Placed:
    """Times that name no zone are the town's. The file shows whether they keep summer time."""
    offset = zone.standard_offset(way.walls[0]) if zone else None
    where, rule = f"{zone.name} time" if zone else "local time (it names no zone)", zone or town
    if way.is_typical:
        return Placed([*way.walls], offset, f"{where}, for a typical year")
    # "CET" and "EST" often stand for the whole year's clock, so the file's own changes come first.
    if times := daylight.in_standard_time(local, [*filter(None, [rule]), *usual_zones()]):
        return Placed(times, offset, f"{where}, with summer time")
    if zone and zone.is_summer:
        return Placed([*way.walls], offset, f"{where}, in summer time").moved(-HOUR)
    if rule and rule.is_summer is None and not daylight.meets_a_change(local, rule):
        times = daylight.by_rule(local, rule)
        if times[0] != way.walls[0]:
            return Placed(times, offset, f"{where}, taken as summer time")
    return Placed([*way.walls], offset, f"{where}, with no change of the clocks")
