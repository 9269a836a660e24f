"""The city at its January peak: spare power, the forecast, backup quotes and the founding gate."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.ids import serial
from city_sim.core.names import Rung, Source
from city_sim.core.tables import Record, Rows, new_record, new_rows
from city_sim.energy.grid.day import supply_the_city
from city_sim.energy.grid.grid import Grid
from city_sim.energy.grid.hours import supply_the_hours
from city_sim.energy.grid.ladder import NOTHING_BEHIND, fits
from city_sim.energy.grid.layouts import BACKUP_ORDERS, GRID_DAY, GRID_HOUR, GRID_STATE
from city_sim.energy.grid.survey import Survey
from city_sim.energy.uses.flat import JANUARY_DAYS, JANUARY_HOURS

_JANUARY = 0
_FORECAST_MONTH = 9


@dataclass(frozen=True)
class JanuaryOutlook:
    demand_kwh: float
    supply_kwh: float
    spare: float | None  # None where nothing draws power
    band: str


@dataclass(frozen=True)
class BackupQuote:
    """A January day under one backup order. Cost is imports and the fuel burned for the city."""

    cost_usd: float
    carbon_g_per_kwh: float


def january_survey(grid: Grid, with_orders: bool = False) -> Survey:
    """The city as it stands, or with what will be finished by January.

    An outage counts only if it will still last on 1 January.
    """
    january = date(grid.town.today.year + 1, 1, 1).toordinal()
    if grid.survey.totals.changes_on > january:
        return grid.survey
    return grid.survey_on(january if with_orders else grid.town.day, outages_on=january)


def _january_season(grid: Grid) -> float:
    return float(grid.town.params.seasonal_demand[_JANUARY])


def _reaching_town_kwh(grid: Grid, survey: Survey) -> float:
    """A day's supply, less line losses. With a climate, sun and wind are a usual January's."""
    totals = survey.totals
    if grid.climate:
        totals = survey.in_weather(grid.forecaster.usual_output[:JANUARY_HOURS].mean(axis=0))
    return float(totals.supply_kwh * (1 - totals.line_loss_share))


def january_outlook(grid: Grid, with_orders: bool = False) -> JanuaryOutlook:
    survey = january_survey(grid, with_orders)
    season = _january_season(grid) * survey.totals.demand_multiplier
    demand = float(survey.by_shape_kwh(grid.demand.january()).sum() * season)
    demand += survey.large_loads_kwh
    supply, bands = _reaching_town_kwh(grid, survey), grid.town.params.reserve_margin_bands
    if fits(demand * (1 + bands.comfortable), supply, supply):
        band = "comfortable"
    else:
        band = "tight" if fits(demand * (1 + bands.tight), supply, supply) else "brownout"
    return JanuaryOutlook(demand, supply, supply / demand - 1 if demand else None, band)


def log_january_forecast(grid: Grid) -> None:
    """Each 1 September, looks ahead to January with whatever will be finished by then."""
    town = grid.town
    if (town.today.month, town.today.day) != (_FORECAST_MONTH, 1):
        return
    outlook = january_outlook(grid, with_orders=True)
    spare = "nothing draws power" if outlook.spare is None else f"{outlook.spare:+.1%} spare"
    is_short = outlook.band == "brownout"
    # A day's total can show that some hours will fall short, but never that all will hold.
    is_untested = (grid.is_hourly or grid.climate is not None) and not is_short
    means = "on a usual day" if grid.climate else "by the day and in mean sun and wind"
    verdict = f", {means}:" if is_untested else f": {outlook.band},"
    town.note(
        "forecast",
        f"January {town.today.year + 1} forecast{verdict} {spare} "
        f"({outlook.supply_kwh:,.0f} kWh a day for a demand of {outlook.demand_kwh:,.0f})."
        + f" Single {'hours' if grid.is_hourly else 'days'} can still fall short."
        * is_untested,
        warning=is_short,
    )


def backup_quotes(grid: Grid) -> dict[str, BackupQuote]:
    """Each order at a January peak. With fewer than two backup sources there is no choice."""
    grid.update_prices()
    survey = january_survey(grid)
    totals = survey.totals
    backups_kwh = [*totals.importable_kwh, *totals.output_kwh[[Source.COAL, Source.GAS]]]
    if np.count_nonzero(backups_kwh) < 2:
        return {}
    quote = _quote_by_the_hour if grid.is_hourly else _quote_by_the_day
    if grid.climate and not grid.is_hourly:
        quote = _quote_in_daily_weather
    return {name: quote(grid, survey, order) for order, name in enumerate(BACKUP_ORDERS)}


def _quote_by_the_day(grid: Grid, survey: Survey, order: int) -> BackupQuote:
    day, standing = new_record(GRID_DAY), (survey.running, survey.homes, grid.region)
    january = (_january_season(grid), grid.demand.january())
    supply_the_city(
        day, survey.totals, *standing, grid.town.params, *january, order, NOTHING_BEHIND
    )
    return BackupQuote(day.import_cost_usd + day.fuel_cost_usd, day.carbon_g_per_kwh)


def _quote_by_the_hour(grid: Grid, survey: Survey, order: int) -> BackupQuote:
    """The mean day of this year's January, lived again by the city as it stands."""
    state = new_record(GRID_STATE)
    if survey.totals.store.power:  # so that batteries start with what such weather leaves in them
        _live_january(grid, survey, order, state)
    return _mean_day(_live_january(grid, survey, order, state))


