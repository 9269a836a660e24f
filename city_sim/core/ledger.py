"""The ledger. Money is whole cents, and only `pay` and `pay_each` change a balance."""

import math
from enum import IntEnum, auto

import numpy as np

from city_sim.core.errors import BooksError
from city_sim.core.fields import for_each, one_of
from city_sim.core.kernel import kernel, quick_to_pass
from city_sim.core.names import MARKET_NAMES, label
from city_sim.core.tables import Floats, Ints, Record, Rows, record_type

CENTS_PER_USD = 100
_MOST_CENTS = 10**17  # about a hundredth of what 64 bits hold
_TOO_MUCH = (
    "An amount of money is too large for the ledger, which counts up to a thousand trillion "
    "dollars. Look in the scenario for a price, wage, bond or count that is far too large."
)


class Holder(IntEnum):
    """The kinds of account."""

    HOUSEHOLDS = 0
    COMPANIES = 1
    TREASURY = 2
    MARKETS = 3  # each sector's till: it gathers the month's spending and ends the month empty
    OUTSIDE = 4
    UTILITY = 5  # only where it keeps books of its own


class Purpose(IntEnum):
    """What a payment is for. The names are those of `flows_monthly`."""

    STARTING_MONEY = 0
    EXPORT_SALES = auto()
    SALES = auto()
    UNMET_DEMAND = auto()
    ONLINE_ORDERS = auto()
    GROCERIES = auto()
    CLOTHES = auto()
    SHOPPING = auto()
    MEALS_OUT = auto()
    SHOWS = auto()
    BANKING = auto()
    PETROL = auto()
    UTILITIES = auto()
    OUT_OF_TOWN_SPENDING = auto()
    SAVING = auto()
    WITHDRAWALS = auto()
    RENT = auto()
    POWER_BILLS = auto()
    POWER_ARREARS = auto()
    RECONNECTION_FEES = auto()
    HEATING_FUEL = auto()
    WAGES = auto()
    OWNER_DRAW = auto()
    DIVIDENDS = auto()
    INCOME_TAX = auto()
    SALES_TAX = auto()
    LICENCES = auto()
    COST_OF_GOODS = auto()
    INCIDENT_CUT = auto()
    FREIGHT_SURCHARGE = auto()
    BUSINESS_SERVICES = auto()
    VISITOR_SPENDING = auto()
    OUTSIDE_CUSTOMERS = auto()
    BOUGHT_OUTSIDE = auto()
    HEALTH_CARE = auto()
    HEALTH_INSURANCE = auto()
    OUTSIDE_GRANTS = auto()
    TAXES_PASSED_ON = auto()
    PROPERTY_SERVICES = auto()
    BUILDING_WORK = auto()
    PUBLIC_WORKS = auto()
    INVESTMENT = auto()
    WINDING_UP = auto()
    BUYOUTS = auto()
    PENSIONS = auto()
    UNEMPLOYMENT_BENEFIT = auto()
    BASIC_INCOME = auto()
    UPKEEP = auto()
    BUS_DIESEL = auto()
    POWER_IMPORTS = auto()
    POWER_EXPORTS = auto()
    FUEL_PURCHASES = auto()
    NETWORK_COSTS = auto()
    UTILITY_STAFF = auto()
    TRANSFER_TO_CITY = auto()
    CREDIT_LINE = auto()
    CREDIT_LINE_INTEREST = auto()
    PLANT_CONTRIBUTIONS = auto()
    CARBON_CHARGE = auto()
    CARBON_TAKINGS = auto()
    CARBON_DIVIDEND = auto()
    CARBON_RATE_CUT = auto()
    EQUIPMENT_PURCHASES = auto()
    INSTALLATION_WORK = auto()
    EQUIPMENT_UPKEEP = auto()
    EQUIPMENT_REBATES = auto()
    EQUIPMENT_LOANS = auto()
    LOAN_INSTALMENTS = auto()
    LOAN_SUBSIDIES = auto()
    EXPORT_CREDITS = auto()
    GENERATOR_FUEL = auto()
    PUBLIC_CHARGING = auto()
    EFFICIENCY_PROGRAMME = auto()
    EFFICIENCY_UPKEEP = auto()
    NEW_BUILDINGS = auto()
    BONDS = auto()
    DEBT_SERVICE = auto()
    NEWCOMERS_SAVINGS = auto()
    LEAVERS_SAVINGS = auto()
    ESTATES = auto()
    RENT_ARREARS = auto()
    PRIVATE_SERVICES = auto()
    THEFT = auto()
    LEAVING_HOME = auto()
    MORTGAGES = auto()
    PROPERTY_COSTS = auto()
    HOME_UPKEEP = auto()
    OWNERS_ARREARS = auto()
    OUTSIDE_WAGES = auto()
    DISABILITY_BENEFIT = auto()
    FOOD_AID = auto()
    RENT_AID = auto()
    SUPPLIES = auto()
    OF_A_RULE = auto()  # `Town.rule_flows` splits it by the names that rules give


quick_to_pass(Purpose)

