"""The city as it stands, as polars frames whose ids join with each other and with the results."""

import numpy as np
import polars as pl

from city_sim.core.calendar import DAYS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import Rung
from city_sim.core.tables import NO_ROW, Rows, Table
from city_sim.energy.grid.grid import Grid
from city_sim.results.tables.columns import dates, frame, in_dollars, names, unless
from city_sim.results.tables.companies import companies_table
from city_sim.results.tables.town import buildings_table, districts_of
from city_sim.state.layouts import Housing, IncomeClass, Obstacle, Status


def _ids(table: Table, links: Rows) -> pl.Series:
    return unless(links == NO_ROW, np.append(table.rows["id"], 0)[links])


class Frames:
    """`people`, `households`, `companies` and `buildings`. Each is a copy, made when asked for."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self._town = grid, grid.town

    @property
    def people(self) -> pl.DataFrame:
        town = self._town
        rows = town.people.rows[town.people.living()]
        jobless = np.isin(rows["status"], [Status.SEEKING, Status.DISCOURAGED])
        return frame(
            {
                "id": rows["id"],
                "household": _ids(town.households, rows["household"]),
                "employer": _ids(town.companies, rows["employer"]),
                "last_employer": unless(rows["last_employer_id"] == 0, rows["last_employer_id"]),
                "age": (town.day - rows["born"]) / DAYS_PER_YEAR,
                "status": names(rows["status"], Status),
                "wage_usd": rows["wage_cents"]
                * (rows["status"] == Status.EMPLOYED)
                / CENTS_PER_USD,
                "out_of_work_since": dates(rows["jobless_since"] * jobless),
                "has_degree": rows["has_degree"],
                "has_record": rows["has_record"],
            }
        ).sort("id")

    @property
    def households(self) -> pl.DataFrame:
        town = self._town
        rows = town.households.rows[town.households.living()]
        homes, cash = town.buildings.rows[rows["home"]], rows["cash"]["cents"]
        return frame(
            {
                "id": rows["id"],
                "building": homes["id"],
                "district": districts_of(town, rows["district"]),
                "housing": names(rows["housing"], Housing),
                "income_class": names(rows["income_class"], IncomeClass),
                "adults": rows["adults"],
                "children": rows["children"],
                "cash_usd": cash / CENTS_PER_USD,
                "savings_usd": (cash + rows["nest_egg"]["cents"]) / CENTS_PER_USD,
                "income_usd": rows["last_income_cents"] / CENTS_PER_USD,
                **in_dollars(
                    rows, "usual_income", "rent", "basics", "spending", "energy", "missed"
                ),
                "dark_days": rows["dark_days"],
                "dark_hours": rows["dark_hours"],
                "is_dark": self._grid.power_shares(homes) == 0,
                "pollution": homes["pollution"],
                "power_kwh": rows["power_kwh"],
                **in_dollars(rows, "power_bill", "missed_power_bill", "rent_paid"),
            }
        ).sort("id")

    @property
    def companies(self) -> pl.DataFrame:
        town = self._town
        rows = town.companies.rows[town.companies.rows["open"]]
        sites = town.buildings.rows[rows["building"]]
        now = {
            "owner": _ids(town.people, rows["owner"]),
            "jobs": rows["staff"],
            "seats": sites["seats"],
            "openings": rows["openings"],
            "cash_usd": rows["account"]["cents"] / CENTS_PER_USD,
            **in_dollars(rows, "rent"),
            **in_dollars(rows["accounts"], "revenue", "profit"),
            "power_kwh": rows["accounts"]["power_kwh"],
            "productivity": rows["productivity"],
            "rung": names(sites["rung"], Rung),
            "power_share": self._grid.power_shares(sites),
            "obstacle": names(rows["obstacle"], Obstacle).replace("none", None),
            **in_dollars(rows["accounts"], "missed"),
        }
        facts = companies_table(rows, town).select(
            "id", "sector", "civic", "building", "district", "opened"
        )
        return facts.hstack(frame(now)).sort("id")

    @property
    def buildings(self) -> pl.DataFrame:
        return buildings_table(self._grid)

    def __repr__(self) -> str:
        return "<Frames: people, households, companies, buildings>"
