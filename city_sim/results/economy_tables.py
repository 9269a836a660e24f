"""The economy's result tables."""

from typing import Any

import numpy as np
import polars as pl

from city_sim.core.ledger import CENTS_PER_USD, Holder, Purpose
from city_sim.core.names import SECTOR_COUNT, Rung, Sector, Side, Source
from city_sim.core.tables import Ints, Rows, new_rows, record_type
from city_sim.economy.month import audit
from city_sim.results.columns import dates, frame, names
from city_sim.town.layouts import CloseReason, Status
from city_sim.town.town import Town
from city_sim.town.world import TALLY

_COUNTS = ("residents", "households", "employed", "unemployed", "discouraged", "vacancies")
CITY_MONTHLY = pl.Schema(
    {
        "month": pl.Date,
        **dict.fromkeys(_COUNTS, pl.Int64),
        "unemployment_rate": pl.Float64,
        "broad_unemployment_rate": pl.Float64,
        "companies": pl.Int64,
        **dict.fromkeys(TALLY.names or (), pl.Int64),
        "value_added_usd": pl.Float64,
        "wages_usd": pl.Float64,
        "household_income_usd": pl.Float64,
        "household_spending_usd": pl.Float64,
        "income_gini": pl.Float64,
        "treasury_usd": pl.Float64,
    }
)
_COMPANY_FIELDS = ("id", "sector", "staff", "revenue_cents", "wages_cents", "profit_cents")
COMPANY_MONTH = record_type(
    month=np.int32,
    sector=np.int8,
    staff=np.int32,
    id=np.int64,
    revenue_cents=np.int64,
    wages_cents=np.int64,
    profit_cents=np.int64,
    cash_cents=np.int64,
    power_share=np.float64,
)
SECTOR_MONTH = record_type(
    month=np.int32,
    sector=np.int64,
    companies=np.int64,
    jobs=np.int64,
    vacancies=np.int64,
    revenue_cents=np.int64,
    wages_cents=np.int64,
    profit_cents=np.int64,
    made_units=np.float64,
    sold_units=np.float64,
    unmet_units=np.float64,
    reference_units=np.float64,
    billed_kwh=np.float64,
)
FLOW = record_type(
    month=np.int32, payer=np.int8, payee=np.int8, purpose=np.int8, paid=np.int64, missed=np.int64
)
BALANCE = record_type(month=np.int32, account=np.int8, opening=np.int64, closing=np.int64)


def gini(values: Ints) -> float:
    total, count = values.sum(dtype=np.float64), len(values)
    if not total:
        return 0.0
    weights = 2.0 * np.arange(1, count + 1) - count - 1
    return float((np.sort(values) * weights).sum() / (count * total))


def city_month(town: Town) -> dict[str, Any]:
    people, households, companies = town.people.rows, town.households.rows, town.companies.rows
    by_status = np.bincount(people["status"][people["alive"]], minlength=len(Status)).tolist()
    employed = by_status[Status.EMPLOYED] + by_status[Status.OWNER]
    seeking, discouraged = by_status[Status.SEEKING], by_status[Status.DISCOURAGED]
    civic_wages = companies["wages_cents"][companies["civic"]].sum()
    value_added = companies["revenue_cents"].sum() - companies["goods_cents"].sum() + civic_wages
    return {
        "residents": sum(by_status),
        "households": int(households["alive"].sum()),
        "employed": employed,
        "unemployed": seeking,
        "discouraged": discouraged,
        "vacancies": int(companies["openings"].sum()),
        "unemployment_rate": seeking / max(1, employed + seeking),
        "broad_unemployment_rate": (seeking + discouraged)
        / max(1, employed + seeking + discouraged),
        "companies": int(companies["open"].sum()),
        **dict(zip(TALLY.names or (), town.world.tally.item(), strict=True)),
        "value_added_usd": value_added / CENTS_PER_USD,
        "wages_usd": companies["wages_cents"].sum() / CENTS_PER_USD,
        "household_income_usd": households["income_cents"].sum() / CENTS_PER_USD,
        "household_spending_usd": households["spending_cents"].sum() / CENTS_PER_USD,
        "income_gini": gini(households["usual_income_cents"][households["alive"]]),
        "treasury_usd": town.ledger.treasury.cents / CENTS_PER_USD,
    }


def month_of_companies(town: Town) -> Rows:
    """Every company that was open at any time in the month."""
    companies, living = town.companies.rows, town.companies.living()
    living = living[np.argsort(companies["id"][living])]
    rows = new_rows(COMPANY_MONTH, len(living))
    for name in (*_COMPANY_FIELDS, "power_share"):
        rows[name] = companies[name][living]
    rows["cash_cents"] = companies["account"]["cents"][living]
    return rows


def companies_monthly(rows: Rows) -> pl.DataFrame:
    return frame(
        {
            "month": dates(rows["month"]),
            "id": rows["id"],
            "sector": names(rows["sector"], Sector),
            "jobs": rows["staff"],
            **_in_dollars(rows, "revenue", "wages", "profit", "cash"),
            "power_share": rows["power_share"],
        }
    )


