"""Who is paid what, and what a lost job costs years later."""

from datetime import date

import numpy as np
import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.simulation.city import City
from city_sim.studies.validation.replicates import Measures, Replicate, advance, experiment

_YEARS, _YEARS_AFTER_LAYOFF = 10, 5
_SHOCK_DAY = date(2028, 1, 1)
# The shares of each trade's jobs that go. Factories have about a third of real mass layoffs.
_CLOSED_SHARES = {"C": 0.5, "F": 0.15, "G": 0.15, "K": 0.15, "N": 0.15}
_OLDEST_DISPLACED, _LEAST_TENURE_YEARS = 50, 3  # as in Davis and von Wachter


def employees(city: City) -> pl.DataFrame:
    """Those on a full-time salary in the town, with their employer's sector and size.

    The published figures on pay are all of full-time workers.
    """
    employers = city.frames.companies.select("sector", "jobs", employer="id")
    return city.frames.people.filter(status="employed", hours_share=1).join(
        employers, on="employer"
    )


def pay_structure(staff: pl.DataFrame) -> Measures:
    """From a regression of log pay within sectors."""
    log_pay = pl.col("wage_usd").log()
    traits = {
        "log_pay": log_pay,
        "degree": pl.col("has_degree").cast(float),
        "decades": pl.col("age") / 10,
        "decades_squared": (pl.col("age") / 10) ** 2,
        "log_jobs": pl.col("jobs").log(),
    }
    within = staff.select(**{name: of - of.mean().over("sector") for name, of in traits.items()})
    pay, *others = within.to_numpy().T
    degree, decade, squared, size = np.linalg.lstsq(np.transpose(others), pay, rcond=None)[0]
    return {
        "sector_share_of_pay_variance": float(1 - pay.var() / staff.select(log_pay.var(0)).item()),
        "degree_premium": float(np.expm1(degree)),
        "pay_at_50_over_25": float(np.exp(decade * (5 - 2.5) + squared * (5**2 - 2.5**2))),
        "pay_size_elasticity": float(size),
    }


@experiment(residents=30_000, most_seeds=4)
def pay_differences(replicate: Replicate) -> Measures:
    city = replicate.city()
    first_pay = employees(city)["wage_usd"].to_numpy()
    advance(city, _YEARS * MONTHS_PER_YEAR)
    staff = employees(city)
    pay = staff["wage_usd"].to_numpy()
    low, high = np.quantile(pay, [0.1, 0.9])
    return {
        **pay_structure(staff),
        "pay_ninth_over_first_decile": float(high / low),
        "median_pay_drift": float(np.median(pay) / np.median(first_pay) - 1),
    }


@experiment(residents=30_000, most_seeds=4)
def mass_layoff(replicate: Replicate) -> Measures:
    """The pay of those whose employer was closed, against their own without the closure."""
    calm = replicate.city()
    advance(calm, MONTHS_PER_YEAR)
    before = employees(calm)
    jobs = {
        letter: max(1, round(before.filter(sector=letter).height * share))
        for letter, share in _CLOSED_SHARES.items()
    }
    shocked = replicate.city(
        events=[
            {"on": _SHOCK_DAY, "kind": "close_companies", "sector": letter, "jobs": count}
            for letter, count in jobs.items()
        ]
    )
    advance(shocked, (1 + _YEARS_AFTER_LAYOFF) * MONTHS_PER_YEAR)
    advance(calm, _YEARS_AFTER_LAYOFF * MONTHS_PER_YEAR)
    closed = shocked.results.companies.filter(close_reason="event").select(employer="id")
    displaced = before.join(closed, on="employer").filter(
        pl.col("age") <= _OLDEST_DISPLACED,
        pl.col("hired") <= add_months(_SHOCK_DAY, -_LEAST_TENURE_YEARS * MONTHS_PER_YEAR),
    )
    both = employees(calm).join(employees(shocked), on="id").join(displaced.select("id"), on="id")
    loss = (pl.col("wage_usd_right") / pl.col("wage_usd")).log().mean()
    return {"pay_after_mass_layoff": float(np.expm1(both.select(loss).item()))}
