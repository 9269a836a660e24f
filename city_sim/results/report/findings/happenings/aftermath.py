"""The months after an event against the same months a year earlier, so that seasons cancel."""

import math
from datetime import date

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.names import PRIVATE_LETTERS, SECTOR_NAMES
from city_sim.core.units import GRAMS_PER_TONNE
from city_sim.core.words import MINUS, counted, in_words, listed, money, percent
from city_sim.results.report.findings.periods import (
    Months,
    closed_days,
    first_year_of,
    is_hourly,
    past_events,
    whole_run,
)
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.results.tables.ratios import mean, with_town_jobs
from city_sim.scenario.keys.events import (
    Blackout,
    DemandShock,
    Disaster,
    Event,
    FuelPrice,
    Incident,
    LargeLoad,
    Outage,
    OutsideDemand,
    OutsideFunding,
    SetPolicy,
    TurnTower,
)
from city_sim.scenario.scenario import setup_of

_MOST_COMPARED, _MOST_SECTORS = 2, 3
_GridShock = Outage | DemandShock | Disaster | Blackout
_POWER_POLICIES = {
    "backup_order",
    "sell_surplus",
    "efficiency_programme",
    "carbon_price_usd_per_tonne",
}
_ECONOMIC_KINDS = ("close_companies", "demolish", "close_road", "outside_demand", "outside_funding")
# In calm baselines of 1,500 to 40,000 residents, 19 in 20 changes of the unemployment rate on the
# year were within this over the square root of the jobs: for one month, and for a year's mean.
_CHANCE_IN_A_MONTH, _CHANCE_IN_A_YEAR = 1.7, 0.9
_NO_CAUSE = (
    "Figures from before and after an event say what followed it, not why. To measure its effect, "
    "use city-sim compare against a scenario without it."
)


def before_and_after(results: RunTables) -> list[str]:
    windows: dict[str, dict[date, Months]] = {"jobs": {}, "power": {}}
    changes = [(event.on, _ends(event), _topics(event)) for _, event in past_events(results)]
    changes += [(on, date.max, {"power"}) for on in _supply_opened(results)]
    for on, ends, topics in sorted(changes, key=lambda change: change[0]):
        months = first_year_of(results, on, ends)
        if months.a_year_earlier().first >= whole_run(results).first:
            for topic in topics:
                windows[topic].setdefault(months.first, months)
    said = [
        sentence
        for topic, describe in (("jobs", _jobs), ("power", _power))
        for months in list(windows[topic].values())[:_MOST_COMPARED]
        for sentence in describe(results, months)
    ]
    return [*said, _NO_CAUSE] if said else []


def _supply_opened(results: RunTables) -> list[date]:
    """The days on which a plant, a tower or a battery began to work."""
    sizes = pl.col("output_kwh_day", "carries_kwh_day", "power_kw")
    supply = results.buildings.filter(pl.any_horizontal(sizes > 0))
    days = supply.filter(pl.col("works_from") <= closed_days(results)["date"][-1])["works_from"]
    return days.unique().to_list()


def _ends(event: Event) -> date:
    lasts = Incident | FuelPrice | OutsideDemand | OutsideFunding | _GridShock
    return event.ends if isinstance(event, lasts) else date.max


def _topics(event: Event) -> set[str]:
    if isinstance(event, SetPolicy):
        return {"power" if name in _POWER_POLICIES else "jobs" for name in event.changes}
    if isinstance(event, Incident) or event.kind in _ECONOMIC_KINDS:
        return {"jobs"}
    if isinstance(event, FuelPrice):
        return {"power" if event.fuel in ("coal", "gas", "imports") else "jobs"}
    return {"power"} if isinstance(event, _GridShock | TurnTower | LargeLoad) else set()


