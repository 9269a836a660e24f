"""The city's building orders, and the bonds that may pay for them."""

import math
from dataclasses import dataclass, field

from city_sim.core.annuity import annuity_factor
from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.ledger import CENTS_PER_USD, Purpose, pay, to_cents, whole_cents
from city_sim.energy.grid.grid import Grid
from city_sim.energy.metering.account import account_for_power
from city_sim.scenario.keys.events import Build
from city_sim.state.buildings import add_listed
from city_sim.state.town import Town


@dataclass
class Order:
    event: int  # its place among the scenario's events
    started: int = 0  # how many of its buildings are paid for
    warned: bool = False


@dataclass
class Bond:
    monthly_cents: int
    months_left: int


@dataclass
class Works:
    """Orders that wait for money, and bonds still being repaid."""

    waiting: list[Order] = field(default_factory=list)
    bonds: list[Bond] = field(default_factory=list)

    def __post_init__(self) -> None:
        # These only save time, so they are not fields, which a checkpoint would store.
        self.price_cents: dict[int, int] = {}  # of one building, by the order's event
        self.cheapest_cents: float = 0  # no waiting order can start with less


def start_funded_buildings(grid: Grid, works: Works) -> None:
    """A building starts on the day it is paid for, and works `build_months` later."""
    if not works.waiting:
        return
    treasury = grid.town.ledger.treasury
    if (cash_cents := int(treasury.cents)) < works.cheapest_cents:
        return
    waiting, prices = [], works.price_cents
    for order in works.waiting:
        if prices.get(order.event, 0) > cash_cents:
            waiting.append(order)
            continue
        if not _start(grid, works, order):
            waiting.append(order)
        cash_cents = int(treasury.cents)
    works.waiting = waiting
    works.cheapest_cents = min((prices[order.event] for order in waiting), default=math.inf)


def place_order(grid: Grid, works: Works, event: int) -> None:
    """Earlier orders have the first call on any money that has come in since the morning."""
    start_funded_buildings(grid, works)
    order = Order(event)
    if not _start(grid, works, order):
        works.waiting.append(order)
        works.cheapest_cents = min(works.cheapest_cents, works.price_cents[event])


def _start(grid: Grid, works: Works, order: Order) -> bool:
    """Starts as many of the order's buildings as can be paid for; true when that is all of them."""
    town, ledger = grid.town, grid.town.ledger
    event = town.setup.events[order.event]
    assert isinstance(event, Build)
    building, plan = event.building, event.building.plan(town.setup.blueprints)
    price, count = to_cents(plan.cost_usd), building.count - order.started
    works.price_cents[order.event] = price
    is_the_utilitys = town.world.utility_has_books and plan.supplies != "none"
    payer = account_for_power(town) if is_the_utilitys else ledger.treasury
    if is_the_utilitys:
        borrow_for_plant(town, works, whole_cents(float(price * count)))
    elif event.bond:
        works.bonds.append(_issue_bond(town, whole_cents(float(price * count))))
    elif price:
        count = min(count, int(ledger.treasury.cents) // price)
    if count:
        cost = pay(ledger, payer, ledger.outside, Purpose.NEW_BUILDINGS, price * count)
        entry = town.listings.entry_of_event[order.event]
        rows = add_listed(town, building, entry, order.started, count)
        ready = add_months(town.today, plan.build_months)
        town.buildings.rows["works_from"][rows] = ready.toordinal()
        grid.buildings_changed()
        order.started += count
        how = " on the utility's debt" if is_the_utilitys else " on a bond" * event.bond
        town.note(
            "building",
            f"Ordered {count:,} × {building.kind} for ${cost / CENTS_PER_USD:,.0f}"
            f"{how}, to work from {ready}.",
        )
    if order.started < building.count and not order.warned:
        order.warned = True
        town.note(
            "building",
            f"The order for {building.count - order.started:,} × {building.kind} waits: each costs "
            f"${plan.cost_usd:,.0f} and the treasury holds "
            f"${ledger.treasury.cents / CENTS_PER_USD:,.0f}. Add bond = true to borrow instead.",
            warning=True,
        )
    return order.started == building.count


def borrow(town: Town, works: Works, usd: float) -> None:
    works.bonds.append(_issue_bond(town, to_cents(usd)))
    town.note("event", f"The city borrows ${usd:,.0f} on a bond.")


def borrow_for_plant(town: Town, works: Works, cents: int) -> None:
    """A utility with books finds the new plant at the month's close, and repays the loan itself."""
    if town.world.utility_has_books:
        pay(town.ledger, town.ledger.outside, town.ledger.utility, Purpose.BONDS, cents)
    else:
        works.bonds.append(_issue_bond(town, cents))


def _issue_bond(town: Town, cents: int) -> Bond:
    """Outside lenders put up the price, to be repaid in equal monthly instalments."""
    ledger, months = town.ledger, int(town.params.bond_term_years) * MONTHS_PER_YEAR
    pay(ledger, ledger.outside, ledger.treasury, Purpose.BONDS, cents)
    return Bond(round(cents / annuity_factor(town.params.bond_interest_rate, months)), months)


def service_bonds(town: Town, works: Works) -> None:
    """The treasury pays the month's instalment on each bond."""
    ledger, due_cents = town.ledger, sum(bond.monthly_cents for bond in works.bonds)
    pay(ledger, ledger.treasury, ledger.outside, Purpose.DEBT_SERVICE, due_cents)
    for bond in works.bonds:
        bond.months_left -= 1
    works.bonds = [bond for bond in works.bonds if bond.months_left]
