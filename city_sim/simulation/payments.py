"""Payments that a rule or a notebook makes, one or many at once, through the ledger."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from city_sim.agents.base import TableAgent
from city_sim.core.errors import InputError
from city_sim.core.ledger import CENTS_PER_USD, Holder, Purpose, pay_each, to_cents_each
from city_sim.core.names import label
from city_sim.core.tables import Ints, Rows
from city_sim.results.frames import Frames
from city_sim.simulation.rules.columns import Column, ColumnValues
from city_sim.simulation.selection import as_selection, one_for_each
from city_sim.state.town import Town

MOST_USD = 1e12  # for one agent at once
MOST_PURPOSES = 100  # in one month
_PURPOSE = re.compile(r"[a-z][a-z0-9_]{0,39}")
_BUILT_IN = {label(purpose): purpose for purpose in Purpose if purpose != Purpose.OF_A_RULE}
# Other tables give these flows by agent or by day, and must add up to the ledger's.
_RESERVED = {
    Purpose.STARTING_MONEY,
    Purpose.SAVING,
    Purpose.WITHDRAWALS,
    Purpose.RENT,
    Purpose.MORTGAGES,
    Purpose.PROPERTY_COSTS,
    Purpose.HOME_UPKEEP,
    Purpose.POWER_BILLS,
    Purpose.POWER_ARREARS,
    Purpose.RECONNECTION_FEES,
    Purpose.WAGES,
    Purpose.OWNER_DRAW,
    Purpose.COST_OF_GOODS,
    Purpose.POWER_IMPORTS,
    Purpose.POWER_EXPORTS,
    Purpose.FUEL_PURCHASES,
    Purpose.CREDIT_LINE,
    Purpose.PLANT_CONTRIBUTIONS,
}


@dataclass(frozen=True)
class _Party:
    holder: Holder
    accounts: Rows
    rows: Ints
    is_many: bool = False


class Payments:
    def __init__(self, town: Town, frames: Frames) -> None:
        self._town, self._frames = town, frames
        missed = Column("households", 0)
        missed.name = "missed_cents"
        # A household's own figure starts again when it next spends, so these wait until after.
        self.missed = ColumnValues(missed, frames)
        spent = Column("households", 0)
        spent.name = "spent_cents"
        self.spent = ColumnValues(spent, frames)
        self._filed_on: date | None = None
        self._earlier_loss_months: Ints = np.zeros(0, np.int64)

    @contextmanager
    def filing_accounts(self) -> Iterator[None]:
        """For the step in which companies file their accounts, which later payments amend."""
        self._earlier_loss_months = self._town.companies.rows["loss_months"].copy()
        yield
        self._filed_on = self._town.today

    def pay(
        self,
        payer: object,
        payee: object,
        usd: ArrayLike,
        purpose: str,
        income: bool,
        is_spent: bool = False,
    ) -> Any:
        """Returns the dollars that moved: one figure, or one for each of many.

        A levy comes off a household's income, and what `is_spent` adds to its spending instead.
        """
        if not (isinstance(purpose, str) and _PURPOSE.fullmatch(purpose)):
            raise InputError(
                f"{purpose!r} cannot be a purpose. It takes up to 40 small letters, digits and "
                'underscores, such as "winter_grant".'
            )
        if _BUILT_IN.get(purpose) in _RESERVED:
            raise InputError(
                f'"{purpose}" is kept for the city\'s own payments, which other tables add up to. '
                f'Give these a name of their own, such as "extra_{purpose}".'
            )
        source, target = self._party(payer), self._party(payee)
        counts = {len(party.rows) for party in (source, target) if party.is_many}
        if len(counts) > 1:
            raise InputError("To pay between two selections, give as many payers as payees.")
        if source.holder == target.holder and source.holder >= Holder.TREASURY:
            raise InputError(f"The {label(source.holder)} cannot pay itself.")
        usd_each = one_for_each(usd, next(iter(counts), 1), "usd", MOST_USD)
        owed = to_cents_each(usd_each)
        paid = self._move(source, target, owed, purpose) if len(owed) else owed
        self._count(source, target, owed, paid, income, is_spent)
        for party in (source, target):
            if party.holder == Holder.COMPANIES and self._filed_on == self._town.today:
                self._amend_accounts(party.rows)
        return paid / CENTS_PER_USD if counts else int(paid[0]) / CENTS_PER_USD

    def _party(self, party: object) -> _Party:
        town, first = self._town, np.zeros(1, np.int64)
        if isinstance(party, str):
            if party not in ("treasury", "utility", "outside"):
                raise InputError(
                    f'"{party}" has no account. Give "treasury", "utility", "outside" or agents.'
                )
            if party == "utility" and not town.world.utility_has_books:
                party = "treasury"
            return _Party(Holder[party.upper()], town.world_rows["ledger"][party], first)
        selection, is_many = as_selection(self._frames, party), not isinstance(party, TableAgent)
        if selection is None:
            return _Party(Holder.HOUSEHOLDS, town.households.rows["cash"], first[:0], is_many)
        rows = selection._current_rows()
        if selection.kind == "buildings":
            raise InputError("A building has no account. Pay its households or its company.")
        if selection.kind == "companies":
            if town.companies.rows["civic"][rows].any():
                raise InputError(
                    'A city department has no account of its own. Use "treasury", or leave '
                    'departments out, as with companies.where(~companies["civic"]).'
                )
            return _Party(Holder.COMPANIES, town.companies.rows["account"], rows, is_many)
        rows = town.people.rows["household"][rows] if selection.kind == "people" else rows
        return _Party(Holder.HOUSEHOLDS, town.households.rows["cash"], rows, is_many)

    def _move(self, source: _Party, target: _Party, owed: Ints, purpose: str) -> Ints:
        town, flows = self._town, self._town.rule_flows
        key = (int(source.holder), int(target.holder), purpose)
        if key not in flows and len({name for *_, name in flows} | {purpose}) > MOST_PURPOSES:
            raise InputError(f"Rules may pay for at most {MOST_PURPOSES} purposes in a month.")
        if source.holder == Holder.HOUSEHOLDS:
            self._draw_on_savings(source.rows, owed)
        booked_as = _BUILT_IN.get(purpose, Purpose.OF_A_RULE)
        paid = pay_each(
            town.ledger, source.accounts, source.rows, target.accounts, target.rows, booked_as, owed
        )
        if booked_as == Purpose.OF_A_RULE and owed.any():
            was_paid, was_missed = flows.get(key, (0, 0))
            flows[key] = was_paid + int(paid.sum()), was_missed + int((owed - paid).sum())
        return paid

    def _draw_on_savings(self, rows: Ints, owed: Ints) -> None:
        """As for its rent, a household turns to its savings before it misses a payment."""
        households = self._town.households.rows
        payers, place = np.unique(np.broadcast_to(rows, owed.shape), return_inverse=True)
        needed = np.zeros(len(payers), np.int64)
        np.add.at(needed, place, owed)
        cash, savings = households["cash"], households["nest_egg"]
        drawn = np.clip(needed - cash["cents"][payers], 0, savings["cents"][payers])
        pay_each(self._town.ledger, savings, payers, cash, payers, Purpose.WITHDRAWALS, drawn)

    def _count(
        self, source: _Party, target: _Party, owed: Ints, paid: Ints, income: bool, is_spent: bool
    ) -> None:
        """Puts the payment in each side's own figures for the month."""
        households, companies = self._town.households.rows, self._town.companies.rows
        for party, sign in ((source, -1), (target, 1)):
            rows = party.rows if party.is_many else party.rows.repeat(len(paid))
            if income and party.holder == Holder.HOUSEHOLDS and is_spent and sign < 0:
                _add(self.spent, rows, paid)
            elif income and party.holder == Holder.HOUSEHOLDS:
                np.add.at(households["income_cents"], rows, sign * paid)
            elif income and party.holder == Holder.COMPANIES:
                line, cents = ("revenue_cents", paid) if sign > 0 else ("bills_cents", owed)
                np.add.at(companies[line], rows, cents)
                np.add.at(companies["profit_cents"], rows, sign * cents)
        if (paid < owed).any():
            rows = np.broadcast_to(source.rows, owed.shape)
            if source.holder == Holder.COMPANIES:
                np.add.at(companies["missed_cents"], rows, owed - paid)
            elif source.holder == Holder.HOUSEHOLDS:
                _add(self.missed, rows, owed - paid)

    def _amend_accounts(self, rows: Ints) -> None:
        """So that a late levy or subsidy counts towards closing, and shows in `frames`."""
        companies = self._town.companies.rows
        rows = rows[companies["months_open"][rows] > 0]  # one founded since has filed nothing
        for line in ("revenue_cents", "profit_cents", "missed_cents"):
            companies["accounts"][line][rows] = companies[line][rows]
        in_loss = companies["profit_cents"][rows] < 0
        companies["loss_months"][rows] = (self._earlier_loss_months[rows] + 1) * in_loss

    def count_missed_rule_payments(self) -> None:
        """Adds what households spent and missed in payments of your own to their month."""
        for column, field in ((self.missed, "missed_cents"), (self.spent, "spending_cents")):
            if len(rows := np.flatnonzero(column.values)):
                self._town.households.rows[field][rows] += column.at(rows)
                column.values[rows] = 0


def _add(column: ColumnValues, rows: Ints, cents: Ints) -> None:
    column.put(rows, column.at(rows))
    np.add.at(column.values, rows, cents)
