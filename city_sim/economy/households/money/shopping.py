"""Where households' optional spending goes, given what the town's companies sell."""

import numpy as np

from city_sim.core.names import MARKET_COUNT, SECTOR_COUNT, Sector
from city_sim.core.tables import Floats
from city_sim.state.town import Town


def range_on_sale(town: Town) -> Floats:
    """For each trade, the share of its specialist lines that some local company carries.

    Each company carries a few, whatever the others do, so a village lacks more than a city.
    """
    companies = town.companies.rows
    markets = companies["market"][companies["open"] & ~companies["civic"]]
    sellers = np.bincount(markets, minlength=MARKET_COUNT)[:SECTOR_COUNT]
    sellers[town.params.sells_outside_by_sector > 0] = 0
    carried: Floats = 1 - (1 - town.params.range_per_company) ** sellers
    return carried


def optional_shares(town: Town) -> tuple[Floats, float]:
    """The shares of income meant for each local trade, and for what none of them sells."""
    usual, weights = town.params.consumer_spending, town.params.specialist_spending_by_sector
    found = weights * range_on_sale(town) / (weights.sum() or 1.0)
    shares: Floats = usual.out_of_town * found
    shares[[Sector.G, Sector.I, Sector.R]] += usual.other_goods, usual.meals_out, usual.shows
    shares *= town.world.markets.spending_multiple[:SECTOR_COUNT]
    return shares, float(usual.out_of_town * max(0.0, 1 - found.sum()))
