"""Counts of people and households, each in one pass."""

from dataclasses import dataclass

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.prefetch import read_ahead
from city_sim.core.tables import Ints, Rows
from city_sim.state.layouts import Housing, Status

_STATUS_COUNT = max(Status) + 1


@kernel
def count_by_status(people: Rows) -> Ints:
    counts = np.zeros(_STATUS_COUNT, np.int64)
    for person in people:
        read_ahead(person)
        counts[person.status] += person.alive
    return counts


def any_of(*statuses: Status) -> int:
    """A set of statuses, for `with_status`."""
    return sum(1 << status for status in statuses)


WORKS_IN_TOWN = any_of(Status.EMPLOYED, Status.OWNER)


@kernel
def with_status(people: Rows, statuses: int) -> Ints:
    """Their rows. Listing them first spares a pass a branch that it would often guess wrong."""
    rows, count = np.empty(len(people), np.int64), 0
    for row in range(len(people)):
        person = people[row]
        read_ahead(person)
        rows[count] = row
        count += person.alive & statuses >> np.int64(person.status)
    return rows[:count]


@dataclass(frozen=True)
class LabourForce:
    in_town: int  # who work there
    outside: int
    seeking: int

    def _share(self, count: int) -> float:
        return count / max(1, self.in_town + self.outside + self.seeking)

    @property
    def unemployment_rate(self) -> float:
        return self._share(self.seeking)

    @property
    def jobs_each(self) -> float:
        return self._share(self.in_town)


def count_labour_force(people: Rows) -> LabourForce:
    counts = count_by_status(people).tolist()
    in_town = counts[Status.EMPLOYED] + counts[Status.OWNER]
    return LabourForce(in_town, counts[Status.WORKS_OUTSIDE], counts[Status.SEEKING])


@kernel
def count_households(households: Rows) -> tuple[Ints, int, int, Ints]:
    """Their number by housing, the owners, the sum of the others' rents, and each usual income.

    The incomes are in two rows: after tax, and before it.
    """
    by_housing = np.zeros(Housing.ON_THE_STREET.value + 1, np.int64)
    incomes, count, owners, rents = np.empty((2, len(households)), np.int64), 0, 0, 0
    for household in households:
        read_ahead(household)
        if household.alive:
            by_housing[household.housing] += 1
            owners += household.owns_home
            rents += household.rent_cents * (not household.owns_home)
            incomes[0, count] = household.usual_income_cents
            incomes[1, count] = household.usual_income_cents + household.usual_tax_cents
            count += 1
    return by_housing, owners, rents, incomes[:, :count]


def incomes_before_tax(households: Rows) -> Ints:
    """Each household's usual month, in cents."""
    incomes = households["usual_income_cents"] + households["usual_tax_cents"]
    living: Ints = incomes[households["alive"]]
    return living


@kernel
def household_balances(households: Rows) -> Ints:
    balances = np.empty(2 * len(households), np.int64)
    for row in range(len(households)):
        balances[2 * row] = households[row].cash.cents
        balances[2 * row + 1] = households[row].nest_egg.cents
    return balances