def _quote_in_daily_weather(grid: Grid, survey: Survey, order: int) -> BackupQuote:
    """The same, day by day."""
    year, days = grid.town.today.year, new_rows(GRID_DAY, JANUARY_DAYS)
    standing = (survey.running, survey.homes, grid.region, grid.town.params, _january_season(grid))
    for day, weather, shapes in zip(
        days, grid.forecaster.days(year), grid.demand.days(year), strict=False
    ):
        supply_the_city(day, survey.in_weather(weather), *standing, shapes, order, NOTHING_BEHIND)
    return _mean_day(days)


def _mean_day(days: Rows) -> BackupQuote:
    delivered = days["delivered_kwh"].sum()
    grams = (days["delivered_kwh"] * days["carbon_g_per_kwh"]).sum()
    cost_usd = (days["import_cost_usd"] + days["fuel_cost_usd"]).mean()
    return BackupQuote(float(cost_usd), float(grams / delivered) if delivered else 0.0)


def _live_january(grid: Grid, survey: Survey, order: int, state: Record) -> Rows:
    """Returns its days, and leaves the batteries' level in `state`."""
    params, days = grid.town.params, new_rows(GRID_DAY, JANUARY_DAYS)
    year = grid.town.today.year
    weather, shapes = grid.forecaster.year(year), grid.demand.hours(year)
    hours, scratch = (
        new_rows(GRID_HOUR, HOURS_PER_DAY),
        new_rows(GRID_DAY, HOURS_PER_DAY * len(days)),
    )
    standing = (
        survey.totals_rows,
        survey.running,
        survey.homes,
        grid.region,
        grid.buyers[:0],
        params,
    )
    season, ahead = params.seasonal_demand[_JANUARY], params.battery_forecast_days * HOURS_PER_DAY
    for day, first in zip(days, range(0, len(scratch), HOURS_PER_DAY), strict=True):
        seen = slice(first, first + ahead)
        workings = (hours, weather[seen], shapes[seen], np.ones(HOURS_PER_DAY))
        own = scratch[first : first + HOURS_PER_DAY]
        supply_the_hours(day, *workings, own, state, *standing, season, order, NOTHING_BEHIND)
    return days


class FoundingGate:
    """Whether January's supply has room for one more company, and then for the next."""

    def __init__(self, grid: Grid) -> None:
        survey, shapes = january_survey(grid), grid.demand.january()
        self._season = _january_season(grid) * float(survey.totals.demand_multiplier)
        self._supply = _reaching_town_kwh(grid, survey)
        self._draws, self._large_kwh = survey.by_shape_kwh(shapes).tolist(), survey.large_loads_kwh
        self._rungs = survey.order.rungs
        self._by_use, self._shape = grid.draws.own, shapes[Rung.INDUSTRY]

    def _in_use_kwh(self, building: Record) -> float:
        row = serial(building["id"]) - 1  # a building's row is never used again
        return float(self._by_use[row] @ self._shape * building["draw_factor"])

    def admit(self, building: Record, leaving: Record | None = None) -> bool:
        """A shop needs its rung fully served. Industry needs its whole draw spare, and takes it."""
        draws, rung = list(self._draws), int(building["rung"])
        if leaving is not None and leaving["rung"] == Rung.INDUSTRY:
            draws[Rung.INDUSTRY] -= self._in_use_kwh(leaving)
        if rung == Rung.INDUSTRY:
            draws[Rung.INDUSTRY] += self._in_use_kwh(building)
        served = self._rungs[: self._rungs.index(rung) + 1]
        needed = sum(draws[each] for each in served) * self._season
        needed += self._large_kwh * (Rung.INDUSTRY in served)
        if not fits(needed, self._supply, self._supply):
            return False
        self._draws = draws
        return True
