"""A household short of money goes cold, or hot, before it misses the rent."""

from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np

from city_sim.agents import answers
from city_sim.agents.decisions import ask_subclasses
from city_sim.agents.kinds import Household
from city_sim.agents.questions import MonthAhead
from city_sim.agents.stories.reasons import OWN_RULE
from city_sim.agents.stories.tracer import HOUSEHOLD
from city_sim.core.calendar import HOURS_PER_DAY, day_of_year, days_in_month
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Rung, Use
from city_sim.core.tables import Floats, Ints
from city_sim.core.words import dollars, percent
from city_sim.economy.households.money.going_without import heating_cut, look_ahead
from city_sim.energy.uses.dwellings import BURNS
from city_sim.energy.uses.end_uses import EndUseDemand
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.power.billing import billed_homes
from city_sim.simulation.rules.rule import step

_MOST_CUT = 0.95  # what is forgone is worked out from what is left


class HeatingCutbacks(BuiltInRule):
    """It decides on the eve of the month, when it holds all that will pay that month's bills."""

    _is_fixed = True
    heating_cut = Column("households", 0.0)
    heating_cutbacks_monthly = Output(
        households=int, power_kwh=float, cooling_kwh=float, fuel_kwh=float, saved_usd=float
    )

    def start(self, _: Any) -> None:
        self.usd_per_kwh = 0.0  # the mean on homes' last bills

    def cut_of(self, month: MonthAhead) -> float:
        """The built-in answer, for one household."""
        return heating_cut(float(month.short_usd), float(month.heating_usd), self.params)

    def _comfort(self) -> Floats:
        """The share of each use that heats or cools."""
        demand = self.grid.demand
        shares = np.zeros(demand.uses)
        if isinstance(demand, EndUseDemand):
            shares[[Use.COOLING, Use.HEATING, Use.HEAT_PUMP]] = 1
        else:
            uses = [use for use in (Use.EVERYDAY, Use.SHIFTED) if use < demand.uses]
            shares[uses] = self.params.share_of_flat_draw
        return shares

    @step(after="set_next_months_draw")
    def cut_back(self, city: Any) -> None:
        """Households that foresee a shortfall turn down next month's heating or cooling."""
        town, draws, comfort = self.town, self.grid.draws, self._comfort()
        is_asked = self.agents.overriders(Household, "cuts_heating")
        tables = (town.households.rows, town.buildings.rows, draws.homes)
        month = (draws.households, draws.fuels, *self._costs_ahead(city, comfort))
        rows, found = look_ahead(*tables, *month, self.params, bool(is_asked))
        cuts, read = found[:, 2], partial(answers.number, least=0, most=_MOST_CUT)

        def ahead(at: int) -> tuple[MonthAhead]:
            return (MonthAhead(*found[at, :2].tolist()),)

        differs = ask_subclasses(self.agents, Household, "cuts_heating", rows, cuts, read, ahead)
        kept, tracer = self.heating_cut.by_row(), self.agents.tracer
        for at in tracer.places(HOUSEHOLD, rows):
            if cuts[at] and not kept[rows[at]]:
                tracer.note(
                    HOUSEHOLD, rows[at], "energy", _story(*ahead(at), cuts[at], differs[at])
                )
        kept[:] = 0
        kept[rows] = cuts
        draws.households[rows] *= 1 - cuts[:, None] * comfort
        draws.heating_use[rows] *= 1 - cuts[:, None]
        if len(draws.fuels):
            draws.fuels[rows, 0] *= 1 - cuts

    def _costs_ahead(self, city: Any, comfort: Floats) -> tuple[Floats, Floats]:
        """Next month's, in usual weather and at this month's prices, as `look_ahead` takes them."""
        demand, first = self.grid.demand, self.town.today + timedelta(1)
        start = day_of_year(first) * HOURS_PER_DAY
        hours = demand.usual_hours(first.year)[start:, Rung.HOMES]
        days = hours[: days_in_month(first) * HOURS_PER_DAY].mean(axis=0) * days_in_month(first)
        usd = days * self.town.params["seasonal_demand"][first.month - 1] * self.usd_per_kwh
        fuel = np.zeros((len(BURNS), 2))
        if isinstance(demand, EndUseDemand):
            fuel_usd = city.rules["EndUses"].fuel_prices_usd()[BURNS, 1]
            fuel = np.outer(fuel_usd, days[[Use.HEATING, Use.WATER_HEATING]])
        return np.array([usd, usd * comfort, np.full(len(usd), self.usd_per_kwh)]), fuel

    @step(before="households_spend")
    def count_what_was_forgone(self, city: Any) -> None:
        """Counts the power and fuel that those who cut back would have got."""
        homes, cuts = billed_homes(self.grid), self.heating_cut.by_row()
        assert homes.usd_per_kwh is not None
        if (is_billed := ~np.isnan(homes.usd_per_kwh)).any():
            self.usd_per_kwh = float(homes.usd_per_kwh[is_billed].mean())
        places = np.flatnonzero(cuts[homes.rows])
        rows, sites = homes.rows[places], homes.buildings[places]
        shares = cuts[rows, None] * self._comfort()
        draws = self.grid.draws.households[rows] * shares / (1 - shares)
        when = np.zeros(homes.service.hours, np.int64), 1
        power_kwh, by_use = homes.service.kwh_by_period(draws, np.arange(len(rows)), sites, *when)
        fuel_kwh, fuel_usd = self._fuel_forgone(city, rows, sites, cuts[rows])
        forgone = self.town.households.rows["forgone_kwh"]
        forgone[:] = 0
        forgone[rows] = power_kwh[:, 0] + fuel_kwh
        power_usd = power_kwh[:, 0] @ np.nan_to_num(homes.usd_per_kwh[places], nan=self.usd_per_kwh)
        has_uses = isinstance(self.grid.demand, EndUseDemand)
        self.heating_cutbacks_monthly.add(
            households=np.count_nonzero(forgone[rows]),
            power_kwh=power_kwh.sum(),
            cooling_kwh=by_use[:, Use.COOLING].sum() if has_uses else np.nan,
            fuel_kwh=fuel_kwh.sum(),
            saved_usd=round(float(power_usd) + fuel_usd, 2),
        )

    def _fuel_forgone(
        self, city: Any, rows: Ints, sites: Ints, cuts: Floats
    ) -> tuple[Floats, float]:
        """Each one's kWh, and what they would all have cost."""
        demand, buildings = self.grid.demand, self.town.buildings.rows
        if not isinstance(demand, EndUseDemand):
            return np.zeros(len(rows)), 0.0
        burned = self.grid.draws.fuels[rows, 0] * demand.fuel_days()[:, 0].sum()
        kwh = burned * buildings["power_share"][sites] * cuts / (1 - cuts)
        usd = city.rules["EndUses"].fuel_prices_usd()[BURNS[buildings["heating"][sites]], 0]
        return kwh, float(kwh @ usd)


def _story(month: MonthAhead, cut: float, is_own_rule: bool) -> str:
    gap = dollars(abs(month.short_usd) * CENTS_PER_USD)
    outlook = f"be {gap} short of" if month.short_usd > 0 else f"have {gap} more than"
    return (
        f"It expected to {outlook} next month's rent, basics and a little in hand. It turned down "
        "its heating or cooling, "
        f"which would have cost {dollars(month.heating_usd * CENTS_PER_USD)}, by {percent(cut, 0)}"
        f"{f': {OWN_RULE}' if is_own_rule else ''}."
    )
