"""Who buys rooftop solar, and what a rebate does to that and to others' bills."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.simulation.city import City
from city_sim.studies.validation.replicates import Measures, Replicate, advance, experiment

_REBATE_USD_PER_KW = 1_200
_YEARS = 6
_NEAREST = 50


@experiment(residents=30_000, most_seeds=4, sets=("policy.solar_rebate_usd_per_kw",))
def solar_adoption(replicate: Replicate) -> Measures:
    city = replicate.city()
    advance(city, 1)
    had_solar, helped = _solar_homes(city), city.fork()
    helped.set_policy(solar_rebate_usd_per_kw=_REBATE_USD_PER_KW)
    usual, with_rebate = (each.run(_YEARS * MONTHS_PER_YEAR) for each in (city, helped))
    bought, more_bought = _solar_purchases(usual), _solar_purchases(with_rebate)
    fifths, year_end = more_bought["fifth"].to_numpy(), usual.city_monthly["month"][MONTHS_PER_YEAR]
    soon, more_soon = (
        each.filter(pl.col("month") <= year_end).height for each in (bought, more_bought)
    )
    price_left = 1 - more_bought["rebate_usd"][-1] / more_bought["price_usd"][-1]
    return {
        "solar_with_a_rebate": more_bought.height / max(1, bought.height),
        "solar_price_elasticity": np.log(more_soon / max(1, soon)) / np.log(price_left),
        "solar_by_income": (fifths >= 4).sum() / max(1, (fifths <= 2).sum()),
        "solar_among_neighbours": _pull_of_neighbours(had_solar, more_bought),
        "solar_and_renters_price": _renters_price_usd(with_rebate) / _renters_price_usd(usual) - 1,
    }


def _solar_purchases(results: Results) -> pl.DataFrame:
    """After the first month, which both sides share."""
    is_later = pl.col("month") > results.scenario.start
    return results.equipment_purchases.filter(is_later, technology="rooftop_solar")


def _solar_homes(city: City) -> pl.DataFrame:
    """The houses that their owners live in, and which had solar last month."""
    owners = city.frames.households.filter("owns_home")
    owned = owners.select(id="building", has=pl.col("solar_kwh") > 0)
    return city.frames.buildings.filter(homes=1).select("id", "x", "y").join(owned, on="id")


def _pull_of_neighbours(houses: pl.DataFrame, bought: pl.DataFrame) -> float:
    """The share that bought among houses with more solar near by than most, over the rest's."""
    places, has = houses.select("x", "y").to_numpy(), houses["has"].to_numpy()
    nearest = KDTree(places).query(places[~has], _NEAREST + 1)[1]
    examples, buys = has[nearest].sum(axis=1), np.isin(houses["id"], bought["building"])[~has]
    is_near = examples > np.median(examples)
    return float(buys[is_near].mean() / buys[~is_near].mean())


def _renters_price_usd(results: Results) -> float:
    """For a kWh, in the last year. Their bills also follow who happens to rent."""
    bills = results.solar_bills_monthly.filter(group="renters_without_solar").tail(MONTHS_PER_YEAR)
    return float(total(bills, "power_bill_usd") / total(bills, "power_kwh"))
