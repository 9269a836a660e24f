"""What the grid asked and served in each hour of the month, from which every meter is read."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.names import RUNG_COUNT, Rung, Use
from city_sim.core.tables import NO_ROW, Flags, Floats, Ints, Rows, new_rows, record_type
from city_sim.energy.grid.survey import Survey

LONGEST_MONTH_DAYS = 31
LIT_WHOLE = (Rung.CIVIC, Rung.HOMES)
_LEVEL_CHANGE = record_type(day=np.int32, building=np.int32, level=np.float64)


class MeterLog:
    """A daily run has hours too: each is served as its day was."""

    def __init__(self, uses: int) -> None:
        hours = LONGEST_MONTH_DAYS * HOURS_PER_DAY
        self.days = 0
        self.shapes: Floats = np.zeros((hours, RUNG_COUNT, uses))
        self.seasons: Floats = np.ones(LONGEST_MONTH_DAYS)  # with any demand shock
        self.shares: Floats = np.ones((hours, RUNG_COUNT))  # of its demand that a shared rung got
        self.first_dark: Ints = np.full((hours, len(LIT_WHOLE)), NO_ROW)  # the first in its queue
        self.priorities: dict[int, Floats] = {}  # of the short days that had any
        self.first_levels: Floats = np.zeros(0)
        self.changes: list[Rows] = []
        self.opening_stored_kwh = 0.0
        self._levels: Floats = np.zeros(0)
        self._survey: Survey | None = None

    def add_day(self, survey: Survey, shapes: Floats, season: float, short: Rows | None) -> None:
        """Where some went short, give the day's hours as rows of `GRID_DAY`, or the day alone."""
        hours = slice(self.days * HOURS_PER_DAY, (self.days + 1) * HOURS_PER_DAY)
        self.shapes[hours], self.seasons[self.days] = shapes[:HOURS_PER_DAY], season
        if survey is not self._survey:
            self._note_levels(survey.levels)
            self._survey = survey
        if short is not None:
            if len(survey.order.priorities):
                self.priorities[self.days] = survey.order.priorities
            self.shares[hours, Rung.SHOPS :] = served_shares(short)[:, Rung.SHOPS :]
            queues = ((survey.civic, short["civic_lit"]), (survey.homes, short["homes_lit"]))
            for rung, (queue, lit) in zip(LIT_WHOLE, queues, strict=True):
                if len(queue):
                    first = queue["building"][np.minimum(lit, len(queue) - 1)]
                    self.first_dark[hours, rung] = np.where(lit < len(queue), first, NO_ROW)
        self.days += 1

    def _note_levels(self, levels: Floats) -> None:
        if not self.days:
            self.first_levels = self._levels = levels.copy()
            return
        rows = np.flatnonzero(padded(self._levels, len(levels)) != levels)
        changes = new_rows(_LEVEL_CHANGE, len(rows))
        changes["day"], changes["building"], changes["level"] = self.days, rows, levels[rows]
        self.changes.append(changes)
        self._levels = levels.copy()

    def orders(self, among: Flags) -> Iterator[tuple[Floats, Flags]]:
        """Each set of priorities that was in force in any of these hours, and in which."""
        days, none = np.arange(len(among)) // HOURS_PER_DAY, np.zeros(0)
        by_day = [self.priorities.get(day, none) for day in range(self.days)]
        for key, priorities in {id(each): each for each in by_day}.items():
            if (hours := among & np.array([id(each) == key for each in by_day])[days]).any():
                yield priorities, hours

    def loads(self) -> Floats:
        """What a draw of one kWh a day asked for, in kWh, by hour, rung and use."""
        shapes = self.shapes[: self.days * HOURS_PER_DAY]
        loads = shapes * np.repeat(self.seasons[: self.days], HOURS_PER_DAY)[:, None, None]
        loads[:, :, Use.LARGE_LOAD] = shapes[:, :, Use.LARGE_LOAD]
        return loads / HOURS_PER_DAY

    def arrays(self) -> dict[str, NDArray[Any]]:
        """For a fork, which may come part-way through a month."""
        if not self.days:
            return {}
        changes = np.concatenate([new_rows(_LEVEL_CHANGE, 0), *self.changes], dtype=_LEVEL_CHANGE)
        return {
            "meters.shapes": self.shapes,
            "meters.seasons": self.seasons[: self.days],
            "meters.shares": self.shares,
            "meters.first_dark": self.first_dark,
            "meters.first_levels": self.first_levels,
            "meters.levels": self._levels,
            "meters.opening_stored_kwh": np.array([self.opening_stored_kwh]),
            **{f"meters.priorities.{day}": each for day, each in self.priorities.items()},
            **{f"meters.changes.{name}": changes[name] for name in _LEVEL_CHANGE.names or ()},
        }

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        if "meters.seasons" not in arrays:
            return
        self.days = len(arrays["meters.seasons"])
        self.seasons[: self.days] = arrays["meters.seasons"]
        self.shapes[:] = arrays["meters.shapes"]
        self.shares[:], self.first_dark[:] = arrays["meters.shares"], arrays["meters.first_dark"]
        self.first_levels, self._levels = arrays["meters.first_levels"], arrays["meters.levels"]
        self.opening_stored_kwh = float(arrays["meters.opening_stored_kwh"][0])
        changes = new_rows(_LEVEL_CHANGE, len(arrays["meters.changes.day"]))
        for name in _LEVEL_CHANGE.names or ():
            changes[name] = arrays[f"meters.changes.{name}"]
        self.changes = [changes]
        kept = {day: arrays.get(f"meters.priorities.{day}") for day in range(self.days)}
        self.priorities = {day: each for day, each in kept.items() if each is not None}


def served_shares(periods: Rows) -> Floats:
    """By period and rung, the share of its demand that it got: all, where it asked for none."""
    asked, served = periods["asked_kwh"], periods["served_kwh"]
    return np.asarray(np.divide(served, asked, out=np.ones_like(asked), where=asked > 0))


def padded(levels: Floats, buildings: int) -> Floats:
    """A building that was not yet ordered drew nothing."""
    return levels if len(levels) == buildings else np.pad(levels, (0, buildings - len(levels)))
