"""Tells a company's or a household's story from a run's tables."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import polars as pl

from city_sim.agents.stories.history import LINES, History, Line
from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.errors import InputError
from city_sim.core.ids import MARKS
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import counted, dollars, in_words, percent
from city_sim.results.run_tables import RunTables, scan
from city_sim.scenario.keys.events import Incident, OutsideDemand
from city_sim.scenario.scenario import setup_of

_FOUNDER_WAS = {
    "employed": "left a job to do it",
    "seeking": "was looking for work",
    "discouraged": "had given up looking for work",
    "at_home": "had not been working",
    "retired": "came out of retirement",
    "works_outside": "left a job outside town to do it",
    "retired_early": "came out of early retirement",
    "on_disability": "had been on disability benefit",
    "caring": "had been caring for someone",
}
_STARTUP = {
    "no_buyers": "Nobody turned out to want its product.",
    "found_a_market": "Its product found a market.",
    "giant": "The whole world turned out to want its product.",
}
_OBSTACLES = {
    "no_road": "no road led there",
    "traffic": "traffic",
    "parking": "too little parking",
    "no_bus": "no bus went there",
}
_CLOSED = {
    "out_of_cash": "it had lost money month after month, {loss} in the last, and had {cash} left",
    "licence_too_dear": "the yearly licence cost too much of what it could sell",
    "owner_gave_up": "for a year its owner had drawn {drawn} a month, and wanted {wanted}",
    "no_successor": "its owner had gone, and it had no worker to take over",
    "event": "an event of the scenario shut it down",
    "demolished": "its building was demolished",
    "own_decision": "its subclass or a call from Python decided so, not the built-in rule",
}


# In months run by 0.1.0 the columns of what was missed are null, and the others hold what was owed.
_WAGES_OWED = pl.col("wages_usd") + pl.col("missed_wages_usd").fill_null(0)
_RENT_OWED = pl.col("rent_usd") + pl.col("missed_rent_usd").fill_null(0)
_TRADING = (pl.col("jobs") > 0) | (_WAGES_OWED > 0)


def _usd(amount: Any) -> str:
    return dollars((amount or 0) * CENTS_PER_USD)


def has_id(agent_id: int) -> pl.Expr:
    """A later agent may also be named by its serial number alone."""
    return (pl.col("id") == agent_id) | (pl.col("id") // MARKS == agent_id)


def no_such(kind: str, agent_id: int, last_serial: int) -> InputError:
    return InputError(
        f"There is no {kind} {agent_id}. This run's ids go from 1 to {last_serial}. Those who came "
        "after the first morning have seven more digits, which differ between forks and may be "
        "left off."
    )


def company_history(results: RunTables, company_id: int) -> History:
    found = results.companies.filter(has_id(company_id))
    if found.is_empty():
        raise no_such("company", company_id, results.companies.height)
    company = found.row(0, named=True)
    company_id = company["id"]
    months = scan(results, "companies_monthly").filter(id=company_id).collect()
    traced = _traced(results, "company", company_id)
    lines = [
        _founding(company, results.scenario.start),
        *_incidents(results, months, company["sector"]),
        *_company_power(results, months),
        *_company_troubles(months),
        *([] if company["civic"] else _company_water(results, months)),
        *traced,
        *_company_purchases(results, company_id, traced),
        *_company_years(months),
    ]
    if company["closed"]:
        why = _CLOSED[company["close_reason"]].format(
            loss=_usd(-months["profit_usd"].tail(1).sum()),
            cash=_usd(company["closing_cash_usd"]),
            drawn=_usd(company["last_year_draw_usd"]),
            wanted=_usd(company["accepted_pay_usd"]),
        )
        lines = [(min(on, company["closed"]), *line) for on, *line in lines]  # type: ignore[misc]
        lines.append((company["closed"], "end", f"It closed: {why}."))
    trade = SECTOR_NAMES[company["sector"]].lower()
    return _history(f"Company {company_id}: {trade}, district {company['district']}", lines, months)


def _founding(company: dict[str, Any], start: date) -> Line:
    if company["civic"]:
        text = "It is a city department: it has no owner, and the treasury pays its wages."
    elif company["founder"] is None:
        text = f"It was already trading when the run began, and had been since {company['opened']}."
    else:
        text = (
            f"Person {company['founder']}, aged {company['founder_age']}, founded it and "
            f"{_FOUNDER_WAS[company['founder_was']]}. Expecting {company['founder_optimism']:.2f} "
            f"times an ordinary company's productivity, they hoped for "
            f"{_usd(company['hoped_profit_usd'])} of profit a month with {company['hoped_jobs']} "
            f"staff. They put in {_usd(company['stake_usd'])} of the "
            f"{_usd(company['invested_usd'])} that it started with. "
            f"{_STARTUP.get(company['startup'], '')}"
        )
    return max(start, company["opened"]), "start", text.strip()


def _company_power(results: RunTables, months: pl.DataFrame) -> Iterator[Line]:
    grid = results.grid_monthly.select("month", "short_days")
    months = months.join(grid, on="month", how="left", maintain_order="left")
    for on, span, spell in _spells(months, _TRADING & (pl.col("power_share") < 1)):
        share = spell["power_share"].to_numpy().mean()
        text = f"{span} it was short of power, and got {percent(share, 0)} of its draw."
        if days := int(spell["short_days"].sum()):
            text += f" The town's supply fell short on {counted(days, 'day')} of that time."
        yield on, "power", text


def _company_purchases(results: RunTables, company_id: int, traced: list[Line]) -> Iterator[Line]:
    """Those that no note tells, since only a company that is followed gets notes."""
    if "company_purchases" not in results.table_names:
        return
    told = {on for on, topic, _ in traced if topic == "equipment"}
    bought = scan(results, "company_purchases").filter(company=company_id).collect()
    for on, what, kw, usd in bought.select("date", "technology", "kw", "price_usd").rows():
        if on not in told:
            yield on, "equipment", f"It bought {kw:,.1f} kW of {in_words(what)} for {_usd(usd)}."


def _company_troubles(months: pl.DataFrame) -> Iterator[Line]:
    for on, span, spell in _spells(months, pl.col("hard_to_reach")):
        why = " and ".join(_OBSTACLES[each] for each in spell["obstacle"].unique().sort())
        workers, customers = spell.select("worker_access", "customer_access").mean().row(0)
        text = f"{workers:.0%} of its workers and {customers:.0%} of any customers arrived"
        yield on, "access", f"{span} it was hard to reach ({why}): {text}."
    for on, span, spell in _spells(months, (pl.col("profit_usd") < 0), least=3):
        lost, sales = _usd(-spell["profit_usd"].sum()), _usd(spell["revenue_usd"].sum())
        yield on, "money", f"{span} it lost {lost} on sales of {sales}."
    for on, span, spell in _spells(months, pl.col("missed_usd") > 0):
        text = f"{span} it could not pay {_usd(spell['missed_usd'].sum())} that it owed"
        wages = spell["missed_wages_usd"]
        if wages.sum() and not wages.has_nulls():
            text += f", {_usd(wages.sum())} of it in wages"
        yield on, "money", f"{text}."


def _company_water(results: RunTables, months: pl.DataFrame) -> Iterator[Line]:
    water = results.city_monthly.select("month", got="water_share")
    months = months.join(water, on="month", maintain_order="left")
    for on, span, spell in _spells(months, _TRADING & (pl.col("got") < 1)):
        share = percent(spell["got"].to_numpy().mean(), 0)
        text = f"{span} it was short of water, and got {share} of what it needed."
        if spell.select((pl.col("got") < pl.col("power_share")).all()).item():
            text += " That held its output to the same share."
        yield on, "water", text


def _company_years(months: pl.DataFrame) -> Iterator[Line]:
    for on, name, year in _years(months.filter(_WAGES_OWED + pl.col("revenue_usd") > 0)):
        mean = year.select(pl.col(pl.Float64).mean()).row(0, named=True)
        jobs = year.filter(pl.col("jobs") > 0)["jobs"].to_numpy()  # none are left at a closure
        staff = f"{counted(round(jobs.mean()), 'job')} and " if len(jobs) else ""
        text = f"{name}: {staff}{_usd(mean['wages_usd'])} of wages a month"
        if mean["missed_wages_usd"]:
            text += f" ({_usd(mean['missed_wages_usd'])} more went unpaid)"
        if mean["revenue_usd"] or mean["profit_usd"]:
            text += (
                f", on sales of {_usd(mean['revenue_usd'])}. Profit was {_usd(mean['profit_usd'])} "
                f"a month, and the owner drew {_usd(mean['owner_draw_usd'])}"
            )
        yield on, "year", f"{text}."


def household_history(results: RunTables, household_id: int) -> History | None:
    """None unless the household was followed."""
    ids = results.traces.filter(has_id(household_id), kind="household")["id"]
    if ids.is_empty():
        return None
    household_id = ids[0]
    traced = _traced(results, "household", household_id)
    months = results.households_monthly.filter(id=household_id)
    lines = [traced[0], *_incidents(results, months), *_household_troubles(months)]
    lines += _household_water(results, months)
    for on, name, year in _years(months):
        mean = year.select(pl.col(pl.Float64).mean()).row(0, named=True)
        missed_rent = mean["missed_rent_usd"]
        unpaid = f" ({_usd(missed_rent)} more went unpaid)" if missed_rent else ""
        text = (
            f"{name}: a month's income was {_usd(mean['income_usd'])}, {_home_costs(year)} "
            f"{_usd(mean['rent_usd'])}{unpaid} and other spending "
            f"{_usd(mean['spending_usd'])}, on a budget of {_usd(mean['budget_usd'])}. "
            f"Home energy and petrol took {_usd(mean['energy_usd'])}. "
            f"Savings ended at {_usd(year['savings_usd'][-1])}."
        )
        lines.append((on, "year", text))
    return _history(f"Household {household_id}", [*lines, *traced[1:]], months)


def _home_costs(months: pl.DataFrame) -> str:
    return "housing costs" if months["owns_home"].any() else "rent"


def _household_troubles(months: pl.DataFrame) -> Iterator[Line]:
    for on, span, spell in _spells(months, pl.col("dark_days") > 0):
        days = counted(int(spell["dark_days"].sum()), "day")
        hours = counted(int(spell["dark_hours"].sum()), "hour")
        yield on, "power", f"{span} its home was dark on {days}, for {hours} in all."
    for on, span, spell in _spells(months, pl.col("forgone_kwh").fill_null(0) > 0):
        kwh = f"{spell['forgone_kwh'].sum():,.0f} kWh"
        yield (
            on,
            "energy",
            f"{span} it went without {kwh} of power and fuel to heat or cool its home.",
        )
    for on, span, spell in _spells(months, pl.col("went_short")):
        needs = _usd(spell.select((_RENT_OWED + pl.col("basics_usd")).mean()).item())
        text = (
            f"{span} it could not cover {_home_costs(spell)} and basics of {needs} a month from "
            f"an income of {_usd(spell['income_usd'].mean())}, and missed "
            f"{_usd(spell['missed_usd'].sum())} of payments."
        )
        yield on, "money", text


def _household_water(results: RunTables, months: pl.DataFrame) -> Iterator[Line]:
    """Homes come first, so a shortage mostly reaches a household through the town's employers."""
    water = results.city_monthly.select("month", "water_share", "homes_water_share")
    months = months.join(water, on="month", maintain_order="left")
    is_short = (pl.col("water_share") < 1) | (pl.col("homes_water_share").fill_null(1) < 1)
    for on, span, spell in _spells(months, is_short):
        companies, homes = spell.select("water_share", "homes_water_share").mean().row(0)
        got = [f"companies got {percent(companies, 0)} of theirs"] if companies < 1 else []
        if homes is not None:
            got.append(f"homes got {percent(homes, 0) if homes < 1 else 'all'} of theirs")
        yield on, "water", f"{span} the town was short of water: {', and '.join(got)}."


