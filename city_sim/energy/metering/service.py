"""A month's service to each building: the share of its draw that it got in each hour."""

import numpy as np
from numpy.typing import NDArray

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.kernel import kernel
from city_sim.core.names import RUNG_COUNT, Rung
from city_sim.core.tables import NO_ROW, Floats, Ints, Rows
from city_sim.energy.grid.order import by_priority
from city_sim.energy.metering.log import LIT_WHOLE, MeterLog, padded
from city_sim.state.buildings import oldest_first
from city_sim.state.town import Town


class Service:
    """Buildings that were lit in the same hours share a pattern, so none needs hours of its own.

    A load is draws (by use) x `loads` (by hour and use) x `served` (by hour) x level (by day).
    """

    def __init__(self, town: Town, log: MeterLog, rungs: NDArray[np.int8]) -> None:
        self.hours = log.days * HOURS_PER_DAY
        self.loads = log.loads()
        # The first patterns are the rungs' own. Plants draw nothing, so any will do for them.
        own = np.where(rungs == Rung.NONE, Rung.CIVIC.value, rungs)
        self.patterns: Rows = own.astype(np.int16)
        self.pattern_rungs: Ints = np.arange(RUNG_COUNT)
        self.served: Floats = np.ascontiguousarray(log.shares[: self.hours].T)
        for rung in LIT_WHOLE:
            self._add_dark_patterns(town, rung, rungs, log)
        self.levels = padded(log.first_levels, len(rungs))
        # Only a building whose level changed has a row of days.
        changed = np.zeros(len(rungs), np.bool_)
        for changes in log.changes:
            changed[changes["building"]] = True
        rows = np.flatnonzero(changed)
        self.slots = np.full(len(rungs), NO_ROW, np.int32)
        self.slots[rows] = np.arange(len(rows))
        self.day_levels: Floats = np.full((len(rows), log.days), np.nan)
        self.day_levels[:, 0] = self.levels[rows]
        if len(rows):
            for changes in log.changes:
                self.day_levels[self.slots[changes["building"]], changes["day"]] = changes["level"]
            _carry_forward(self.day_levels)

    def _add_dark_patterns(
        self, town: Town, rung: Rung, rungs: NDArray[np.int8], log: MeterLog
    ) -> None:
        """In each hour one building was dark with all behind it, so its places give the pattern."""
        first_dark = log.first_dark[: self.hours, rung]
        if (first_dark == NO_ROW).all():
            return
        rows = oldest_first(town, np.flatnonzero(rungs == rung))
        groups: Ints | None = None
        queues = []
        for priorities, hours in log.orders(first_dark != NO_ROW):
            places = np.zeros(len(rungs), np.int32)
            places[by_priority(rows, priorities)] = np.arange(len(rows))
            queues.append((hours, places[rows], places[first_dark[hours]]))
            passed = np.searchsorted(np.unique(queues[-1][2]), queues[-1][1], side="right")
            if groups is not None:
                passed = np.unique(groups * (self.hours + 1) + passed, return_inverse=True)[1]
            groups = passed
        assert groups is not None
        one_of_each = np.zeros(groups.max() + 1, np.int64)
        one_of_each[groups] = np.arange(len(rows))
        lit = np.ones((len(one_of_each), self.hours), np.bool_)
        for hours, places, dark_from in queues:
            lit[:, hours] = places[one_of_each, None] < dark_from
        went_dark = ~lit.all(axis=1)
        patterns = np.where(went_dark, len(self.served) + np.cumsum(went_dark) - 1, rung)
        if patterns.max() > np.iinfo(self.patterns.dtype).max:
            self.patterns = self.patterns.astype(np.int32)
        self.patterns[rows] = patterns[groups]
        self.served = np.vstack([self.served, lit[went_dark]])
        self.pattern_rungs = np.append(self.pattern_rungs, np.full(went_dark.sum(), rung))

    def kwh_by_period(
        self, draws: Floats, rows: Ints, buildings: Ints, period_of_hour: Ints, periods: int
    ) -> tuple[Floats, Floats]:
        """What these rows of `draws` got in these buildings, and their sum by rung and use."""
        table = _by_day(self.loads, self.served, self.pattern_rungs, period_of_hour, periods)
        where = (self.patterns, self.pattern_rungs, self.levels, self.slots, self.day_levels)
        return _weigh(draws, rows, buildings, *where, table, table.sum(axis=1))

    def peak_kw_by_period(
        self, draws: Floats, rows: Ints, buildings: Ints, period_of_hour: Ints, periods: int
    ) -> Floats:
        """The highest hour of each period. With a period for each hour, that is every hour."""
        where = (self.patterns, self.pattern_rungs, self.levels, self.slots, self.day_levels)
        by_use = self.loads.transpose(1, 2, 0).copy()  # each use's hours side by side: quicker
        when = (by_use, self.served, period_of_hour, periods)
        return _peaks(draws, rows, buildings, *where, *when)


