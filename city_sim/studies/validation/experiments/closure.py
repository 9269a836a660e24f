"""What follows a loss of factory jobs, measured as it was for 267 US counties."""

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.results.results import Results
from city_sim.studies.validation.replicates import Measures, Replicate, experiment

_LOST_SHARE = 0.05  # of all jobs: the least that brought a county into the sample
_YEARS_AFTER = 4


@experiment(residents=30_000)
def factory_closure(replicate: Replicate) -> Measures:
    """The first year is the base year, and the factories close on the day after it."""
    calm = replicate.city()
    jobs = _yearly_means(calm.run(MONTHS_PER_YEAR))["jobs"][0]
    struck = calm.fork()
    struck.add_event("close_companies", sector="C", jobs=round(jobs * _LOST_SHARE))
    return closure_ratios(*(city.run(_YEARS_AFTER * MONTHS_PER_YEAR) for city in (struck, calm)))


def _yearly_means(results: Results) -> pl.DataFrame:
    months = results.city_monthly.select("jobs", "residents", "unemployment_rate")
    months = months.with_columns(factory_jobs=results.sectors_monthly.filter(sector="C")["jobs"])
    year = (pl.int_range(pl.len()) // MONTHS_PER_YEAR).alias("year")
    return months.group_by(year, maintain_order=True).mean()


def closure_ratios(struck: Results, calm: Results) -> Measures:
    """Each gap is over that year's gap in factory jobs, both as shares of the base year."""
    usual = _yearly_means(calm)
    gaps, base = _yearly_means(struck) - usual, usual.row(0, named=True)
    lost = -gaps["factory_jobs"] / base["jobs"]
    residents = -gaps["residents"] / base["residents"] / lost
    rate = gaps["unemployment_rate"] / lost
    return {
        "closure_jobs_year_4": -gaps["jobs"][4] / base["jobs"] / lost[4],
        "closure_residents_year_2": residents[2],
        "closure_residents_year_4": residents[4],
        "closure_unemployment_year_2": rate[2],
        "closure_unemployment_year_4": rate[4],
    }
