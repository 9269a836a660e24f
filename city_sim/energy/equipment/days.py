"""A day of all sites. What they ask of the grid and what it serves depend on each other."""

from collections.abc import Callable

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.names import RUNG_COUNT, Rung
from city_sim.core.tables import NO_ROW, Floats, Ints, Record, Rows
from city_sim.energy.equipment.hours import Flow, simulate_hours
from city_sim.energy.equipment.lit_day import plain_roofs, simulate_lit_day, write_periods
from city_sim.energy.equipment.sites import Month, kinds_of
from city_sim.energy.grid.ladder import NOTHING_BEHIND
from city_sim.energy.grid.survey import Survey
from city_sim.energy.metering.log import served_shares
from city_sim.state.town import Town

# Serves a day's rows of `GRID_DAY`, given the ladder's `behind`, and changes nothing else.
TryServing = Callable[[Rows, Floats], None]
_DARKNESS = ("dark_days", "all_dark_days", "dark_hours", "unlit_days", "last_dark_on")
_ROUNDING = 1e-9


class Days:
    """A period is what the ladder serves at once: an hour, or in a daily town the whole day."""

    def __init__(self, town: Town, month: Month, terms: Record) -> None:
        self._town, self._month, self._terms = town, month, terms
        plain, batteries = np.searchsorted(kinds_of(month.sites), [1, 2])
        self._plain, self._batteries = slice(0, plain), slice(plain, batteries)
        self._survey: Survey | None = None
        self._levels: Floats = np.zeros((0, 1))
        self._roofs: tuple[Floats, Floats, Ints]
        self.own_kw: Floats = np.zeros(HOURS_PER_DAY)  # what came off today's demand
        # Of a day on which some went short:
        self.flows: Floats | None = None
        self.shares: Floats = np.zeros(0)  # of its load that each site had
        self._darkness: dict[str, Rows] = {}

    def run(
        self,
        day: int,
        survey: Survey,
        loads: Floats,
        left: Floats | None,
        periods: Rows,
        trial: TryServing,
    ) -> Floats:
        """Tells the blank `periods` what equipment does, and returns the ladder's `behind`."""
        month, hours = self._month, slice(day * HOURS_PER_DAY, (day + 1) * HOURS_PER_DAY)
        if survey is not self._survey:
            self._survey, self._levels = survey, survey.levels[month.sites["building"], None]
            plain = self._plain
            self._roofs = plain_roofs(
                month.sites[plain], month.draws[plain], self._levels[plain, 0]
            )
        self.flows = None
        if left is not None:
            month.is_live[hours] = left > 0
        if (left is None or left.all()) and self._run_lit(hours, loads, periods, trial):
            return NOTHING_BEHIND
        return self._run_short(day, hours, loads, periods, trial)

    def _run_lit(self, hours: slice, loads: Floats, periods: Rows, trial: TryServing) -> bool:
        """Unless somebody would then go short."""
        month = self._month
        stored_kwh, flows = month.stored_kwh.copy(), month.flows.copy()
        batteries = month.sites[self._batteries], month.draws, self._levels
        when = loads, month.sun[hours], month.plan[hours]
        by_rung = simulate_lit_day(*self._roofs, *batteries, *when, stored_kwh, flows, self._terms)
        if self._try(by_rung, periods, NOTHING_BEHIND, trial)["short"].any():
            return False
        month.stored_kwh, month.flows = stored_kwh, flows
        return True

    def _try(self, by_rung: Floats, periods: Rows, behind: Floats, trial: TryServing) -> Rows:
        self.own_kw = by_rung[0].sum(axis=1)
        write_periods(by_rung, periods)
        trial(tried := periods.take(np.arange(len(periods))), behind)  # quicker than copy()
        return tried

    def _run_short(
        self, day: int, hours: slice, loads: Floats, periods: Rows, trial: TryServing
    ) -> Floats:
        """A battery's hour depends only on earlier ones, so each try settles at least one more."""
        month, survey, buildings = self._month, self._survey, self._town.buildings.rows
        assert survey is not None
        sites, is_live = self._todays_sites(), month.is_live[hours]
        rungs, places = sites["rung"], np.full(len(buildings), NO_ROW)
        places[survey.homes["building"]] = np.arange(len(survey.homes))
        places, on_rung = places[sites["building"]], np.equal.outer(rungs, np.arange(RUNG_COUNT))
        who = sites, month.draws, self._levels, np.arange(len(sites))
        when = loads, month.sun[hours], month.plan[hours]
        served, settled = np.tile(is_live, (len(sites), 1)), False
        while True:
            stored_kwh, flows = month.stored_kwh.copy(), np.zeros_like(month.flows)
            found = simulate_hours(*who, served, *when, stored_kwh, flows, self._terms)
            if settled:
                break
            asks = found[:2] * is_live
            behind = _along_the_queue(asks, places, len(survey.homes), len(periods))
            by_rung = np.ascontiguousarray(np.einsum("ksh,sr->khr", asks, on_rung))
            tried = self._try(by_rung, periods, behind, trial)
            before, served = served, _served(tried, rungs, places) * is_live
            settled = len(periods) == 1 or np.array_equal(before, served)
        month.stored_kwh, self.flows = stored_kwh, flows
        month.flows += flows
        not_asked_kwh = (asks[0] * (1 - served)).sum(axis=1)
        month.spared_kwh[day] = (flows[:, Flow.RIDDEN] - not_asked_kwh) @ on_rung
        load_kwh = (month.draws * loads.sum(axis=0)[rungs]).sum(axis=1) * self._levels[:, 0]
        self.shares = 1 - flows[:, Flow.LACKED] / np.where(load_kwh > 0, load_kwh, np.inf)
        self.shares[self.shares < _ROUNDING] = 0
        month.unlit_days += 1 - self.shares
        rows = sites["building"][self._batteries]
        self._darkness = {name: buildings[name][rows] for name in _DARKNESS}
        return behind

    def _todays_sites(self) -> Rows:
        """Nobody starts the generator of a company that has closed."""
        sites, companies = self._month.sites.copy(), self._month.companies
        backed = np.flatnonzero(sites["generator_kw"])
        sites["generator_kw"][backed] *= self._town.companies.rows["open"][companies[backed]]
        return sites

    def keep_homes_lit(self) -> None:
        """Takes back the darkness that the ladder has just marked, as far as batteries lasted.

        A building of several homes goes by their mean.
        """
        if self.flows is None:
            return
        buildings, sites = self._town.buildings.rows, self._month.sites[self._batteries]
        rows, first, of = np.unique(sites["building"], return_index=True, return_inverse=True)
        # Empty homes count only where nobody lives.
        weights = np.where(sites["household"] == NO_ROW, _ROUNDING**2, 1)
        dark_hours, share = (
            np.bincount(of, each[self._batteries] * weights) / np.bincount(of, weights)
            for each in (self.flows[:, Flow.DARK_HOURS], self.shares)
        )
        hours = np.ceil(dark_hours - _ROUNDING).astype(np.int32)
        before = {name: each[first] for name, each in self._darkness.items()}
        was_cut_off = buildings["dark_days"][rows] > before["dark_days"]
        lit, dark = was_cut_off & (hours == 0), was_cut_off & (hours > 0)
        for name, each in before.items():
            buildings[name][rows[lit]] = each[lit]
        buildings["dark_hours"][rows[dark]] = (before["dark_hours"] + hours)[dark]
        buildings["unlit_days"][rows[dark]] = (before["unlit_days"] + 1 - share)[dark]


def _by_period(kwh: Floats, periods: int) -> Floats:
    """Hours, along the second axis, as each period's daily rate."""
    return kwh * HOURS_PER_DAY if periods > 1 else kwh.sum(axis=1, keepdims=True)


def _along_the_queue(asks: Floats, places: Ints, homes: int, periods: int) -> Floats:
    queued, running = places != NO_ROW, np.zeros((homes, periods, 2))
    np.add.at(running, places[queued], _by_period(asks.transpose(1, 2, 0)[queued], periods))
    return np.ascontiguousarray(running.cumsum(axis=0).transpose(1, 0, 2))


def _served(tried: Rows, rungs: Ints, places: Ints) -> Floats:
    """By site and period, the share that it got of what it asked for."""
    is_lit = places[:, None] < tried["homes_lit"]
    return np.where((rungs == Rung.HOMES)[:, None], is_lit, served_shares(tried).T[rungs])
