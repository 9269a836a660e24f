"""How a town answers a shock or a policy, against the same seed without it."""

import math
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.calendar import DAYS_PER_MONTH, DAYS_PER_WEEK, MONTHS_PER_YEAR, add_months
from city_sim.core.tables import Flags, Floats
from city_sim.results.results import Results
from city_sim.results.summary import total
from city_sim.simulation.city import City
from city_sim.simulation.readings import claimants
from city_sim.studies.validation.replicates import (
    Measures,
    Replicate,
    advance,
    experiment,
    run_fork,
)

_BEFORE = MONTHS_PER_YEAR  # months from the start to the shock
_AFTER = 5 * MONTHS_PER_YEAR
_CLOSED_JOBS_PER_RESIDENT = 0.03
MODEST_MINIMUM_WAGE_USD = 2_600  # a tenth above the lowest-paid trade's pay, and below the next
_BENEFITS_USD = (2_400, 3_200)  # the default lies below every wage, where it would change little
_BENEFIT_MONTHS = 6  # as in the United States, where the spending figures were measured
_CLAIM_MONTHS = 24  # in which claims are counted, and for which each is followed
_SPIKE_MONTHS = 2  # either side of a claim's end
_WEEKS_PER_MONTH = DAYS_PER_MONTH / DAYS_PER_WEEK
_WINSORISED_AT = (0.05, 0.95)
_BENEFIT_KEY = "policy.unemployment_benefit_usd"
_LENGTH_KEY = "params.economy.unemployment_benefit_max_months"
_RESIDENTS = 30_000  # enough for one seed to show a modest effect


def _mean(results: Results, column: str, first: int, last: int, sectors: str = "") -> float:
    """The mean from the `first` month of the shock, counting from 0, up to the `last`."""
    months = results.city_monthly[_BEFORE + first : _BEFORE + last]
    if not sectors:
        return float(total(months, column) / months.height)
    chosen = pl.col("month").is_in(months["month"].to_list()) & pl.col("sector").is_in(
        list(sectors)
    )
    return float(total(results.sectors_monthly.filter(chosen), column) / months.height)


@experiment(_RESIDENTS, most_seeds=3, sets=("policy.minimum_wage_usd",))
def town_wide_shocks(replicate: Replicate) -> Measures:
    def ratio(shocked: Results, *where: Any) -> float:
        return _mean(shocked, *where) / _mean(calm, *where)

    def gap(shocked: Results, *where: Any) -> float:
        return _mean(shocked, *where) - _mean(calm, *where)

    eve = replicate.city()
    advance(eve, _BEFORE)
    calm = run_fork(eve, _AFTER)
    half_the_factories = _mean(calm, "jobs", 0, 1, "C") / 2
    jobs = round(min(replicate.residents * _CLOSED_JOBS_PER_RESIDENT, half_the_factories))
    closure = run_fork(eve, _AFTER, kind="close_companies", sector="C", jobs=jobs)
    oil = run_fork(eve, 24, kind="oil_crisis", months=18)
    floor = run_fork(eve, _AFTER, kind="policy", set={"minimum_wage_usd": MODEST_MINIMUM_WAGE_USD})
    jobs_kept = ratio(floor, "jobs", 0, _AFTER, "I")
    pay_rise = ratio(floor, "wages_usd", 0, _AFTER, "I") / jobs_kept
    cycle = run_fork(eve, 48, kind="recession", months=12).city_monthly
    openings = cycle["vacancies"] / (cycle["vacancies"] + cycle["jobs"])
    return {
        "local_multiplier": gap(closure, "jobs", 48, _AFTER)
        / gap(closure, "jobs", 48, _AFTER, "ACJ"),
        "oil_unemployment": gap(oil, "unemployment_rate", 12, 24),
        "oil_value_added": ratio(oil, "value_added_usd", 11, 13) - 1,
        "minimum_wage_elasticity": math.log(jobs_kept) / math.log(pay_rise),
        "beveridge_correlation": float(np.corrcoef(cycle["unemployment_rate"], openings)[0, 1]),
    }


def _follow_claimants(city: City, months: int) -> pl.DataFrame:
    """A row for each close and each person let go with a claim who is still out of work."""
    seen = []
    for month in range(months):
        advance(city, 1)
        seen.append(claimants(city).with_columns(month=pl.lit(month, pl.Int64)))
    month_out = pl.col("month") - pl.col("month").min().over("person", "began")
    return pl.concat(seen).with_columns(month_out=month_out)


