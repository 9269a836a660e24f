"""Keeps each closed month, and makes the tables when they are asked for."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.tables import Rows, new_rows
from city_sim.grid.grid import Grid
from city_sim.grid.layouts import GRID_DAY
from city_sim.results import (
    city_table,
    company_tables,
    grid_tables,
    money_tables,
    people_tables,
    town_tables,
)
from city_sim.town.layouts import COMPANY, SPELL
from city_sim.town.town import Town

_LOG = pl.Schema({"date": pl.Date, "topic": pl.String, "text": pl.String, "warning": pl.Boolean})

# Tables kept as record arrays: the layout, how a month is read, and how months become a table.
_FROM_RECORDS: dict[str, tuple[Any, Callable[[Town], Rows], Callable[[Rows], pl.DataFrame]]] = {
    "sectors_monthly": (
        company_tables.SECTOR_MONTH,
        company_tables.month_of_sectors,
        company_tables.sectors_monthly,
    ),
    "companies_monthly": (
        company_tables.COMPANY_MONTH,
        company_tables.month_of_companies,
        company_tables.companies_monthly,
    ),
    "fifths_monthly": (
        people_tables.FIFTH_MONTH,
        people_tables.month_of_fifths,
        people_tables.fifths_monthly,
    ),
    "flows_monthly": (money_tables.FLOW, money_tables.month_of_flows, money_tables.flows_monthly),
    "balances_monthly": (
        money_tables.BALANCE,
        money_tables.month_of_balances,
        money_tables.balances_monthly,
    ),
}
# Tables kept as plain rows: the schema, and how a month is read.
_FROM_ROWS: dict[str, tuple[pl.Schema, Callable[[Grid], list[dict[str, Any]]]]] = {
    "city_monthly": (city_table.CITY_MONTHLY, lambda grid: [city_table.city_month(grid.town)]),
    "grid_monthly": (grid_tables.GRID_MONTHLY, lambda grid: [grid_tables.grid_month(grid)]),
    "exports_monthly": (grid_tables.EXPORTS_MONTHLY, grid_tables.month_of_exports),
}


class Recorder:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._kept: dict[str, list[Any]] = defaultdict(list)

    def record_month(self) -> None:
        grid, town, kept = self._grid, self._grid.town, self._kept
        month = town.today.replace(day=1)
        for name, (_, read_records, _) in _FROM_RECORDS.items():
            rows = read_records(town)
            rows["month"] = month.toordinal()
            kept[name].append(rows)
        for name, (_, read_rows) in _FROM_ROWS.items():
            kept[name] += [{"month": month, **row} for row in read_rows(grid)]
        kept["grid_daily"].append(grid.days.copy())
        kept["spells"].append(self._spells_ended())
        companies = town.companies.rows
        kept["companies"].append(companies[companies["alive"] & ~companies["open"]])

    def _spells_ended(self) -> Rows:
        town = self._grid.town
        return town.spells[: town.world.spells_ended].copy()

    def tables(self) -> dict[str, pl.DataFrame]:
        """Every closed month, and the grid's days up to today."""
        grid, town, kept = self._grid, self._grid.town, self._kept
        companies = _joined(
            COMPANY, *kept["companies"], town.companies.rows[town.companies.living()]
        )
        spells = [*kept["spells"], self._spells_ended(), people_tables.ongoing_spells(town)]
        tables = {
            "grid_daily": grid_tables.grid_daily(_joined(GRID_DAY, *kept["grid_daily"], grid.days)),
            "neighbours": grid_tables.neighbours(grid),
            "companies": company_tables.companies_table(companies, town).sort("id"),
            "buildings": town_tables.buildings_table(town),
            "roads": town_tables.roads_table(town),
            "spells": people_tables.spells_table(_joined(SPELL, *spells)),
            "log": pl.DataFrame([asdict(notice) for notice in town.log], _LOG),
        }
        for name, (layout, _, make_table) in _FROM_RECORDS.items():
            tables[name] = make_table(_joined(layout, *kept[name]))
        for name, (schema, _) in _FROM_ROWS.items():
            tables[name] = pl.DataFrame(kept[name], schema)
        return tables | {"budget_monthly": money_tables.budget_monthly(tables["flows_monthly"])}


def _joined(layout: np.dtype[Any], *parts: Rows) -> Rows:
    return np.concatenate([new_rows(layout, 0), *parts])
