"""A household's usual income, its cushion of cash, and its savings."""

from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, whole_cents
from city_sim.core.prefetch import read_whole_ahead
from city_sim.core.tables import Ints, Record, Rows
from city_sim.economy.households.money.classes import is_high_net_worth
from city_sim.economy.households.money.living_costs import basics_cents
from city_sim.state.layouts import IncomeClass
from city_sim.state.town import Town


@kernel
def draw_on_savings(household: Record, needed_cents: int, world: Record) -> None:
    available = min(needed_cents - household.cash.cents, household.nest_egg.cents)
    if available > 0:
        pay(world.ledger, household.nest_egg, household.cash, Purpose.WITHDRAWALS, available)


def update_incomes_and_savings(town: Town) -> None:
    """Closes each household's income for the month, and moves its spare cash into savings."""
    _update_incomes_and_savings(town.households.rows, town.world)


@kernel
def cash_wanted_cents(household: Record) -> int:
    """Next month's spending, and the household's own cushion on top."""
    return whole_cents(household.usual_income_cents * (1.0 + float(household.cushion_months)))


@kernel
def _update_incomes_and_savings(households: Rows, world: Record) -> None:
    """Usual income drifts towards what came in, and cash beyond the cushion is put away."""
    for household in households:
        read_whole_ahead(household)
        if not household.alive:
            continue
        # A rule's levy can take more than came in.
        household.last_income_cents, household.income_cents = max(0, household.income_cents), 0
        surprise = household.last_income_cents - household.usual_income_cents
        household.usual_income_cents += whole_cents(surprise / world.params.usual_income_months)
        more_tax, household.tax_cents = household.tax_cents - household.usual_tax_cents, 0
        household.usual_tax_cents += whole_cents(more_tax / world.params.usual_income_months)
        spare = household.cash.cents - cash_wanted_cents(household)
        if spare > 0:
            pay(world.ledger, household.cash, household.nest_egg, Purpose.SAVING, spare)


@kernel
def settle_in(rows: Ints, households: Rows, buildings: Rows, world: Record) -> None:
    """For households that have just arrived: part of their savings is cash."""
    for row in rows:
        household = households[row]
        household.basics_cents = basics_cents(household, buildings[household.home], world)
        draw_on_savings(household, cash_wanted_cents(household), world)
        if is_high_net_worth(household, world.params):
            household.income_class = IncomeClass.HIGH_NET_WORTH
