"""What ties people to the town on its first morning: homes owned, jobs outside, and pensions.

Each function does nothing unless its rule is on.
"""

import math
import zlib

import numpy as np

from city_sim.core.calendar import DAYS_PER_MONTH, DAYS_PER_YEAR, MONTHS_PER_YEAR
from city_sim.core.draws import named_uniform, named_uniforms
from city_sim.core.kernel import kernel
from city_sim.core.ledger import to_cents
from city_sim.core.tables import Floats, Ints, Record, Rows
from city_sim.economy.households.homes import buying
from city_sim.economy.households.homes.owning import owners_costs_cents
from city_sim.economy.labour.ill_health import fall_ill, ill_shares_by_year
from city_sim.economy.labour.outside_jobs import outside_trade, start_outside_job
from city_sim.scenario.keys.profile import profile_keys
from city_sim.state.layouts import Status
from city_sim.state.town import Town

_EXITS = {
    "early_retirement": Status.RETIRED_EARLY,
    "disability": Status.ON_DISABILITY,
    "caring": Status.CARING,
}


def _figure(town: Town, name: str) -> float:
    profile = town.setup.profile
    return float(profile_keys()[name].value if profile is None else getattr(profile, name))


def _key(name: str) -> int:
    return zlib.crc32(name.encode())


def _draws(town: Town, name: str, people: Ints) -> Floats:
    return named_uniforms(town.now, _key(name), town.people.rows["id"][people])


def _with_status(town: Town, status: Status) -> Ints:
    return np.flatnonzero(town.people.rows["status"] == status)


def first_exits(town: Town, unemployment_rate: float) -> None:
    """As many have already left the labour force as the usual flows would leave there.

    As many adults at home take their place, so that the labour force keeps its size.
    """
    if (rule := town.rule_record("LabourForceExit")) is None:
        return
    people, ties = town.people.rows, town.world.ties
    ties.early_pension_cents = to_cents(town.policy.pension_usd * rule.early_pension_share)
    level = town.world.markets.pay_level
    ties.disability_benefit_cents = to_cents(rule.disability_benefit_usd * level)
    if town.world.markets.pensions.exponent:
        ties.least_disability_benefit_cents = to_cents(rule.least_disability_benefit_usd * level)
    if ill := town.setup.rule("IllHealth"):
        fall_ill(town, ill_shares_by_year(town), ill["talent_tilt"], everyone=True)
    workers, at_home = _with_status(town, Status.SEEKING), _with_status(town, Status.AT_HOME)
    long_spells = math.exp(-rule.months_out_of_work / max(1, town.params.starting_spell_months))
    ages = (town.day - people["born"][workers]) / DAYS_PER_YEAR
    shares = []
    for way in _EXITS:
        from_age = rule.early_retirement_age if way == "early_retirement" else town.params.adult_age
        months = np.maximum(0, ages - from_age) * MONTHS_PER_YEAR
        leaving = unemployment_rate * long_spells * rule.monthly_exit_chance[way]
        if pace := leaving + rule.monthly_return_chance[way]:
            months = -np.expm1(-pace * months) / pace
        shares.append(leaving * months * rule.first_stock_multiple[way])
    ways = (_draws(town, "first exits", workers) >= np.cumsum(shares, axis=0)).sum(axis=0)
    leavers = np.flatnonzero(ways < len(_EXITS))[: len(at_home)]
    people["status"][workers[leavers]] = np.array([*_EXITS.values()])[ways[leavers]]
    joiners = at_home[np.argsort(_draws(town, "first entries", at_home))[: len(leavers)]]
    people["status"][joiners] = Status.SEEKING
    people["jobless_since"][joiners] = people["last_offer_on"][joiners] = town.day


def first_commuters(town: Town, unemployment_rate: float) -> int:
    """Gives some of the labour force jobs outside. Returns how many the town is to plan for."""
    workers = _with_status(town, Status.SEEKING)
    if (rule := town.rule_record("OutCommuting")) is None:
        return len(workers)
    town.world.ties.commuting_petrol_usd = rule.petrol_usd
    share = _figure(town, "out_commuting_share")
    count = round(len(workers) * (1 - unemployment_rate) * share)
    chosen = workers[np.argsort(_draws(town, "first commuters", workers))[:count]]
    _start_outside_jobs(chosen, town.people.rows, _key("first outside jobs"), town.world)
    return round(len(workers) * (1 - share))


@kernel
def _start_outside_jobs(rows: Ints, people: Rows, key: int, world: Record) -> None:
    for row in rows:
        person = people[row]
        start_outside_job(person, outside_trade(person, key, world), world.now.day, world)
        months = -math.log(named_uniform(world.now, key, person.id, 0))
        person.hired_on -= round(months * world.params.starting_tenure_months * DAYS_PER_MONTH)


def keenest_owners(town: Town) -> Ints:
    """The households that are to own their homes, keenest first."""
    if (rule := town.rule_record("HomeTenure")) is None:
        return np.zeros(0, np.int64)
    households = town.households.rows
    ages = buying.oldest_ages(town.people.rows, len(households), town.now)
    count = round(len(households) * _figure(town, "owner_share"))
    return np.argsort(-_keenness(households, ages, rule, _key("first owners"), town.now))[:count]


def first_owners(town: Town, owners: Ints) -> None:
    """These households own the homes that they have been given."""
    if (rule := town.rule_record("HomeTenure")) is None:
        return
    ties, households = town.world.ties, town.households.rows
    ties.property_cost_share = rule.property_cost_share_of_rent
    ties.foreclosure_months = rule.foreclosure_months
    ties.owners_moving_chance = rule.monthly_moving_chance
    ties.owners_leaving_multiple = rule.leaving_multiple
    ages = buying.oldest_ages(town.people.rows, len(households), town.now)
    outright = np.interp(ages, rule.outright_ages, rule.outright_shares)
    key = _key("first owners")
    _own_homes(owners, outright, households, town.buildings.rows, rule, key, town.world)


@kernel
def _keenness(households: Rows, ages: Floats, rule: Record, key: int, now: Record) -> Floats:
    keen = np.empty(len(households))
    for row in range(len(households)):
        keen[row] = buying.keenness(households[row], ages[row], rule, key, now)
    return keen


@kernel
def _own_homes(
    rows: Ints,
    outright: Floats,
    households: Rows,
    buildings: Rows,
    rule: Record,
    key: int,
    world: Record,
) -> None:
    """Each mortgage is part-way through. An owner who could not afford one has none."""
    for row in rows:
        household, years = households[row], 0.0
        home = buildings[household.home]
        borrowed = named_uniform(world.now, key, household.id, 1) >= outright[row]
        if borrowed and buying.can_afford_to_buy(household, home, rule, world):
            years = rule.mortgage_years * named_uniform(world.now, key, household.id, 2)
        buying.become_homeowner(household, home, years, rule, world)
        household.rent_cents = owners_costs_cents(household, home, world)
