"""Residents, and the two roles in which they decide: job seeker and founder."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from city_sim.agents.base import TableAgent, usd
from city_sim.core.ledger import to_cents
from city_sim.core.names import Sector, label
from city_sim.core.tables import NO_ROW, Ints
from city_sim.economy import founding, seekers
from city_sim.economy.jobs import draws_benefit
from city_sim.town.layouts import Status
from city_sim.town.residents import age_of
from city_sim.town.town import Town

if TYPE_CHECKING:
    from city_sim.agents.company import Company
    from city_sim.agents.household import Household


@dataclass(frozen=True)
class Offer:
    """A job on offer. The wage is a month's, before tax."""

    company: "Company"
    sector: str
    wage_usd: float


@dataclass(frozen=True)
class Venture:
    """A company that a founder has in mind. The profit is a month's, by the founder's own hopes."""

    sector: str
    seats: int
    staff: int
    hoped_profit_usd: float


class Person(TableAgent):
    """A resident."""

    _table_name = "people"

    @property
    def age(self) -> float:
        return age_of(self._record, self._town.now)

    @property
    def status(self) -> str:
        """child, at_home, seeking, discouraged, employed, owner or retired."""
        return label(Status(self._record.status))

    @property
    def household(self) -> "Household":
        return self._registry.household(self._record.household)

    @property
    def employer(self) -> "Company | None":
        row = self._record.employer
        return None if row == NO_ROW else self._registry.company(row)

    @property
    def wage_usd(self) -> float:
        """The monthly wage of the present job; 0 for an owner or someone out of work."""
        return usd(self._record.wage_cents) if self._record.status == Status.EMPLOYED else 0.0

    @classmethod
    def _with_status(cls, town: Town, status: Status) -> Ints:
        people = town.people.rows
        return np.flatnonzero(people["alive"] & (people["status"] == status))


class JobSeeker(Person):
    """A person while they look for work or weigh an offer."""

    @classmethod
    def _current_rows(cls, town: Town) -> Ints:
        return cls._with_status(town, Status.SEEKING)

    @property
    def days_out_of_work(self) -> int:
        person = self._record
        return 0 if person.employer != NO_ROW else int(self._town.day - person.jobless_since)

    @property
    def draws_benefit(self) -> bool:
        return draws_benefit(self._record, self._town.world)

    def accepts(self, offer: Offer) -> bool:
        """Whether to take a job. Every hire passes through here, poaching included."""
        person, town = self._record, self._town
        household = town.households.rows[person.household]
        wage = to_cents(float(offer.wage_usd))
        return seekers.accepts_offer(person, household, offer.company._record, wage, town.world)


class Founder(Person):
    """A person from sizing up a venture until they give it up or their company closes."""

    @classmethod
    def _current_rows(cls, town: Town) -> Ints:
        return cls._with_status(town, Status.OWNER)

    @property
    def optimism(self) -> float:
        """The productivity that they expect of their own company. An ordinary one has 1."""
        return float(self._record.optimism)

    def founds(self, venture: Venture) -> bool:
        """Whether to go ahead. The yearly cap and January's power may still stop it."""
        profit, sector = to_cents(float(venture.hoped_profit_usd)), int(Sector[venture.sector])
        return founding.founds(self._record, sector, profit, self._town.world)
