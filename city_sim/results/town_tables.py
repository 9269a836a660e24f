"""The tables of buildings and roads."""

import numpy as np
import polars as pl

from city_sim.core.names import Rung, Side, Source
from city_sim.results.columns import dates, frame, names
from city_sim.town.town import Town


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
            "district": pl.Series(district_names(town)).gather(rows["district"].astype(np.int64)),
            "pollution": rows["pollution"],
        }
    )


def district_names(town: Town) -> list[str]:
    return [town.setup.streets.district_name(each) for each in range(len(town.roads.districts))]


def roads_table(town: Town) -> pl.DataFrame:
    """Every main road, and every place where the river could be bridged, as at the end."""
    rows, streets = town.roads.rows, town.setup.streets
    return frame(
        {
            "road": [streets.road_name(road) for road in range(len(rows))],
            "crosses_river": rows["crosses_river"],
            "open": rows["closed_until"] <= town.day,
            "capacity": rows["capacity"],
            "load": rows["load"],
        }
    )
