"""The household agent."""

from city_sim.agents.base import TableAgent, usd
from city_sim.agents.person import Person
from city_sim.core.names import label
from city_sim.core.tables import Record
from city_sim.economy.migration import leaves_town
from city_sim.town.layouts import Housing, IncomeClass


class Household(TableAgent):
    """People who share a home and a purse."""

    _table_name = "households"

    @property
    def _home(self) -> Record:
        return self._town.buildings.rows[self._record.home]

    @property
    def members(self) -> list[Person]:
        self._record  # noqa: B018 - raises if the household has gone
        return self._registry.people_with("household", self._row)

    @property
    def cash_usd(self) -> float:
        return usd(self._record.cash.cents)

    @property
    def savings_usd(self) -> float:
        """All that it owns, cash included."""
        return usd(self._record.cash.cents + self._record.nest_egg.cents)

    @property
    def usual_income_usd(self) -> float:
        """A month's income after tax, as judged over many months."""
        return usd(self._record.usual_income_cents)

    @property
    def rent_usd(self) -> float:
        return usd(self._record.rent_cents)

    @property
    def income_class(self) -> str:
        """lower, middle, upper or high_net_worth, as at the last close."""
        return label(IncomeClass(self._record.income_class))

    @property
    def housing(self) -> str:
        """housed, sheltered or on_the_street."""
        return label(Housing(self._record.housing))

    @property
    def is_dark(self) -> bool:
        """Whether its home had no power on the last day simulated."""
        return self._registry.grid.power_share(self._home) == 0

    @property
    def pollution(self) -> float:
        """Coal smoke at its home last month; 1 is next door to a standard plant at full output."""
        return float(self._home.pollution)

    def leaves(self) -> bool:
        """Whether to move away at this month's close."""
        return leaves_town(self._record, self._town.world)
