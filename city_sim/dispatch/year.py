"""A year of hourly demand and availability, and the resources that may serve it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.tables import Floats, Ints
from city_sim.core.units import MW_PER_GW
from city_sim.dispatch.resources import (
    LOST_LOAD_USD_PER_MWH,
    MOST_USD_PER_MWH,
    STANDARD_RESOURCES,
    Resource,
)
from city_sim.files.hourly.request import Note

WEEK_HOURS = 168
MOST_MW = 1e12


@dataclass(frozen=True)
class OutageWeeks:
    """Takes `share` of the named resources' available power, for whole weeks counted from 1."""

    first_week: int
    resources: tuple[str, ...]
    weeks: int = 4
    share: float = 0.5


@dataclass(frozen=True, eq=False)
class Year:
    """Hourly load in MW, and the share of each resource's power available in each hour.

    A resource that `availability` does not name is always available. Hours left over after the
    last whole week belong to that week.
    """

    load_mw: Floats
    availability: Mapping[str, Floats] = field(default_factory=dict)
    resources: tuple[Resource, ...] = tuple(STANDARD_RESOURCES.values())
    lost_load_usd_per_mwh: float = LOST_LOAD_USD_PER_MWH
    notes: tuple[Note, ...] = ()  # on what was read, if it came from files

    def __post_init__(self) -> None:
        load = _frozen(self.load_mw)
        if load.ndim != 1 or len(load) < WEEK_HOURS:
            raise InputError(f"A year needs at least {WEEK_HOURS} hours of load.")
        if not ((load >= 0) & (load <= MOST_MW)).all() or not load.any():
            raise InputError(f"Load must be from 0 to {MOST_MW:g} MW, and above 0 in some hour.")
        shares = {name: _frozen(hourly) for name, hourly in self.availability.items()}
        for name, hourly in shares.items():
            if hourly.shape != load.shape or not ((hourly >= 0) & (hourly <= 1)).all():
                raise InputError(f"{name} needs a share from 0 to 1 for each of {len(load)} hours.")
        if len(set(self.names)) < len(self.resources):
            raise InputError("Two resources have the same name.")
        if not 0 < self.lost_load_usd_per_mwh <= MOST_USD_PER_MWH:
            raise InputError(f"Lost load must cost over $0 and at most ${MOST_USD_PER_MWH:,.0f}.")
        object.__setattr__(self, "load_mw", load)
        object.__setattr__(self, "availability", shares)
        object.__setattr__(self, "resources", tuple(self.resources))

    @property
    def names(self) -> list[str]:
        return [resource.name for resource in self.resources]

    @property
    def weeks(self) -> int:
        return len(self.load_mw) // WEEK_HOURS

    @property
    def week_edges(self) -> Ints:
        """The first hour of each week, and then the number of hours."""
        return np.append(np.arange(self.weeks) * WEEK_HOURS, len(self.load_mw))

    def available(self, name: str) -> Floats:
        hourly = self.availability.get(name)
        return np.ones(len(self.load_mw)) if hourly is None else hourly

    def installed(self, gw: Mapping[str, float]) -> list[tuple[Resource, float]]:
        """Each resource of which the portfolio has any, with its MW."""
        for name, size in gw.items():
            if name not in self.names:
                hint = did_you_mean(name, self.names) or f" There are {', '.join(self.names)}."
                raise InputError(f"There is no resource named {name!r}.{hint}")
            if not 0 <= size * MW_PER_GW <= MOST_MW:
                most = MOST_MW / MW_PER_GW
                raise InputError(f"{name} is {size:g} GW, but must be from 0 to {most:g}.")
        return [(each, gw[each.name] * MW_PER_GW) for each in self.resources if gw.get(each.name)]

    def with_load(self, load_mw: Floats) -> "Year":
        return replace(self, load_mw=load_mw)

    def with_outage(self, outage: OutageWeeks) -> "Year":
        last = min(outage.first_week - 1 + outage.weeks, self.weeks)
        hours = slice(*self.week_edges[[outage.first_week - 1, last]])
        shares = dict(self.availability)
        for name in outage.resources:
            shares[name] = self.available(name).copy()
            shares[name][hours] *= 1 - outage.share
        return replace(self, availability=shares)


def by_day(hourly: Floats) -> Floats:
    """A row of hours for each whole day."""
    return hourly[: len(hourly) - len(hourly) % HOURS_PER_DAY].reshape(-1, HOURS_PER_DAY)


def _frozen(hourly: Floats) -> Floats:
    """A copy that cannot change, since games and caches share years."""
    copy = np.array(hourly, dtype=np.float64)
    copy.flags.writeable = False
    return copy
