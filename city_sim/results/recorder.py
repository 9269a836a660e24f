"""Keeps each closed month, and makes the tables when they are asked for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from city_sim.agents.stories.tracer import Tracer
from city_sim.core.errors import InputError
from city_sim.core.tables import Rows, new_rows
from city_sim.energy.grid.grid import Grid
from city_sim.energy.grid.layouts import GRID_DAY, GRID_HOUR
from city_sim.results.archive import MOST_BYTES_HELD, Archive
from city_sim.results.results import Results
from city_sim.results.run_tables import TABLE_NAMES
from city_sim.results.tables import charges as charge_tables
from city_sim.results.tables import city as city_table
from city_sim.results.tables import companies as company_tables
from city_sim.results.tables import grid as grid_tables
from city_sim.results.tables import meters as meter_tables
from city_sim.results.tables import money as money_tables
from city_sim.results.tables import people as people_tables
from city_sim.results.tables import town as town_tables
from city_sim.results.tables.cohorts import Cohorts
from city_sim.results.tables.price_index import month_of_prices, with_real_incomes
from city_sim.scenario.reading.loading import load_quietly
from city_sim.scenario.scenario import setup_of
from city_sim.state.layouts import COMPANY, SPELL
from city_sim.state.stored_columns import UnknownStateError
from city_sim.state.town import Notice, Town

_MOST_ROWS_WAITING = 5_000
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
    "meters_monthly": (meter_tables.METERS_MONTHLY, meter_tables.month_of_meters),
    "energy_balance_monthly": (meter_tables.BALANCE_MONTHLY, meter_tables.month_of_energy),
    "carbon_monthly": (charge_tables.CARBON_MONTHLY, charge_tables.month_of_carbon),
    "large_loads_monthly": (charge_tables.LARGE_LOADS_MONTHLY, charge_tables.month_of_large_loads),
}
# Every table that grows, and the column that dates its rows once they are final.
_DATED_BY = dict.fromkeys([*_FROM_RECORDS, *_FROM_ROWS, "households_monthly"], "month") | {
    "grid_daily": "date",
    "grid_hourly": "time",
    "traces": "date",
    "companies": "closed",
    "spells": "ended",
}


class Recorder:
    """Months are kept raw and turned into tables in batches, which is far quicker."""

    def __init__(self, grid: Grid, tracer: Tracer) -> None:
        self._grid, self._tracer = grid, tracer
        self.cohorts = Cohorts(grid.town)
        self._archive = Archive()
        self._raw: dict[str, list[Any]] = defaultdict(list)
        self._of_rules: dict[str, pl.Schema] = {}
        self._prices: dict[str, float | None] = {}  # of the month that is closing

    def declare(self, name: str, schema: pl.Schema) -> None:
        """Makes room for a rule's table. Its name is also a file's, in any letter case."""
        self.check_names_are_free(name)
        self._of_rules[name] = schema

    def check_names_are_free(self, *names: str) -> None:
        taken = (*dir(Results), "scenario", *self._of_rules, *self._archive.names)
        for name in names:
            if name.casefold() in map(str.casefold, taken) or name[0] == "_":
                raise InputError(
                    f"The results already have something called {name}. Rename the table."
                )

    def keep(self, name: str, rows: pl.DataFrame) -> None:
        """Adds to a panel. A month of one is large, so it goes straight to the archive."""
        self._archive.add(name, rows)

    def other_tables(self) -> list[str]:
        """Panels, and the tables of rules that a fork has dropped."""
        return [name for name in self._archive.names if name not in (*TABLE_NAMES, *self._of_rules)]

    def read_others(
        self, read: Callable[[str], Iterable[pl.DataFrame]], names: Iterable[str]
    ) -> None:
        for name in names:
            for rows in read(name):
                self._archive.add(name, rows)

    def add_rows(self, name: str, rows: pl.DataFrame | list[tuple[Any, ...]]) -> None:
        """A few plain rows wait for more, since making a table of them is slow."""
        if isinstance(rows, pl.DataFrame):
            self._archive_plain_rows(name)
            self._archive.add(name, rows)
        else:
            self._raw[name] += rows
            if len(self._raw[name]) > _MOST_ROWS_WAITING:
                self._archive_plain_rows(name)

    def record_households(self) -> None:
        """Keeps each followed household's month before anyone leaves, so a last month counts."""
        if self._tracer.is_on:
            self._raw["households_monthly"] += people_tables.month_of_households(self._tracer)

    def record_prices(self) -> None:
        """Works out the price index, before next month's rents are set."""
        self._prices = month_of_prices(self._grid.town)

    def record_month(self) -> None:
        """Copies the month into the result tables."""
        grid, town, raw = self._grid, self._grid.town, self._raw
        month = town.today.replace(day=1)
        for name, (_, read_records, _) in _FROM_RECORDS.items():
            rows = read_records(town)
            rows["month"] = month.toordinal()
            raw[name].append(rows)
        for name, (_, read_rows) in _FROM_ROWS.items():
            raw[name] += [{"month": month, **row} for row in read_rows(grid)]
        raw["city_monthly"][-1] = city_table.with_prices(raw["city_monthly"][-1], self._prices)
        raw["grid_daily"].append(grid.days.copy())
        raw["grid_hourly"].append(grid.hours.copy())
        raw["spells"].append(self._spells_ended())
        companies = town.companies.rows
        raw["companies"].append(companies[companies["alive"] & ~companies["open"]])
        raw["traces"] += self._tracer.notes
        self._tracer.notes = []
        month_bytes = raw["companies_monthly"][-1].nbytes + grid.hours.nbytes
        if month_bytes * len(raw["companies"]) > MOST_BYTES_HELD:
            self._archive_the_raw()

    def _spells_ended(self) -> Rows:
        town = self._grid.town
        return town.spells[: town.world.spells_ended].copy()

    def _archive_the_rules_rows(self) -> None:
        for name in self._of_rules:
            self._archive_plain_rows(name)

    def _archive_plain_rows(self, name: str) -> None:
        rows = pl.DataFrame(self._raw.pop(name, []), self._of_rules[name], orient="row")
        self._archive.add(name, rows)

    def _archive_the_raw(self) -> None:
        self._archive_the_rules_rows()
        raw, self._raw = self._raw, defaultdict(list)
        made = {
            name: make_table(_joined(layout, *raw[name]))
            for name, (layout, _, make_table) in _FROM_RECORDS.items()
        } | {name: pl.DataFrame(raw[name], schema) for name, (schema, _) in _FROM_ROWS.items()}
        made["fifths_monthly"] = with_real_incomes(made["fifths_monthly"], made["city_monthly"])
        for name, table in made.items():
            self._archive.add(name, table)
        households = pl.DataFrame(raw["households_monthly"], people_tables.HOUSEHOLDS_MONTHLY)
        self._archive.add("households_monthly", households)
        self._add_dated(
            self._archive,
            _joined(GRID_DAY, *raw["grid_daily"]),
            _joined(GRID_HOUR, *raw["grid_hourly"]),
            _joined(COMPANY, *raw["companies"]),
            _joined(SPELL, *raw["spells"]),
            raw["traces"],
        )

    def _add_dated(
        self,
        archive: Archive,
        days: Rows,
        hours: Rows,
        companies: Rows,
        spells: Rows,
        notes: list[Any],
    ) -> None:
        archive.add("grid_daily", grid_tables.grid_daily(days))
        archive.add("grid_hourly", grid_tables.grid_hourly(hours))
        archive.add("companies", company_tables.companies_table(companies, self._grid.town))
        archive.add("spells", people_tables.spells_table(spells))
        archive.add("traces", pl.DataFrame(notes, people_tables.TRACES, orient="row"))

    def tables(self) -> Archive:
        """Every closed month, and the days, companies and spells up to today."""
        self._archive_the_raw()
        grid, town, archive = self._grid, self._grid.town, self._archive.copy()
        spells = _joined(SPELL, self._spells_ended(), people_tables.ongoing_spells(town))
        companies = town.companies.rows[town.companies.living()]
        self._add_dated(archive, grid.days, grid.hours, companies, spells, self._tracer.notes)
        archive.replace("companies", archive.read("companies").sort("id"))
        cohorts = people_tables.cohorts_monthly(self.cohorts.rows)
        archive.add("cohorts_monthly", with_real_incomes(cohorts, archive.read("city_monthly")))
        archive.add("neighbours", grid_tables.neighbours(grid))
        archive.add("buildings", town_tables.buildings_table(grid))
        archive.add("roads", town_tables.roads_table(town))
        archive.add("log", pl.DataFrame([vars(notice) for notice in town.log], _LOG))
        archive.add("budget_monthly", money_tables.budget_monthly(archive.read("flows_monthly")))
        return archive

    def history_lengths(self) -> dict[str, int]:
        """How many rows of each growing table are final."""
        self._archive_the_raw()
        return {
            name: self._archive.scan(name).select(pl.len()).collect().item() for name in _DATED_BY
        }

    def copy_history(self, source: "Recorder") -> None:
        source._archive_the_rules_rows()  # this one may not have the same rules
        self._archive = source._archive.copy()
        self._raw = defaultdict(list, {name: list(rows) for name, rows in source._raw.items()})
        self._grid.town.log = list(source._grid.town.log)
        self.cohorts.copy_from(source.cohorts)

    def columns(self) -> dict[str, NDArray[Any]]:
        """Plain arrays of the recorder's own that a checkpoint must keep."""
        return self.cohorts.columns()

    def restore(self, columns: Mapping[str, NDArray[Any]]) -> None:
        """Takes those arrays back from a checkpoint's. One from an earlier version lacks them."""
        self.cohorts.restore(columns)

    def read_history(self, read: Callable[[str], Iterable[pl.DataFrame]], today: date) -> None:
        """Takes what was final before `today` from a run's stored tables."""
        for name, column in _DATED_BY.items():
            for rows in read(name):
                if unknown := [each for each in rows.columns if each not in table_schemas()[name]]:
                    raise UnknownStateError(f"the column {unknown[0]} in {name}")
                self._archive.add(name, rows.filter(pl.col(column) < today))
        for name, schema in self._of_rules.items():
            for rows in read(name):  # the rule may have gained a column since, or dropped one
                held = pl.concat([pl.DataFrame(schema=schema), rows], how="diagonal_relaxed")
                self._archive.add(name, held.select(schema.names()).cast(schema))
        log = pl.concat(read("log")).filter(pl.col("date") <= today).select(_LOG.names())
        self._grid.town.log = [Notice(**row) for row in log.to_dicts()]


@cache
def table_schemas() -> dict[str, pl.Schema]:
    """Each table's columns, read off an empty town so that they are declared only once."""
    town = Town(setup_of(load_quietly("baseline", {"city.residents": 0})), 0)
    tables = Recorder(Grid(town), Tracer(town)).tables()
    return {name: tables.read(name).schema for name in TABLE_NAMES}


def _joined(layout: np.dtype[Any], *parts: Rows) -> Rows:
    """As bytes, since numpy would match the layouts field by field for every part."""
    joined = bytearray().join(
        np.ascontiguousarray(part, layout).view(np.uint8).data for part in parts
    )
    return np.frombuffer(joined, layout) if joined else new_rows(layout, 0)
