"""The agents: how each is linked to the others, and the decisions that a subclass may replace.

They name each other, so they share this file. What each shows of its own row is in its view.
"""

from dataclasses import dataclass

import numpy as np

from city_sim.agents import answers
from city_sim.agents.base import TableAgent, usd
from city_sim.agents.company import CompanyView
from city_sim.agents.household import HouseholdView
from city_sim.agents.own.overrides import asked_by
from city_sim.agents.person import PersonView
from city_sim.agents.questions import EnergyPrice, MonthAhead, Quote, is_taken_up
from city_sim.core.ledger import to_cents
from city_sim.core.names import Rung, Sector
from city_sim.core.tables import NO_ROW, Ints
from city_sim.economy.companies import ventures
from city_sim.economy.companies.accounts import planned_staff
from city_sim.economy.companies.closures import reason_to_close
from city_sim.economy.households.migration import leaves_town
from city_sim.economy.households.money.living_costs import budget_cents
from city_sim.economy.labour import seekers
from city_sim.economy.labour.applying import applicant_rank
from city_sim.economy.labour.jobs import draws_benefit
from city_sim.state.layouts import CloseReason, Status
from city_sim.state.town import Town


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


class Person(PersonView):
    """A resident."""

    @property
    def household(self) -> "Household":
        return self._registry.agent(Household, self._record.household)

    @property
    def employer(self) -> "Company | None":
        row = self._record.employer
        return None if row == NO_ROW else self._registry.agent(Company, row)

    @property
    def last_employer(self) -> "Company | None":
        """Where they worked before, while it is open. `last_employer_id` outlasts it."""
        companies = self._town.companies.rows
        rows = np.flatnonzero(
            companies["open"] & (companies["id"] == self._record.last_employer_id)
        )
        return self._registry.agent(Company, rows[0]) if len(rows) else None


class Household(HouseholdView):
    """People who share a home and a purse."""

    @property
    def members(self) -> list[Person]:
        self._check_is_here()
        return self._registry.people_with(Person, "household", self._row)

    def budget_usd(self) -> float:
        """What to spend this month after rent. Necessities are bought anyway, and cash caps it."""
        return usd(budget_cents(self._record, self._town.world))

    @asked_by("EquipmentPurchases")
    def buys(self, quote: Quote) -> bool:
        """Whether to buy solar, a heat pump or the like. Each is quoted once a year, if it suits.

        A yes comes to nothing unless `quote.can_pay`.
        """
        return is_taken_up(quote)

    def leaves(self) -> bool:
        """Whether to move away at this month's close."""
        return leaves_town(self._record, self._town.world)

    @asked_by("EnergyPriceResponse")
    def uses_energy(self, price: EnergyPrice) -> float:
        """Its power, heating fuel or petrol at this price, from 0 to 4 times the usual."""
        return float(self._rule("EnergyPriceResponse").use_of(price, "homes"))

    @asked_by("TimeOfUseShifting")
    def shifts_power(self, price_ratio: float) -> float:
        """The share of its everyday use to move from the day's dear hours to its cheap ones."""
        return float(self._rule("TimeOfUseShifting").share_of(price_ratio, "homes"))

    @asked_by("HeatingCutbacks")
    def cuts_heating(self, month: MonthAhead) -> float:
        """The share of next month's heating and cooling to go without, from 0 to 0.95."""
        return float(self._rule("HeatingCutbacks").cut_of(month))


class Company(CompanyView):
    """An employer: a private company, or a city department."""

    @property
    def owner(self) -> "Founder | None":
        row = self._record.owner
        return None if row == NO_ROW else self._registry.agent(Founder, row)

    @property
    def staff(self) -> list[Person]:
        """Everyone who works there, with a working owner."""
        return self._registry.people_with(Person, "employer", self._row) if self.jobs else []

    def _puts_offer(self, person: TableAgent, wage_cents: int) -> bool:
        seeker = self._registry.agent(JobSeeker, person._row)
        offer = Offer(self, self.sector, usd(wage_cents))
        return answers.ask(seeker, "accepts", answers.yes_or_no, offer)

    def plans_staff(self) -> int:
        """How many people to employ next month, from 1 to its seats."""
        return planned_staff(self._record, self.seats, self._town.world)

    def wage_offer_usd(self) -> float:
        """The monthly wage of this week's openings. The minimum wage lifts a lower one."""
        return usd(self._record.wage_offer_cents)

    def ranks(self, applicants: list[Person]) -> list[Person]:
        """This week's shortlist, best first. Anyone left out gets no offer."""
        town, company = self._town, self._record

        def rank(applicant: Person) -> float:
            person = applicant._record
            household = town.households.rows[person.household]
            return applicant_rank(person, household, company, town.world)

        return sorted(applicants, key=rank)

    @asked_by("CompanyPrices")
    def sets_price_usd(self) -> float:
        """Next month's price, from a quarter of its trade's list price to four times it."""
        return float(self._rule("CompanyPrices").price_usd(self._row))

    @asked_by("CompanyPurchases")
    def buys(self, quote: Quote) -> bool:
        """Whether to buy solar or a generator. Each is quoted once a year, if it suits.

        A yes comes to nothing unless `quote.can_pay`.
        """
        return is_taken_up(quote)

    def closes(self) -> bool:
        """Whether to close at this month's end."""
        return reason_to_close(self._record, self._town.world) != CloseReason.STILL_OPEN

    @asked_by("EnergyPriceResponse")
    def uses_energy(self, price: EnergyPrice) -> float:
        """Its power at this price, from 0 to 4 times that at the usual one."""
        return float(self._rule("EnergyPriceResponse").use_of(price, self._power_class()))

    @asked_by("TimeOfUseShifting")
    def shifts_power(self, price_ratio: float) -> float:
        """The share of its steady load to move from the day's dear hours to its cheap ones."""
        return float(self._rule("TimeOfUseShifting").share_of(price_ratio, self._power_class()))

    def _power_class(self) -> str:
        return "industry" if self._premises.rung == Rung.INDUSTRY else "shops"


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
