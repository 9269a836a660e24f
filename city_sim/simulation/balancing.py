"""Balances a profile once, before the first day, by trying the town out."""

import gc
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from city_sim.agents.acts.turn import Moment
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.errors import InputError
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.words import percent
from city_sim.scenario.keys.profile import INCOME_BAND_EDGES_USD, profile_keys
from city_sim.scenario.profile import Profile, income_at
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.scenario.setup import Setup
from city_sim.scenario.trial import trial_scenario
from city_sim.setup.town_data import PayFit
from city_sim.simulation.live_state import CityState
from city_sim.simulation.rules.profile.outside_trade import OutsideTrade
from city_sim.simulation.steps import lay_out_the_town
from city_sim.state.census import incomes_before_tax

_MOST_TRIES = 6
_NEAR_ENOUGH, _TOO_FAR = 0.01, 0.1  # from the median income
_PAY_LEVELS = (0.05, 20.0)
_SPREADS, _DEPTHS = (0.3, 1.4), (0.0, 2.5)
_RANKS = (0.1, 0.5, 0.75)
# Slopes measured on counties. They only aim the next try.
_FIRST_GUESS_EXPONENT, _LEVEL_PER_SPREAD, _LEVEL_PER_DEPTH = 0.7, 0.2, 0.04
_LOW_GAP_PER_DEPTH, _HIGH_GAP_PER_DEPTH, _HIGH_GAP_PER_SPREAD = 0.12, 0.03, 0.19
_LARGE_RESIDENTS = 100_000
_CANNOT = "This profile cannot be balanced"


@dataclass(frozen=True)
class Balance:
    pay: PayFit
    reserve_cents: int = 0  # the least that an automatic treasury starts with
    amounts: dict[str, Any] | None = None  # those of `OutsideTrade`
    accounts: dict[str, list[Any]] | None = None


def open_town(state: CityState, balance: Balance) -> None:
    """Lays out an empty town and starts its rules."""
    lay_out_the_town(state, balance.pay, balance.reserve_cents)
    state.agents.keep_up()
    with state.agents.turn.at(Moment.BETWEEN_DAYS):
        state.rules.start()
    if balance.amounts and balance.accounts:
        trade = _outside_trade(state)
        trade.amounts = balance.amounts
        trade.first_accounts.add(**balance.accounts)


def free_trial_towns(setup: Setup) -> None:
    """A city refers to itself, so only a collection frees it. A small one is not worth the time."""
    if setup.profile is not None and setup.city["residents"] > _LARGE_RESIDENTS:
        gc.collect()


def find_balance(scenario: Scenario, empty_city: Callable[[Scenario], CityState]) -> Balance:
    setup = setup_of(scenario)
    if setup.profile is None:
        return Balance(PayFit())
    trial = trial_scenario(scenario)
    state, pay = _with_the_profiles_incomes(setup.profile, lambda: empty_city(trial))
    if not setup.rule("OutsideTrade"):
        return Balance(pay)
    trade = _outside_trade(state)
    trade.is_trial = True
    while not state.town.now.months_closed:
        state.model.step()
    _check_water(state)
    return Balance(pay, trade.reserve_cents, trade.amounts, trade.accounts)


def _outside_trade(state: CityState) -> OutsideTrade:
    rule = state.rules.by_name["OutsideTrade"]
    assert isinstance(rule, OutsideTrade)
    return rule


def _with_the_profiles_incomes(
    profile: Profile, empty_city: Callable[[], CityState]
) -> tuple[CityState, PayFit]:
    """A trial town whose pay gives the profile's median income, and nearly its spread."""
    wanted_usd = profile.median_household_income_usd_year
    national_usd = profile_keys()["median_household_income_usd_year"].value
    pay = PayFit(level=(wanted_usd / national_usd) ** _FIRST_GUESS_EXPONENT)
    tried: list[tuple[float, PayFit]] = []
    for tries in range(1, _MOST_TRIES + 1):
        state = empty_city()
        free_trial_towns(state.town.setup)
        open_town(state, Balance(pay))
        if not state.town.setup.rule("TownProfile"):
            break
        incomes = incomes_before_tax(state.town.households.rows) * MONTHS_PER_YEAR / CENTS_PER_USD
        low, median, high = np.maximum(1, np.quantile(incomes, _RANKS)).tolist()
        gap = abs(median / wanted_usd - 1)
        tried.append((gap, pay))
        if tries == _MOST_TRIES and gap > _TOO_FAR:
            least_gap, pay = min(tried)  # a tiny town's median jumps about, so the last may be poor
            if least_gap > _TOO_FAR:
                raise _out_of_reach(state, wanted_usd, median)
            open_town(state := empty_city(), Balance(pay))
        shape = pay
        if tries == 1 and state.town.setup.rule("PersonalPay"):
            shape = _shaped_like_the_bands(pay, profile, median / low, high / median)
        if (gap <= _NEAR_ENOUGH and shape == pay) or tries == _MOST_TRIES:
            break
        rise = _LEVEL_PER_SPREAD * (shape.spread - pay.spread)
        rise += _LEVEL_PER_DEPTH * (shape.depth - pay.depth)
        level = pay.level * wanted_usd / median * math.exp(rise)
        pay = shape._replace(level=float(np.clip(level, *_PAY_LEVELS)))
    return state, pay


def _shaped_like_the_bands(
    pay: PayFit, profile: Profile, low_ratio: float, high_ratio: float
) -> PayFit:
    """The depth should give the bands' ratio of the median to the first decile, and the spread
    that of the upper quartile to the median. The ratios given are those just built."""
    low, median, high = (income_at(profile.income_bands, rank) for rank in _RANKS)
    if high == INCOME_BAND_EDGES_USD[-1]:  # the top band hides it, so take it to mirror the lower
        high = max(high, median**2 / income_at(profile.income_bands, 1 - _RANKS[-1]))
    depth = np.clip(1 + math.log(median / low / low_ratio) / _LOW_GAP_PER_DEPTH, *_DEPTHS)
    if "income_bands" not in profile.given and "median_household_income_usd_year" in profile.given:
        depth = pay.depth  # the nation's bands say nothing of how poor this town's poorest are
    wider = math.log(high / median / high_ratio) - _HIGH_GAP_PER_DEPTH * (depth - 1)
    spread = np.clip(1 + wider / _HIGH_GAP_PER_SPREAD, *_SPREADS)
    return pay._replace(spread=float(spread), depth=float(depth))


def _out_of_reach(state: CityState, wanted_usd: float, nearest_usd: float) -> InputError:
    cause, policy = "most households have neither a wage nor a pension", state.town.setup.policy
    if nearest_usd > wanted_usd:
        floors = ("minimum_wage_usd", "basic_income_usd")
        named = [f"policy.{key} = {policy[key]:,.0f}" for key in floors if policy[key]]
        cause = f"incomes are held above it by {' and '.join(named) or 'the public pay floor'}"
    return InputError(
        f"{_CANNOT}: no level of pay gives a median income of ${wanted_usd:,.0f} a year, since "
        f"{cause}. The nearest was ${nearest_usd:,.0f}."
    )


def _check_water(state: CityState) -> None:
    town = state.town
    share = float(town.world.markets.water_share)
    if share < 1 and not town.buildings.rows["water_m3_day"].any():
        raise InputError(
            f"{_CANNOT}: profile.jobs_by_sector has too few jobs in government and schools (P) to "
            f"staff a water works, and the wells give companies {percent(share, 0)} of their "
            "water. Raise city.residents, P's share of the jobs, or params.companies.wells_m3_day."
        )
