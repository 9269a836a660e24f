"""Whether power held, going by the run's own days and hours."""

from datetime import date
from typing import Any

import polars as pl

from city_sim.core.calendar import HOURS_PER_DAY, MONTHS_PER_YEAR
from city_sim.core.words import counted, percent
from city_sim.results.energy_answers import disconnections
from city_sim.results.report.findings.periods import (
    Months,
    closed_days,
    day_span,
    in_months,
    is_hourly,
    knows_hours,
    short_days,
    whole_run,
)
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.scenario.scenario import setup_of

_RARELY = 0.01  # short for a smaller share of the run's hours than this is "not always"


def worst_shortage(results: RunTables) -> list[str]:
    """The unbroken stretch of days that lost most power: of a blackout, if there was one."""
    days = closed_days(results)
    is_short = pl.col("short_hours") > 0
    is_black = is_short & ((pl.col("dark_homes") > 0) | (pl.col("delivered_kwh") == 0))
    went_black = not days.filter(is_black).is_empty()
    counts = is_black if went_black else is_short
    spells = days.with_columns(spell=counts.rle_id()).filter(counts).partition_by("spell")
    if not spells:
        return []
    worst = max(spells, key=lambda own: total(own, "demand_kwh") - total(own, "delivered_kwh"))
    share = total(worst, "delivered_kwh") / total(worst, "demand_kwh")
    dark = int(worst["dark_homes"].to_numpy().max())
    length, when = counted(worst.height, "day"), day_span(worst["date"][0], worst["date"][-1])
    if knows_hours(results, worst):
        hours = counted(total(worst, "short_hours"), "hour")
        length = f"{hours} over {length}" if worst.height > 1 else hours
    delivered = (
        f"{percent(share, 0)} of the demand of {'those days' if worst.height > 1 else 'that day'}"
        if share
        else "None"
    )
    homes = f"up to {counted(dark, 'home')}" if dark else "no home"
    text = (
        f"A {'blackout' if went_black else 'brownout'}: power fell short for {length}, {when}. "
        f"{delivered} was delivered, and {homes} went dark."
    )
    if others := results.summary["short_days"] - worst.height:
        text += f" Power also fell short on {counted(others, 'other day')}."
    return [text]


def lights(results: RunTables) -> list[str]:
    days, end = closed_days(results), results.grid_monthly.row(-1, named=True)
    if not total(days, "demand_kwh"):
        return [f"Nothing in the city drew power {whole_run(results).during}."]
    said = (
        _shortfalls(results, days) if results.summary["short_days"] else _held(results, days, end)
    )
    if disconnections(results):
        said.append("That is about supply, and leaves out the homes that were cut off for debt.")
    if not is_hourly(results):
        said.append(
            "This daily run has not tested the hours: a still winter evening can fall short on a "
            'day whose total holds. To test them, set grid.resolution = "hourly".'
        )
    return [*said, *_outlook(results, end), *_refused_founders(results), *_sizing(results)]


def _held(results: RunTables, days: pl.DataFrame, end: dict[str, Any]) -> list[str]:
    run = whole_run(results)
    is_brief = results.summary["months"] < MONTHS_PER_YEAR
    answer = "Yes" if is_hourly(results) else "By the day, yes"
    if is_brief or end["forecast_band"] == "brownout":
        answer = "So far"
    step = "in any hour" if is_hourly(results) else "on any day"
    said = f"{answer}. Nobody went short {step} {run.during}."
    if end["forecast_band"] == "brownout":
        said += " But supply will not cover next January."
    elif is_brief:
        said += " The rest of the year was not run."
    if not is_hourly(results):
        spare = days.select("date", spare=pl.col("supply_kwh") / pl.col("demand_kwh") - 1).filter(
            pl.col("spare").is_finite()
        )
        on, least = spare.row(spare["spare"].round(9).arg_min() or 0)
        said += f" The tightest day, {on}, had {percent(least)} to spare."
    return [said]


