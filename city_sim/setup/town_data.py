"""A town described, before any of it has a place. Describing one is apart from building it."""

from dataclasses import dataclass
from typing import NamedTuple

from city_sim.core.tables import Floats, Ints
from city_sim.state.residents import Members


class PayFit(NamedTuple):
    """Multiples of the scenario's own, by which a profile's incomes are met."""

    level: float = 1.0
    spread: float = 1.0  # of talent, where people differ in pay
    depth: float = 1.0  # of poverty: more sorting of households by talent, and less flat pensions


@dataclass(frozen=True, eq=False)
class TownData:
    """Jobs and homes are shares, since how many it takes follows from the people who are drawn."""

    household_sizes: Ints
    unemployment_rate: float
    job_weights: Floats  # by sector
    empty_homes_share: float
    kind_weights: dict[str, float]  # each kind of building's part of the homes, or a sector's jobs
    amenities: dict[str, int]  # how many of each kind of building that houses neither
    members: Members | None = None  # drawn by the scenario's parameters if not given
    jobs_per_workplace: Floats | None = None  # by sector; where it is 0, the blueprints' seats say
    pay_spread: float = 1.0
    staff_output_factors: Floats | None = None  # by sector; without them, jobs go at random
