"""Makes report.html: one page that loads nothing from elsewhere."""

import base64
import io
from typing import Any

import jinja2
import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.figure import Figure
from numpy.typing import NDArray

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.version import __version__
from city_sim.core.words import counted
from city_sim.results import plots
from city_sim.results.findings import findings
from city_sim.results.results import Results

_ALWAYS_SHOWN = (("income", "Power Exports"), ("expense", "Fuel Purchases"))
_MOST_LOG_LINES = 300


def render_report(results: Results, tiles: NDArray[np.uint8]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("city_sim.results"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["whole"] = lambda number: f"{number:,.0f}"
    environment.filters["counted"] = counted
    charts = {
        draw.__name__: _embedded(draw(results))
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
    return environment.get_template("report.html").render(
        scenario=results.scenario,
        version=__version__,
        summary=results.summary,
        findings=findings(results),
        charts=charts | {"town_map": _embedded(plots.town_map(results, tiles))},
        neighbours=results.neighbours.to_dicts(),
        buyers=_buyers(results.exports_monthly),
        budget=_budget(results.budget_monthly, results.city_monthly["month"]),
        last_months=min(MONTHS_PER_YEAR, results.city_monthly.height),
        log=results.log.head(_MOST_LOG_LINES).to_dicts(),
        log_left_out=max(0, results.log.height - _MOST_LOG_LINES),
    )


def _embedded(figure: Figure) -> str:
    drawing = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "city_sim"}):  # the same run gives the same bytes
        figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()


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
