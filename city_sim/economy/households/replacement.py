"""The births, new homes and arrivals that would keep a town's three age groups as they are."""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads `optimize` on first use

from city_sim.core.calendar import DAYS_PER_YEAR, MONTHS_PER_YEAR
from city_sim.core.tables import Flags, Floats, Record
from city_sim.economy.households.population import monthly_death_chances
from city_sim.state.residents import COUPLE
from city_sim.state.town import Town

YEARS_AHEAD = 10  # over which today's cohorts are averaged
_STEEPEST_TILT = 5.0


@dataclass(frozen=True)
class Replacement:
    """Each count is a month's."""

    births: float
    retired_households: float  # arriving
    working_households: float  # likewise
    new_households: float  # formed by young adults
    newcomers_size_weights: Floats


def ages_of_residents(town: Town) -> Floats:
    ages: Floats = (town.day - town.people.rows["born"]) / DAYS_PER_YEAR
    return ages


def replacement(town: Town, retirees_per_household: float) -> Replacement:
    """For the first morning. Each age group's gains are set against its expected losses."""
    params, homes, ages = town.params, town.people.rows["household"], ages_of_residents(town)
    by_age = monthly_death_chances(params)
    dying = by_age[np.minimum(ages.astype(np.int64), len(by_age) - 1)]
    moving = _leaving_chances(town)
    lost = dying + moving[homes]
    is_child, is_old = ages < params.adult_age, ages >= params.retirement_age
    is_working_age = ~is_child & ~is_old
    coming_of_age = is_child.sum() / max(1, params.adult_age * MONTHS_PER_YEAR)
    months_to_go = (params.retirement_age - ages) * MONTHS_PER_YEAR
    is_next = is_working_age & (months_to_go <= YEARS_AHEAD * MONTHS_PER_YEAR)
    still_here = np.maximum(0, 1 - lost[is_next]) ** months_to_go[is_next]
    retiring_a_month = still_here.sum() / (YEARS_AHEAD * MONTHS_PER_YEAR)
    weights = _like_those_who_leave(town, moving, is_working_age)
    children, adults = _members_of_newcomers(weights, params)
    retired = max(0.0, lost[is_old].sum() - retiring_a_month) / retirees_per_household
    working = max(0.0, lost[is_working_age].sum() + retiring_a_month - coming_of_age) / adults
    ending = moving.sum() + dying[town.households.rows["adults"][homes] == 1].sum()
    return Replacement(
        births=max(0.0, coming_of_age + lost[is_child].sum() - working * children),
        retired_households=float(retired),
        working_households=float(working),
        new_households=max(0.0, ending - retired - working),
        newcomers_size_weights=weights,
    )


def _leaving_chances(town: Town) -> Floats:
    """Each household's, in a month and for reasons of its own."""
    households, ties = town.households.rows, town.world.ties
    chance = town.params.monthly_leaving_chance.background * ties.own_reasons_multiple
    mobility = np.where(households["owns_home"], ties.owners_leaving_multiple, 1.0)
    chances: Floats = mobility * (households["owners"] == 0) * chance * town.world.migration
    return chances


def _like_those_who_leave(town: Town, moving: Floats, is_working_age: Flags) -> Floats:
    """The usual weights of household sizes, tilted to the mean of the leavers of working age."""
    homes, usual = town.people.rows["household"], town.params.household_size_weights.copy()
    theirs, sizes = np.unique(homes[is_working_age]), np.arange(1, len(usual) + 1)
    if not moving[theirs].any():
        return usual  # type: ignore[no-any-return]
    wanted = np.average(np.bincount(homes)[theirs], weights=moving[theirs])

    def excess(tilt: float) -> float:
        return float(np.average(sizes, weights=usual * np.exp(tilt * sizes)) - wanted)

    can_meet = excess(-_STEEPEST_TILT) < 0 < excess(_STEEPEST_TILT)
    tilt = scipy.optimize.brentq(excess, -_STEEPEST_TILT, _STEEPEST_TILT) if can_meet else 0.0
    weights: Floats = usual * np.exp(tilt * sizes)
    return weights / float(weights.sum())


def _members_of_newcomers(weights: Floats, params: Record) -> tuple[float, float]:
    """The children and the adults in a mean household."""
    sizes = np.arange(1, len(weights) + 1)
    under_age = params.adult_age / max(params.adult_age, params.oldest_child_at_home_age, 1)
    children = float(np.average(np.maximum(0, sizes - COUPLE), weights=weights) * under_age)
    return children, float(np.average(sizes, weights=weights)) - children
