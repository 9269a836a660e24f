"""Random draws as hashes of the seed, the rule, the agent and the date.

No draw depends on how many came before it, so an event changes nothing before its date, and two
runs on one seed meet the same luck wherever they still share an agent.
"""

import hashlib
import math
from enum import IntEnum, auto

import numpy as np

from city_sim.core.ids import serial
from city_sim.core.kernel import kernel, quick_to_pass
from city_sim.core.tables import DAY, Floats, Ints, Record, record_type

_LUCK_BITS = 8

CLOCK = record_type(
    seed=np.int64,
    day=DAY,
    luck=np.uint64,  # the seed and the day, hashed once for all of the day's draws
    month_start=DAY,
    month_days=np.int32,
    month_of_year=np.int32,  # January is 0
    months_closed=np.int32,
)


class Stream(IntEnum):
    """One stream for each rule that draws. Add new ones at the end: the number seeds the draw."""

    BUILDING_SIZE = auto()
    ZONING = auto()
    HOUSEHOLD_SIZE = auto()
    HOME_CHOICE = auto()
    AGE = auto()
    TRAITS = auto()
    SAVINGS = auto()
    CASH_CUSHION = auto()
    FIRST_JOBS = auto()
    FIRST_AGE = auto()
    FIRST_TENURE = auto()
    PRODUCTIVITY = auto()
    NOISE = auto()
    OPENING_PLACE = auto()
    OPENING_DECIDES = auto()
    LOOKS_AROUND = auto()
    APPLICATION = auto()
    SHORTLIST = auto()
    OFFER = auto()
    QUIT = auto()
    DISMISSAL = auto()
    LAYOFF = auto()
    DISCOURAGEMENT = auto()
    FOUNDING_URGE = auto()
    FOUNDING_SECTOR = auto()
    PREMISES_PLACE = auto()
    PREMISES_LOOK = auto()
    FOUNDING_DRAW = auto()
    GIVING_UP = 30  # 29 is out of use
    SHUTDOWN = auto()
    BIRTH = auto()
    DEATH = auto()
    ARRIVAL = auto()
    DEPARTURE = auto()
    ABSENCE = auto()
    LEASE = auto()
    MOVING_UP = auto()
    MOVING_LOOK = auto()
    STARTUP = auto()
    MARKET_SIZE = auto()
    HOME_PLACE = auto()
    HOME_LOOK = auto()
    LEAVING_HOME = auto()
    CRIME = auto()
    VICTIM_PLACE = auto()
    EXPOSURE = auto()
    FIRST_SPELL = auto()
    TRACING = auto()
    OF_A_RULE = auto()


quick_to_pass(Stream)


def days_luck(seed: int, day: int) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed} {day}".encode(), digest_size=8).digest())


@kernel
def _mix(state: np.uint64, value: int) -> np.uint64:
    """SplitMix64's finaliser, applied after folding `value` into the state."""
    state = (state ^ np.uint64(value)) + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def own_luck(now: Record, agent_id: int) -> np.uint64:
    """The part that all of an agent's draws on one day share."""
    return _mix(now.luck, serial(agent_id))


@kernel
def draw_from(luck: np.uint64, stream: Stream, option: int) -> float:
    """As `uniform`, given `own_luck`, for an agent that draws many times."""
    state = _mix(luck, option << _LUCK_BITS | stream.value)
    return (float(np.int64(state >> np.uint64(12))) + 0.5) * 2.0**-52


@kernel
def uniform(now: Record, stream: Stream, agent_id: int, option: int) -> float:
    """A draw strictly between 0 and 1. `option` tells apart one agent's draws on one day.

    Only an id's serial number counts, so pass any other large number through `core.ids.as_key`.
    """
    return draw_from(own_luck(now, np.int64(agent_id)), stream, np.int64(option))  # type: ignore[arg-type]


@kernel
def happens(now: Record, stream: Stream, agent_id: int, chance: float) -> bool:
    return draw_from(own_luck(now, agent_id), stream, np.int64(0)) < chance  # type: ignore[arg-type]


@kernel
def normal(now: Record, stream: Stream, agent_id: int) -> float:
    """A standard normal draw, by the Box-Muller method."""
    radius = math.sqrt(-2.0 * math.log(uniform(now, stream, agent_id, 0)))
    return radius * math.cos(2.0 * math.pi * uniform(now, stream, agent_id, 1))


@kernel
def pick_weighted(weights: Floats, draw: float) -> int:
    """The index that a uniform draw lands on. The weights need not sum to one."""
    total = 0.0
    for weight in weights:
        total += weight
    left = draw * total
    for index in range(len(weights)):
        left -= weights[index]
        if left < 0.0:
            return index
    return 0


@kernel
def uniforms(now: Record, stream: Stream, agent_ids: Ints) -> Floats:
    draws = np.empty(len(agent_ids))
    for index in range(len(agent_ids)):
        draws[index] = uniform(now, stream, agent_ids[index], 0)
    return draws


@kernel
def named_uniform(now: Record, key: int, agent_id: int, option: int) -> float:
    """As `uniform`, for the stream that a rule declares."""
    return uniform(now, Stream.OF_A_RULE, agent_id, key + option)


@kernel
def named_normal(now: Record, key: int, agent_id: int) -> float:
    radius = math.sqrt(-2.0 * math.log(named_uniform(now, key, agent_id, 0)))
    return radius * math.cos(2.0 * math.pi * named_uniform(now, key, agent_id, 1))


@kernel
def named_uniforms(now: Record, key: int, agent_ids: Ints) -> Floats:
    """For a rule's stream, which `key` tells apart from every other."""
    draws = np.empty(len(agent_ids))
    for index in range(len(agent_ids)):
        draws[index] = draw_from(own_luck(now, agent_ids[index]), Stream.OF_A_RULE, key)
    return draws


def shuffled(now: Record, stream: Stream, rows: Ints, ids: Ints) -> Ints:
    """`rows` in a random order that depends on their `ids`, not on their positions."""
    return rows[np.argsort(uniforms(now, stream, np.ascontiguousarray(ids)), kind="stable")]
