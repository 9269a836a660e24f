"""The tables of the energy audit: where the month's power went, and who was billed for it."""

from typing import Any

import polars as pl

from city_sim.core.names import LADDER, label
from city_sim.energy.grid.grid import Grid
from city_sim.energy.metering.audit import CLASS_BILLS, ENERGY_BALANCE
from city_sim.results.tables.columns import in_dollars

_KWH = [name for name in CLASS_BILLS.names or () if name.endswith("_kwh")]
METERS_MONTHLY = pl.Schema(
    {
        "month": pl.Date,
        "customers": pl.String,
        **dict.fromkeys([*_KWH, "billed_usd", "paid_usd"], pl.Float64),
    }
)
BALANCE_MONTHLY = pl.Schema(
    {"month": pl.Date, **dict.fromkeys(ENERGY_BALANCE.names or (), pl.Float64)}
)


def month_of_meters(grid: Grid) -> list[dict[str, Any]]:
    if grid.readings is None or grid.readings.bills is None:
        return []
    return [
        {"customers": label(rung), **{name: bill[name] for name in _KWH}}
        | in_dollars(bill, "billed", "paid")
        for rung, bill in zip(LADDER, grid.readings.bills, strict=True)
    ]


def month_of_energy(grid: Grid) -> list[dict[str, Any]]:
    if grid.readings is None or grid.readings.balance is None:
        return []
    return [{name: grid.readings.balance[name] for name in ENERGY_BALANCE.names or ()}]
