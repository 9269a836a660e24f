"""The tables of buildings and roads."""

import numpy as np
import polars as pl

from city_sim.core.names import Rung, Side, Source
from city_sim.core.tables import Ints, Rows
from city_sim.energy.grid.grid import Grid
from city_sim.results.tables.columns import dates, frame, names, unless
from city_sim.state.town import Town

_ROWS_AT_ONCE = 20_000  # a copy of them all would set the peak of a large city's memory


def buildings_table(grid: Grid, picked: Ints | None = None) -> pl.DataFrame:
    """Every building as it is at the end, finished or not."""
    buildings = grid.town.buildings
    picked = buildings.living() if picked is None else picked
    parts = np.array_split(picked, len(picked) // _ROWS_AT_ONCE + 1)
    return pl.concat(_of_buildings(grid, buildings.rows[part]) for part in parts)


def _of_buildings(grid: Grid, rows: Rows) -> pl.DataFrame:
    town = grid.town
    entry_names = [building.name or None for _, building in town.setup.listed_buildings()]
    measures = ("x", "y", "width", "depth", "height_m", "homes", "seats", "beds", "places", "cells")
    return frame(
        {
            "id": rows["id"],
            "kind": pl.Series(list(town.setup.blueprints)).gather(rows["kind"].astype(np.int64)),
            "name": pl.Series([None, *entry_names], dtype=pl.String).gather(rows["entry"] + 1),
            "rung": names(rows["rung"], Rung),
            **{
                name: rows[name]
                for name in (
                    *measures,
                    "output_kwh_day",
                    "carries_kwh_day",
                    "power_kw",
                    "stores_kwh",
                )
            },
            "faces": unless(rows["source"] != Source.TOWER, names(rows["faces"], Side)),
            "works_from": dates(rows["works_from"]),
            "efficient": rows["efficient"],
            "district": districts_of(town, rows["district"]),
            "pollution": rows["pollution"],
            "power_share": grid.power_shares(rows),
            "dark_days": rows["all_dark_days"],
            **{name: rows[name] for name in ("draw_factor", "output_factor")},
            **{name: rows[name] for name in ("solar_kw", "battery_kwh", "insulated")},
        }
    )


def districts_of(town: Town, codes: Rows) -> pl.Series:
    every = map(town.setup.streets.district_name, range(len(town.roads.districts)))
    return pl.Series(list(every)).gather(codes.astype(np.int64))


def roads_table(town: Town) -> pl.DataFrame:
    """Every main road, and every place where the river could be bridged, as at the end."""
    rows, streets = town.roads.rows, town.setup.streets
    ends = {end: town.roads.districts[rows[end]] for end in ("first", "second")}
    return frame(
        {
            "road": [streets.road_name(road) for road in range(len(rows))],
            "crosses_river": rows["crosses_river"],
            "open": rows["closed_until"] <= town.day,
            "capacity": rows["capacity"],
            "load": rows["load"],
            "peak_load": rows["peak_load"],
            **{f"{end}_{axis}": ends[end][axis] for end in ends for axis in "xy"},
        }
    )
