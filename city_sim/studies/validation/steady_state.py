"""What an uneventful town looks like over thirty years, measured from its result tables."""

from typing import Any

import numpy as np
import polars as pl
from scipy import stats

from city_sim.core.calendar import DAYS_PER_YEAR, MONTHS_PER_YEAR, add_months
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.results.tables.city import gini
from city_sim.scenario.loading import load_scenario
from city_sim.simulation.city import City
from city_sim.studies.validation.labour_survey import SURVEY_DAY, LabourSurvey

Measures = dict[str, float]
Settings = dict[str, Any]

YEARS = 30
_EARLY_MONTHS = 24
_SURVIVAL = {
    1: "survival_1_year",
    2: "survival_2_years",
    5: "survival_5_years",
    10: "survival_10_years",
}
_TAIL_SHARE = 0.2


def advance(city: City, months: int, survey: LabourSurvey | None = None) -> None:
    """As `City.run`, without making the tables each time."""
    end = add_months(city.today, months)
    while city.today < end:
        city.step()
        if survey and city.today.day == SURVEY_DAY:
            survey.interview(city.frames.people, city.today)


def steady_state(seed: int, residents: int, settings: Settings) -> Measures:
    city = City(load_scenario("baseline", {**settings, "city.residents": residents}), seed)
    survey, wealth = LabourSurvey(), []
    for _ in range(YEARS):
        advance(city, MONTHS_PER_YEAR, survey)
        savings_usd = city.select("households")["savings_usd"]
        wealth.append(gini(np.rint(savings_usd * CENTS_PER_USD).astype(np.int64)))
    results = city.results
    return {
        "wealth_gini": float(np.mean(wealth)),
        **survey.measures(),
        **company_lives(results),
        **company_sizes(results),
        **job_flows(results),
        **stability(results, residents),
    }


def company_lives(results: Results) -> Measures:
    months, end = results.city_monthly, results.grid_daily["date"][-1]
    private = results.companies.filter(~pl.col("civic"))
    new = private.filter(pl.col("opened") >= months["month"][0])
    watched, lived = (
        (last - new["opened"]).dt.total_days().to_numpy() / DAYS_PER_YEAR
        for last in (end, new["closed"].fill_null(end))
    )
    # Half a month's grace, so that closing at the twelfth close counts as within the year.
    grace = 0.5 / MONTHS_PER_YEAR
    company_years = _private_months(results).height / MONTHS_PER_YEAR
    resident_years = total(months, "residents") / MONTHS_PER_YEAR
    return {
        **{
            name: float(np.mean(lived[watched > years + grace] > years + grace))
            for years, name in _SURVIVAL.items()
        },
        "exit_rate": private["closed"].count() / company_years,
        "entry_rate": new.height / company_years,
        "new_employers": 100 * new.height / resident_years,
    }


def _private_months(results: Results) -> pl.DataFrame:
    return results.companies_monthly.filter(pl.col("jobs") > 0, ~pl.col("sector").is_in(["P", "Q"]))


def company_sizes(results: Results) -> Measures:
    decembers = _private_months(results).filter(pl.col("month").dt.month() == MONTHS_PER_YEAR)
    jobs = np.sort(decembers["jobs"].to_numpy())
    tail = jobs[-int(len(jobs) * _TAIL_SHARE) :]
    # One founded at that very close has only its owner, and its first hires are not growth.
    trading = decembers.filter(pl.col("bills_usd") + pl.col("missed_bills_usd") > 0)
    growth = trading.select(pl.col("jobs").log().diff().over("id")).drop_nulls()["jobs"]
    return {
        "mean_company_jobs": float(jobs.mean()),
        "size_skewness": float(stats.skew(jobs)),
        "size_tail_exponent": float(1 / np.log(tail / tail[0]).mean()),
        "growth_excess_kurtosis": float(stats.kurtosis(growth.to_numpy())),
    }


def job_flows(results: Results) -> Measures:
    months = results.city_monthly
    jobs, openings = total(months, "employed"), total(months, "vacancies")
    headline = total(months, "unemployment_rate") / months.height
    return {
        "hires_rate": total(months, "hires") / jobs,
        "separations_rate": total(months, "separations") / jobs,
        "openings_rate": openings / (jobs + openings),
        "leaving_rate": MONTHS_PER_YEAR * total(months, "departures") / total(months, "residents"),
        "unemployment_rate": headline,
        "discouraged_gap": total(months, "broad_unemployment_rate") / months.height - headline,
        "income_gini": total(months, "income_gini") / months.height,
        "labour_share": total(months, "wages_usd") / total(months, "value_added_usd"),
    }


def stability(results: Results, residents: int) -> Measures:
    months = {name: column.to_numpy() for name, column in results.city_monthly.to_dict().items()}
    yearly = months["unemployment_rate"].reshape(-1, MONTHS_PER_YEAR).mean(axis=1)
    balances = results.balances_monthly.filter(account="treasury")
    treasury = balances["closing_cents"].to_numpy() / balances["opening_cents"][0]
    sectors = (
        (results.sectors_monthly["jobs"].to_numpy() > 0).reshape(len(treasury), -1).sum(axis=1)
    )
    rates = {
        "early_unemployment": months["unemployment_rate"],
        "early_hires": months["hires"] / months["employed"],
        "early_companies": months["companies"] / months["residents"],
        "early_gini": months["income_gini"],
        "early_closures": months["companies_closed"] / months["companies"],
    }
    return {
        "mean_unemployment": yearly.mean(),
        "worst_year": yearly.max(),
        "best_year": yearly.min(),
        "lowest_population": months["residents"].min() / residents,
        "highest_population": months["residents"].max() / residents,
        "lowest_treasury": treasury.min(),
        "last_treasury": treasury[-1],
        "sectors_with_jobs": float(sectors.min()),
        **{
            name: rate[:_EARLY_MONTHS].mean() / rate[_EARLY_MONTHS:].mean()
            for name, rate in rates.items()
        },
    }
