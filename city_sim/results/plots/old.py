"""The charts. They use Figure objects, never pyplot, so they leave a user's own plots alone."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl
from matplotlib import dates as mdates
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, FuncFormatter, PercentFormatter
from numpy.typing import NDArray

from city_sim.core.calendar import add_months
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import SECTOR_NAMES, label
from city_sim.results.findings import money
from city_sim.results.results import Results
from city_sim.scenario.events import Incident, Outage
from city_sim.scenario.scenario import setup_of
from city_sim.town.tiles import TILE_M, Tile

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, SKY, GREEN, YELLOW = "#0072B2", "#56B4E9", "#009E73", "#F0E442"
ORANGE, RED, PURPLE, GREY = "#E69F00", "#D55E00", "#CC79A7", "#555555"
_SOURCES = {"wind": SKY, "solar": YELLOW, "nuclear": PURPLE, "coal": GREY, "imported": ORANGE}
_RUNGS = {"civic": PURPLE, "homes": ORANGE, "shops": SKY, "industry": BLUE}
_TILES = [*_RUNGS.values(), RED, "#BBBBBB", "#F3F6EE", "#CFE6F5"]
_WIDTH_INCHES = 8.0
_LARGEST_MAP_PIXELS = 1_500


def _time_axes(results: Results, axes: Axes) -> Axes:
    """Dates along the bottom, with the scenario's events marked."""
    setup = setup_of(results.scenario)
    end = add_months(results.city_monthly["month"][-1], 1)
    for event in setup.events:
        if isinstance(event, Incident | Outage):
            span = mdates.date2num([event.on, event.ends])  # type: ignore[no-untyped-call]
            name = event.kind.replace("_", " ")
            known = name in axes.get_legend_handles_labels()[1]
            axes.axvspan(*span, color=RED, alpha=0.1, linewidth=0, label=None if known else name)
        else:
            axes.axvline(_x(event.on), color=GREY, linewidth=0.7, linestyle=":")
    locator = mdates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(
        mdates.ConciseDateFormatter(locator, show_offset=False)  # type: ignore[no-untyped-call]
    )
    axes.set_xlim(_x(setup.start), _x(end))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#DDDDDD", linewidth=0.6)
    axes.set_axisbelow(True)
    return axes


def _x(day: date) -> float:
    return float(mdates.date2num(day))  # type: ignore[no-untyped-call]


def _chart(results: Results, unit: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH_INCHES, 3.0), layout="constrained")
    axes = _time_axes(results, figure.add_subplot())
    axes.set_ylabel(unit)
    return figure, axes


def _legend(figure: Figure) -> Figure:
    figure.legend(
        loc="outside upper left", ncols=8, frameon=False, columnspacing=1.0, handlelength=1.3
    )
    return figure


def _monthly(axes: Axes, months: pl.Series, values: pl.Series, **style: object) -> None:
    """A month's figure holds for the whole month, so it is drawn as a step."""
    edges = [_x(month) for month in (*months, add_months(months[-1], 1))]
    axes.stairs(values.cast(pl.Float64).to_numpy(), edges, baseline=None, linewidth=1.5, **style)  # type: ignore[arg-type]


def _daily_stack(results: Results, colours: dict[str, str], extra: Sequence[str] = ()) -> Figure:
    columns = [f"{name}_kwh" for name in (*colours, *extra, "demand")]
    # Most days repeat the day before, and drawing only the changes keeps the report small.
    days = results.grid_daily.select("date", *columns)
    changed = pl.any_horizontal(pl.col(columns).diff() != 0).fill_null(True)
    days = days.filter(changed | (pl.col("date") == pl.col("date").max()))
    figure, axes = _chart(results, "kWh a day")
    shown = {name: colour for name, colour in colours.items() if days[f"{name}_kwh"].sum()}
    shown |= {name: GREEN for name in extra if days[f"{name}_kwh"].sum()}
    if shown:
        layers = [days[f"{name}_kwh"].to_numpy() for name in shown]
        axes.stackplot(
            days["date"], layers, labels=list(shown), colors=list(shown.values()), step="post"
        )
    axes.step(days["date"], days["demand_kwh"], where="post", color="black", lw=1, label="demand")
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    return _legend(figure)


def supply_stack(results: Results) -> Figure:
    return _daily_stack(results, _SOURCES, extra=["exported"])


def ladder(results: Results) -> Figure:
    return _daily_stack(results, _RUNGS)


def dark_homes(results: Results) -> Figure:
    figure, axes = _chart(results, "dark homes")
    days = results.grid_daily
    axes.step(days["date"], days["dark_homes"], where="post", color=BLUE)
    axes.set_ylim(bottom=0)
    return figure


