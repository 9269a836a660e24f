"""Households that fall behind with the power bill: notices, disconnection and write-offs."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from city_sim.core.draws import named_uniform
from city_sim.core.kernel import kernel
from city_sim.core.ledger import Purpose, pay, to_cents, whole_cents
from city_sim.core.tables import Ints, Record, Rows, record_type
from city_sim.economy.households.money.saving import draw_on_savings
from city_sim.energy.metering.account import power_account
from city_sim.state.layouts import Housing

Flags = NDArray[np.bool_]

# What a household paid towards its debt in a month.
REPAYMENT = record_type(row=np.int64, arrears_cents=np.int64, fee_cents=np.int64)
# A fifth's month.
COLLECTIONS = record_type(
    households=np.int64,
    in_arrears=np.int64,
    notices=np.int64,
    disconnections=np.int64,
    disconnected=np.int64,
    reconnections=np.int64,
    unpaid_cents=np.int64,
    repaid_cents=np.int64,
    written_off_cents=np.int64,
    arrears_cents=np.int64,
    fees_cents=np.int64,
)


class AccountChange(IntEnum):
    """What befell a household's account at a close."""

    NONE = 0
    NOTICE = 1
    SPARED = 2  # by the moratorium
    DISCONNECTED = 3
    RECONNECTED = 4
    WRITTEN_OFF = 5


@kernel
def needs_cents(household: Record) -> int:
    """Rent and basics as they last were, with this month's power bill in place of the last."""
    last_bill = household.power_bill_cents + household.missed_power_bill_cents
    return int(
        household.rent_cents + household.basics_cents - last_bill + household.power_due_cents
    )


@kernel
def spare_cash_cents(household: Record, terms: Record) -> int:
    """Below 0, some put off the power bill, which can wait as rent and groceries cannot."""
    return int(household.cash.cents - whole_cents(needs_cents(household) * (1 + terms.cash_kept)))


@kernel
def most_it_can_find_cents(household: Record, terms: Record) -> int:
    """To keep the power on, it turns to its savings and goes without some of the basics."""
    forgone = whole_cents(household.basics_cents * terms.basics_forgone)
    return int(household.cash.cents + household.nest_egg.cents - needs_cents(household) + forgone)


@kernel
def repay_or_put_off(
    households: Rows, on_notice: Flags, habits: Record, key: int, terms: Record, world: Record
) -> Rows:
    """Before households spend. One that pays enough of its debt has its notice lifted."""
    repayments, count = np.empty(len(households), REPAYMENT), 0
    for row in range(len(households)):
        household = households[row]
        household.puts_off_power_bill = False
        if not household.alive or household.housing != Housing.HOUSED:
            continue
        owed, spare, fee = household.power_arrears_cents, spare_cash_cents(household, terms), 0
        if on_notice[row]:
            fee = to_cents(terms.reconnection_fee_usd) if household.disconnected else 0
            spare = most_it_can_find_cents(household, terms) - fee
            on_notice[row] = spare < whole_cents(owed * terms.share_to_stay_connected)
            if on_notice[row]:
                continue
        elif spare < 0:
            habit = named_uniform(habits, key, household.id, 0)
            household.puts_off_power_bill = habit < terms.share_who_put_off
        if owed and (spare > 0 or fee):
            repayments[count].row = row
            _repay(household, min(owed, spare), fee, repayments[count], world)
            count += 1
    return repayments[:count].copy()


@kernel
def _repay(household: Record, cents: int, fee_cents: int, paid: Record, world: Record) -> None:
    ledger, cash, utility = world.ledger, household.cash, power_account(world)
    draw_on_savings(household, cents + fee_cents, world)
    paid.fee_cents = pay(
        ledger, cash, utility, Purpose.RECONNECTION_FEES, min(fee_cents, cash.cents)
    )
    paid.arrears_cents = pay(ledger, cash, utility, Purpose.POWER_ARREARS, min(cents, cash.cents))
    household.power_arrears_cents -= paid.arrears_cents


@kernel
def review_accounts(
    households: Rows,
    fifths: Ints,
    repayments: Rows,
    on_notice: Flags,
    months_off: Ints,
    debtor_fifths: Ints,
    may_disconnect: bool,
    terms: Record,
    tallies: Rows,
) -> NDArray[np.int8]:
    """After households have spent. Returns each row's `AccountChange`.

    `fifths` are of the living alone. Each tally's write-offs start at the last close's arrears.
    What is neither repaid nor still owed by anyone in town stays there.
    """
    changes, living, repaid = np.zeros(len(households), np.int8), 0, 0
    for row in range(len(households)):
        household = households[row]
        if not household.alive:
            continue
        tally = tallies[fifths[living]]
        living += 1
        tally.households += 1
        then = tallies[debtor_fifths[row] - 1]
        then.written_off_cents -= household.power_arrears_cents
        if repaid < len(repayments) and repayments[repaid].row == row:
            then.written_off_cents -= repayments[repaid].arrears_cents
            _count_repayment(household, repayments[repaid], tally)
            repaid += 1
        household.power_arrears_cents += household.missed_power_bill_cents
        tally.unpaid_cents += household.missed_power_bill_cents
        months_off[row] = months_off[row] + 1 if household.disconnected else 0
        tally.disconnections += months_off[row] == 1
        tally.disconnected += household.disconnected
        change = _next_change(household, on_notice[row], months_off[row], may_disconnect, terms)
        on_notice[row] = change == AccountChange.NOTICE or (
            on_notice[row] and change != AccountChange.WRITTEN_OFF
        )
        _apply_change(household, change, tally)
        changes[row] = change.value
        if household.power_arrears_cents > 0:
            debtor_fifths[row] = fifths[living - 1] + 1
    return changes


@kernel
def _count_repayment(household: Record, paid: Record, tally: Record) -> None:
    tally.repaid_cents += paid.arrears_cents
    tally.fees_cents += paid.fee_cents
    household.spending_cents += paid.arrears_cents + paid.fee_cents
    household.energy_cents += paid.arrears_cents + paid.fee_cents


@kernel
def _next_change(
    household: Record, is_on_notice: bool, months_off: int, may_disconnect: bool, terms: Record
) -> AccountChange:
    owed = household.power_arrears_cents
    if household.housing != Housing.HOUSED:
        return AccountChange.WRITTEN_OFF if owed or household.disconnected else AccountChange.NONE
    if household.disconnected:
        if not is_on_notice:
            return AccountChange.RECONNECTED
        return (
            AccountChange.WRITTEN_OFF
            if months_off >= terms.months_to_write_off
            else AccountChange.NONE
        )
    if is_on_notice:
        return AccountChange.DISCONNECTED if may_disconnect else AccountChange.SPARED
    return (
        AccountChange.NOTICE
        if owed > 0 and owed >= to_cents(terms.notice_usd)
        else AccountChange.NONE
    )


@kernel
def _apply_change(household: Record, change: AccountChange, tally: Record) -> None:
    tally.notices += change == AccountChange.NOTICE
    if change == AccountChange.DISCONNECTED:
        household.disconnected = True
    elif change in (AccountChange.RECONNECTED, AccountChange.WRITTEN_OFF):
        tally.reconnections += household.disconnected
        household.disconnected = False
    if change == AccountChange.WRITTEN_OFF:
        tally.written_off_cents += household.power_arrears_cents
        household.power_arrears_cents = 0
    tally.in_arrears += household.power_arrears_cents > 0
    tally.arrears_cents += household.power_arrears_cents
