"""Equipment that nobody chose in the run: the starting stock, and a stated path."""

import math

import numpy as np

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.tables import Ints, Rows
from city_sim.energy.equipment.stock import Technology
from city_sim.simulation.rules.equipment.market import HomeMarket
from city_sim.simulation.rules.equipment.quotes import NOBODY, PROGRAMME
from city_sim.state.town import Town


def lacking(market: HomeMarket, technology: Technology) -> tuple[Ints, int, int]:
    """One household for each purchase that would add to those who have it; how many already do;
    and how many households there are."""
    rows = market.town.households.living()
    has = market.stock.has(technology, rows)
    without = rows[~has & market.stock.suits(technology, rows)]
    return without[market.one_to_a_building(technology, without)], int(has.sum()), len(rows)


def enough_of(market: HomeMarket, technology: Technology, rows: Ints, wanted: int) -> Ints:
    """The places of the first purchases that give it to so many more households.

    A block that would overshoot is passed over, unless nothing smaller is left.
    """
    homes = market.town.households.rows["home"][rows]
    reach = market.town.buildings.rows["households"][homes]
    if technology == Technology.ELECTRIC_CAR:
        reach = np.ones_like(reach)
    chosen = np.cumsum(reach) <= wanted
    for will_do in (reach == 1, reach > 0):
        left = wanted - reach[chosen].sum()
        others = np.flatnonzero(~chosen & will_do)
        chosen[others[np.cumsum(reach[others]) - reach[others] < left]] = True
    return np.flatnonzero(chosen)


def place_starting_stock(market: HomeMarket, technology: Technology, share: float) -> None:
    """Prices play no part, so that towns with other tariffs or rebates start alike."""
    rows, have, everyone = lacking(market, technology)
    is_landlords = market.is_landlords(technology, rows)
    incomes = np.maximum(1, market.town.households.rows["usual_income_cents"][rows])
    rows = rows[np.lexsort((market.places(rows, is_landlords) / incomes, is_landlords))]
    rows = rows[enough_of(market, technology, rows, round(share * everyone) - have)]
    market.stock.install(technology, rows)


def months_left(town: Town) -> int:
    """Of the path, with this one. After its year, any shortfall is made up at once."""
    years = int(town.policy.adoption_path_year) - town.today.year
    return max(1, years * MONTHS_PER_YEAR - town.today.month + 1)


def months_step(town: Town, share: float, have: int, everyone: int) -> int:
    return math.ceil(round(share * everyone - have, 6) / months_left(town))


def in_order_of_persuasion(quotes: Rows) -> Rows:
    """First those whose own sums fall least short for each home, and last those who cannot pay.

    For the last, the programme pays it all.
    """
    worth = quotes["saving_usd"] * np.maximum(1, quotes["accepted_years"])
    cannot_pay = quotes["paid_by"] == NOBODY
    quotes["rebate_cents"][cannot_pay] = quotes["price_cents"][cannot_pay]
    quotes["paid_by"][cannot_pay] = PROGRAMME
    return quotes[np.lexsort(((quotes["cost_usd"] - worth) / quotes["homes"], cannot_pay))]