def energy_burden(results: Results) -> Figure:
    figure, axes = _chart(results, "power and petrol, share of income")
    for fifth, name, colour in (
        (1, "poorest fifth", RED),
        (3, "middle", ORANGE),
        (5, "richest", BLUE),
    ):
        months = results.fifths_monthly.filter(fifth=fifth)
        _monthly(axes, months["month"], months["energy_burden"], color=colour, label=name)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(bottom=0)
    return _legend(figure)


def january_spare(results: Results) -> Figure:
    figure, axes = _chart(results, "spare power in January")
    months = results.grid_monthly
    _monthly(axes, months["month"], months["january_spare"], color=BLUE, label="spare")
    bands = setup_of(results.scenario).params["energy"]["reserve_margin_bands"]
    axes.axhline(bands["comfortable"], color=GREEN, ls="--", lw=1, label="comfortable above")
    axes.axhline(bands["tight"], color=RED, ls="--", lw=1, label="brownout below")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _legend(figure)


def carbon(results: Results) -> Figure:
    figure, axes = _chart(results, "g CO₂e per kWh")
    months = results.grid_monthly
    _monthly(axes, months["month"], months["carbon_g_per_kwh"], color=GREY, label="the month")
    _monthly(axes, months["month"], months["award_g_per_kwh"], color=BLUE, label="last 12 months")
    limit = setup_of(results.scenario).params["energy"]["clean_current_carbon_g_per_kwh"]
    axes.axhline(limit, color=GREEN, ls="--", lw=1, label="Clean Current's limit")
    axes.set_ylim(bottom=0)
    return _legend(figure)


def unemployment(results: Results) -> Figure:
    figure, axes = _chart(results, "share of the labour force")
    city = results.city_monthly
    broad, headline = city["broad_unemployment_rate"], city["unemployment_rate"]
    _monthly(axes, city["month"], broad, color=ORANGE, label="with those who stopped looking")
    _monthly(axes, city["month"], headline, color=BLUE, label="unemployed")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(bottom=0)
    return _legend(figure)


def sector_jobs(results: Results) -> Figure:
    figure = Figure(figsize=(_WIDTH_INCHES, 6.0), layout="constrained")
    panels = figure.subplots(4, 3, sharex=True).flat
    for axes, (letter, name) in zip(panels, SECTOR_NAMES.items(), strict=True):
        months = results.sectors_monthly.filter(pl.col("sector") == letter)
        _monthly(_time_axes(results, axes), months["month"], months["jobs"], color=BLUE)
        axes.set_title(f"{letter}  {name}", loc="left", fontsize=9)
        axes.set_ylim(0, 1 + 1.15 * months["jobs"].to_numpy().max())
        axes.tick_params(labelsize=8)
        axes.tick_params(axis="x", labelrotation=45)
    figure.supylabel("jobs", fontsize=10)
    return figure


def treasury(results: Results) -> Figure:
    figure, axes = _chart(results, "at the month's close")
    city = results.city_monthly
    opening = (
        results.balances_monthly.filter(account="treasury")["opening_cents"][0] / CENTS_PER_USD
    )
    days = [_x(month) for month in (*city["month"], add_months(city["month"][-1], 1))]
    axes.plot(days, [opening, *city["treasury_usd"]], color=BLUE)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda usd, _: money(usd).replace("$", r"\$")))
    axes.set_ylim(bottom=0)
    return figure


def town_map(results: Results, tiles: NDArray[np.uint8]) -> Figure:
    figure = Figure(figsize=(_WIDTH_INCHES, _WIDTH_INCHES * 0.8), layout="compressed")
    axes = figure.add_subplot()
    every = 1 + max(tiles.shape) // _LARGEST_MAP_PIXELS
    width_km, depth_km = np.array(tiles.shape) * TILE_M / 1000
    axes.imshow(
        tiles[::every, ::every].T,
        origin="lower",
        extent=(0, width_km, 0, depth_km),
        cmap=ListedColormap(_TILES),
        vmin=0,
        vmax=len(Tile) - 1,
        interpolation="none",
    )
    axes.set(xlabel="km east", ylabel="km north")
    keys = [Patch(color=_TILES[tile], label=label(tile).replace("_", " ")) for tile in Tile]
    towers = results.buildings.drop_nulls("faces").select(pl.col("x", "y") * TILE_M / 1000)
    marks = axes.plot(towers["x"], towers["y"], "^", color=RED, label="tower", clip_on=False)
    axes.legend(handles=[*keys, *marks], loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
