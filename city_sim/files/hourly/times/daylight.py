"""Takes summer time out of local times, so that they run evenly."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise

from city_sim.files.hourly.times.zones import HOUR, Zone

_CHANGE_MONTHS = (3, 4, 9, 10, 11)
_MONDAY, _FRIDAY, _SUNDAY = 0, 4, 6
_SHORTEST_SEASON, _LONGEST_SEASON = timedelta(days=60), timedelta(days=270)


@dataclass(frozen=True)
class LocalTimes:
    """Each row's time on a wall clock that may have been changed."""

    walls: list[datetime]
    repeats: list[bool]  # marked as the second showing
    loads: list[float | None]  # None where the row is blank
    step: timedelta

    @cached_property
    def held(self) -> set[datetime]:
        """The times that have a reading. A lone hour of zeros, where clocks may change, is none."""
        loads = dict(zip(self.walls, self.loads, strict=True))
        return {
            wall
            for wall, load in zip(self.walls, self.loads, strict=True)
            if load is not None
            and (
                load or not (_may_change(wall) and all(map(loads.get, (wall - HOUR, wall + HOUR))))
            )
        }

    @cached_property
    def changes(self) -> list[tuple[datetime, int]]:
        """Each lone hour that is skipped (1) or repeated (−1) at a time when clocks may change."""
        step = self.step
        twice = {wall for wall, count in Counter(self.walls).items() if count > 1}
        skipped = [(a + step, 1) for a, b in pairwise(sorted(self.held)) if b - a == step + HOUR]
        repeated = [(wall, -1) for wall in twice if not {wall - step, wall + HOUR} & twice]
        return sorted(change for change in skipped + repeated if _may_change(change[0]))

    def folds(self) -> list[int]:
        """1 for a time's second showing: the one so marked, or else the later row."""
        order = range(len(self.walls))
        backwards = 2 * sum(b < a for a, b in pairwise(self.walls)) > len(self.walls)
        seen, folds = set(), [0] * len(self.walls)
        for row in sorted(reversed(order) if backwards else order, key=self.repeats.__getitem__):
            folds[row] = int(self.walls[row] in seen)
            seen.add(self.walls[row])
        return folds


def in_standard_time(times: LocalTimes, zones: Iterable[Zone]) -> list[datetime | None] | None:
    """The times without summer time, or None if the file shows no change of the clocks.

    A row that only holds the place of a skipped hour gets no time.
    """
    for zone in zones:
        if follows(times, zone):
            return by_rule(times, zone)
    return _by_own_changes(times)


def follows(times: LocalTimes, zone: Zone) -> bool:
    """Whether the file shows one of the zone's changes, and nothing against its rule."""
    return (
        any(zone.change_at(wall) == direction for wall, direction in times.changes)
        and all(zone.change_at(wall) < 0 for wall, direction in times.changes if direction < 0)
        and not any(zone.change_at(wall) > 0 for wall in times.held if _may_change(wall))
    )


def meets_a_change(times: LocalTimes, zone: Zone) -> bool:
    return len({zone.offset(wall) for wall in {*times.walls[::24], times.walls[-1]}}) > 1


def by_rule(times: LocalTimes, zone: Zone) -> list[datetime | None]:
    standard = zone.standard_offset(times.walls[0])
    return [
        None if zone.change_at(wall) > 0 else wall - (zone.offset(wall, fold) - standard)
        for wall, fold in zip(times.walls, times.folds(), strict=True)
    ]


def _may_change(time: datetime) -> bool:
    weekend_night = time.weekday() >= _FRIDAY and (time.hour <= 4 or time.hour == 23)
    # Where a Sunday's hours are numbered up to 23 or 25, the change shows as Monday begins.
    after_sunday = time.weekday() == _MONDAY and time.hour == 0
    return time.month in _CHANGE_MONTHS and (weekend_night or after_sunday)


def _by_own_changes(times: LocalTimes) -> list[datetime | None] | None:
    """For a clock that follows no known rule: skips and repeats that take turns, a season apart."""
    changes = times.changes
    if len(changes) == 1 and changes[0][1] > 0:
        wall = changes[0][0]
        if (wall.weekday(), wall.hour) != (_SUNDAY, 23):  # not a day of 23 numbered hours
            return None
    edges = [min(times.walls), *(wall for wall, _ in changes), max(times.walls)]
    if (
        not changes
        or any(b - a > _LONGEST_SEASON for a, b in pairwise(edges))
        or any(a[1] == b[1] or b[0] - a[0] < _SHORTEST_SEASON for a, b in pairwise(changes))
    ):
        return None
    standard: list[datetime | None] = []
    for wall, fold in zip(times.walls, times.folds(), strict=True):
        is_summer, is_skipped = changes[0][1] < 0, False
        for start, direction in changes:
            if wall >= start + HOUR or (wall >= start and fold):
                is_summer = direction > 0
            is_skipped |= direction > 0 and start <= wall < start + HOUR
        standard.append(None if is_skipped else wall - is_summer * HOUR)
    return standard
