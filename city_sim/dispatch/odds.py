"""Turns estimates at a few levels of demand into the chance of staying within each limit."""

import math

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.tables import Floats


@kernel
def _normal_below(deviations: float) -> float:
    return 0.5 * math.erfc(-deviations / math.sqrt(2.0))


@kernel
def chances_within(shares: Floats, deviations: Floats, limits: Floats) -> Floats:
    """By limit and case: the chance that a share is at most the limit, under a normal shock.

    `shares[level, case]` was found with the shock at `deviations[level]`. Shortfalls grow faster
    than demand, so it is their square roots that are joined by straight lines.
    """
    levels, cases = shares.shape
    chances = np.zeros((len(limits), cases))
    masses = np.zeros(levels)  # below each level, where the outer two stand for the tails
    for level in range(1, levels):
        masses[level] = _normal_below(deviations[level]) if level < levels - 1 else 1.0
    for case in range(cases):
        for level in range(levels - 1):
            left, right = math.sqrt(shares[level, case]), math.sqrt(shares[level + 1, case])
            below, above = masses[level], masses[level + 1]
            for index in range(len(limits)):
                limit = math.sqrt(limits[index])
                if left == right:
                    chances[index, case] += (above - below) * (left <= limit)
                    continue
                part = (limit - left) / (right - left)
                if part <= 0.0 and level > 0:
                    crossing = below
                elif part >= 1.0 and level < levels - 2:
                    crossing = above
                else:
                    step = deviations[level + 1] - deviations[level]
                    crossing = min(
                        above, max(below, _normal_below(deviations[level] + part * step))
                    )
                chances[index, case] += crossing - below if right > left else above - crossing
    return chances
