"""How use answers prices. Each figure sets a town against its twin, which has no event."""

import math
from calendar import SATURDAY

import numpy as np
import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.simulation.city import City
from city_sim.simulation.readings import homes_hours_kwh
from city_sim.studies.validation.replicates import (
    Measures,
    Replicate,
    advance,
    experiment,
    run_fork,
)

_RISE = 1.25
_SOON, _LATER = 6, 24  # months
_PEAK_FROM, _PEAK_TO = 16, 21


@experiment(residents=10_000, most_seeds=4)
def dearer_energy(replicate: Replicate) -> Measures:
    """Each elasticity is taken in one month, from the kWh and the mean price on the bills."""
    city = replicate.city()
    advance(city, 1)
    usual = run_fork(city, _LATER)
    homes = run_fork(city, _LATER, kind="tariff", customers="homes", scale=_RISE)
    industry = run_fork(city, _SOON, kind="tariff", customers="industry", scale=_RISE)
    spike = {"kind": "fuel_price", "fuel": "petrol", "scale": _RISE, "months": MONTHS_PER_YEAR}
    petrol = run_fork(city, MONTHS_PER_YEAR, **spike)

    def elasticity(dearer: Results, customers: str, months: int) -> float:
        month = add_months(city.today, months - 1)
        after, before = (
            each.meters_monthly.filter(customers=customers, month=month) for each in (dearer, usual)
        )
        use, bill = (after[name][0] / before[name][0] for name in ("billed_kwh", "billed_usd"))
        return math.log(use) / math.log(bill / use)

    year = pl.col("month").is_between(city.today, add_months(city.today, MONTHS_PER_YEAR - 1))
    spent, usually = (
        total(each.flows_monthly.filter(year, purpose="petrol"), "paid_cents")
        for each in (petrol, usual)
    )
    return {
        "homes_elasticity_six_months": elasticity(homes, "homes", _SOON),
        "homes_elasticity_two_years": elasticity(homes, "homes", _LATER),
        "industry_elasticity": elasticity(industry, "industry", _SOON),
        "petrol_elasticity": math.log(spent / _RISE / usually) / math.log(_RISE),
    }


@experiment(residents=5_000, most_seeds=4)
def time_of_use(replicate: Replicate) -> Measures:
    """The new tariff raises about what the flat one does."""
    flat = replicate.city()
    timed = flat.fork()
    peak = {"days": "weekdays", "from_hour": _PEAK_FROM, "to_hour": _PEAK_TO, "usd_per_kwh": 0.254}
    timed.add_event(
        "tariff", customers="homes", fixed_usd_month=12, usd_per_kwh=0.127, periods=[peak]
    )
    return {"time_of_use_peak_fall": 1 - _homes_peak_kwh(timed) / _homes_peak_kwh(flat)}


def _homes_peak_kwh(city: City) -> float:
    """Over the year that follows the first bill."""
    days = []

    def note(city: City) -> None:
        if city.today.weekday() < SATURDAY:
            days.append(homes_hours_kwh(city)[_PEAK_FROM:_PEAK_TO].sum())

    advance(city, 1)
    advance(city, MONTHS_PER_YEAR, note)
    return float(sum(days))


@experiment(residents=10_000, most_seeds=4)
def going_cold(replicate: Replicate) -> Measures:
    """As a survey would, it asks those in town at the third year's end about that year."""
    city, went_without = replicate.city(), set[int]()
    advance(city, 2 * MONTHS_PER_YEAR)
    for _ in range(MONTHS_PER_YEAR):
        advance(city, 1)
        homes = city.select("households")
        went_without.update(homes.ids[homes["forgone_kwh"] > 0].tolist())
    return {"households_going_cold": float(np.isin(homes.ids, [*went_without]).mean())}
