"""Instalment loans for equipment. Households pay them as they spend, from what the basics leave."""

from typing import Any

import numpy as np

from city_sim.agents.stories.tracer import HOUSEHOLD
from city_sim.core.annuity import annuity_factor
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD, to_cents_each
from city_sim.core.tables import Flags, Ints, Rows
from city_sim.core.words import counted, dollars
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.equipment.quotes import LOAN, NOBODY, SAVINGS
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step

_FLOWS = ("lent", "interest", "repaid", "missed", "written_off", "left_town")
_MOST_INSTALMENT_CENTS = np.iinfo(np.int32).max  # what a household's row holds


class EquipmentLoans(BuiltInRule):
    """A household's loans are pooled. They are its own, so they follow it when it moves house."""

    equipment_debt_usd = Column("households", 0.0)
    equipment_instalment_usd = Column("households", 0.0)
    equipment_interest_rate = Column("households", 0.0)
    instalments_missed = Column("households", 0)  # in a row; it stays after a default
    equipment_loans_monthly = Output(
        borrowers=int, **{f"{name}_usd": float for name in (*_FLOWS, "owed")}
    )

    def start(self, _: Any) -> None:
        self.month_cents = dict.fromkeys(_FLOWS, 0)

    def offer(self, quotes: Rows, is_helped: Flags) -> None:
        """Gives a loan to those who lack the savings or find it cheaper, if they can carry it."""
        terms, rows = self.params, quotes["row"]
        households, months = self.town.households.rows[rows], int(terms.years) * MONTHS_PER_YEAR
        cheap_rate = max(0.0, terms.interest_rate - self.town.policy.equipment_loan_rate_cut)
        rates = np.where(is_helped, cheap_rate, terms.interest_rate)
        usual, cheap, own = (
            annuity_factor(rate, months)
            for rate in (terms.interest_rate, cheap_rate, terms.discount_rate)
        )
        needed = quotes["price_cents"] - quotes["rebate_cents"]
        factors = np.where(is_helped, cheap, usual)
        instalments = np.ceil(needed / factors).astype(np.int64)
        in_all = instalments + to_cents_each(self.equipment_instalment_usd.at(rows))
        spare = (
            households["usual_income_cents"] - households["rent_cents"] - households["basics_cents"]
        )
        is_behind = households["arrears_cents"] + households["power_arrears_cents"] > 0
        may = in_all <= np.minimum(spare * terms.most_share_of_spare_income, _MOST_INSTALMENT_CENTS)
        may &= ~is_behind & (self.instalments_missed.at(rows) == 0) & (needed > 0)
        is_better = (quotes["paid_by"] == SAVINGS) & (rates < terms.discount_rate)
        borrows = may & ((quotes["paid_by"] == NOBODY) | is_better)
        for name, values in (
            ("paid_by", LOAN),
            ("instalment_cents", instalments),
            ("interest_rate", rates),
            ("subsidy_cents", np.rint(needed * (1 - usual / factors))),
            ("cost_usd", instalments * own / CENTS_PER_USD),
        ):
            quotes[name] = np.where(borrows, values, quotes[name])

    def lend(self, quotes: Rows) -> None:
        """Opens the accounts of buyers who have been paid their loans."""
        rows, cents = quotes["row"], quotes["price_cents"] - quotes["rebate_cents"]
        before = to_cents_each(self.equipment_debt_usd.at(rows))
        interest = before * self.equipment_interest_rate.at(rows) + cents * quotes["interest_rate"]
        instalments = (
            to_cents_each(self.equipment_instalment_usd.at(rows)) + quotes["instalment_cents"]
        )
        self.equipment_debt_usd.put(rows, (before + cents) / CENTS_PER_USD)
        self.equipment_interest_rate.put(rows, interest / (before + cents))
        self.equipment_instalment_usd.put(rows, instalments / CENTS_PER_USD)
        self.month_cents["lent"] += int(cents.sum())

    def _borrowers(self) -> Ints:
        return np.flatnonzero(self.equipment_debt_usd.by_row())

    def _due_cents(self, rows: Ints) -> Ints:
        owed, usual = self.equipment_debt_usd.at(rows), self.equipment_instalment_usd.at(rows)
        return to_cents_each(np.minimum(owed, usual))

    @step(before="households_spend")
    def bill_instalments(self, _: Any) -> None:
        """Adds the month's interest to each debt, and asks for the instalment."""
        rows = self._borrowers()
        usd = self.equipment_debt_usd.at(rows)
        interest = to_cents_each(usd * self.equipment_interest_rate.at(rows) / MONTHS_PER_YEAR)
        self.equipment_debt_usd.put(rows, (to_cents_each(usd) + interest) / CENTS_PER_USD)
        self.month_cents["interest"] += int(interest.sum())
        self.town.households.rows["instalment_cents"][rows] = self._due_cents(rows)

    @step(after="households_spend")
    def credit_instalments(self, _: Any) -> None:
        """What was missed stays in the debt, until so many are missed that it is written off."""
        rows, asked = self._borrowers(), self.town.households.rows["instalment_cents"]
        unpaid = asked[rows].astype(np.int64)
        asked[rows], paid = 0, self._due_cents(rows) - unpaid
        owed = to_cents_each(self.equipment_debt_usd.at(rows)) - paid
        missed = (self.instalments_missed.at(rows) + 1) * (unpaid > 0)
        lost = owed * (missed >= self.params.default_months)
        self.equipment_debt_usd.put(rows, (owed - lost) / CENTS_PER_USD)
        self.instalments_missed.put(rows, missed)
        ended = rows[owed == lost]
        for column in (self.equipment_instalment_usd, self.equipment_interest_rate):
            column.put(ended, np.zeros(len(ended)))
        for name, cents in (("repaid", paid), ("missed", unpaid), ("written_off", lost)):
            self.month_cents[name] += int(cents.sum())
        tracer = self.agents.tracer
        for at in tracer.places(HOUSEHOLD, rows):
            if text := _news(int(owed[at]), int(unpaid[at]), int(missed[at]), bool(lost[at])):
                tracer.note(HOUSEHOLD, rows[at], "loan", text)

    @step(after="households_leave")
    def close_leavers_loans(self, _: Any) -> None:
        """A debt leaves town with the savings of a household that moves away or dies out."""
        debts = self.equipment_debt_usd.by_row()
        rows = np.flatnonzero(debts)
        gone = rows[~self.town.households.rows["alive"][rows]]
        self.month_cents["left_town"] += int(to_cents_each(debts[gone]).sum())
        debts[gone] = 0

    @step(before="check_the_books")
    def record_loans(self, _: Any) -> None:
        """Adds up the month's lending."""
        owed = to_cents_each(self.equipment_debt_usd.at(self._borrowers()))
        cents = self.month_cents | {"owed": int(owed.sum())}
        usd = {f"{name}_usd": each / CENTS_PER_USD for name, each in cents.items()}
        self.equipment_loans_monthly.add(borrowers=len(owed), **usd)
        self.month_cents = dict.fromkeys(_FLOWS, 0)


def _news(owed_cents: int, unpaid_cents: int, months_missed: int, is_lost: bool) -> str:
    if is_lost:
        return (
            f"Its lender wrote off {dollars(owed_cents)} after "
            f"{counted(months_missed, 'missed instalment')}. It can borrow no more."
        )
    if months_missed == 1:
        return (
            f"It missed {dollars(unpaid_cents)} of the instalment on its equipment loan, and owes "
            f"{dollars(owed_cents)}."
        )
    return "" if owed_cents else "It paid off its equipment loan."
