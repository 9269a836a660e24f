"""What an uneventful town looks like over thirty years, measured from its result tables."""

from datetime import date

import numpy as np
import polars as pl
from scipy import stats

from city_sim.core.calendar import DAYS_PER_YEAR, MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.results.tables.city import gini
from city_sim.studies.validation.experiments.labour_survey import LabourSurvey
from city_sim.studies.validation.replicates import Measures, Replicate, advance, experiment

YEARS = 30
_EARLY_MONTHS = 24
_LATE_MONTHS = 120
_SURVIVAL = {
    1: "survival_1_year",
    2: "survival_2_years",
    5: "survival_5_years",
    10: "survival_10_years",
}
_TAIL_SHARE = 0.2


def steady_state(replicate: Replicate) -> Measures:
    city = replicate.city()
    survey, wealth = LabourSurvey(), []
    for _ in range(YEARS):
        advance(city, MONTHS_PER_YEAR, survey.visit)
        savings_usd = city.select("households")["savings_usd"]
        wealth.append(gini(np.rint(savings_usd * CENTS_PER_USD).astype(np.int64)))
    results = city.results
    return {
        "wealth_gini": float(np.mean(wealth)),
        **survey.measures(),
        **company_lives(results),
        **company_sizes(results),
        **job_flows(results),
        **last_decade(results),
        **stability(results, replicate.residents),
    }


small_town = experiment(residents=2_000, most_seeds=4)(steady_state)
default_town = experiment(residents=10_000)(steady_state)
large_town = experiment(residents=100_000, most_seeds=2)(steady_state)


def founded(results: Results) -> pl.DataFrame:
    """The private companies that opened during the run."""
    first_month = results.city_monthly["month"][0]
    return results.companies.filter(~pl.col("civic"), pl.col("opened") >= first_month)


def survival(companies: pl.DataFrame, end: date, years: int) -> float:
    """The share that lasted so long, of those that opened early enough to show it."""
    watched, lived = (
        (last - companies["opened"]).dt.total_days().to_numpy() / DAYS_PER_YEAR
        for last in (end, companies["closed"].fill_null(end))
    )
    # Half a month's grace, so that closing at the twelfth close counts as within the year.
    age = years + 0.5 / MONTHS_PER_YEAR
    return float(np.mean(lived[watched > age] > age)) if (watched > age).any() else np.nan


def company_lives(results: Results) -> Measures:
    months, end = results.city_monthly, results.grid_daily["date"][-1]
    private, new = results.companies.filter(~pl.col("civic")), founded(results)
    company_years = _private_months(results).height / MONTHS_PER_YEAR
    resident_years = total(months, "residents") / MONTHS_PER_YEAR
    return {
        **{name: survival(new, end, years) for years, name in _SURVIVAL.items()},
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
    factories, shops = (decembers.filter(sector=each)["jobs"].to_numpy().mean() for each in "CG")
    return {
        "factory_over_shop_jobs": float(factories / shops),
        "mean_company_jobs": float(jobs.mean()),
        "size_skewness": float(stats.skew(jobs)),
        "size_tail_exponent": float(1 / np.log(tail / tail[0]).mean()),
        "growth_excess_kurtosis": float(stats.kurtosis(growth.to_numpy())),
    }


def job_flows(results: Results) -> Measures:
    months = results.city_monthly
    jobs, openings = total(months, "jobs"), total(months, "vacancies")
    headline = total(months, "unemployment_rate") / months.height
    return {
        "hires_rate": total(months, "hires") / jobs,
        "separations_rate": total(months, "separations") / jobs,
        "quits_share": total(months, "quits") / total(months, "separations"),
        "openings_rate": openings / (jobs + openings),
        "leaving_rate": MONTHS_PER_YEAR * total(months, "departures") / total(months, "residents"),
        "unemployment_rate": headline,
        "discouraged_gap": total(months, "broad_unemployment_rate") / months.height - headline,
        "income_gini": total(months, "income_gini") / months.height,
        "labour_share": total(months, "wages_usd") / total(months, "value_added_usd"),
    }


def last_decade(results: Results) -> Measures:
    """By then the town's own rules have replaced most of what it was generated with."""
    months = results.city_monthly.tail(_LATE_MONTHS)
    sectors = results.sectors_monthly.filter(pl.col("month") >= months["month"][0])
    exporters = sectors.filter(pl.col("sector").is_in(["A", "C", "J"]))
    return {
        "household_size": total(months, "residents") / total(months, "households"),
        "exporter_job_share": total(exporters, "jobs") / total(sectors, "jobs"),
    }


def stability(results: Results, residents: int) -> Measures:
    months = {name: column.to_numpy() for name, column in results.city_monthly.to_dict().items()}
    yearly = months["unemployment_rate"].reshape(-1, MONTHS_PER_YEAR).mean(axis=1)
    balances = results.balances_monthly.filter(account="treasury")
    treasury = balances["closing_cents"].to_numpy() / balances["opening_cents"][0]
    spent = results.budget_monthly.filter(side="expense")
    monthly_usd = (total(spent, "paid_usd") + total(spent, "missed_usd")) / len(treasury)
    sectors = (
        (results.sectors_monthly["jobs"].to_numpy() > 0).reshape(len(treasury), -1).sum(axis=1)
    )
    rates = {
        "early_unemployment": months["unemployment_rate"],
        "early_hires": months["hires"] / months["jobs"],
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
        "lowest_reserve": months["treasury_usd"].min() / monthly_usd,
        "last_treasury": treasury[-1],
        "sectors_with_jobs": float(sectors.min()),
        **{
            name: rate[:_EARLY_MONTHS].mean() / rate[_EARLY_MONTHS:].mean()
            for name, rate in rates.items()
        },
    }