def _shortfalls(results: RunTables, days: pl.DataFrame) -> list[str]:
    summary = results.summary
    fell_short = short_days(results)
    short, hours = fell_short["date"], summary["lost_load_hours"]
    last_year = results.grid_monthly.tail(MONTHS_PER_YEAR)
    is_past = not total(last_year, "short_days") and last_year["forecast_band"][-1] != "brownout"
    answer = "Not always" if is_past or hours < _RARELY * days.height * HOURS_PER_DAY else "No"
    when = f"on {short[0]}" if len(short) == 1 else f"first on {short[0]} and last on {short[-1]}"
    lost = f"{summary['lost_load_kwh']:,.0f} kWh"
    if knows_hours(results, fell_short):
        lost = f"{counted(hours, 'hour')} and {lost}"
    worst = days.row((days["demand_kwh"] - days["delivered_kwh"]).arg_max() or 0, named=True)
    how_many = "all" if len(short) == days.height else f"{len(short):,} of the"
    said = [
        f"{answer}. Power fell short on {how_many} {days.height:,} days "
        f"{whole_run(results).during}: {when}. The lost load came to {lost}, and "
        f"{percent(summary['delivered_share'], 2)} of the run's demand was delivered.",
        f"On the worst day, {worst['date']}, "
        f"{percent(worst['delivered_kwh'] / worst['demand_kwh'], 0)} was delivered, and "
        f"{counted(worst['dark_homes'], 'home') if worst['dark_homes'] else 'no home'} went dark.",
    ]
    if summary["months"] > MONTHS_PER_YEAR:
        unit = "hour" if is_hourly(results) else "day"
        recent = total(last_year, f"short_{unit}s")
        what = f"power fell short for {counted(recent, unit)}" if recent else "nobody went short"
        said.append(f"In the last year, {Months.of(last_year)}, {what}.")
    return said


def _outlook(results: RunTables, end: dict[str, Any]) -> list[str]:
    if end["january_spare"] is None:
        return []
    means = ", by the day and in mean sun and wind," if is_hourly(results) else ""
    if setup_of(results.scenario).rule("Climate"):
        means = ", on a usual day,"
    band = "" if means else f" ({end['january_band']})"  # the hours or the days give the verdict
    said = (
        f"As the city stands at the end of {end['month']:%B %Y}, spare power in January{means} is "
        f"{percent(end['january_spare'], signed=True)}{band}: {end['january_supply_kwh']:,.0f} kWh "
        f"a day for a demand of {end['january_demand_kwh']:,.0f}."
    )
    if end["forecast_spare"] not in (None, end["january_spare"]):
        forecast = percent(end["forecast_spare"], signed=True)
        said += f" With what will be finished by next January, it is {forecast}."
    return [said, *_busiest_day(results)]


def _busiest_day(results: RunTables) -> list[str]:
    """January is the hard month only under the built-in seasons."""
    setup = setup_of(results.scenario)
    seasons = setup.params["energy"]["seasonal_demand"]
    if not (setup.grid.load or setup.rule("EndUses")) and seasons[0] == max(seasons):
        return []
    days = closed_days(results)
    peak = days.row(days["demand_kwh"].arg_max() or 0, named=True)
    on: date = peak["date"]
    said = f"The run's busiest day was {on}, with a demand of {peak['demand_kwh']:,.0f} kWh."
    return [said if on.month == 1 else f"January need not be the hard month here. {said}"]


def _refused_founders(results: RunTables) -> list[str]:
    months = results.city_monthly.filter(pl.col("foundings_without_power") > 0)
    if months.is_empty():
        return []
    times = counted(total(months, "foundings_without_power"), "time")
    return [f"A new company was refused for want of spare power {times}, {in_months(months)}."]


def _sizing(results: RunTables) -> list[str]:
    setup = setup_of(results.scenario)
    said: list[str] = results.log.filter(~pl.col("warning"), topic="supply")["text"].to_list()
    if setup.city["power"] != "auto" or not setup.city["residents"]:
        return said
    if "supply" not in results.log["topic"]:  # a run stored by 0.1.0, which did not log it
        return ["Automatic supply was sized to the town's January days, and not to its hours."]
    if said and any(setup.blueprints[each.kind].rung == "none" for each in setup.buildings):
        said[-1] += " What the scenario lists comes on top."
    return said


def files_read(results: RunTables) -> list[str]:
    """What was read of the hourly files, and how demand followed them."""
    return results.log.filter(~pl.col("warning"), topic="load")["text"].to_list()
