"""Makes report.html: one page that loads nothing from elsewhere."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.results.findings import findings
from city_sim.results.pages import render_page
from city_sim.results.plots import old as plots
from city_sim.results.results import Results

_ALWAYS_SHOWN = (("income", "Power Exports"), ("expense", "Fuel Purchases"))
_MOST_LOG_LINES = 300


def render_report(results: Results, tiles: NDArray[np.uint8]) -> str:
    charts = {
        draw.__name__: draw(results)
        for draw in (
            plots.supply_stack,
            plots.ladder,
            plots.january_spare,
            plots.dark_homes,
            plots.energy_burden,
            plots.carbon,
            plots.unemployment,
            plots.sector_jobs,
            plots.treasury,
        )
    }
    return render_page(
        "city_sim.results",
        "report.html",
        scenario=results.scenario,
        summary=results.summary,
        findings=findings(results),
        charts=charts | {"town_map": plots.town_map(results, tiles)},
        neighbours=results.neighbours.to_dicts(),
        buyers=_buyers(results.exports_monthly),
        budget=_budget(results.budget_monthly, results.city_monthly["month"]),
        last_months=min(MONTHS_PER_YEAR, results.city_monthly.height),
        log=results.log.head(_MOST_LOG_LINES).to_dicts(),
        log_left_out=max(0, results.log.height - _MOST_LOG_LINES),
    )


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
