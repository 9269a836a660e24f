"""How often prices change, whether they stay put, and how much of a cost reaches them."""

import math

import numpy as np
import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.studies.validation.experiments.responses import MODEST_MINIMUM_WAGE_USD
from city_sim.studies.validation.replicates import (
    Measures,
    Replicate,
    advance,
    experiment,
    run_fork,
)

_LOCAL = list("FGIKLNR")
_ON_THE_SHOPS_TARIFF = list("FIKLNR")  # retail also has warehouses, which pay as industry
_YEARS = 10
_BEFORE, _SETTLING, _AFTER = MONTHS_PER_YEAR, 2 * MONTHS_PER_YEAR, 3 * MONTHS_PER_YEAR
_POWER_PRICE_MULTIPLE = 3  # power is 2% of local sales, so a smaller rise is lost in the noise


@experiment(residents=30_000, most_seeds=4)
def calm_prices(replicate: Replicate) -> Measures:
    results = replicate.city().run(_YEARS * MONTHS_PER_YEAR)
    sellers = results.companies_monthly.filter(pl.col("sector").is_in(_LOCAL))
    changes = sellers.select(pl.col("price_index").diff().over("id")).drop_nulls().to_numpy()
    index = results.city_monthly["goods_price_index"].to_numpy()
    years = index.reshape(_YEARS, MONTHS_PER_YEAR).mean(axis=1)
    return {
        "price_change_frequency": float(np.mean(changes != 0)),
        "price_drift": float(years[-1] / years[0] - 1),
    }


@experiment(residents=30_000, most_seeds=4, sets=("policy.minimum_wage_usd",))
def pass_through(replicate: Replicate) -> Measures:
    """In the third year after a cost rises, against the same seed without the rise."""
    eve = replicate.city()
    advance(eve, _BEFORE)
    calm = run_fork(eve, _AFTER)
    floor = run_fork(eve, _AFTER, kind="policy", set={"minimum_wage_usd": MODEST_MINIMUM_WAGE_USD})
    power = run_fork(eve, _AFTER, kind="tariff", customers="shops", scale=_POWER_PRICE_MULTIPLE)
    wages_usd = _sum(calm, "wages_usd", ["I"])
    pay_rise = _pay_usd(floor) / _pay_usd(calm) - 1
    dearer_kwh_usd = _shops_usd_per_kwh(power) - _shops_usd_per_kwh(calm)
    # They use less of what is dear, so the cost lies between those of the old use and the new.
    kwh = sum(_sum(each, "billed_kwh", _ON_THE_SHOPS_TARIFF) for each in (calm, power)) / 2
    return {
        "minimum_wage_pass_through": _dearer_usd(floor, calm, ["I"]) / (wages_usd * pay_rise),
        "power_pass_through": _dearer_usd(power, calm, _ON_THE_SHOPS_TARIFF)
        / (kwh * dearer_kwh_usd),
    }


def _settled(results: Results, table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(pl.col("month") >= results.city_monthly["month"][_BEFORE + _SETTLING])


def _sum(results: Results, column: str, sectors: list[str]) -> float:
    rows = _settled(results, results.sectors_monthly).filter(pl.col("sector").is_in(sectors))
    return float(total(rows, column))


def _pay_usd(results: Results) -> float:
    """For a unit made in hotels and restaurants. Pay for a job would also follow who holds it."""
    return _sum(results, "wages_usd", ["I"]) / _sum(results, "made_units", ["I"])


def _shops_usd_per_kwh(results: Results) -> float:
    rows = _settled(results, results.meters_monthly).filter(customers="shops")
    return float(total(rows, "billed_usd") / total(rows, "billed_kwh"))


def _dearer_usd(shocked: Results, calm: Results, sectors: list[str]) -> float:
    """What the calm town's sales would cost more at the shocked town's prices."""
    before, after = (_settled(each, each.sectors_monthly) for each in (calm, shocked))
    dearer = before["revenue_usd"] * (after["price_index"] / before["price_index"] - 1)
    return math.fsum(dearer.filter(before["sector"].is_in(sectors)).drop_nulls())
