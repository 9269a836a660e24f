"""What a loan's equal monthly instalments are worth today."""

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR


def annuity_factor(yearly_rate: float, months: int) -> float:
    """The loan that an instalment of 1 repays. As a sum, it also holds at a rate of 0."""
    return float(((1 + yearly_rate / MONTHS_PER_YEAR) ** -np.arange(1, months + 1)).sum())
