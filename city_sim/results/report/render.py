"""Makes report.html: one page that loads nothing from elsewhere."""

from collections.abc import Iterable

import polars as pl

from city_sim.agents.stories.history import LINES
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.names import CIVIC_LETTERS, LADDER_CHANGE
from city_sim.core.words import month_span
from city_sim.results.adoption import has_adoption
from city_sim.results.report.findings import WARNINGS
from city_sim.results.report.findings import findings as findings_of
from city_sim.results.report.findings.own_code import uses_own_code
from city_sim.results.report.first_morning import first_morning_tables
from city_sim.results.report.pages import Page
from city_sim.results.results import Results
from city_sim.results.run_tables import scan
from city_sim.results.stories import company_history

_ALWAYS_SHOWN = (("income", "Power Exports"), ("expense", "Fuel Purchases"))
_MOST_LOG_LINES = 300
_MOST_STORY_LINES = 25
_Rows = list[list[str]]


def render_report(results: Results) -> str:
    return report_page(results, findings_of(results)).whole()


def report_page(results: Results, findings: dict[str, list[str]]) -> Page:
    days, company = results.grid_daily, _hardest_hit(results)
    is_short = bool(results.summary["short_days"])
    hardest = days["demand_kwh"] - days["delivered_kwh"] * is_short
    story = company_history(results, company).events if company else pl.DataFrame(schema=LINES)
    story = story.filter(~pl.col("topic").is_in(["offer", "staff"]))
    months, cohorts = results.city_monthly["month"], results.cohorts_monthly
    last_year = month_span(months.tail(MONTHS_PER_YEAR)[0], months[-1])
    return Page(
        "city_sim.results.report",
        "report.html",
        scenario=results.scenario,
        summary=results.summary,
        findings=findings,
        warnings_heading=WARNINGS,
        plots=results.plots,
        hardest_day=lambda: results.plots.energy_today(days["date"][hardest.arg_max() or 0]),
        ledger=lambda: results.plots.company_ledger(company or 0),
        is_short=is_short,
        has_own_ladder=LADDER_CHANGE in results.log["topic"],
        has_adoption=has_adoption(results),
        has_own_code=bool(results.scenario.description) and uses_own_code(results),
        is_hourly=not results.grid_hourly.is_empty(),
        grouped_on=cohorts["grouped_on"][0] if cohorts.height else None,
        company=company,
        story=story.tail(_MOST_STORY_LINES).rows(),
        story_left_out=max(0, story.height - _MOST_STORY_LINES),
        first_morning=first_morning_tables(results),
        neighbours=_neighbours(results.neighbours),
        buyers=_buyers(results.exports_monthly),
        budget=_budget(results.budget_monthly, months),
        last_month=month_span(months[-1], months[-1]),
        last_year=last_year,
        whole_run=month_span(months[0], months[-1]),
        log=results.log.head(_MOST_LOG_LINES).to_dicts(),
        log_left_out=max(0, results.log.height - _MOST_LOG_LINES),
    )


def _hardest_hit(results: Results) -> int | None:
    """The private company with most losses, and wages wasted by power cuts and poor access."""
    lost = 1 - pl.min_horizontal("power_share", "worker_access", "customer_access")
    troubled = pl.col("hard_to_reach") | (pl.col("power_share") < 1)
    wages = pl.col("wages_usd") + pl.col("missed_wages_usd").fill_null(0)
    harm = lost * troubled * wages - pl.col("profit_usd").clip(upper_bound=0)
    private = scan(results, "companies_monthly").filter(~pl.col("sector").is_in(CIVIC_LETTERS))
    companies = private.group_by("id").agg(harm=harm.sum().round())
    worst = (
        companies.filter(pl.col("harm") > 0).top_k(1, by=["harm", "id"]).collect(engine="streaming")
    )
    return None if worst.is_empty() else int(worst["id"][0])


def _whole(numbers: Iterable[float]) -> list[str]:
    return [f"{number:,.0f}" for number in numbers]


def _neighbours(neighbours: pl.DataFrame) -> _Rows:
    amounts = ("carbon_g_per_kwh", "spare_kwh_day", "spare_kwh_per_hour", "towers_carry_kwh_day")
    rows = neighbours.select("side", "runs_on", "price_multiplier", *amounts).rows()
    return [[side, runs_on, f"×{price:.2f}", *_whole(rest)] for side, runs_on, price, *rest in rows]


def _buyers(exports: pl.DataFrame) -> _Rows:
    totals = exports.group_by("buyer", "kind").agg(pl.col("exported_kwh", "revenue_usd").sum())
    rows = totals.sort("revenue_usd", "buyer", descending=True).rows()
    return [[buyer, kind, *_whole(amounts)] for buyer, kind, *amounts in rows]


def _budget(budget: pl.DataFrame, months: pl.Series) -> dict[str, _Rows]:
    """Each side's lines, largest first, over the last year and the whole run, and their total."""
    recent = pl.col("month") >= months.tail(MONTHS_PER_YEAR)[0]
    blank = [{"side": side, "line": line} for side, line in _ALWAYS_SHOWN]
    lines = (
        pl.concat([budget, pl.DataFrame(blank, budget.schema)])
        .group_by("side", "line")
        .agg(
            recent=pl.col("paid_usd").filter(recent).sum(),
            total=pl.col("paid_usd").sum(),
            missed=pl.col("missed_usd").sum(),
        )
        .sort("total", "line", descending=[True, False])
    )
    if len(months) <= MONTHS_PER_YEAR:
        lines = lines.drop("recent")
    sides = {}
    for side in ("income", "expense"):
        own = lines.filter(side=side).drop("side")
        sides[side] = [[line, *_whole(usd)] for line, *usd in own.rows()]
        sides[side].append(["Total", *_whole(own.drop("line").sum().row(0))])
    return sides
