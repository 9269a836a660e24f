"""Ways to make small cities for tests."""

from datetime import date

import polars as pl
from polars.testing import assert_frame_equal

from city_sim import City, load_scenario

EMPTY = {
    "city.residents": 0,
    "city.power": "none",
    "city.migration": False,
    "city.treasury_usd": 5e9,
    "months": 1,
}


def town(residents=2_000, seed=1, base="baseline", agent_classes=(), **overrides):
    """A generated town. In a keyword, a double underscore stands for a dot."""
    dotted = {key.replace("__", "."): value for key, value in overrides.items()}
    scenario = load_scenario(base, {"city.residents": residents, **dotted})
    return City(scenario, seed=seed, agent_classes=agent_classes)


def bare(*buildings, **overrides):
    """A city of nothing but these buildings."""
    dotted = {key.replace("__", "."): value for key, value in overrides.items()}
    return City(load_scenario("baseline", {**EMPTY, "buildings": list(buildings), **dotted}))


def building(kind, **values):
    return {"kind": kind, **values}


def event(on, kind, **values):
    return {"on": date.fromisoformat(on), "kind": kind, **values}


def day(results, on="2027-01-01"):
    return results.grid_daily.filter(pl.col("date") == date.fromisoformat(on)).row(0, named=True)


def flow_usd(results, purpose, column="paid_cents", **where):
    """Each month's total of one kind of payment."""
    flows = results.flows_monthly.filter(purpose=purpose, **where)
    by_month = dict(flows.group_by("month").agg(pl.col(column).sum()).rows())
    return [by_month.get(month, 0) / 100 for month in results.city_monthly["month"]]


def sector(results, letters, column):
    """Each month's total over some sectors."""
    rows = results.sectors_monthly.filter(pl.col("sector").is_in(list(letters)))
    return rows.group_by("month").agg(pl.col(column).sum()).sort("month")[column].to_numpy()


def assert_same_tables(first, second):
    for name, table in first.tables.items():
        assert_frame_equal(table, second.tables[name], check_exact=True)


def assert_books_balance(results):
    """An audit from the published tables alone."""
    flows, balances = results.flows_monthly, results.balances_monthly
    moved = {}
    for month, payer, payee, cents in flows.select("month", "payer", "payee", "paid_cents").rows():
        moved[month, payer] = moved.get((month, payer), 0) - cents
        moved[month, payee] = moved.get((month, payee), 0) + cents
    last_closing = {}
    for month, account, opening, closing in balances.rows():
        assert closing - opening == moved.get((month, account), 0)
        assert opening == last_closing.get(account, opening)
        assert closing >= 0 or account == "outside"
        last_closing[account] = closing
    assert sum(last_closing.values()) == 0
    assert flows.filter((pl.col("paid_cents") < 0) | (pl.col("missed_cents") < 0)).is_empty()


def assert_all_finite(results):
    for name, table in results.tables.items():
        for column in table.select(pl.col(pl.Float64)):
            assert column.drop_nulls().is_finite().all(), (name, column.name)
