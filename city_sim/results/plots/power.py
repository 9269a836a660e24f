"""The grid over the whole run."""

from datetime import date, timedelta

import polars as pl
from matplotlib.axes import Axes

from city_sim.core.errors import InputError
from city_sim.results.plots.style import (
    BLUE,
    GREEN,
    GREY,
    RED,
    RUNG_COLOURS,
    SOURCE_COLOURS,
    SUPPLY_COLOURS,
    Chart,
    dates_along,
    heading,
    new_chart,
    tidy,
    with_legend,
)
from city_sim.results.plots.timeline import as_percent, as_thousands, monthly, time_chart
from city_sim.results.run_tables import RunTables, scan
from city_sim.results.summary import worst_week
from city_sim.scenario.scenario import setup_of

_MOST_STEPS_DRAWN = 500


def in_use(days: pl.DataFrame, colours: dict[str, str]) -> dict[str, str]:
    """The sources or rungs that had any power on these days."""
    return {name: colour for name, colour in colours.items() if days[f"{name}_kwh"].sum()}


def _stack(axes: Axes, times: pl.Series, table: pl.DataFrame, colours: dict[str, str]) -> None:
    layers = [table[f"{name}_kwh"].to_numpy() for name in colours]
    names = [name.replace("_", " ") for name in colours]
    axes.stackplot(times, layers, labels=names, colors=list(colours.values()), step="post")


def _daily_stack(results: RunTables, colours: dict[str, str]) -> Chart:
    shown = in_use(results.grid_daily, colours)
    columns = [f"{name}_kwh" for name in (*shown, "demand")]
    every_day = results.grid_daily.select("date", *columns)
    # Most days repeat the day before, and drawing only the changes keeps the report small.
    changed = pl.any_horizontal(pl.col(columns).diff() != 0).fill_null(True)
    days, unit = every_day.filter(changed | (pl.col("date") == pl.col("date").max())), "kWh a day"
    if days.height > _MOST_STEPS_DRAWN:
        days = every_day.group_by_dynamic("date", every="1w").agg(pl.col(columns).mean())
        unit += ", weekly means"
    chart, axes = time_chart(results, unit)
    if shown:
        _stack(axes, days["date"], days, shown)
    axes.step(days["date"], days["demand_kwh"], where="post", color="black", lw=1, label="demand")
    as_thousands(axes)
    return with_legend(chart)


def supply_stack(results: RunTables) -> Chart:
    return _daily_stack(results, SUPPLY_COLOURS)


def ladder(results: RunTables) -> Chart:
    return _daily_stack(results, RUNG_COLOURS)


def week(results: RunTables, first: date | None) -> Chart:
    first = first or worst_week(results.grid_daily)
    span = pl.col("time").is_between(first, first + timedelta(weeks=1), closed="left")
    hours = scan(results, "grid_hourly").filter(span).collect()
    if hours.is_empty():
        raise InputError(
            f'The run has no hours from {first}. Hours need grid.resolution = "hourly".'
        )
    chart = new_chart(4.6)
    supply, dark = chart.subplots(2, sharex=True, height_ratios=[3, 1])
    times, shown = hours["time"], in_use(hours, SOURCE_COLOURS)
    if shown:
        _stack(supply, times, hours, shown)
    supply.step(times, hours["demand_kwh"], where="post", color="black", lw=1, label="demand")
    short = {
        "step": "post",
        "hatch": "////",
        "fc": "none",
        "ec": RED,
        "lw": 0,
        "label": "not served",
    }
    supply.fill_between(times, hours["delivered_kwh"], hours["demand_kwh"], **short)
    dark.fill_between(times, hours["dark_homes"], step="post", color=GREY, lw=0)
    supply.set(ylabel="kW", xlim=(times[0], times[-1]))
    dark.set(ylabel="dark homes", ylim=(0, max(10, 1.1 * hours["dark_homes"].to_numpy().max())))
    stored = ". Supply above demand charges batteries" if hours["charging_kwh"].sum() else ""
    heading(supply, f"The week from {first}{stored}")
    for axes in (supply, dark):
        as_thousands(tidy(dates_along(axes)))
    return with_legend(chart)


def dark_homes(results: RunTables) -> Chart:
    chart, axes = time_chart(results, "dark homes")
    days = results.grid_daily
    axes.step(days["date"], days["dark_homes"], where="post", color=BLUE, label="dark homes")
    axes.set_ylim(bottom=0)
    return with_legend(chart)


def january_spare(results: RunTables) -> Chart:
    chart, axes = time_chart(results, "spare power in January")
    monthly(axes, results.grid_monthly, "january_spare", color=BLUE, label="spare")
    bands = setup_of(results.scenario).params["energy"]["reserve_margin_bands"]
    axes.axhline(bands["comfortable"], color=GREEN, ls="--", lw=1, label="comfortable above")
    axes.axhline(bands["tight"], color=RED, ls="-.", lw=1, label="brownout below")
    as_percent(axes)
    return with_legend(chart)


def carbon(results: RunTables) -> Chart:
    chart, axes = time_chart(results, "g CO₂e per kWh")
    for column, delivered, colour, name in (
        ("carbon_g_per_kwh", "delivered_kwh", GREY, "the month"),
        ("award_g_per_kwh", "award_delivered_share", BLUE, "last 12 months"),
    ):
        grams = pl.when(pl.col(delivered) > 0).then(column)  # no power is not clean power
        monthly(axes, results.grid_monthly, grams, color=colour, label=name)
    limit = setup_of(results.scenario).params["energy"]["clean_current_carbon_g_per_kwh"]
    axes.axhline(limit, color=GREEN, ls="--", lw=1, label="Clean Current's limit")
    axes.set_ylim(bottom=0)
    return with_legend(chart)
