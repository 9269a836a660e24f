"""Under time-of-use rates, customers put off some of their use to the day's cheaper hours."""

from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np

from city_sim.agents import answers
from city_sim.agents.decisions import ask_subclasses
from city_sim.agents.kinds import Company, Household
from city_sim.agents.stories.reasons import OWN_RULE
from city_sim.agents.stories.tracer import COMPANY, HOUSEHOLD
from city_sim.core.names import LADDER, Rung, Use, label
from city_sim.core.tables import NO_ROW, Floats, Ints
from city_sim.core.words import percent
from city_sim.energy.uses.shifting import SHIFTED_FROM, cheapness, price_ratios, prices_by_hour
from city_sim.scenario.tariffs.in_force import tariff_on
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.power.using_less.customers import companies_by_class
from city_sim.simulation.rules.rule import step


class TimeOfUseShifting(BuiltInRule):
    """Each day keeps its kWh. A new tariff's hours hold at once, and its ratio from the 1st."""

    _is_fixed = True
    _working = (*BuiltInRule._working, "_prices")
    shifting_elasticity: dict[str, float]
    most_shifted: float

    shifted_share = Column("households", 0.0)
    site_shifted_share = Column("companies", 0.0)
    load_shifting_monthly = Output(customers=str, price_ratio=float, mean_shifted_share=float)

    def share_of(self, price_ratio: float, customers: str) -> float:
        """The built-in answer, for one customer of this class."""
        left = max(1.0, price_ratio) ** -self.shifting_elasticity[customers]
        return float(min(self.most_shifted, 1 - left))

    def _prices_on(self, day: date) -> Floats:
        """Each class's, by the hour."""
        tariffs = (tariff_on(self.town.setup, label(rung), day).tariff for rung in LADDER)
        return np.array([prices_by_hour(tariff) for tariff in tariffs])

    def start(self, _: Any) -> None:
        self.shifting: list[list[Any]] = []  # this month's rows of its table
        self._shift(self.town.today, self._prices_on(date.min))
        self.grid.add_up_next_months_draw()

    @step(before="run_the_grid")
    def find_cheap_hours(self, _: Any) -> None:
        """What is shifted takes the cheaper hours of today's tariffs."""
        demand, events = self.grid.demand, self.town.setup.events_on(self.town.today)
        if "_prices" in vars(self) and not any(event.kind == "tariff" for event in events):
            return
        self._prices = self._prices_on(self.town.today)
        wanted = cheapness(self._prices) if (price_ratios(self._prices) > 1).any() else None
        if wanted is not None or demand.cheapness is not None:
            demand.set_cheapness(wanted)

    @step(after="set_next_months_draw")
    def shift_use(self, _: Any) -> None:
        """Households and companies decide how much of next month's use will wait."""
        for name, ratio, share in self.shifting:
            self.load_shifting_monthly.add(
                customers=name, price_ratio=ratio or np.nan, mean_shifted_share=share
            )
        self._shift(self.town.today + timedelta(1), self._prices)

    def _shift(self, month: date, prices: Floats) -> None:
        ratios = price_ratios(prices)[:, month.month - 1]
        had_shifted, self.shifting = bool(self.shifting), []
        if not had_shifted and (ratios == 1).all():
            return
        draws = self.grid.draws
        rows = np.flatnonzero(draws.homes != NO_ROW)
        classes = {"homes": (rows, draws.homes[rows]), **companies_by_class(self.town)}
        for name, (rows, sites) in classes.items():
            rung = Rung[name.upper()]
            # A building has one set of hours, so homes over a shop cannot follow their own tariff.
            rows, sites = rows[draws.rungs[sites] == rung], sites[draws.rungs[sites] == rung]
            shares = self._decide(name, rows, float(ratios[rung]))
            table, at = (draws.households, rows) if name == "homes" else (draws.own, sites)
            source = SHIFTED_FROM[rung] if draws.demand.follows_households else Use.EVERYDAY
            table[at, Use.SHIFTED] = moved = table[at, source] * shares
            table[at, source] -= moved

    def _decide(self, name: str, rows: Ints, ratio: float) -> Floats:
        is_home, tracer = name == "homes", self.agents.tracer
        kind, subject = (Household, HOUSEHOLD) if is_home else (Company, COMPANY)
        column = self.shifted_share if is_home else self.site_shifted_share
        shares, differs = np.full(len(rows), self.share_of(ratio, name)), np.zeros(len(rows), bool)
        if ratio > 1 and len(rows):
            read = partial(answers.number, least=0, most=1)
            differs = ask_subclasses(
                self.agents, kind, "shifts_power", rows, shares, read, lambda _: (ratio,)
            )
            # Stored state has no infinity, so a ratio to a free hour is kept as 0.
            self.shifting.append([name, ratio if np.isfinite(ratio) else 0.0, float(shares.mean())])
        kept = column.by_row()
        for at in tracer.places(subject, rows):
            if shares[at] != kept[rows[at]]:
                tracer.note(subject, rows[at], "energy", _story(ratio, shares[at], differs[at]))
        kept[rows] = shares
        return shares


def _story(ratio: float, share: float, is_own_rule: bool) -> str:
    if ratio == 1:
        return "Power would cost the same all day, so it went back to its usual hours."
    dear = f"cost {ratio:.2f} times as much in the day's dearest hours as in its cheapest"
    return (
        f"Power would {dear if np.isfinite(ratio) else 'be free in some hours'}. Of the use that "
        f"can wait, it moved {percent(share)} to cheaper hours"
        f"{f': {OWN_RULE}' if is_own_rule else ''}."
    )
