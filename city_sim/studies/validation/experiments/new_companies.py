"""Which trades are founded and how long each lasts, in a town with enough foundings to tell."""

import polars as pl

from city_sim.core.calendar import DAYS_PER_YEAR, MONTHS_PER_YEAR
from city_sim.scenario.scenario import setup_of
from city_sim.studies.validation.experiments.steady_state import founded, survival
from city_sim.studies.validation.replicates import Measures, Replicate, experiment

_YEARS = 15
_TRADES = {"A": "farms", "C": "factories", "F": "construction", "G": "shops", "I": "restaurants"}
_YOUNG_YEARS, _OLD_YEARS = 2, 10


@experiment(residents=40_000, most_seeds=3)
def foundings_by_trade(replicate: Replicate) -> Measures:
    results = replicate.city().run(_YEARS * MONTHS_PER_YEAR)
    new, end = founded(results), results.grid_daily["date"][-1]
    weights = setup_of(results.scenario).params["economy"]["employment_by_sector"]
    shares = {letter: new.filter(sector=letter).height / new.height for letter in weights}
    gaps = [abs(shares[letter] - each / sum(weights.values())) for letter, each in weights.items()]
    return {
        "shop_and_restaurant_foundings": shares["G"] + shares["I"],
        "founding_mix_gap": sum(gaps) / 2,
        **{
            f"survival_{trade}": survival(new.filter(sector=letter), end, years=5)
            for letter, trade in _TRADES.items()
        },
        "exit_young_over_old": exit_young_over_old(results.companies, results.companies_monthly),
    }


def exit_young_over_old(companies: pl.DataFrame, months: pl.DataFrame) -> float:
    """Each rate is closures over the months lived at that age."""
    lived = months.select("id", "month").join(companies.filter(~pl.col("civic")), on="id")
    age = (pl.col("month") - pl.col("opened")).dt.total_days() / DAYS_PER_YEAR
    closes = (pl.col("closed").dt.month_start() == pl.col("month")).fill_null(False)
    young, old = (
        lived.filter(ages).select(closes.mean()).item()
        for ages in (age < _YOUNG_YEARS, age >= _OLD_YEARS)
    )
    return float(young / old) if old else float("nan")