ACCOUNT = record_type(cents=np.int64, holder=one_of(Holder))
_FLOWS = for_each(np.int64, Holder, Holder, Purpose)  # payer, payee, purpose
LEDGER = record_type(
    treasury=ACCOUNT,
    outside=ACCOUNT,
    utility=ACCOUNT,
    tills=for_each(ACCOUNT, MARKET_NAMES),
    opening_cents=for_each(np.int64, Holder),
    closing_cents=for_each(np.int64, Holder),
    paid_cents=_FLOWS,
    missed_cents=_FLOWS,
)


def open_ledger(ledger: Record) -> None:
    ledger.treasury.holder = Holder.TREASURY
    ledger.outside.holder = Holder.OUTSIDE
    ledger.utility.holder = Holder.UTILITY
    ledger["tills"]["holder"] = Holder.MARKETS


@kernel
def whole_cents(cents: float) -> int:
    """Rounds an amount for the ledger. A NaN would otherwise become the lowest integer."""
    if not abs(cents) < _MOST_CENTS:
        raise OverflowError(_TOO_MUCH)
    return math.floor(cents + 0.5)


@kernel
def to_cents(usd: float) -> int:
    return whole_cents(usd * CENTS_PER_USD)


def to_cents_each(usd: Floats) -> Ints:
    """Rounds a column of amounts as `to_cents` does one."""
    return np.asarray(np.floor(usd * CENTS_PER_USD + 0.5), np.int64)


@kernel
def pay(ledger: Record, payer: Record, payee: Record, purpose: Purpose, cents: int) -> int:
    """Moves what the payer has of `cents`, books the rest as missed, and returns what moved."""
    owed = cents | 0  # refuses a float, compiled or not
    if owed < 0:
        raise ValueError("a payment cannot be negative")
    paid: int = owed if payer.holder == Holder.OUTSIDE else min(owed, payer.cents)
    payer.cents -= paid
    payee.cents += paid
    so_far = ledger.paid_cents[payer.holder, payee.holder, purpose]
    if owed > _MOST_CENTS - so_far:  # the same money can go round many times in a month
        raise OverflowError(_TOO_MUCH)
    ledger.paid_cents[payer.holder, payee.holder, purpose] = so_far + paid
    if paid < owed:
        ledger.missed_cents[payer.holder, payee.holder, purpose] += owed - paid
        if ledger.missed_cents[payer.holder, payee.holder, purpose] > _MOST_CENTS:
            raise OverflowError(_TOO_MUCH)
    elif payer.cents < -_MOST_CENTS:  # the outside's debt is all the money that there is
        raise OverflowError(_TOO_MUCH)
    return paid


def pay_each(
    ledger: Record,
    payers: Rows,
    payer_rows: Ints,
    payees: Rows,
    payee_rows: Ints,
    purpose: Purpose,
    cents: Ints,
) -> Ints:
    """As `pay` for each amount in turn, on whole columns of accounts. One row may stand for all."""
    payer_rows, payee_rows = (
        np.broadcast_to(rows, cents.shape) for rows in (payer_rows, payee_rows)
    )
    flow = payers["holder"][payer_rows[0]], payees["holder"][payee_rows[0]], purpose
    so_far = max(ledger.paid_cents[flow], ledger.missed_cents[flow], -ledger.outside.cents)
    if cents.sum(dtype=np.float64) > _MOST_CENTS - so_far:
        raise OverflowError(_TOO_MUCH)
    paid = cents
    if flow[0] != Holder.OUTSIDE:
        paid = np.clip(payers["cents"][payer_rows] - _owed_earlier(payer_rows, cents), 0, cents)
    np.subtract.at(payers["cents"], payer_rows, paid)
    np.add.at(payees["cents"], payee_rows, paid)
    ledger.paid_cents[flow] += paid.sum()
    ledger.missed_cents[flow] += cents.sum() - paid.sum()
    return paid


def _owed_earlier(payer_rows: Ints, cents: Ints) -> Ints:
    """For each amount, what its payer owes before it in the list."""
    if not payer_rows.strides[0]:  # one payer
        return np.cumsum(cents) - cents
    order = np.argsort(payer_rows, kind="stable")
    before, earlier = np.cumsum(cents[order]) - cents[order], np.empty_like(cents)
    is_first = np.diff(payer_rows[order], prepend=-1) != 0
    earlier[order] = before - np.maximum.accumulate(before * is_first)
    return earlier


def check_books(ledger: Record, balances: dict[Holder, Ints]) -> None:
    """Holds the accounts' own balances against the month's payments, and notes their totals."""
    closing = np.array([balances[holder].sum() for holder in Holder], np.int64)
    paid = ledger.paid_cents.sum(axis=2)
    unexplained = closing - (ledger.opening_cents + paid.sum(axis=0) - paid.sum(axis=1))
    for holder in Holder:
        if unexplained[holder]:
            raise BooksError(f"{label(holder)}: {unexplained[holder]:+} cents are unexplained")
        if holder != Holder.OUTSIDE and balances[holder].min(initial=0) < 0:
            raise BooksError(f"{label(holder)}: an account is below zero")
    if closing[Holder.MARKETS]:
        raise BooksError(f"markets: {closing[Holder.MARKETS]} cents were left in a till")
    ledger.closing_cents[:] = closing


def turn_page(ledger: Record) -> None:
    """Starts a new month's record of payments."""
    ledger.opening_cents[:] = ledger.closing_cents
    ledger.paid_cents[:] = 0
    ledger.missed_cents[:] = 0
