"""Runs the grid's day, whole or by the hour, and clears its month."""

from functools import partial

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, day_of_year
from city_sim.core.names import Rung, label
from city_sim.core.tables import Floats, Record, Rows, new_rows
from city_sim.core.words import counted, percent
from city_sim.energy.equipment.days import TryServing
from city_sim.energy.grid.day import run_day, supply_the_city
from city_sim.energy.grid.grid import Grid
from city_sim.energy.grid.hours import run_hours, supply_the_hours
from city_sim.energy.grid.ladder import NOTHING_BEHIND
from city_sim.energy.grid.layouts import GRID_DAY, GRID_HOUR, HOUR_SHAPE
from city_sim.energy.metering.log import MeterLog

_ANY_ORDER = 0  # of backup, which has no say in who is served


def run_the_grid(grid: Grid) -> None:
    """Serves the ladder, buys and sells, and records the day."""
    town, survey, state = grid.town, grid.survey, grid.state
    if not (today := int(state["days_recorded"])):
        grid.log.opening_stored_kwh = float(state["stored_kwh"])
        if grid.equipment:
            if grid.equipment.catch_up():
                grid.add_up_next_months_draw()
            grid.equipment.begin_month()
    day = grid.month_rows[today]
    state["days_recorded"] += 1
    standing = (survey.running, survey.civic, survey.homes, survey.plants, grid.region, grid.buyers)
    grid.update_prices()
    left = town.listings.supply_left(town.day)
    if by_the_hour := grid.is_hourly or left is not None:
        hours, weather, shapes, shares, surveyed = _todays_hours(grid)
        served, shares = new_rows(GRID_DAY, HOURS_PER_DAY), shares * (1 if left is None else left)
        workings = (hours, weather, shapes, shares, served, state, surveyed)
        trial = partial(_try_hours, grid, weather, shapes, shares, surveyed)
        behind = _tell_of_equipment(grid, served, shapes, left, trial)
        run_hours(day, *workings, *standing, town.buildings.rows, town.world, behind)
    else:
        year, of_year = town.today.year, day_of_year(town.today)
        shapes = grid.demand.hours(year)[of_year * HOURS_PER_DAY :]
        served, totals = grid.month_rows[today : today + 1], survey.totals
        if grid.climate:
            totals = survey.in_weather(grid.forecaster.days(year)[of_year])
        shape, rows = grid.demand.days(year)[of_year], town.buildings.rows
        trial = partial(_try_day, grid, totals, shape)
        behind = _tell_of_equipment(grid, served, shapes, None, trial)
        run_day(day, shape, totals, *standing, rows, town.world, behind)
    if grid.equipment:
        grid.equipment.end_day()
    grid.log.add_day(survey, shapes, grid.season, served if day["short"] else None)
    if (day["short"] or state["last_day"]["short"]) and _short_rungs(day) != _short_rungs(
        state["last_day"]
    ):
        text = _shortage_text(day, by_the_hour) if day["short"] else "Power is fully restored."
        town.note("grid", text)
    state["last_day"] = day


def _tell_of_equipment(
    grid: Grid, periods: Rows, shapes: Floats, left: Floats | None, trial: TryServing
) -> Floats:
    """Returns the ladder's `behind`. `left` is what a blackout leaves of each hour's supply."""
    if not (grid.equipment and grid.equipment.days):
        return NOTHING_BEHIND
    loads = shapes[:HOURS_PER_DAY] * (grid.season / HOURS_PER_DAY)
    return grid.equipment.days.run(grid.log.days, grid.survey, loads, left, periods, trial)


def _try_day(grid: Grid, totals: Record, shape: Floats, days: Rows, behind: Floats) -> None:
    survey, params = grid.survey, grid.town.params
    season = params["seasonal_demand"][grid.town.today.month - 1]
    standing = survey.running, survey.homes, grid.region
    supply_the_city(days[0], totals, *standing, params, season, shape, _ANY_ORDER, behind)


def _try_hours(
    grid: Grid,
    weather: Rows,
    shapes: Floats,
    shares: Floats,
    surveyed: Rows,
    hours: Rows,
    behind: Floats,
) -> None:
    survey, params = grid.survey, grid.town.params
    blank = new_rows(GRID_DAY, 1)[0], new_rows(GRID_HOUR, HOURS_PER_DAY)
    workings = weather, shapes, shares, hours, grid.state_rows.copy()[0], surveyed
    standing = survey.running, survey.homes, grid.region, grid.buyers[:0]
    season = params["seasonal_demand"][grid.town.today.month - 1]
    supply_the_hours(*blank, *workings, *standing, params, season, _ANY_ORDER, behind)


def _todays_hours(grid: Grid) -> tuple[Rows, Rows, Floats, Floats, Rows]:
    """Where they go, and their weather, shapes, shares of supply and totals.

    A daily grid has hours on the day of a blackout. As on its other days, supply then follows
    demand and batteries rest.
    """
    today, survey, shares = grid.town.today, grid.survey, np.ones(HOURS_PER_DAY)
    if grid.is_hourly:
        ahead = (today, int(grid.town.params["battery_forecast_days"]))
        weather, shapes = grid.forecaster.hours_from(*ahead), grid.demand.hours_from(*ahead)
        return grid.hours[-HOURS_PER_DAY:], weather, shapes, shares, survey.totals_rows
    shapes, weather = grid.demand.hours_from(today, 1), new_rows(HOUR_SHAPE, HOURS_PER_DAY)
    output = grid.forecaster.hours_from(today, 1)["output"].mean(axis=0) if grid.climate else 1
    weather["output"], totals = output, survey.totals_rows.copy()
    totals["store"]["power"] = 0
    asked = survey.by_shape_kwh(shapes).sum(axis=1) * grid.season + survey.large_loads_kwh
    shares = asked / asked.mean() if asked.any() else shares
    return new_rows(GRID_HOUR, HOURS_PER_DAY), weather, shapes, shares, totals


def _short_rungs(day: Record) -> list[str]:
    return [label(Rung(int(rung))) for rung in np.flatnonzero(day.served_kwh < day.asked_kwh)]


def _shortage_text(day: Record, is_hourly: bool) -> str:
    share, short = day.delivered_kwh / day.demand_kwh, ", ".join(_short_rungs(day))
    dark = f" Dark homes: {day.dark_homes:,}." if day.dark_homes else ""
    what = "Blackout" if day.dark_homes or not share else "Brownout"
    length = f" for {counted(int(day.short_hours), 'hour')}" if is_hourly else ""
    return (
        f"{what}{length}: {percent(share)} of the day's demand is delivered. "
        f"Short of power: {short}.{dark}"
    )


def reset_grid_month(grid: Grid) -> None:
    """Clears the grid's days, sales and dark counts for the next month."""
    was_short = grid.days["short"].any()
    grid.month_rows[:] = new_rows(GRID_DAY, 1)
    grid.hour_rows[:] = new_rows(GRID_HOUR, 1)
    grid.state["days_recorded"] = 0
    grid.log, grid.readings = MeterLog(grid.demand.uses), None
    if grid.equipment:
        grid.equipment.end_month()
    grid.buyers["bought_kwh"] = grid.buyers["paid_usd"] = 0
    buildings = grid.town.buildings.rows
    buildings["burned_kwh"][grid.town.facilities] = 0
    if was_short:
        buildings["dark_days"] = buildings["dark_hours"] = buildings["unlit_days"] = 0