@kernel
def _carry_forward(day_levels: Floats) -> None:
    for slot in range(len(day_levels)):
        for day in range(1, day_levels.shape[1]):
            if np.isnan(day_levels[slot, day]):
                day_levels[slot, day] = day_levels[slot, day - 1]


@kernel
def _by_day(
    loads: Floats, served: Floats, pattern_rungs: Ints, period_of_hour: Ints, periods: int
) -> Floats:
    """What a draw of one kWh a day got, by pattern, day, period and use."""
    table = np.zeros((len(served), len(loads) // HOURS_PER_DAY, periods, loads.shape[2]))
    for pattern in range(len(served)):
        for hour in range(len(loads)):
            for use in range(loads.shape[2] * (period_of_hour[hour] >= 0)):
                got = loads[hour, pattern_rungs[pattern], use] * served[pattern, hour]
                table[pattern, hour // HOURS_PER_DAY, period_of_hour[hour], use] += got
    return table


@kernel
def _weigh(
    draws: Floats,
    rows: Ints,
    buildings: Ints,
    patterns: Rows,
    pattern_rungs: Ints,
    levels: Floats,
    slots: Rows,
    day_levels: Floats,
    by_day: Floats,
    by_month: Floats,
) -> tuple[Floats, Floats]:
    _, days, periods, uses = by_day.shape
    kwh, by_use = np.zeros((len(rows), periods)), np.zeros((RUNG_COUNT, uses))
    for index in range(len(rows)):
        building = buildings[index]
        pattern, slot = patterns[building], slots[building]
        for period in range(periods):
            for use in range(uses):
                got = 0.0
                if draws[rows[index], use] == 0.0:  # most are, and a house has none of its own
                    continue
                if slot == NO_ROW:
                    got = levels[building] * by_month[pattern, period, use]
                else:
                    for day in range(days):
                        got += day_levels[slot, day] * by_day[pattern, day, period, use]
                got *= draws[rows[index], use]
                kwh[index, period] += got
                by_use[pattern_rungs[pattern], use] += got
    return kwh, by_use


@kernel
def _peaks(
    draws: Floats,
    rows: Ints,
    buildings: Ints,
    patterns: Rows,
    pattern_rungs: Ints,
    levels: Floats,
    slots: Rows,
    day_levels: Floats,
    by_use: Floats,
    served: Floats,
    period_of_hour: Ints,
    periods: int,
) -> Floats:
    _, uses, hours = by_use.shape
    peaks, asked = np.zeros((len(rows), periods)), np.empty(hours)
    for index in range(len(rows)):
        row, building = rows[index], buildings[index]
        pattern, slot = patterns[building], slots[building]
        asked[:] = 0.0
        for use in range(uses):
            draw, load = draws[row, use], by_use[pattern_rungs[pattern], use]
            for hour in range(hours * (draw != 0.0)):
                asked[hour] += draw * load[hour]
        for hour in range(hours):
            period, kw = period_of_hour[hour], asked[hour]
            if period < 0:
                continue
            level = levels[building] if slot == NO_ROW else day_levels[slot, hour // HOURS_PER_DAY]
            peaks[index, period] = max(peaks[index, period], kw * level * served[pattern, hour])
    return peaks
