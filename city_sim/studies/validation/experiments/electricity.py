"""Who uses a town's power, and what energy costs its households, over the second year."""

import numpy as np
import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.scenario.profile import KINDS_BY_HOME_TYPE
from city_sim.simulation.readings import home_energy
from city_sim.studies.validation.replicates import Measures, Replicate, advance, experiment

_HIGH_BURDEN = 0.06
# ACEEE's low incomes are under twice the federal poverty guideline, which is that of 2024.
_POVERTY_USD_YEAR, _FOR_EACH_MORE_USD = 15_060, 5_380
_BANDS_USD_YEAR = {"low": (0, 26_500), "middle": (53_000, 79_500), "high": (185_500, np.inf)}


@experiment(residents=30_000, most_seeds=4)
def electricity_use(replicate: Replicate) -> Measures:
    city, months = replicate.city(), []
    advance(city, MONTHS_PER_YEAR)
    for _ in range(MONTHS_PER_YEAR):
        advance(city, 1)
        months.append(home_energy(city))
    start = city.results.city_monthly["month"][MONTHS_PER_YEAR]
    meters = city.results.meters_monthly.filter(pl.col("month") >= start)
    by_class = dict(meters.group_by("customers").agg(pl.col("delivered_kwh").sum()).rows())
    shares = {name: kwh / sum(by_class.values()) for name, kwh in by_class.items()}
    return {
        "homes_share_of_power": shares["homes"],
        "commercial_share_of_power": shares["shops"] + shares["civic"],
        "industry_share_of_power": shares["industry"],
        **of_households(pl.concat(months)),
    }


def of_households(months: pl.DataFrame) -> Measures:
    """Like the surveys, it takes only those who had a home all year."""
    year = (
        months.group_by("id", maintain_order=True)
        .agg(
            pl.len(),
            pl.col("kwh", "bills_usd", "income_usd").sum(),
            pl.col("kind", "heating", "people").last(),
        )
        .filter(pl.col("len") == MONTHS_PER_YEAR)
        .with_columns(burden=pl.col("bills_usd") / pl.col("income_usd"))
    )

    def mean_kwh(chosen: pl.Expr) -> float:
        return float(year.filter(chosen)["kwh"].to_numpy().mean())

    income, kind = pl.col("income_usd"), pl.col("kind")
    poverty = _POVERTY_USD_YEAR + _FOR_EACH_MORE_USD * (pl.col("people") - 1)
    richest, poorest = income >= income.quantile(0.8), income <= income.quantile(0.2)
    return {
        "home_kwh": mean_kwh(pl.lit(True)),
        **{
            f"home_kwh_{name}_income": mean_kwh(income.is_between(*band))
            for name, band in _BANDS_USD_YEAR.items()
        },
        "home_kwh_rich_over_poor": mean_kwh(richest) / mean_kwh(poorest),
        "home_kwh_detached": mean_kwh(kind.is_in([*KINDS_BY_HOME_TYPE["detached"], "mansion"])),
        "home_kwh_large_block": mean_kwh(kind.is_in(KINDS_BY_HOME_TYPE["large_block"])),
        "home_kwh_electric_heat": mean_kwh(pl.col("heating").is_in(["resistance", "heat_pump"])),
        "home_kwh_gas_heat": mean_kwh(pl.col("heating") == "gas"),
        "home_energy_burden": float(np.median(year["burden"].to_numpy())),
        "home_energy_burden_low_income": float(
            np.median(year.filter(income < 2 * poverty)["burden"].to_numpy())
        ),
        "high_energy_burden": float((year["burden"] > _HIGH_BURDEN).to_numpy().mean()),
    }