def _traced(results: RunTables, subject: str, agent_id: int) -> list[Line]:
    return results.traces.filter(kind=subject, id=agent_id).select(LINES.names()).rows()


def _incidents(results: RunTables, months: pl.DataFrame, sector: str = "") -> Iterator[Line]:
    """What befell the whole city while the agent was there, or a company's own sector."""
    if months.is_empty():
        return
    first, end = months["month"][0], add_months(months["month"][-1], 1)
    for event in setup_of(results.scenario).events:
        if isinstance(event, Incident) and event.on < end and event.ends > first:
            name, began = (
                event.kind.replace("_", " "),
                "began" if event.on >= first else "was under way",
            )
            yield max(first, event.on), "city", f"The {name} {began}, to last until {event.ends}."
        elif (
            isinstance(event, OutsideDemand)
            and sector in ("", event.sector)
            and event.on < end
            and event.ends > first
        ):
            until = "" if event.ends == date.max else f" until {event.ends}"
            text = f"{event.what} was multiplied by {event.scale:g} from {event.on}{until}."
            yield max(first, event.on), "city", text
    citywide = pl.col("text").str.contains("^(Outage|A climate disaster|The road)")
    notices = results.log.filter(citywide, pl.col("date").is_between(first, end, closed="left"))
    for on, text in notices.select("date", "text").rows():
        yield on, "city", text


