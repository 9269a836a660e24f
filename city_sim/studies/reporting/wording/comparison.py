"""What a comparison found. Each sentence is made from the verdicts of the tables beneath it."""

import math
from collections.abc import Iterator, Mapping

import polars as pl

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import TECHNOLOGY_WORDS, counted, listed
from city_sim.studies.findings import Comparison, context_of
from city_sim.studies.metrics import GROUP_MEASURES, METRICS, Metric, is_output
from city_sim.studies.reporting.wording import households
from city_sim.studies.reporting.wording.sections import (
    CLEAR,
    NOISE_EXPLAINED,
    ReportTable,
    Row,
    Section,
    capitalised,
    carbon_left_out,
    change_clause,
    first_rows,
    interval_cells,
    totals_note,
)

# Every metric but the budget rule's, by topic, the most telling first.
TOPICS = {
    "who has equipment": tuple(f"{name}_share" for name in TECHNOLOGY_WORDS),
    "rebates": ("equipment_help_usd",),
    "discounts": ("power_discounts_usd",),
    "renters' bills": ("renters_cents_per_kwh", "renters_power_bill_usd"),
    "home energy bills": ("home_energy_usd", "high_burden_share", "median_home_energy_burden"),
    "the price of power": ("homes_cents_per_kwh", "shops_cents_per_kwh", "industry_cents_per_kwh"),
    "going cold": ("going_without_share", "forgone_kwh"),
    "homes' use of power": ("homes_kwh",),
    "disconnections": ("disconnections",),
    "the peak": ("peak_mw", "winter_peak_mw"),
    "the cost of outages": (
        *("outage_cost_usd", "homes_outage_cost_usd", "shops_outage_cost_usd"),
        *("industry_outage_cost_usd", "civic_outage_cost_usd"),
    ),
    "reliability": (
        *("lost_load_hours", "short_days", "delivered_share", "most_dark_homes"),
        *("lost_load_kwh", "short_january_days", "january_spare"),
    ),
    "carbon": ("carbon_tonnes", "export_carbon_tonnes", "carbon_g_per_kwh", "wins_clean_current"),
    "all carbon": ("all_carbon_tonnes",),
    "the city's cost of power": (
        *("power_cost_usd", "export_revenue_usd", "import_cost_usd", "fuel_cost_usd"),
        "plants_price_usd",
    ),
    "the utility's books": ("utility_surplus_usd", "utility_debt_usd"),
    "jobs": ("mean_unemployment_rate", "employed", "peak_unemployment_rate", "unemployment_rate"),
    "incomes": ("mean_household_income_usd", "mean_income_gini"),
    "the cost of living": ("mean_real_household_income_usd", "mean_price_index"),
    "the population": ("residents",),
    "companies": ("value_added_usd", "companies_closed", "companies", "companies_opened"),
    "the city's budget": (
        *("treasury_missed_usd", "treasury_usd", "treasury_income_usd", "power_bills_usd"),
    ),
}
_GRID_TOPICS = list(TOPICS)[: list(TOPICS).index("jobs")]
_MOST_CLAIMS = 8  # each topic has its first, and the earlier topics a second while there is room
_TARIFF = "Customers pay the tariff whatever power costs, so that cost does not reach their bills."
_LOST_LOAD = "That is at the values which surveys put on lost load, and no such money moves."
_NO_FORECAST = "How fast equipment spreads is a scenario, and no forecast."
_MOST_OF_THE_TAKINGS = 0.75
_USD, _NUMBER = Metric("", "usd"), Metric("")
Rows = Mapping[str, Row]  # one variant's differences, by metric


def sections(found: Comparison) -> list[Section]:
    base, *variants = found.runs["scenario"].unique(maintain_order=True)
    context, leads, details = context_of(found), [], []
    for name in variants:
        table = found.differences.filter(scenario=name)
        rows = {row["metric"]: row for row in table.iter_rows(named=True)}
        if _hours_are_days(rows):
            del rows["lost_load_hours"]
        runs = found.runs.filter(pl.col("scenario").is_in([base, name]))
        said = [
            " ".join(context.variants.get(name, ())),
            *_results(rows, context.period, runs),
            _budget_rule(rows, context.budget_rule and not _starts_with_other_works(found, name)),
            *households.sentences(found, name),
        ]
        leads.append(Section(f"{name} against {base}", [*filter(None, said)], leads=True))
        parts = [*_inputs(found, name), *_differences(found, name, rows)]
        parts += [*households.tables(found, name), *_sectors(found, name)]
        details += [Section(f"{name} in figures", parts)] * bool(parts)
    return leads + details


