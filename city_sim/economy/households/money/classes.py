"""Where each household stands: its class, and its fifth of the town by income."""

import math

import numpy as np

from city_sim.core.ids import serial
from city_sim.core.kernel import kernel
from city_sim.core.ledger import to_cents
from city_sim.core.prefetch import read_ahead, read_whole_ahead
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.state.layouts import Housing, IncomeClass
from city_sim.state.town import Town
from city_sim.state.world import FIFTHS

_TIE_BREAK_STEPS = 1_000_003


@kernel
def equivalised_cents(household: Record) -> float:
    """Usual income over the square root of the household's size.

    A fraction of a cent from its id parts equal incomes, so that the fifths come out even.
    """
    size = max(1, household.adults + household.children)
    tie_break = serial(household.id) * 7_919 % _TIE_BREAK_STEPS / _TIE_BREAK_STEPS
    return float(household.usual_income_cents / math.sqrt(size) + tie_break)


@kernel
def is_high_net_worth(household: Record, params: Record) -> bool:
    savings = household.cash.cents + household.nest_egg.cents
    return bool(savings >= to_cents(params.high_net_worth_threshold))


@kernel
def income_class(
    household: Record, income_cents: float, median_cents: float, params: Record
) -> int:
    """`income_cents` is its `equivalised_cents`."""
    if is_high_net_worth(household, params):
        return IncomeClass.HIGH_NET_WORTH.value
    is_upper = income_cents > params.upper_income_ratio * median_cents
    is_middle = income_cents >= params.middle_income_ratio * median_cents
    return int(is_upper + (is_upper | is_middle))  # the classes count up from LOWER


def rank_households(town: Town) -> None:
    """Classes every household, and adds up each fifth's month."""
    incomes = _incomes(town.households.rows)
    if len(ranked := np.sort(incomes)):
        fifths, median_cents = _fifths(incomes, _cuts(ranked)), ranked[len(ranked) // 2]
        _rank(town.households.rows, incomes, fifths, median_cents, town.world)


def todays_fifths(town: Town) -> Ints:
    """The fifth of each living household, in the order of their rows. The poorest is 0."""
    incomes = _incomes(town.households.rows)
    return _fifths(incomes, _cuts(np.sort(incomes)))


def fifth_cuts(town: Town) -> Floats:
    """The least `equivalised_cents` of each fifth but the first, as households stand today."""
    return _cuts(np.sort(_incomes(town.households.rows)))


@kernel
def fifth_of(household: Record, cuts: Floats) -> int:
    """By the `fifth_cuts`. The poorest is 0."""
    income, fifth = equivalised_cents(household), 0
    for cut in cuts:
        fifth += income >= cut
    return fifth


def _cuts(sorted_incomes: Floats) -> Floats:
    """The least income of each fifth but the first."""
    if not len(sorted_incomes):
        return sorted_incomes
    return sorted_incomes[len(sorted_incomes) * np.arange(1, FIFTHS) // FIFTHS]


def _fifths(incomes: Floats, cuts: Floats) -> Ints:
    fifths: Ints = (incomes >= cuts[:, None]).sum(axis=0, dtype=np.int8).astype(np.int64)
    return fifths


@kernel
def _incomes(households: Rows) -> Floats:
    incomes, count = np.empty(len(households)), 0
    for household in households:
        read_ahead(household)
        incomes[count] = equivalised_cents(household)
        count += household.alive
    return incomes[:count]


@kernel
def _rank(
    households: Rows, incomes: Floats, fifths: Ints, median_cents: float, world: Record
) -> None:
    place = 0
    for household in households:
        read_whole_ahead(household)
        if household.alive:
            income = incomes[place]
            household.income_class = income_class(household, income, median_cents, world.params)
            add_to_fifth(world.fifths[fifths[place]], household)
            place += 1


@kernel
def add_to_fifth(fifth: Record, household: Record) -> None:
    """Adds the last month of a household, or an earlier one that `cohorts` has kept of it."""
    fifth.households += 1
    fifth.homeless += household.housing != Housing.HOUSED
    fifth.income_cents += household.last_income_cents
    fifth.spending_cents += household.spending_cents
    fifth.energy_cents += household.energy_cents
    fifth.missed_cents += household.missed_cents
    fifth.missing_payments += household.missed_cents > 0
    fifth.dark_days += household.dark_days
    fifth.dark_hours += household.dark_hours
    fifth.power_kwh += household.power_kwh
    fifth.power_bill_cents += household.power_bill_cents
    fifth.missed_power_bill_cents += household.missed_power_bill_cents
    fifth.fuel_bill_cents += household.fuel_bill_cents
    fifth.rent_paid_cents += household.rent_paid_cents
    fifth.going_without += household.forgone_kwh > 0
    fifth.forgone_kwh += household.forgone_kwh