def _in_dollars(rows: Rows, *stems: str) -> dict[str, Any]:
    return {f"{stem}_usd": rows[f"{stem}_cents"] / CENTS_PER_USD for stem in stems}


def month_of_sectors(town: Town) -> Rows:
    rows = new_rows(SECTOR_MONTH, SECTOR_COUNT)
    rows["sector"] = range(SECTOR_COUNT)
    rows["unmet_units"] = town.world.markets.unmet_units
    rows["reference_units"] = town.params.consumption_reference_units * town.residents
    companies = town.companies.rows
    for total, field in _SECTOR_SUMS.items():
        np.add.at(rows[total], companies["sector"], companies[field].astype(rows[total].dtype))
    return rows


_SECTOR_SUMS = {
    "companies": "open",
    "jobs": "staff",
    "vacancies": "openings",
    "revenue_cents": "revenue_cents",
    "wages_cents": "wages_cents",
    "profit_cents": "profit_cents",
    "made_units": "capacity",
    "sold_units": "sold",
    "billed_kwh": "power_kwh",
}


def sectors_monthly(rows: Rows) -> pl.DataFrame:
    counts = ("companies", "jobs", "vacancies")
    amounts = ("made_units", "sold_units", "unmet_units", "reference_units", "billed_kwh")
    return frame(
        {
            "month": dates(rows["month"]),
            "sector": names(rows["sector"], Sector),
            **{name: rows[name] for name in counts},
            **_in_dollars(rows, "revenue", "wages", "profit"),
            **{name: rows[name] for name in amounts},
        }
    )


def month_of_flows(town: Town) -> Rows:
    paid, missed = town.ledger.paid_cents, town.ledger.missed_cents
    where = np.nonzero(paid | missed)
    rows = new_rows(FLOW, len(where[0]))
    rows["payer"], rows["payee"], rows["purpose"] = where
    rows["paid"], rows["missed"] = paid[where], missed[where]
    return rows


def flows_monthly(rows: Rows) -> pl.DataFrame:
    return frame(
        {
            "month": dates(rows["month"]),
            "payer": names(rows["payer"], Holder),
            "payee": names(rows["payee"], Holder),
            "purpose": names(rows["purpose"], Purpose),
            "paid_cents": rows["paid"],
            "missed_cents": rows["missed"],
        }
    )


def month_of_balances(town: Town) -> Rows:
    rows = new_rows(BALANCE, len(Holder))
    rows["account"] = list(Holder)
    rows["opening"], rows["closing"] = town.ledger.opening_cents, audit(town)
    return rows


def balances_monthly(rows: Rows) -> pl.DataFrame:
    return frame(
        {
            "month": dates(rows["month"]),
            "account": names(rows["account"], Holder),
            "opening_cents": rows["opening"],
            "closing_cents": rows["closing"],
        }
    )


def budget_monthly(flows: pl.DataFrame) -> pl.DataFrame:
    """The Budget Report: the treasury's flows, a line for each purpose."""
    is_income = pl.col("payee") == "treasury"
    return (
        flows.filter(is_income | (pl.col("payer") == "treasury"))
        .group_by(
            "month",
            side=pl.when(is_income).then(pl.lit("income")).otherwise(pl.lit("expense")),
            line=pl.col("purpose").str.replace_all("_", " ").str.to_titlecase(),
        )
        .agg(
            paid_usd=pl.col("paid_cents").sum() / CENTS_PER_USD,
            missed_usd=pl.col("missed_cents").sum() / CENTS_PER_USD,
        )
        .sort("month", "side", "line", descending=[False, True, False])
    )


def companies_table(rows: Rows, town: Town) -> pl.DataFrame:
    reasons = names(rows["close_reason"], CloseReason).replace("still_open", None)
    return frame(
        {
            "id": rows["id"],
            "sector": names(rows["sector"], Sector),
            "civic": rows["civic"],
            "building": town.buildings.rows["id"][rows["building"]],
            "opened": dates(rows["opened_on"]),
            "closed": dates(rows["closed_on"]),
            "close_reason": reasons,
        }
    )


def buildings_table(town: Town) -> pl.DataFrame:
    """Every building as it is at the end, finished or not."""
    rows = town.buildings.rows[town.buildings.living()]
    entry_names = [building.name or None for _, building in town.setup.listed_buildings()]
    measures = ("x", "y", "width", "depth", "height_m", "homes", "seats", "beds", "places", "cells")
    return frame(
        {
            "id": rows["id"],
            "kind": pl.Series(list(town.setup.blueprints)).gather(rows["kind"].astype(np.int64)),
            "name": pl.Series([None, *entry_names], dtype=pl.String).gather(rows["entry"] + 1),
            "rung": names(rows["rung"], Rung),
            **{name: rows[name] for name in (*measures, "output_kwh_day", "carries_kwh_day")},
            "faces": names(rows["faces"], Side).scatter(
                np.flatnonzero(rows["source"] != Source.TOWER), None
            ),
            "works_from": dates(rows["works_from"]),
            "efficient": rows["efficient"],
            "pollution": rows["pollution"],
        }
    )
