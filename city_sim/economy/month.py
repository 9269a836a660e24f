"""Checks a month's books, and clears its totals for the next."""

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD, Holder, check_books, turn_page
from city_sim.core.tables import Ints, Rows, new_record
from city_sim.town.town import Town
from city_sim.town.world import TALLY


def audit(town: Town) -> Ints:
    """Raises `BooksError` unless every cent is explained. Returns each kind of account's total."""
    return check_books(town.ledger, town.balances())


def count_the_month(town: Town) -> None:
    """Marks the month closed, with a warning in the first month that the treasury falls short."""
    town.now["months_closed"] += 1
    missed, budget = town.ledger.missed_cents[Holder.TREASURY].sum(), town.world.budget
    if missed and not budget["in_default"]:
        text = f"The treasury is empty: ${missed / CENTS_PER_USD:,.0f} of its bills went unpaid."
        town.note("budget", text, warning=True)
    budget["in_default"] = missed > 0


def start_new_books(town: Town) -> None:
    turn_page(town.ledger, audit(town))
    town.world["tally"] = new_record(TALLY)
    _clear_month(town.households.rows, town.companies.rows)


@kernel
def _clear_month(households: Rows, companies: Rows) -> None:
    for household in households:
        household.income_cents = household.spending_cents = 0
        household.power_bill_cents = household.missed_cents = 0
    for company in companies:
        company.alive = company.open
        company.labour = company.capacity = company.demand = company.sold = company.power_kwh = 0.0
        company.revenue_cents = company.goods_cents = company.wages_cents = 0
        company.bills_cents = company.missed_cents = company.unpaid_wages_cents = 0
        company.profit_cents = 0
