"""A Mesa DataCollector of the headline figures, so that `batch_run` works on a plain City."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import mesa
import polars as pl

from city_sim.core.errors import InputError
from city_sim.results.results import Results

_DAILY = ("date", "demand_kwh", "delivered_kwh", "dark_homes", "carbon_g_per_kwh")
_MONTHLY = ("residents", "employed", "unemployment_rate", "companies", "treasury_usd")


def _reporter(name: str) -> Callable[[Any], Any]:
    def report(day: Any) -> Any:
        if isinstance(day, mesa.Model):
            raise InputError(
                "This collector fills itself. To call collect, assign one of your own."
            )
        return getattr(day, name)

    return report


def headline_collector(results: Results) -> mesa.DataCollector:
    """A row for each day so far, with the monthly figures of the latest close.

    It is filled from the tables, so a run that never asks for it pays nothing.
    """
    reporters = {name: _reporter(name) for name in (*_DAILY, *_MONTHLY)}
    collector = mesa.DataCollector(model_reporters=reporters)
    closes = results.city_monthly.select(pl.col("month").dt.month_end().alias("date"), *_MONTHLY)
    days = results.grid_daily.select(_DAILY).join_asof(closes, on="date")
    for step, day in enumerate(days.iter_rows(named=True), start=1):
        collector.collect(SimpleNamespace(steps=step, time=float(step), **day))
    return collector
