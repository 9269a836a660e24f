import numpy as np
import pytest
from numba.core.errors import TypingError

from city_sim.core.errors import BooksError
from city_sim.core.ledger import Holder, Purpose, pay, to_cents
from tests.helpers import bare, town


@pytest.fixture
def ledger():
    return bare(city__treasury_usd=10)._town.ledger


def test_a_short_payer_pays_what_it_has_and_the_rest_is_missed(ledger):
    assert pay(ledger, ledger.treasury, ledger.outside, Purpose.UPKEEP, 1_500) == 1_000
    where = (Holder.TREASURY, Holder.OUTSIDE, Purpose.UPKEEP)
    assert (ledger.treasury.cents, ledger.paid_cents[where], ledger.missed_cents[where]) == (
        0,
        1_000,
        500,
    )


def test_only_the_outside_goes_below_zero(ledger):
    assert pay(ledger, ledger.outside, ledger.treasury, Purpose.BONDS, 500) == 500
    assert ledger.outside.cents == -1_500


def test_floats_and_negative_amounts_are_refused(ledger):
    with pytest.raises((TypingError, TypeError)):
        pay(ledger, ledger.treasury, ledger.outside, Purpose.UPKEEP, 1.5)
    with pytest.raises(ValueError, match="negative"):
        pay(ledger, ledger.treasury, ledger.outside, Purpose.UPKEEP, -1)
    assert ledger.treasury.cents == 1_000


@pytest.mark.parametrize("usd", [np.nan, np.inf, 1e18])
def test_an_amount_that_cannot_be_cents_is_an_error(usd):
    with pytest.raises(OverflowError):
        to_cents(usd)


def test_money_that_goes_round_and_round_cannot_wrap_the_months_total(ledger):
    cents = 9 * 10**16
    pay(ledger, ledger.outside, ledger.treasury, Purpose.BONDS, cents)
    pay(ledger, ledger.treasury, ledger.outside, Purpose.NEW_BUILDINGS, cents)
    with pytest.raises(OverflowError, match="too large for the ledger"):
        pay(ledger, ledger.outside, ledger.treasury, Purpose.BONDS, cents)


def test_the_months_close_finds_one_stray_cent():
    city = town(500)
    city._town.households.rows[3].nest_egg.cents += 1
    with pytest.raises(BooksError, match=r"households: \+1 cents"):
        city.run(1)


def test_the_months_close_finds_a_negative_balance():
    city = town(500, city__migration=False)
    first, second = city._town.households.rows[:2]
    first.nest_egg.cents -= 10**12
    second.nest_egg.cents += 10**12
    with pytest.raises((BooksError, ValueError), match=r"below zero|negative"):
        city.run(1)
