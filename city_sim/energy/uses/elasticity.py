"""How use follows price: a little at once, and more as customers grow used to the price.

Prices here are logarithms of a multiple of the usual price, so that the usual one is 0.
"""

import math

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.names import Use
from city_sim.core.prefetch import ROWS_AHEAD, prefetch
from city_sim.core.tables import NO_ROW, Floats, Ints, Rows
from city_sim.energy.uses.dwellings import first_heating

MOST_USE = 4.0  # over the usual
_LEAST_PRICE = 0.05  # of the usual one. Nobody uses without end what is free
# What equipment draws or makes follows rules of its own.
ANSWERING_USES = Use.HEAT_PUMP + 1


@kernel
def log_price(multiple: float) -> float:
    return math.log(max(multiple, _LEAST_PRICE))


@kernel
def use_at(price: float, used_to: float, at_once: float, in_the_end: float) -> float:
    """Use, over that at the usual price."""
    return min(MOST_USE, math.exp(-at_once * price - (in_the_end - at_once) * used_to))


@kernel
def uses_at(prices: Floats, used_to: Floats, at_once: float, in_the_end: float) -> Floats:
    uses = np.empty(len(prices))
    for index in range(len(prices)):
        uses[index] = use_at(prices[index], used_to[index], at_once, in_the_end)
    return uses


@kernel
def learn_prices(
    rows: Ints,
    multiples: Floats,
    pace: float,
    price_gaps: Floats,
    used_to_gaps: Floats,
) -> float:
    """Returns the class's mean price, or NaN if nobody was billed for a kWh.

    Each customer keeps only its gaps from its class, so a newcomer starts like its neighbours.
    """
    total, count = 0.0, 0
    for index in range(len(rows)):
        if not math.isnan(multiples[index]):
            price_gaps[rows[index]] = price = log_price(multiples[index])
            total += price
            count += 1
    mean = total / count if count else math.nan
    for index in range(len(rows)):
        row = rows[index]
        if not math.isnan(multiples[index]):
            price_gaps[row] -= mean
        used_to_gaps[row] += pace * (price_gaps[row] - used_to_gaps[row])
    return mean


@kernel
def scale_draws(draws: Floats, rows: Ints, multiples: Floats, uses: int) -> None:
    for index in range(len(rows)):
        for use in range(min(uses, draws.shape[1])):
            draws[rows[index], use] *= multiples[index]


@kernel
def fuel_burners(fuels: Floats, homes: Ints, buildings: Rows) -> tuple[Ints, Ints]:
    """The rows of the households that burn any fuel, and the heating that says which."""
    rows, heating, count = np.empty(len(fuels), np.int64), np.empty(len(fuels), np.int64), 0
    for row in range(len(fuels)):
        prefetch(buildings[homes[min(row + ROWS_AHEAD, len(homes) - 1)]])
        if homes[row] != NO_ROW and fuels[row, 0] + fuels[row, 1] > 0:
            rows[count], heating[count] = row, first_heating(buildings[homes[row]])
            count += 1
    return rows[:count], heating[:count]
