"""What each class pays for a kWh, and how many households fall behind with the bill."""

import numpy as np
import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.studies.validation.replicates import Measures, Replicate, advance, experiment

_SETTLING_YEARS, _YEARS = 2, 3
_SECTORS = {"homes": ["homes"], "commercial": ["shops", "civic"], "industry": ["industry"]}
_POOR_SHARE = 0.15  # of US households had under $20,000 a year in RECS 2020


@experiment(residents=30_000, most_seeds=4)
def power_bills(replicate: Replicate) -> Measures:
    """As a survey would, it asks those in town at a year's end whether it happened that year."""
    city, shares = replicate.city(), []
    advance(city, _SETTLING_YEARS * MONTHS_PER_YEAR)
    since = city.today
    for _ in range(_YEARS):
        noticed, cut_off = set[int](), set[int]()
        for _ in range(MONTHS_PER_YEAR):
            advance(city, 1)
            homes = city.select("households")
            noticed.update(homes.ids[homes["has_power_notice"]].tolist())
            cut_off.update(homes.ids[homes["months_disconnected"] > 0].tolist())
        homes = homes.where(homes["housing"] == "housed")
        is_poor = homes["usual_income_usd"] <= np.quantile(homes["usual_income_usd"], _POOR_SHARE)
        had_notice, was_cut_off = (np.isin(homes.ids, [*ids]) for ids in (noticed, cut_off))
        shares.append((had_notice.mean(), had_notice[is_poor].mean(), was_cut_off.mean()))
    names = ("disconnection_notices", "disconnection_notices_poor", "disconnections")
    meters = city.results.meters_monthly.filter(pl.col("month") >= since)
    usd_per_kwh = pl.col("billed_usd").sum() / (pl.col("billed_kwh") - pl.col("credited_kwh")).sum()
    return dict(zip(names, np.mean(shares, axis=0).tolist(), strict=True)) | {
        f"power_price_{sector}": CENTS_PER_USD
        * meters.filter(pl.col("customers").is_in(classes)).select(usd_per_kwh).item()
        for sector, classes in _SECTORS.items()
    }