def _jobs(results: RunTables, months: Months) -> list[str]:
    city = with_town_jobs(results.city_monthly)
    after, before = (each.rows(city) for each in (months, months.a_year_earlier()))
    rate, rate_before = mean(after, "unemployment_rate"), mean(before, "unemployment_rate")
    jobs, jobs_before = mean(after, "jobs"), mean(before, "jobs")
    if rate is None or rate_before is None or jobs is None or not jobs_before:
        return []
    length = (after.height - 1) / (MONTHS_PER_YEAR - 1)
    chance = _CHANCE_IN_A_MONTH + (_CHANCE_IN_A_YEAR - _CHANCE_IN_A_MONTH) * length
    chance /= math.sqrt(jobs_before)
    said = (
        f"The town averaged {counted(round(jobs), 'job')} and {percent(rate)} unemployment "
        f"{months.during}, against {jobs_before:,.0f} and {percent(rate_before)} a year earlier."
    )
    if abs(rate - rate_before) <= chance:
        said += " In a town this size, chance alone moves the rate that much."
    else:
        said += _jobs_by_sector(results, months)
    return [said, *_staying(after, before), *_sales(results, months)]


def _staying(after: pl.DataFrame, before: pl.DataFrame) -> list[str]:
    """Where people went who are neither in the town's jobs nor unemployed."""
    said = []
    for column, who in (
        ("working_outside", "working outside town"),
        ("retired_early", "in early retirement"),
    ):
        now, then = (round(mean(months, column) or 0) for months in (after, before))
        if now or then:
            said.append(f"Residents {who} averaged {now:,}, against {then:,}.")
    return [" ".join(said)] if said else []


def _jobs_by_sector(results: RunTables, months: Months) -> str:
    changes = {}
    for (letter,), rows in results.sectors_monthly.group_by("sector", maintain_order=True):
        after, before = (each.rows(rows) for each in (months, months.a_year_earlier()))
        change = (mean(after, "jobs") or 0) - (mean(before, "jobs") or 0)
        changes[SECTOR_NAMES[letter].lower()] = round(change)
    largest = sorted(changes, key=lambda name: -abs(changes[name]))[:_MOST_SECTORS]
    each = [f"{name} ({changes[name]:+,})".replace("-", MINUS) for name in largest if changes[name]]
    return f" Jobs changed most in {listed(each)}." if each else ""


def _sales(results: RunTables, months: Months) -> list[str]:
    """Of the sectors whose prices an incident of that month moves."""
    params, said = setup_of(results.scenario).params, []
    kinds = {
        event.kind for _, event in past_events(results) if event.on.replace(day=1) == months.first
    }
    for kind, multipliers in (
        ("oil_crisis", params["energy"]["oil_crisis_sector_revenue_multipliers"]),
        ("tech_boom", params["companies"]["tech_boom_sector_revenue_multipliers"]),
        ("recession", dict.fromkeys(PRIVATE_LETTERS, 0)),
    ):
        letters = [letter for letter, multiple in multipliers.items() if multiple != 1]
        if kind in kinds and letters:
            sectors = results.sectors_monthly.filter(pl.col("sector").is_in(letters))
            after, before = (
                money(total(each.rows(sectors), "revenue_usd"))
                for each in (months, months.a_year_earlier())
            )
            whose = SECTOR_NAMES[letters[0]].lower() if len(letters) == 1 else "the sectors it hit"
            said.append(
                f"In those months of the {in_words(kind)}, sales in {whose} were {after}, "
                f"against {before} a year earlier."
            )
    return said


def _power(results: RunTables, months: Months) -> list[str]:
    unit, figures = "hour" if is_hourly(results) else "day", []
    days = results.grid_daily.with_columns(month=pl.col("date").dt.month_start())
    for each in (months, months.a_year_earlier()):
        grid, own = each.rows(results.grid_monthly), each.rows(days)
        if not (delivered := total(grid, "delivered_kwh")):
            return []
        grams = total(grid, "carbon_tonnes") * GRAMS_PER_TONNE / delivered
        usd = total(own, "import_cost_usd") + total(own, "fuel_cost_usd")
        sold, short = total(own, "export_revenue_usd"), total(grid, f"short_{unit}s")
        figures.append((grams, usd, sold, short))
    (grams, usd, sold, short), (grams_before, usd_before, sold_before, short_before) = figures
    said = (
        f"Carbon was {grams:.0f} g per kWh {months.during}, and imports and fuel cost "
        f"{money(usd)}, against {grams_before:.0f} g and {money(usd_before)} a year earlier."
    )
    if sold or sold_before:
        said += f" Exports earned {money(sold)}, against {money(sold_before)}."
    if short or short_before:
        said += f" Power fell short for {counted(short, unit)}, against {short_before:,}."
    return [said]
