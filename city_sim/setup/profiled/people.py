"""Residents of a profile's ages, put together into its number of households."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # which loads `optimize` on first use
from scipy.special import ndtri

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.draws import Stream, uniforms
from city_sim.core.ids import as_key
from city_sim.core.tables import Floats, Ints
from city_sim.economy.households.population import monthly_death_chances
from city_sim.economy.households.replacement import YEARS_AHEAD
from city_sim.scenario.profile import Profile
from city_sim.setup.programme import share_out
from city_sim.state.residents import Members
from city_sim.state.town import Town

_STEEPEST_TILT = 0.1  # of the number of people, from one year of age to the next


@dataclass
class _Draws:
    """Each call gives fresh draws."""

    town: Town
    calls: int = 0

    def uniform(self, count: int) -> Floats:
        self.calls += 1
        return uniforms(self.town.now, Stream.AGE, as_key((self.calls << 32) + np.arange(count)))

    def roughly_sorted(self, ages: Floats, blur_years: float) -> Ints:
        return np.argsort(ages + blur_years * ndtri(self.uniform(len(ages))))


def draw_members(town: Town, profile: Profile, rule: dict[str, Any]) -> tuple[Ints, Members]:
    """Each household's size, and then its members in turn, with its head first.

    Partners are near in age. The adults whom couples and single people leave over are mostly
    young, and live with older ones, as children do.
    """
    draws = _Draws(town)
    children, adults = _draw_ages(town, profile, rule, draws)
    count = min(profile.households, len(adults))
    couples = min(round(count * rule["couples_share"]), len(adults) - count)
    others, own = np.split(
        adults[draws.roughly_sorted(adults, rule["leaving_home_spread_years"])],
        [len(adults) - count - couples],
    )
    own = own[draws.roughly_sorted(own, town.params.partner_age_gap / 2)]
    is_couple = np.argsort(draws.uniform(count)) < couples
    homes = np.repeat(np.arange(count), 1 + is_couple)
    own = own[np.lexsort((own, homes))]
    heads = own[np.flatnonzero(np.diff(homes, prepend=-1))]
    parents = rule["parents_age_gap_years"]
    homes = np.concatenate(
        [
            homes,
            _find_parents(others, heads, parents, rule["other_adults_per_family"], draws),
            _find_parents(children, heads, parents, rule["children_per_family"], draws),
        ]
    )
    order = np.argsort(homes, kind="stable")
    ages = np.concatenate([own, others, children])[order]
    return np.bincount(homes), Members(ages, lives_with_parents=order >= len(own))


def _find_parents(ages: Floats, heads: Floats, gap: float, mean: float, draws: _Draws) -> Ints:
    """A household for each dependant, whose head is about a generation older where it can be."""
    if not len(ages):
        return np.zeros(0, np.int64)
    families = min(len(heads), max(1, round(len(ages) / mean)))
    middle, width = np.median(ages) + gap, ages.std() + gap / 5
    fitness = -(((heads - middle) / width) ** 2) / 2 - np.log(-np.log(draws.uniform(len(heads))))
    chosen = np.argsort(-fitness)[:families]
    more = (draws.uniform(len(ages) - families) * families).astype(np.int64)
    places = np.concatenate([chosen, chosen[more]])
    homes = np.empty(len(ages), np.int64)
    homes[draws.roughly_sorted(ages, gap / 10)] = places[np.argsort(heads[places], kind="stable")]
    return homes


def _draw_ages(
    town: Town, profile: Profile, rule: dict[str, Any], draws: _Draws
) -> tuple[Floats, Floats]:
    """The children's and the adults'. The old thin out as mortality says.

    Working ages are tilted so that about as many will turn 65 as the old will lose.
    """
    shares = [profile.share_under_18, profile.working_age_share, profile.share_65_and_over]
    young, working, old = share_out(profile.residents, np.array(shares))
    young = min(young, profile.residents - 1)
    working = profile.residents - young - old
    alive = np.cumprod(1 - np.minimum(1, monthly_death_chances(town.params) * MONTHS_PER_YEAR))
    adult, retired = 18, 65  # the profile's own bounds, whatever the scenario's retirement age
    years = np.arange(retired - adult)
    lost = alive[retired] / (alive[retired:].sum() or 1) + rule["yearly_leaving_share_of_old"]
    wanted = old * lost / max(1, working)
    wanted = min(wanted, rule["most_near_retirement"] / len(years))

    def weights(tilt: float) -> Floats:
        tilted: Floats = np.exp(tilt * years)
        return tilted / float(tilted.sum())

    def excess(tilt: float) -> float:
        return float(weights(tilt)[-YEARS_AHEAD:].mean() - wanted)

    tilt = -_STEEPEST_TILT
    if excess(tilt) < 0:
        tilt = scipy.optimize.brentq(excess, -_STEEPEST_TILT, _STEEPEST_TILT)
    children = _spread(young, 0, np.ones(adult), draws)
    adults = [
        _spread(working, adult, weights(tilt), draws),
        _spread(old, retired, alive[retired:] + 1e-12, draws),
    ]
    return children, np.concatenate(adults)


def _spread(count: int, youngest: int, weights_by_year: Floats, draws: _Draws) -> Floats:
    """Ages that follow the weights closely, so that no year's cohort is large by chance."""
    places = (np.arange(count) + draws.uniform(count)) / max(1, count)
    running = np.concatenate([[0], np.cumsum(weights_by_year)]) / weights_by_year.sum()
    return np.interp(places, running, youngest + np.arange(len(running)))
