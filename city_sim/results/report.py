"""Makes report.html: one page that loads nothing from elsewhere."""

from typing import Any

import polars as pl

from city_sim.agents.history import LINES
from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.names import CIVIC_LETTERS
from city_sim.results.findings import findings
from city_sim.results.pages import render_page
from city_sim.results.results import Results, scan
from city_sim.results.stories import company_history

_ALWAYS_SHOWN = (("income", "Power Exports"), ("expense", "Fuel Purchases"))
_MOST_LOG_LINES = 300
_MOST_STORY_LINES = 25


def render_report(results: Results) -> str:
    days, company = results.grid_daily, _hardest_hit(results)
    shortfalls = days["demand_kwh"] - days["delivered_kwh"]
    hardest_day = (shortfalls if results.summary["short_days"] else days["demand_kwh"]).arg_max()
    story = company_history(results, company).events if company else pl.DataFrame(schema=LINES)
    story = story.filter(~pl.col("topic").is_in(["offer", "staff"]))
    return render_page(
        "city_sim.results",
        "report.html",
        scenario=results.scenario,
        summary=results.summary,
        findings=findings(results),
        plots=results.plots,
        hardest_day=lambda: results.plots.energy_today(days["date"][hardest_day or 0]),
        ledger=lambda: results.plots.company_ledger(company or 0),
        is_hourly=not results.grid_hourly.is_empty(),
        company=company,
        story=story.tail(_MOST_STORY_LINES).rows(),
        story_left_out=max(0, story.height - _MOST_STORY_LINES),
        neighbours=results.neighbours.to_dicts(),
        buyers=_buyers(results.exports_monthly),
        budget=_budget(results.budget_monthly, results.city_monthly["month"]),
        last_months=min(MONTHS_PER_YEAR, results.city_monthly.height),
        log=results.log.head(_MOST_LOG_LINES).to_dicts(),
        log_left_out=max(0, results.log.height - _MOST_LOG_LINES),
    )


def _hardest_hit(results: Results) -> int | None:
    """The private company with most losses, and wages wasted by power cuts and poor access."""
    lost = 1 - pl.min_horizontal("power_share", "worker_access", "customer_access")
    troubled = pl.col("hard_to_reach") | (pl.col("power_share") < 1)
    harm = lost * troubled * pl.col("wages_usd") - pl.col("profit_usd").clip(upper_bound=0)
    private = scan(results, "companies_monthly").filter(~pl.col("sector").is_in(CIVIC_LETTERS))
    companies = private.group_by("id").agg(harm=harm.sum().round())
    worst = companies.top_k(1, by=["harm", "id"]).collect(engine="streaming")
    return None if worst.is_empty() else int(worst["id"][0])


def _buyers(exports: pl.DataFrame) -> list[dict[str, Any]]:
    totals = exports.group_by("buyer", "kind").agg(pl.col("exported_kwh", "revenue_usd").sum())
    return totals.sort("revenue_usd", "buyer", descending=True).to_dicts()


def _budget(budget: pl.DataFrame, months: pl.Series) -> dict[str, list[dict[str, Any]]]:
    """Each side's lines, largest first, over the last year and the whole run."""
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
    return {side: lines.filter(pl.col("side") == side).to_dicts() for side in ("income", "expense")}
