"""The map: each building's footprint, and the ways to colour it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import polars as pl

from city_sim.results.plots.style import BLUE, GREEN, ORANGE, PURPLE, RED, SKY
from city_sim.simulation.city import City
from city_sim.simulation.readings import buildings_in_use, map_in_tiles
from city_sim.state.land import TILE_M

_NOT_COUNTED, _EMPTY, _LIT, _NIGHT = "#C9CED4", "#E6E2D8", "#F2B93B", "#141A33"
_HOMES, _HOUSEHOLDS = pl.col("homes") > 0, pl.col("households")


@dataclass(frozen=True)
class LegendKey:
    """A line of the legend. A building takes the first that it matches."""

    label: str
    colour: str
    matches: pl.Expr
    only_if_any: bool = False


@dataclass(frozen=True)
class MapLayer:
    label: str
    about: str
    keys: Callable[[date], list[LegendKey]]  # given the last day simulated


_UNFINISHED = LegendKey("Being built", "#8B6B4A", ~pl.col("finished"), only_if_any=True)
_NOT_HOMES = LegendKey("Not homes", _NOT_COUNTED, ~_HOMES & (_HOUSEHOLDS == 0))
_NOBODY = LegendKey("Nobody lives here", _EMPTY, _HOUSEHOLDS == 0)
_THE_REST = pl.lit(True)


def _dark(last: date) -> list[LegendKey]:
    is_this_month = pl.col("last_dark_on") >= last.replace(day=1)
    is_short = (pl.col("power_share") < 1) & (pl.col("rung") != "none")
    return [
        LegendKey("Homes dark yesterday", _NIGHT, _HOMES & (pl.col("power_share") < 1)),
        LegendKey(
            f"Dark earlier in {last:%B}", "#6F63B8", _HOMES & is_this_month, only_if_any=True
        ),
        LegendKey("A home cut off for debt", GREEN, pl.col("disconnected") > 0, only_if_any=True),
        LegendKey("Homes lit", _LIT, _HOMES),
        LegendKey("Workplace short of power", RED, is_short),
        LegendKey("Not homes", _NOT_COUNTED, _THE_REST),
    ]


def _income(_: date) -> list[LegendKey]:
    income = pl.col("mean_income_usd")
    return [
        _NOT_HOMES,
        _NOBODY,
        LegendKey("Under $2,000", "#B2182B", income < 2_000),
        LegendKey("$2,000 to $4,000", "#EF8A62", income < 4_000),
        LegendKey("$4,000 to $6,000", "#E8C95A", income < 6_000),
        LegendKey("$6,000 to $10,000", "#67A9CF", income < 10_000),
        LegendKey("$10,000 or more", "#1B4F91", _THE_REST),
    ]


def _unemployment(_: date) -> list[LegendKey]:
    force, seeking = pl.col("labour_force"), pl.col("unemployed")
    return [
        _NOT_HOMES,
        LegendKey("Nobody in the labour force", _EMPTY, force == 0),
        LegendKey("All in work", "#9CCBE3", seeking == 0),
        LegendKey("Up to 10% out of work", _LIT, seeking * 10 <= force),
        LegendKey("10% to 50%", "#E4642E", seeking * 2 <= force),
        LegendKey("Over 50%", "#7A0C2E", _THE_REST),
    ]


def _solar(_: date) -> list[LegendKey]:
    kw = pl.col("solar_kw")
    return [
        LegendKey("No panels", _NOT_COUNTED, kw == 0),
        LegendKey("Under 10 kW", ORANGE, kw < 10),
        LegendKey("10 to 100 kW", "#C2410C", kw < 100),
        LegendKey("100 kW or more", "#5B1A6B", _THE_REST),
    ]


def _uses(_: date) -> list[LegendKey]:
    rung = pl.col("rung")
    return [
        LegendKey("Homes", ORANGE, rung == "homes"),
        LegendKey("Shops and offices", SKY, rung == "shops"),
        LegendKey("Industry", BLUE, rung == "industry"),
        LegendKey("Civic", PURPLE, rung == "civic"),
        LegendKey("Plants and towers", RED, _THE_REST),
    ]


LAYERS = {
    "dark": MapLayer("Dark homes", "Dark for some or all of a day.", _dark),
    "income": MapLayer("Income", "Mean usual income a month, after tax.", _income),
    "unemployment": MapLayer("Unemployment", "Of each building's labour force.", _unemployment),
    "solar": MapLayer("Solar roofs", "The panels on each roof.", _solar),
    "use": MapLayer("Use", "What each building is for.", _uses),
}


def town_map(city: City, layer: str) -> dict[str, Any]:
    """`plan` changes only when buildings do, so a step sends one digit for each building."""
    buildings = buildings_in_use(city)
    keys = [_UNFINISHED, *LAYERS[layer].keys(city.today - timedelta(1))]
    first_match = pl.coalesce(pl.when(key.matches).then(at) for at, key in enumerate(keys))
    codes = buildings.select(first_match).to_series()
    counts = dict(codes.value_counts().rows())
    return {
        "plan": map_in_tiles(city)
        | buildings.select("id", "x", "y", "width", "depth").to_dict(as_series=False)
        | {"tile_m": TILE_M},
        "shading": {
            "layer": layer,
            "layers": {name: each.label for name, each in LAYERS.items()},
            "about": f"{LAYERS[layer].about} Buildings are counted in brackets.",
            "codes": codes.cast(pl.String).str.join().item(),
            "keys": [
                {"label": key.label, "colour": key.colour, "count": counts.get(at, 0)}
                | {"only_if_any": key.only_if_any}
                for at, key in enumerate(keys)
            ],
        },
    }