def _spending_change(claims: pl.DataFrame, earlier: int, later: int) -> float:
    """Between two closes of a spell, for the households that are still out of work at the later."""
    first, second = (claims.filter(month_out=month) for month in (earlier, later))
    both = first.join(second, on=["person", "began"])
    both = both.filter(pl.col("spending") > 0, pl.col("spending_right") > 0)
    changes = (both["spending_right"] / both["spending"] - 1).to_numpy()
    # One household's windfall, such as an owner's dividend, would swamp a plain mean.
    return float(changes.clip(*np.quantile(changes, _WINSORISED_AT)).mean())


@experiment(_RESIDENTS, most_seeds=4, sets=(_LENGTH_KEY,))
def spending_out_of_work(replicate: Replicate) -> Measures:
    """A close spends the income of the close before, so each change shows one close later."""
    claims = _follow_claimants(replicate.city({_LENGTH_KEY: _BENEFIT_MONTHS}), 36)
    # Claims that the town started with are part-way through, so their months would be miscounted.
    claims = claims.filter(
        (pl.col("payments_left").first().over("person", "began")) == _BENEFIT_MONTHS
    )
    last_paid = _BENEFIT_MONTHS + 1  # the close that spends the last benefit
    return {
        "spending_at_job_loss": _spending_change(claims, 1, 2),
        "spending_on_benefit": _spending_change(claims, 2, last_paid) / (last_paid - 2),
        "spending_at_benefit_end": _spending_change(claims, last_paid, last_paid + 1),
    }


def _claims(replicate: Replicate, benefit_months: int) -> tuple[Floats, Flags]:
    """The weeks out of work of the first two years' claimants, and whether each was then hired."""
    city = replicate.city({_LENGTH_KEY: benefit_months})
    start, last_claim = city.today, add_months(city.today, _CLAIM_MONTHS)
    spells = city.run(2 * _CLAIM_MONTHS).spells
    spells = spells.filter("had_benefit", pl.col("began").is_between(start, last_claim, "right"))
    days = (spells["ended"].fill_null(city.today) - spells["began"]).dt.total_days().to_numpy()
    hired = spells["outcome"].str.starts_with("hired").fill_null(False).to_numpy()
    return np.minimum(days / DAYS_PER_WEEK, _CLAIM_MONTHS * _WEEKS_PER_MONTH), hired


def weekly_hiring_chance(weeks: Floats, hired: Flags, first: float, last: float) -> float:
    """Hires between two weeks of a spell, over the weeks that people spent out of work in them."""
    hires = np.count_nonzero(hired & (weeks >= first) & (weeks < last))
    return float(hires / (weeks.clip(first, last) - first).sum())


@experiment(_RESIDENTS, most_seeds=4, sets=(_LENGTH_KEY,))
def benefit_length(replicate: Replicate) -> Measures:
    short, long = _claims(replicate, _BENEFIT_MONTHS), _claims(replicate, 2 * _BENEFIT_MONTHS)
    end, window = _BENEFIT_MONTHS * _WEEKS_PER_MONTH, _SPIKE_MONTHS * _WEEKS_PER_MONTH
    return {
        "weeks_per_week_of_benefit": float(long[0].mean() - short[0].mean()) / end,
        "hiring_at_benefit_end": weekly_hiring_chance(*short, end, end + window)
        / weekly_hiring_chance(*short, end - window, end),
    }


@experiment(_RESIDENTS, most_seeds=4, sets=(_BENEFIT_KEY,))
def benefit_level(replicate: Replicate) -> Measures:
    """Time out of work is claimants' months on the books for each claim that began."""
    durations = []
    for usd in _BENEFITS_USD:
        claims = _follow_claimants(replicate.city({_BENEFIT_KEY: usd}), 48)
        started = pl.col("month").min().over("person", "began")
        claims = claims.filter(
            started.is_between(1, 47 - MONTHS_PER_YEAR), pl.col("month_out") < MONTHS_PER_YEAR
        )
        cash = pl.col("cash_months").first().over("person", "began")
        low_saver = cash < claims.filter(month_out=0)["cash_months"].median()
        groups = (claims, claims.filter(low_saver), claims.filter(~low_saver))
        durations.append([each.height / each.filter(month_out=0).height for each in groups])
    everyone, low, high = np.diff(np.log(durations), axis=0)[0] / np.diff(np.log(_BENEFITS_USD))
    return {"benefit_elasticity": everyone, "benefit_effect_on_low_savers": low - high}
