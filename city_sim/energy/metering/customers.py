"""One class of customers, with what each got in the month just ended."""

from dataclasses import dataclass, field

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay_each, to_cents_each
from city_sim.core.tables import NO_ROW, Floats, Ints, Rows
from city_sim.energy.metering.service import Service
from city_sim.state.town import Town


@dataclass
class Customers:
    """Hour 0 begins at midnight on the 1st. A period of -1 leaves an hour out.

    `kwh` is what was delivered. Hours and periods know nothing of equipment: see `NetMeters`.
    """

    town: Town
    service: Service
    draws: Floats
    rows: Ints  # of the households, for homes, and of the buildings for the other classes
    buildings: Ints
    companies: Ints  # each one's row, or NO_ROW for a household, a civic building or a large load
    kwh: Floats
    are_households: bool
    due_cents: Ints | None = None  # once charged
    usd_per_kwh: Floats | None = None  # without fixed charges, once priced; NaN for no kWh
    credited_kwh: float = 0.0  # of `kwh`, what net metering cancelled
    paid_cents: Ints = field(init=False)  # by those with no account: whoever charges them sets it
    paid_out_cents: Ints = field(init=False)  # to them, for exports

    def __post_init__(self) -> None:
        self.paid_cents, self.paid_out_cents = np.zeros((2, len(self.rows)), np.int64)

    def __len__(self) -> int:
        return len(self.rows)

    def kwh_by_period(self, period_of_hour: Ints, periods: int) -> Floats:
        who, when = (self.draws, self.rows, self.buildings), self._checked(period_of_hour, periods)
        return self.service.kwh_by_period(*who, when, periods)[0]

    def peak_kw_by_period(self, period_of_hour: Ints, periods: int) -> Floats:
        """It visits every hour of every customer, so it is for demand charges alone."""
        who, when = (self.draws, self.rows, self.buildings), self._checked(period_of_hour, periods)
        return self.service.peak_kw_by_period(*who, when, periods)

    def hours_kwh(self, indices: Ints) -> Floats:
        """A row of hours for each of a few customers."""
        who, hours = (self.draws, self.rows[indices], self.buildings[indices]), self.service.hours
        return self.service.peak_kw_by_period(*who, np.arange(hours), hours)

    def _checked(self, period_of_hour: Ints, periods: int) -> Ints:
        assert len(period_of_hour) == self.service.hours
        assert period_of_hour.max() < periods
        return np.ascontiguousarray(period_of_hour, np.int64)

    def pay_out(self, bills_usd: Floats, exporters: Ints) -> None:
        """The utility pays those of these customers whose bills came to less than nothing."""
        town, owed = self.town, exporters[bills_usd[exporters] < 0]
        if not len(owed):
            return
        rows = (self.rows if self.are_households else self.companies)[owed]
        accounts = (
            town.households.rows["cash"] if self.are_households else town.companies.rows["account"]
        )
        payer = town.world_rows["ledger"][
            "utility" if town.world["utility_has_books"] else "treasury"
        ]
        cents = -to_cents_each(bills_usd[owed])
        paid = pay_each(
            town.ledger, payer, np.zeros(1, np.int64), accounts, rows, Purpose.EXPORT_CREDITS, cents
        )
        self.paid_out_cents[owed] = paid
        if not self.are_households:
            town.companies.rows["bills_cents"][rows] -= paid

    def charge(self, due_cents: Ints) -> None:
        """Bills their readings. Households and companies pay along with their other bills."""
        town, self.due_cents = self.town, np.ascontiguousarray(due_cents, np.int64)
        if self.are_households:
            town.world["homes_are_metered"] = True
            _charge_households(town.households.rows, self.rows, self.kwh, self.due_cents)
            return
        companies, private = town.companies.rows, self.companies != NO_ROW
        rows = self.companies[private]
        companies["metered"][rows], companies["power_kwh"][rows] = True, self.kwh[private]
        companies["power_due_cents"][rows] = self.due_cents[private]


@kernel
def _charge_households(households: Rows, rows: Ints, kwh: Floats, due_cents: Ints) -> None:
    """`rows` rise. Anyone else had no home, and owes nothing."""
    index = 0
    for row in range(len(households)):
        household = households[row]
        household.power_kwh, household.power_due_cents = 0.0, 0
        if index < len(rows) and rows[index] == row:
            household.power_kwh, household.power_due_cents = kwh[index], due_cents[index]
            index += 1
