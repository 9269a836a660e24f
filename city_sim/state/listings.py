"""Look-ups into a scenario's buildings and events, so that each event need not scan them all."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Generic, TypeVar

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.names import SECTOR_LETTERS
from city_sim.core.tables import Floats
from city_sim.scenario.keys.events import (
    MOST_FUEL_SCALE,
    Blackout,
    DemandShock,
    Disaster,
    ExtremeWeather,
    FuelPrice,
    LargeLoad,
    OutsideDemand,
    OutsideFunding,
)
from city_sim.scenario.setup import Setup

_Event = TypeVar("_Event", bound=DemandShock | Disaster | FuelPrice | Blackout)


class _Spans(Generic[_Event]):
    """Events that last, found by their days."""

    def __init__(self, events: Sequence[_Event]) -> None:
        self.events = events
        self._begin = np.array([event.on.toordinal() for event in events], np.int64)
        self._end = np.array([event.ends.toordinal() for event in events], np.int64)

    def find(self, begun_by: int, lasting_on: int) -> list[_Event]:
        if not self.events:
            return []
        found = np.flatnonzero((self._begin <= begun_by) & (self._end > lasting_on))
        return [self.events[place] for place in found.tolist()]


def mean_scale(events: Sequence[OutsideDemand | OutsideFunding], today: date) -> float:
    """Over the month's days so far. Events that overlap multiply."""
    if not events:
        return 1.0
    days = [today - timedelta(back) for back in range(today.day)]
    scales = [[each.scale if each.on <= day < each.ends else 1 for each in events] for day in days]
    return float(np.prod(scales, axis=1).mean())


class Listings:
    """An entry is a place in `Setup.listed_buildings`, which is what a building's row records."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.entry_of_event: dict[int, int] = {}
        self.entries_named: dict[str, list[int]] = defaultdict(list)
        for entry, ((section, index, *_), building) in enumerate(setup.listed_buildings()):
            self.entries_named[building.name].append(entry)
            if section == "events":
                self.entry_of_event[int(index)] = entry
        events = setup.events
        shocks: list[DemandShock | Disaster]
        shocks = [each for each in events if isinstance(each, DemandShock | Disaster)]
        fuel_prices = [each for each in events if isinstance(each, FuelPrice)]
        blackouts = [each for each in events if isinstance(each, Blackout)]
        self._shocks, self._fuel_prices = _Spans(shocks), _Spans(fuel_prices)
        self._blackouts = _Spans(blackouts)
        self._weather = [each for each in events if isinstance(each, ExtremeWeather)]
        self._outside_demand = [each for each in events if isinstance(each, OutsideDemand)]
        loads = (each for each in events if isinstance(each, LargeLoad))
        self.large_loads = sorted(loads, key=lambda event: event.on)

    def extreme_weather(self, begun_by: int) -> list[ExtremeWeather]:
        return [event for event in self._weather if event.on.toordinal() <= begun_by]

    def shocks(self, begun_by: int, lasting_on: int) -> list[DemandShock | Disaster]:
        """In the scenario's order. The two days are ordinals."""
        return self._shocks.find(begun_by, lasting_on)

    def fuel_scales(self, day: int) -> dict[str, float]:
        """For each fuel whose price an event has changed. Events that overlap multiply."""
        scales: dict[str, float] = {}
        for event in self._fuel_prices.find(day, day):
            scales[event.fuel] = min(MOST_FUEL_SCALE, scales.get(event.fuel, 1.0) * event.scale)
        return scales

    def outside_demand_scale(self, sector: int, today: date) -> float:
        """Over the days of the month that is closing."""
        letter = SECTOR_LETTERS[sector]
        return mean_scale([each for each in self._outside_demand if each.sector == letter], today)

    def supply_left(self, day: int) -> Floats | None:
        """The share that blackouts leave in each of a day's hours, or None on a day with none."""
        if not (blackouts := [each for each in self._blackouts.find(day, day) if each.share]):
            return None
        shares = np.ones(HOURS_PER_DAY)
        for event in blackouts:
            hours = np.arange(HOURS_PER_DAY) + (day - event.on.toordinal()) * HOURS_PER_DAY
            shares[(event.start_hour <= hours) & (hours < event.end_hour)] *= 1 - event.share
        return shares
