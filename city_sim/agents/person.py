"""Residents, and the two roles in which they decide: job seeker and founder."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from city_sim.agents import answers
from city_sim.agents.base import TableAgent, usd
from city_sim.core.ledger import to_cents
from city_sim.core.names import Sector, label
from city_sim.core.tables import NO_ROW, Ints
from city_sim.economy.companies import ventures
from city_sim.economy.labour import seekers
from city_sim.economy.labour.jobs import draws_benefit, is_jobless
from city_sim.state.layouts import Status
from city_sim.state.residents import age_of
from city_sim.state.town import Town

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
    building: int
    district: str
    seats: int
    rent_usd: float
    staff: int
    hoped_profit_usd: float


class Person(TableAgent):
    """A resident."""

    _table_name = "people"

    def __eq__(self, other: object) -> bool:
        """One resident is the same whatever their role."""
        return isinstance(other, Person) and (self.model, self._id) == (other.model, other._id)

    def __hash__(self) -> int:
        return self._id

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
    def last_employer(self) -> "Company | None":
        """Where they worked before, while it is open. `last_employer_id` outlasts it."""
        companies = self._town.companies.rows
        rows = np.flatnonzero(
            companies["open"] & (companies["id"] == self._record.last_employer_id)
        )
        return self._registry.company(rows[0]) if len(rows) else None

    @property
    def last_employer_id(self) -> int | None:
        return int(self._record.last_employer_id) or None

    @property
    def trade(self) -> str | None:
        """The sector of the present or last job."""
        trade = self._record.trade
        return None if trade == NO_ROW else Sector(trade).name

    @property
    def has_degree(self) -> bool:
        return bool(self._record.has_degree)

    @property
    def has_record(self) -> bool:
        """A criminal one."""
        return bool(self._record.has_record)

    @property
    def wage_usd(self) -> float:
        """The monthly wage agreed for the present job; 0 for an owner or someone out of work."""
        return usd(self._record.wage_cents) if self._record.status == Status.EMPLOYED else 0.0

    @property
    def days_out_of_work(self) -> int:
        person = self._record
        return int(self._town.day - person.jobless_since) if is_jobless(person) else 0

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
    def draws_benefit(self) -> bool:
        return draws_benefit(self._record, self._town.world)

    def reservation_wage_usd(self) -> float:
        """The least that they would work for; in a job, the wage that an offer has to beat."""
        person, town = self._record, self._town
        household = town.households.rows[person.household]
        return usd(seekers.reservation_wage_cents(person, household, town.world))

    def accepts(self, offer: Offer) -> bool:
        """Whether to take a job. Every hire passes through here, poaching included."""
        person, town = self._record, self._town
        household = town.households.rows[person.household]
        wage, asking = to_cents(float(offer.wage_usd)), answers.cents(self.reservation_wage_usd())
        company = offer.company._record
        return seekers.accepts_offer(person, household, company, wage, asking, town.world)


class Founder(Person):
    """A person from sizing up a venture until they give it up or their company closes."""

    @classmethod
    def _current_rows(cls, town: Town) -> Ints:
        return cls._with_status(town, Status.OWNER)

    @property
    def optimism(self) -> float:
        """The productivity that they expect of their own company. An ordinary one has 1."""
        return float(self._record.optimism)

    def chooses_sector(self) -> str:
        """The letter of the trade to look into."""
        return Sector(ventures.trade_in_mind(self._record, self._town.world)).name

    def chooses_premises(self, options: list[Venture]) -> Venture:
        """Which of the premises viewed to think further about."""
        return options[int(ventures.most_promising([each.hoped_profit_usd for each in options]))]

    def founds(self, venture: Venture) -> bool:
        """Whether to go ahead. The yearly cap and January's power may still stop it."""
        profit, sector = to_cents(float(venture.hoped_profit_usd)), int(Sector[venture.sector])
        return ventures.founds(self._record, sector, profit, self._town.world)