def _spells(
    months: pl.DataFrame, troubled: pl.Expr, least: int = 1
) -> Iterator[tuple[date, str, pl.DataFrame]]:
    """Each unbroken run of such months: its first close, words for its span, and its rows."""
    runs = months.with_columns(run=troubled.rle_id(), close=pl.col("month").dt.month_end())
    for spell in runs.filter(troubled).partition_by("run"):
        first, last = spell["month"][0], spell["month"][-1]
        if spell.height >= least:
            span = f"In {first:%B %Y}" if first == last else f"From {first:%B %Y} to {last:%B %Y}"
            yield spell["close"][0], span, spell


def _years(months: pl.DataFrame) -> Iterator[tuple[date, str, pl.DataFrame]]:
    for year in months.with_columns(year=pl.col("month").dt.year()).partition_by("year"):
        number = year["year"][0]
        part = "" if year.height == MONTHS_PER_YEAR else f"{counted(year.height, 'month')} of "
        yield year["month"].dt.month_end()[-1], f"In {part}{number}", year


def _history(title: str, lines: list[Line], months: pl.DataFrame) -> History:
    began = min(on for on, topic, _ in lines if topic == "start")
    lines = [(max(began, on), topic, text) for on, topic, text in lines]
    events = pl.DataFrame(lines, LINES, orient="row").sort("date", maintain_order=True)
    return History(title, events, months)
