"""What a company shows of its row, and its acts. `kinds.Company` adds its people and decisions."""

from datetime import date
from functools import partial

import numpy as np

from city_sim.agents.acts import jobs
from city_sim.agents.acts.of_rules import through_rule
from city_sim.agents.base import Followable, TableAgent, usd
from city_sim.agents.stories.tracer import COMPANY
from city_sim.core.hideable import Hideable
from city_sim.core.names import Rung, Sector, label
from city_sim.core.tables import Ints, Record
from city_sim.economy.markets.prices import quoted_prices_usd
from city_sim.state.layouts import Obstacle
from city_sim.state.town import Town


class CompanyView(Followable):
    _table_name = "companies"
    _subject = COMPANY

    @classmethod
    def _current_rows(cls, town: Town) -> Ints:
        return np.flatnonzero(town.companies.rows["open"])

    @property
    def _record(self) -> Record:
        record = super()._record
        if not record["open"]:
            raise ReferenceError(f"{self!r} has closed")
        return record

    @property
    def _premises(self) -> Record:
        return self._town.buildings.rows[self._record.building]

    @property
    def sector(self) -> str:
        """Its sector's letter."""
        return Sector(self._record.sector).name

    @property
    def is_civic(self) -> bool:
        """A department runs on the treasury, has no owner, and takes no decisions."""
        return bool(self._record.civic)

    @property
    def opened(self) -> date:
        return date.fromordinal(self._record.opened_on)

    @property
    def jobs(self) -> int:
        return int(self._record.staff)

    @property
    def seats(self) -> int:
        return int(self._premises.seats)

    @property
    def cash_usd(self) -> float:
        return usd(self._record.account.cents)

    @property
    def openings(self) -> int:
        return int(self._record.openings)

    @property
    def rent_usd(self) -> float:
        """What its lease costs a month, whether or not it pays."""
        return usd(self._record.rent_cents)

    @Hideable
    def price_usd(self) -> float:
        """What it charges for a unit, or a hotel for a night, before sales tax."""
        self._check_is_here()
        return float(quoted_prices_usd(self._town, np.array([self._row]))[0])

    @property
    def revenue_usd(self) -> float:
        """Of the last month settled."""
        return usd(self._record.accounts.revenue_cents)

    @property
    def profit_usd(self) -> float:
        """Of the last month settled: after costs, paid or missed, and before the owner's draw."""
        return usd(self._record.accounts.profit_cents)

    @Hideable
    def missed_usd(self) -> float:
        """The wages and bills that it could not pay in the last month settled."""
        return usd(self._record.accounts.missed_cents)

    @property
    def power_kwh(self) -> float:
        """What it was billed for in the last month settled."""
        return float(self._record.accounts.power_kwh)

    @property
    def draw_kwh_day(self) -> float:
        """What its building asks of the grid today."""
        grid, building = self._registry.grid, int(self._record.building)
        return grid.asked_today_kwh(building, grid.draws.whole[building])

    @property
    def district(self) -> str:
        return self._town.setup.streets.district_name(int(self._record.district))

    @property
    def productivity(self) -> float:
        """Output per worker against an ordinary company of its trade."""
        return float(self._record.productivity)

    @property
    def rung(self) -> str:
        return label(Rung(self._premises.rung))

    @property
    def power_share(self) -> float:
        """The share of its draw that it got on the last day simulated."""
        return float(self._registry.grid.power_shares(self._premises))

    @property
    def obstacle(self) -> str | None:
        """If it was hard to reach last month, why: no_road, traffic, parking or no_bus."""
        return label(Obstacle(self._record.obstacle)) if self._record.obstacle else None

    def hire(self, person: TableAgent, wage_usd: float | None = None) -> bool | None:
        """Offers a job, at its usual wage unless given, and returns whether it was taken.

        In the middle of a day the offer waits until its end, and this returns None.
        """
        plan = partial(jobs.hire, self, person, wage_usd, partial(self._puts_offer, person))
        return self._registry.turn.perform(f"The hire of {person!r} by {self!r}", plan)

    def _puts_offer(self, person: TableAgent, wage_cents: int) -> bool:
        raise NotImplementedError

    def lay_off(self, person: TableAgent) -> None:
        """Pays off one of its staff, and hires nobody until it next plans."""
        plan = partial(jobs.lay_off, self, person)
        self._registry.turn.perform(f"The layoff of {person!r} by {self!r}", plan)

    def buy(self, technology: str) -> None:
        """Buys "rooftop_solar" or a "backup_generator", whatever its payback."""
        through_rule(self, "CompanyPurchases", "buy", technology, "purchase")

    def set_price(self, usd: float | None) -> None:
        """Charges this for the whole of the open month, and until set again. None hands it back."""
        through_rule(self, "CompanyPrices", "set_price", usd, "new price")

    def close(self) -> None:
        """Pays its staff and the month's bills so far, and gives the rest back to its backers."""
        self._registry.turn.perform(f"The closure of {self!r}", partial(jobs.close, self))