def _hours_are_days(rows: Rows) -> bool:
    """A daily run counts 24 hours for each short day, though it has not tested one of them."""
    hours, days = rows.get("lost_load_hours"), rows.get("short_days")
    if hours is None or days is None or days["mean"] is None:
        return False
    return all(math.isclose(hours[key] or 0, days[key] * HOURS_PER_DAY) for key in ("base", "mean"))


def _results(rows: Rows, period: str, runs: pl.DataFrame) -> Iterator[str]:
    verdicts = {row["verdict"] for row in rows.values()}
    if verdicts <= {"too few runs"}:
        yield "Too few runs finished to compare them."
        return
    if verdicts <= {"no change", "too few runs"}:
        yield "No metric differs on any seed."
        return
    topics = TOPICS | {"the tables of your rules": tuple(filter(is_output, rows))}
    own = {topic: [rows[name] for name in names if name in rows] for topic, names in topics.items()}
    clear = {topic: [row for row in own[topic] if row["verdict"] in CLEAR] for topic in topics}
    clear["who has equipment"].sort(key=lambda row: -abs(row["mean"]))  # they share a unit
    room, unsaid = _MOST_CLAIMS - sum(map(bool, clear.values())), 0
    # On either side, since a figure that only one has is not among the differences.
    has_a_utility = "home_energy_usd" in runs and runs["home_energy_usd"].count()
    of_the_grid: list[str] = []
    of_the_town: list[str] = []
    for topic in filter(clear.get, topics):
        named = clear[topic][: 2 if room > 0 else 1]
        room, unsaid = room - len(named) + 1, unsaid + len(clear[topic]) - len(named)
        claims = ", and ".join(change_clause(METRICS[row["metric"]], row) for row in named)
        paragraph = of_the_grid if topic in _GRID_TOPICS else of_the_town
        paragraph.append(f"{capitalised(claims)}.")
        metrics = {row["metric"] for row in named}
        if topic == "carbon" and "export_carbon_tonnes" not in metrics:
            paragraph += carbon_left_out(runs, rows.values())
        if topic == "who has equipment":
            paragraph.append(_NO_FORECAST)
        if "outage_cost_usd" in metrics:
            paragraph.append(_LOST_LOAD)
        if "power_cost_usd" in metrics and not has_a_utility:
            paragraph.append(_TARIFF)
    if paragraphs := [each for each in (of_the_grid, of_the_town) if each]:
        paragraphs[0].insert(0, f"Over {period}, these results are clear.")
        paragraphs[-1] += [f"The table has {counted(unsaid, 'more clear result')}."] * bool(unsaid)
        yield from map(" ".join, paragraphs)
    unclear = [
        topic
        for topic in topics
        if not clear[topic] and any(row["verdict"] == "within noise" for row in own[topic])
    ]
    if unclear:
        yield f"Any change in {listed(unclear, len(topics))} is within noise."


def _starts_with_other_works(found: Comparison, name: str) -> bool:
    """A difference in public works is then not the rule's doing alone."""
    keys = found.inputs.filter(scenario=name)["key"]
    return any(key == "city.residents" or "starting_public_works" in key for key in keys)


def _budget_rule(rows: Rows, is_on: bool) -> str:
    """The rule turns any gain or loss of the city's into public works, and so into jobs."""
    works = rows.get("public_works_usd")
    if works is None or works["verdict"] not in CLEAR:
        in_noise = is_on and works is not None and works["verdict"] == "within noise"
        return "Any money that the budget rule moved is within noise." * in_noise
    if not is_on:
        return f"{capitalised(change_clause(METRICS['public_works_usd'], works))}."
    more, size = works["verdict"] == "higher", _USD.size(works["mean"])
    takings, bills = rows["treasury_income_usd"], rows["power_bills_usd"]
    if more and takings["verdict"] == "higher":
        most = works["mean"] >= _MOST_OF_THE_TAKINGS * takings["mean"]
        is_bills = bills["verdict"] == "higher" and "utility_surplus_usd" not in rows
        of_bills = f" ({_USD.size(bills['mean'])} more in power bills)"
        text = (
            f"The budget rule spent {'' if most else 'part of '}the takings: the city took in "
            f"{_USD.size(takings['mean'])} more{of_bills * is_bills}, and "
            f"the rule put {size} more into public works."
        )
    elif more:
        text = f"The budget rule put {size} more into public works."
    else:
        text = f"The budget rule cut public works by {size}."
    return (
        f"{text} That is the local builders' income, so the changes in jobs and incomes include "
        "its effect. To leave it out, add --set policy.budget_rule=false."
    )


