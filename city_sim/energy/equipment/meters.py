"""The meters of customers with equipment, read at a month's close."""

from dataclasses import dataclass

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.names import RUNG_COUNT
from city_sim.core.tables import NO_ROW, Floats, Ints, Record
from city_sim.energy.equipment.hours import Flow, simulate_hours
from city_sim.energy.equipment.sites import Month
from city_sim.energy.metering.customers import Customers
from city_sim.energy.metering.service import Service
from city_sim.energy.tariffs.load import KnownHours

_SITES_AT_ONCE = 64


class SiteMeters:
    """No site's hours are kept. Where a bill needs them, its month is simulated again."""

    def __init__(self, month: Month, service: Service, terms: Record) -> None:
        self.month, self._service, self._terms = month, service, terms
        self.saved_kwh: Floats = np.asarray(
            np.bincount(month.sites["rung"], month.flows[:, Flow.SAVED], RUNG_COUNT), np.float64
        )

    def among(self, rows: Ints, are_households: bool) -> tuple[Ints, Ints]:
        """Of customers with these rows, which have a site, and each one's site."""
        sites = self.month.sites
        mine = np.flatnonzero((sites["household"] != NO_ROW) == are_households)
        theirs = sites["household" if are_households else "building"][mine]
        places = np.full(max(rows.max(initial=0), theirs.max(initial=0)) + 1, NO_ROW)
        places[rows] = np.arange(len(rows))
        is_there = places[theirs] != NO_ROW
        return places[theirs[is_there]], mine[is_there]

    def take_off(self, kwh: Floats, rows: Ints, are_households: bool) -> None:
        """Turns what these customers' loads would have got into what was delivered to them."""
        places, sites = self.among(rows, are_households)
        kwh[places] = np.maximum(0, kwh[places] - self.month.flows[sites, Flow.SAVED])

    def hours_kwh(self, sites: Ints) -> Floats:
        """A row of hours for each of a few sites. One below 0 is an export."""
        month, service = self.month, self._service
        buildings = month.sites["building"][sites]
        levels = np.repeat(service.levels[buildings, None], service.hours // HOURS_PER_DAY, axis=1)
        slots = service.slots[buildings]
        levels[slots != NO_ROW] = service.day_levels[slots[slots != NO_ROW]]
        served = service.served[service.patterns[buildings]] * month.is_live
        who = month.sites.take(sites), month.draws[sites], levels, np.arange(len(sites)), served
        scratch = month.opening_kwh[sites], np.zeros((len(sites), len(Flow)))
        when = service.loads, month.sun, month.plan
        hours: Floats = simulate_hours(*who, *when, *scratch, self._terms)[2]
        return hours


@dataclass(frozen=True)
class NetMeters:
    """A class of customers as a tariff sees them, with exports below 0."""

    customers: Customers
    meters: SiteMeters
    places: Ints  # of those with a site
    sites: Ints

    def __len__(self) -> int:
        return len(self.customers)

    @property
    def exported_kwh(self) -> Floats:
        kwh = np.zeros(len(self))
        kwh[self.places] = self.meters.month.flows[self.sites, Flow.EXPORTED]
        return kwh

    @property
    def exporters(self) -> Ints:
        return np.asarray(self.places[self.meters.month.flows[self.sites, Flow.EXPORTED] > 0])

    @property
    def kwh(self) -> Floats:
        return self.customers.kwh - self.exported_kwh

    def kwh_by_period(self, period_of_hour: Ints, periods: int) -> Floats:
        found = self.customers.kwh_by_period(period_of_hour, periods)
        return self._with_sites(found, "kwh_by_period", period_of_hour)

    def peak_kw_by_period(self, period_of_hour: Ints, periods: int) -> Floats:
        found = self.customers.peak_kw_by_period(period_of_hour, periods)
        return self._with_sites(found, "peak_kw_by_period", period_of_hour)

    def hours_kwh(self, indices: Ints) -> Floats:
        sites = np.full(len(self), NO_ROW)
        sites[self.places] = self.sites
        has_site = sites[indices] != NO_ROW
        hours = np.empty((len(indices), len(self.meters.month.sun)))
        hours[has_site] = self.meters.hours_kwh(sites[indices[has_site]])
        hours[~has_site] = self.customers.hours_kwh(indices[~has_site])
        return hours

    def _with_sites(self, found: Floats, reading: str, period_of_hour: Ints) -> Floats:
        for first in range(0, len(self.sites), _SITES_AT_ONCE):
            some = slice(first, first + _SITES_AT_ONCE)
            hours = KnownHours(self.meters.hours_kwh(self.sites[some]))
            found[self.places[some]] = getattr(hours, reading)(period_of_hour, found.shape[1])
        return found
