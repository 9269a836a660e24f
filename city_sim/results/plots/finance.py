"""The city's budget, and where all the money goes."""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from city_sim.core.calendar import MONTHS_PER_YEAR, add_months
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.words import money, month_span
from city_sim.results.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    Chart,
    day_number,
    heading,
    is_narrow,
    literal,
    new_chart,
    nothing_to_show,
    tidy,
    with_legend,
)
from city_sim.results.plots.timeline import dollar_ticks, time_chart
from city_sim.results.run_tables import RunTables

_ACCOUNTS = {
    "outside": ("Outside", GREY),
    "companies": ("Companies", BLUE),
    "markets": ("Local markets", GREEN),
    "households": ("Households", ORANGE),
    "treasury": ("Treasury", PURPLE),
    "utility": ("Utility", RED),
}
_SIDES = {"expense": "paid", "income": "received"}
_PURPOSES_NAMED = 17
_NODE_WIDTH, _GAP = 0.025, 0.022


def _last_year(results: RunTables, table: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    months = results.city_monthly["month"].tail(MONTHS_PER_YEAR)
    return table.filter(pl.col("month") >= months[0]), month_span(months[0], months[-1])


def treasury(results: RunTables) -> Chart:
    chart, axes = time_chart(results, "at the month's close")
    city, balances = results.city_monthly, results.balances_monthly.filter(account="treasury")
    days = [day_number(month) for month in (*city["month"], add_months(city["month"][-1], 1))]
    cash = [balances["opening_cents"][0] / CENTS_PER_USD, *city["treasury_usd"]]
    axes.plot(days, cash, color=BLUE, label="the treasury")
    axes.yaxis.set_major_formatter(dollar_ticks())
    axes.set_ylim(bottom=0)
    return with_legend(chart)


def budget(results: RunTables) -> Chart:
    recent, span = _last_year(results, results.budget_monthly)
    lines = recent.group_by("side", "line").agg(pl.col("paid_usd", "missed_usd").sum())
    lines = lines.sort("side", "paid_usd", "line")
    chart = new_chart(1.3 + 0.27 * max(3, lines.height))
    axes = tidy(chart.add_subplot(), grid="x")
    for side, colour in (("expense", ORANGE), ("income", BLUE)):
        own = lines.with_row_index().filter(side=side)
        total = own["paid_usd"].to_numpy().sum()
        axes.barh(
            own["index"],
            own["paid_usd"],
            color=colour,
            label=literal(f"{_SIDES[side]}, {money(total)}"),
        )
    missed = "owed and not paid" if lines["missed_usd"].sum() else None
    ends = axes.barh(
        range(lines.height),
        lines["missed_usd"],
        left=lines["paid_usd"],
        fill=False,
        hatch="///",
        ec=RED,
        lw=0,
        label=missed,
    )
    axes.bar_label(ends, [literal(money(usd)) for usd in lines["paid_usd"]], padding=3, fontsize=9)
    axes.set_yticks(range(lines.height), lines["line"])
    axes.set_xlim(0, (1.3 if is_narrow() else 1.12) * axes.get_xlim()[1])
    axes.locator_params("x", nbins=3 if is_narrow() else 7)
    axes.xaxis.set_major_formatter(dollar_ticks())
    heading(axes, span)
    return with_legend(chart)


def money_flows(results: RunTables) -> Chart:
    """Ribbons from who paid, through what for, to who was paid."""
    recent, span = _last_year(results, results.flows_monthly)
    flows = recent.filter(pl.col("payer") != pl.col("payee"), pl.col("paid_cents") > 0)
    flows, chart = flows.cast({"paid_cents": pl.Float64}), new_chart(7.0)
    axes = chart.add_subplot()
    if flows.is_empty():
        nothing_to_show(axes, span, "No money changed hands.")
        return chart
    sizes = flows.group_by("purpose").agg(pl.col("paid_cents").sum()).sort("paid_cents", "purpose")
    named = pl.col("purpose").is_in(sizes["purpose"].tail(_PURPOSES_NAMED).to_list())
    place = {account: at for at, account in enumerate(_ACCOUNTS)}
    ribbons = (
        flows.group_by(
            "payer", "payee", purpose=pl.when(named).then("purpose").otherwise(pl.lit("all_else"))
        )
        .agg(usd=pl.col("paid_cents").sum() / CENTS_PER_USD)
        .with_columns(
            start=pl.col("payer").replace_strict(place), end=pl.col("payee").replace_strict(place)
        )
    )
    # A purpose sits level with its mean payer and payee, so that few ribbons cross.
    level = ((2 * pl.col("start") + pl.col("end")) * pl.col("usd")).sum() / pl.col("usd").sum()
    ribbons = ribbons.sort("purpose", "start", "end").with_columns(middle=level.over("purpose"))
    for column, order in enumerate(
        (("start", "middle"), ("middle", "purpose", "start"), ("end", "middle"))
    ):
        node = ("payer", "purpose", "payee")[column]
        ribbons = _stack(axes, ribbons.sort(order, maintain_order=True), node, column)
    _draw_ribbons(axes, ribbons)
    margin = 0.75 if is_narrow() else 0.42  # for the accounts' names
    axes.set(xlim=(-margin, 2 + margin), ylim=(1.02 + _GAP * _PURPOSES_NAMED, -0.02))
    axes.set_axis_off()
    heading(axes, f"Who paid, for what, and who was paid: {span}")
    return chart


def _stack(axes: Axes, ribbons: pl.DataFrame, node: str, column: int) -> pl.DataFrame:
    """Draws one column's nodes, and notes where each ribbon meets it."""
    share = pl.col("usd") / pl.col("usd").sum()
    gap = _GAP * _PURPOSES_NAMED / max(1, ribbons[node].n_unique() - 1)
    top = share.cum_sum() - share + pl.col(node).rle_id() * gap
    ribbons = ribbons.with_columns(top.alias(f"top_{column}"), share=share)
    totals = ribbons.group_by(node, maintain_order=True).agg(
        pl.col(f"top_{column}").min(), pl.col("share", "usd").sum()
    )
    looks = [
        _ACCOUNTS[name] if column != 1 else (name.replace("_", " "), "black")
        for name in totals[node]
    ]
    colours = [colour for _, colour in looks]
    axes.bar(column, totals["share"], _NODE_WIDTH, totals[f"top_{column}"], color=colours, zorder=3)
    for (text, _), (_, y, height, usd) in zip(looks, totals.rows(), strict=True):
        if is_narrow() and column != 1:
            text = text.replace(" ", "\n")
        label = literal(f"{text}{' ' if column == 1 else chr(10)}{money(usd)}")
        x, look = column + _NODE_WIDTH, dict[str, Any](ha="left")
        if column == 0:
            x, look = -_NODE_WIDTH, {"ha": "right"}
        elif column == 1 and is_narrow():  # beside its node, it would reach the payees' names
            x, look = (
                1,
                {"ha": "center", "bbox": {"fc": "white", "alpha": 0.8, "lw": 0, "pad": 0.5}},
            )
        axes.text(x, y + height / 2, label, va="center", fontsize=9, zorder=4, **look)
    return ribbons


def _draw_ribbons(axes: Axes, ribbons: pl.DataFrame) -> None:
    along = np.linspace(0, 1, 24)
    bend = along**2 * (3 - 2 * along)
    outlines, colours = [], []
    for ribbon in ribbons.iter_rows(named=True):
        tops = [ribbon[f"top_{column}"] for column in range(3)]
        for column, (left, right) in enumerate(pairwise(tops)):
            edge = np.column_stack([column + along, left + (right - left) * bend])
            outlines.append(np.concatenate([edge, edge[::-1] + np.array([0, ribbon["share"]])]))
            colours.append(_ACCOUNTS[ribbon["payer"]][1])
    axes.add_collection(PolyCollection(outlines, color=colours, alpha=0.3, lw=0), autolim=False)