def _inputs(found: Comparison, name: str) -> list[str | ReportTable]:
    rows = found.inputs.filter(scenario=name).drop("scenario").fill_null("none").rows()
    table = ReportTable(["Input", "Base", "Variant"], [*map(list, rows)], (0, 1, 2))
    return first_rows(table, "inputs") if rows else []


def _differences(found: Comparison, name: str, rows: Rows) -> Iterator[str | ReportTable]:
    same = [METRICS[key].label for key, row in rows.items() if row["verdict"] == "no change"]
    moved = {METRICS[key]: row for key, row in rows.items() if row["verdict"] != "no change"}
    if all(row["verdict"] == "too few runs" for row in moved.values()):
        return
    yield (
        f"{totals_note(context_of(found).period)} A difference is the variant less the base on the "
        "same seed. Among many that are really none, about one in twenty will still be called "
        "higher or lower."
    )
    cells = [
        [metric.label, metric.text(row["base"]), *interval_cells(metric, row)]
        for metric, row in moved.items()
    ]
    yield ReportTable(["Metric", "Base", "Difference", "95% interval", "Verdict"], cells, (0, 4))
    if any(row["verdict"] == "within noise" for row in moved.values()):
        yield NOISE_EXPLAINED
    if same:
        yield f"No change on any seed: {'; '.join(same)}."
    yield _carbon(found.carbon.filter(scenario=name).row(0, named=True), rows)


def _carbon(carbon: Row, rows: Rows) -> str:
    verdicts = {name: row["verdict"] for name, row in rows.items()}
    of_power, of_all = verdicts["carbon_tonnes"], verdicts.get("all_carbon_tonnes")
    if {of_power, of_all} == {"higher", "lower"}:
        return f"Carbon from power is {of_power}, but with heating and driving it is {of_all}."
    if carbon["usd_per_tonne"] is None:
        why = {
            "higher": f"it emits {_NUMBER.size(carbon['tonnes_avoided'] or 0)} tonnes more",
            "no change": "its emissions are the same",
            "within noise": "the change in emissions is within noise",
        }.get(verdicts["carbon_tonnes"], "too few runs finished")
        return f"It has no cost per tonne of CO2e avoided, because {why}."
    span = _USD.span(carbon["low"], carbon["high"])
    text = f"It avoids {_NUMBER.text(carbon['tonnes_avoided'])} tonnes of CO2e, at "
    if verdicts["power_cost_usd"] == "within noise":
        text += f"a cost that is within noise ({span} a tonne)."
    else:
        text += f"{_USD.text(carbon['usd_per_tonne'])} a tonne{f' ({span})' if span else ''}."
    if verdicts["power_cost_usd"] == "lower":
        text += " Below zero, power costs the city less as well."
    if verdicts.get("export_carbon_tonnes") == "higher":
        more = _NUMBER.size(rows["export_carbon_tonnes"]["mean"])
        text += f" But the coal that it burns for export gives off {more} tonnes more."
    if verdicts["delivered_share"] == "lower":
        text += " It also leaves more demand unmet, and that harm is not in the price."
    if verdicts["value_added_usd"] == "lower":
        text += " The town's value added also falls, and that loss is not in the price."
    return text


def _sectors(found: Comparison, name: str) -> Iterator[str]:
    for measure in ("jobs", "profit_usd"):
        rows = found.groups.filter(scenario=name, by="sector", measure=measure)
        metric, sides = GROUP_MEASURES["sector"][measure], []
        for verdict, word in (("higher", "Gains"), ("lower", "Losses")):
            moved = rows.filter(verdict=verdict).sort(-pl.col("mean").abs(), "group")
            each = [
                f"{SECTOR_NAMES[group].lower()} {metric.text(mean, True)}"
                for group, mean in moved.select("group", "mean").rows()
            ]
            sides += [f"{word}: {', '.join(each)}."] * bool(each)
        if "within noise" in rows["verdict"]:
            sides.append(f"Every {'other ' * bool(sides)}change is within noise.")
        if sides:
            topic = f"{metric.label} by sector, in a mean month of {context_of(found).period}."
            yield " ".join([topic, *sides])
