"""The tables of the carbon price and of large loads. A month without either has no row."""

from typing import Any

import numpy as np
import polars as pl

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Rung
from city_sim.core.tables import NO_ROW
from city_sim.economy.government.carbon import is_carbon_priced
from city_sim.energy.grid.grid import Grid
from city_sim.results.tables.columns import in_dollars

_CHARGED = ("power", "heating", "petrol")
_TONNES = [f"{name}_tonnes" for name in _CHARGED]
_MONEY = (*_CHARGED, "dividend", "rate_cut", "owed")
CARBON_MONTHLY = pl.Schema(
    {
        "month": pl.Date,
        **dict.fromkeys(["price_usd_per_tonne", *_TONNES, "takings_usd"], pl.Float64),
        **{f"{name}_usd": pl.Float64 for name in _MONEY},
    }
)
LARGE_LOADS_MONTHLY = pl.Schema(
    {
        "month": pl.Date,
        "name": pl.String,
        **dict.fromkeys(("mw", "delivered_kwh", "billed_usd"), pl.Float64),
    }
)


def month_of_carbon(grid: Grid) -> list[dict[str, Any]]:
    if not is_carbon_priced(grid.town):
        return []
    carbon = grid.town.world.carbon
    return [
        {
            "price_usd_per_tonne": grid.town.world.prices.carbon_usd_per_tonne,
            "takings_usd": sum(carbon[f"{name}_cents"] for name in _CHARGED) / CENTS_PER_USD,
            **{name: carbon[name] for name in _TONNES},
            **in_dollars(carbon, *_MONEY),
        }
    ]


def month_of_large_loads(grid: Grid) -> list[dict[str, Any]]:
    town, events = grid.town, grid.town.listings.large_loads
    if not events or grid.readings is None:
        return []
    # A building's row is never used again, so theirs are in the order of their events.
    rows = town.facilities[town.buildings.rows["large_load_kw"][town.facilities] > 0]
    customers = grid.readings.customers(Rung.INDUSTRY)
    direct = np.flatnonzero(customers.companies == NO_ROW)
    return [
        {
            "name": events[place].name or f"Large load {place + 1}",
            "mw": events[place].mw,
            "delivered_kwh": customers.kwh[index],
            "billed_usd": customers.paid_cents[index] / CENTS_PER_USD,
        }
        for index, place in zip(direct, np.searchsorted(rows, customers.rows[direct]), strict=True)
    ]
