"""Software start-ups: a roll for the founder and a roll for the idea."""

import math

from city_sim.core.draws import Stream, normal, uniform
from city_sim.core.kernel import kernel
from city_sim.core.tables import Record
from city_sim.state.layouts import Outcome
from city_sim.state.residents import age_of


@kernel
def founder_roll(person: Record, world: Record) -> float:
    """From 0 to 1. A degree and a career's prime each tilt it upwards."""
    edge, prime = world.params.startup_founder_edge, world.params.prime_career_ages
    in_prime = prime[0] <= age_of(person, world.now) <= prime[1]
    tilt = edge.ordinary + edge.degree * person.has_degree + edge.prime_age * in_prime
    return float(uniform(world.now, Stream.STARTUP, person.id, 0) ** (1 / tilt))


@kernel
def idea_roll(person: Record, world: Record) -> float:
    return uniform(world.now, Stream.STARTUP, person.id, 1)


@kernel
def startup_outcome(founder: float, idea: float, params: Record) -> int:
    """A bad roll on either means that nobody buys. A giant takes two outstanding ones."""
    odds = params.information_startup_outcomes
    if min(founder, idea) < 1 - math.sqrt(1 - odds.failure_share):
        return Outcome.NO_BUYERS.value
    is_giant = min(founder, idea) > 1 - math.sqrt(odds.giant_share)
    return Outcome.GIANT.value if is_giant else Outcome.FOUND_A_MARKET.value


@kernel
def rolled_outcome(person: Record, world: Record) -> int:
    return startup_outcome(founder_roll(person, world), idea_roll(person, world), world.params)


@kernel
def set_market(company: Record, outcome: int, world: Record) -> None:
    """How much the world will buy. A giant still has to find the staff and the room."""
    params, workers = world.params, 0.0
    if outcome == Outcome.GIANT:
        workers = params.startup_market_workers.giant
    elif outcome == Outcome.FOUND_A_MARKET:
        spread = params.startup_market_workers.spread * normal(
            world.now, Stream.MARKET_SIZE, company.id
        )
        workers = params.startup_market_workers.typical * math.exp(spread)
    company.outcome = outcome
    company.outside_demand = workers * params.monthly_output_per_worker_by_sector[company.sector]
