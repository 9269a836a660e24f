"""Describes the rule books' town, at the scenario's size."""

import numpy as np

from city_sim.core.tables import Ints
from city_sim.setup.town_data import TownData
from city_sim.state.residents import draw_household_sizes
from city_sim.state.town import Town


def generate_town(town: Town) -> TownData:
    """Reads the empty town's parameters and draws, and changes nothing."""
    size, params, blueprints = town.setup.city["residents"], town.params, town.setup.blueprints
    return TownData(
        household_sizes=_household_sizes(town, size) if size else np.zeros(0, np.int64),
        unemployment_rate=float(params.starting_unemployment_rate),
        job_weights=params.starting_jobs_by_sector.copy(),
        empty_homes_share=float(params.empty_homes_share),
        kind_weights={
            kind: plan.town_share for kind, plan in blueprints.items() if plan.town_share
        },
        amenities={
            kind: round(plan.per_1000_residents * size / 1000) for kind, plan in blueprints.items()
        },
    )


def _household_sizes(town: Town, people: int) -> Ints:
    sizes = draw_household_sizes(town, people)
    sizes = sizes[: np.searchsorted(np.cumsum(sizes), people) + 1]
    sizes[-1] -= sizes.sum() - people
    return sizes
