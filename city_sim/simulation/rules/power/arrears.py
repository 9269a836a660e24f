"""The utility's dealings with households that fall behind."""

from typing import Any

import numpy as np

from city_sim.agents.stories.tracer import HOUSEHOLD, Tracer
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Ints, Record, Rows, new_rows
from city_sim.core.words import dollars
from city_sim.economy.households.money.classes import todays_fifths
from city_sim.economy.households.money.power_arrears import (
    COLLECTIONS,
    AccountChange,
    repay_or_put_off,
    review_accounts,
)
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.columns import Column
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.power.billing import billed_homes
from city_sim.simulation.rules.rule import step
from city_sim.simulation.rules.streams import RandomStream
from city_sim.state.world import FIFTHS

_COUNTS = [name for name in COLLECTIONS.names or () if not name.endswith("_cents")]
_MONEY = [name.removesuffix("_cents") for name in COLLECTIONS.names or () if name not in _COUNTS]
_CHANGES = {
    AccountChange.NOTICE: "It owed {owed} for power, and was sent a notice of disconnection.",
    AccountChange.SPARED: (
        "It could not meet its notice for {owed}, but the moratorium kept its power on."
    ),
    AccountChange.DISCONNECTED: (
        "It could not meet its notice for {owed}, and its power was cut off."
    ),
    AccountChange.RECONNECTED: "Its power was put back on.",
    AccountChange.WRITTEN_OFF: "The utility wrote off its debt, and will supply it again.",
}


class PowerCollections(BuiltInRule):
    _is_fixed = True  # switched off on the way, it would leave homes dark for good
    _working = (*BuiltInRule._working, "_repayments")
    habit = RandomStream()
    has_power_notice = Column("households", False)
    months_disconnected = Column("households", 0)
    power_debtor_fifth = Column("households", 0)  # at the last close at which it owed anything
    power_arrears_monthly = Output(
        fifth=int, **dict.fromkeys(_COUNTS, int), **{f"{name}_usd": float for name in _MONEY}
    )

    def start(self, _: Any) -> None:
        self.arrears_cents = [0] * FIFTHS

    @step(before="households_spend")
    def repay_or_put_off(self, _: Any) -> None:
        """Households pay off what they can of their power debts, or put off this month's bill."""
        billed_homes(self.grid)
        households, notices = self.town.households.rows, self.has_power_notice.by_row()
        habits, terms = (self.town.lifelong, self.habit.key), (self.params, self.town.world)
        self._repayments = repay_or_put_off(households, notices, *habits, *terms)

    @step(before="rank_households")
    def review_accounts(self, _: Any) -> None:
        """Adds unpaid bills to arrears, sends notices, and cuts or restores supply."""
        households, fifths = self.town.households.rows, todays_fifths(self.town)
        tallies, repayments = new_rows(COLLECTIONS, FIFTHS), vars(self).pop("_repayments")
        columns = self.has_power_notice, self.months_disconnected, self.power_debtor_fifth
        notices, months_off, debtor_fifths = (column.by_row() for column in columns)
        terms = self._may_disconnect(), self.params
        state = notices, months_off, debtor_fifths
        tallies["written_off_cents"] = self.arrears_cents
        changes = review_accounts(households, fifths, repayments, *state, *terms, tallies)
        self.arrears_cents = tallies["arrears_cents"].tolist()
        self.power_arrears_monthly.add(
            fifth=np.arange(1, FIFTHS + 1),
            **{name: tallies[name] for name in _COUNTS},
            **{f"{name}_usd": tallies[f"{name}_cents"] / CENTS_PER_USD for name in _MONEY},
        )
        _tell_stories(self.agents.tracer, households, repayments, changes)

    def _may_disconnect(self) -> bool:
        """A home goes dark on the 1st, so it is next month that counts."""
        terms, coming = self.params, self.town.today.month + 1
        first, last = terms.moratorium_first_month, terms.moratorium_last_month
        is_winter = (coming - first) % MONTHS_PER_YEAR <= (last - first) % MONTHS_PER_YEAR
        return not (terms.winter_moratorium and is_winter)


def _tell_stories(tracer: Tracer, households: Rows, repayments: Rows, changes: Any) -> None:
    if not tracer.followed[HOUSEHOLD]:
        return
    rows: Ints = tracer.rows(HOUSEHOLD)
    for paid in repayments[np.isin(repayments["row"], rows)]:
        tracer.note(HOUSEHOLD, paid["row"], "power", _repayment(paid))
    for row in rows:
        household = households[row]
        if household.puts_off_power_bill and household.missed_power_bill_cents:
            bill = dollars(household.missed_power_bill_cents)
            tracer.note(
                HOUSEHOLD, row, "power", f"Short of cash, it put off a power bill of {bill}."
            )
        if changes[row]:
            text = _CHANGES[AccountChange(changes[row])].format(
                owed=dollars(household.power_arrears_cents)
            )
            tracer.note(HOUSEHOLD, row, "power", text)


def _repayment(paid: Record) -> str:
    fee = f", and {dollars(paid['fee_cents'])} to be reconnected" if paid["fee_cents"] else ""
    return f"It paid {dollars(paid['arrears_cents'])} of its power debt{fee}."
