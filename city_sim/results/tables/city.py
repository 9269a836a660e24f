"""The city's monthly table."""

from typing import Any

import numpy as np
import polars as pl

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Ints
from city_sim.economy.government.water import homes_water_share
from city_sim.results.tables.price_index import INDEX_COLUMNS, in_real_terms
from city_sim.results.tables.ratios import ratio
from city_sim.state.census import count_by_status, count_households
from city_sim.state.layouts import Housing, Status
from city_sim.state.town import Town
from city_sim.state.world import TALLY

_COUNTS = ("residents", "households", "employed", "unemployed", "discouraged", "vacancies")
_STAYING = (
    "jobs",
    "working_outside",
    "retired_early",
    "on_disability",
    "caring",
    "homeowners",
    "foreclosures",
)
CITY_MONTHLY = pl.Schema(
    {
        "month": pl.Date,
        **dict.fromkeys(_COUNTS, pl.Int64),
        "unemployment_rate": pl.Float64,
        "broad_unemployment_rate": pl.Float64,
        "companies": pl.Int64,
        **{name: pl.Int64 for name in TALLY.names or () if name not in _STAYING},
        "value_added_usd": pl.Float64,
        "wages_usd": pl.Float64,
        "household_income_usd": pl.Float64,
        "household_spending_usd": pl.Float64,
        "income_gini": pl.Float64,
        "treasury_usd": pl.Float64,
        "homeless": pl.Int64,
        "sheltered": pl.Int64,
        "hard_to_reach": pl.Int64,
        "visitors": pl.Float64,
        "visitor_nights": pl.Float64,
        "visitor_nights_turned_away": pl.Float64,
        "water_share": pl.Float64,
        "mean_rent_usd": pl.Float64,
        "missed_wages_usd": pl.Float64,
        "homes_water_share": pl.Float64,
        "water_supply_m3_day": pl.Float64,
        "water_demand_m3_day": pl.Float64,
        "median_household_income_usd": pl.Float64,
        **dict.fromkeys(_STAYING, pl.Int64),
        "public_pay_floor_usd": pl.Float64,
        "mean_public_wage_usd": pl.Float64,
        **dict.fromkeys(INDEX_COLUMNS, pl.Float64),
        "real_household_income_usd": pl.Float64,
        "real_median_household_income_usd": pl.Float64,
    }
)


def gini(values: Ints) -> float:
    total, count = values.sum(dtype=np.float64), len(values)
    if not total:
        return 0.0
    weights = 2.0 * np.arange(1, count + 1) - count - 1
    return float((np.sort(values) * weights).sum() / (count * total))


def _median_usd(cents: Ints) -> float | None:
    middle = np.sort(cents)[(len(cents) - 1) // 2 : len(cents) // 2 + 1]  # quicker than np.median
    return float(middle.mean()) / CENTS_PER_USD if len(cents) else None


def with_prices(month: dict[str, Any], prices: dict[str, float | None]) -> dict[str, Any]:
    """A month's row with its price indices, and its incomes in real terms."""
    incomes, index = (
        ("household_income_usd", "median_household_income_usd"),
        prices.get("price_index"),
    )
    return month | prices | {f"real_{name}": in_real_terms(month[name], index) for name in incomes}


def city_month(town: Town) -> dict[str, Any]:
    people, households, companies = town.people.rows, town.households.rows, town.companies.rows
    by_status = count_by_status(people).tolist()
    housing, owners, rents, (incomes, before_tax) = count_households(households)
    by_housing, tourism = housing.tolist(), town.world.tourism
    jobs = by_status[Status.EMPLOYED] + by_status[Status.OWNER]
    employed = jobs + by_status[Status.WORKS_OUTSIDE]
    seeking, discouraged = by_status[Status.SEEKING], by_status[Status.DISCOURAGED]
    wages, markets = companies["wages_cents"] - companies["unpaid_wages_cents"], town.world.markets
    civic_wages = wages[companies["civic"]].sum()
    value_added = companies["revenue_cents"].sum() - companies["goods_cents"].sum() + civic_wages
    mean_rent_cents = ratio(rents, by_housing[Housing.HOUSED] - owners)
    return {
        "residents": sum(by_status),
        "households": sum(by_housing),
        "employed": employed,
        "unemployed": seeking,
        "discouraged": discouraged,
        "vacancies": int(companies["openings"].sum()),
        "unemployment_rate": ratio(seeking, employed + seeking),
        "broad_unemployment_rate": ratio(seeking + discouraged, employed + seeking + discouraged),
        "companies": int(companies["open"].sum()),
        **dict(zip(TALLY.names or (), town.world.tally.item(), strict=True)),
        "value_added_usd": value_added / CENTS_PER_USD,
        "wages_usd": wages.sum() / CENTS_PER_USD,
        "household_income_usd": town.world.fifths["income_cents"].sum() / CENTS_PER_USD,
        "household_spending_usd": town.world.fifths["spending_cents"].sum() / CENTS_PER_USD,
        "median_household_income_usd": _median_usd(before_tax),
        "income_gini": gini(incomes) if incomes.any() else None,
        "treasury_usd": town.ledger.treasury.cents / CENTS_PER_USD,
        "homeless": by_housing[Housing.SHELTERED] + by_housing[Housing.ON_THE_STREET],
        "sheltered": by_housing[Housing.SHELTERED],
        "hard_to_reach": int(np.count_nonzero(companies["obstacle"][companies["open"]])),
        "visitors": tourism.visitors,
        "visitor_nights": tourism.nights,
        "visitor_nights_turned_away": tourism.nights_turned_away,
        "water_share": markets.water_share,
        "mean_rent_usd": None if mean_rent_cents is None else mean_rent_cents / CENTS_PER_USD,
        "missed_wages_usd": companies["unpaid_wages_cents"].sum() / CENTS_PER_USD,
        "homes_water_share": homes_water_share(markets),
        "water_supply_m3_day": markets.water_supply_m3_day,
        "water_demand_m3_day": markets.homes_water_m3_day + markets.companies_water_m3_day,
        "jobs": jobs,
        "working_outside": by_status[Status.WORKS_OUTSIDE],
        "retired_early": by_status[Status.RETIRED_EARLY],
        "on_disability": by_status[Status.ON_DISABILITY],
        "caring": by_status[Status.CARING],
        "homeowners": owners,
        "public_pay_floor_usd": markets.civic_pay_floor_cents / CENTS_PER_USD,
        "mean_public_wage_usd": markets.mean_civic_wage_cents / CENTS_PER_USD or None,
    }
