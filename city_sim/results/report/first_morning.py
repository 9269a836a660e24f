"""A profile's two tables as rows of text, for the report and for `check`."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from city_sim.core.names import SECTOR_NAMES
from city_sim.core.words import in_words
from city_sim.results.run_tables import RunTables

_SMALLEST_SHARE = 0.01  # of one side of the accounts: smaller lines are added together
_BRIEF_LINES = 6


@dataclass(frozen=True)
class TitledTable:
    title: str
    note: str
    heading: list[str]
    rows: list[list[str]]


def first_morning_tables(results: RunTables, brief: bool = False) -> list[TitledTable]:
    """None, for a town without a profile. Brief ones show only a default mix's widest gap, and
    the largest flows."""
    tables = []
    if "profile_built" in results.table_names:
        note = "A figure marked * was not given, so it is a default."
        built = results.profile_built
        if brief:
            note += " Of a default mix, only the part with the widest gap is shown."
            built = _given_and_widest(built)
        rows = [_built_row(row) for row in built.iter_rows(named=True)]
        tables.append(
            TitledTable("Asked for and built", note, ["Figure", "Asked for", "Built"], rows)
        )
    if "first_accounts" in results.table_names:
        tables += [_side(results.first_accounts, each, brief) for each in ("in", "out")]
    return tables


def _given_and_widest(built: pl.DataFrame) -> pl.DataFrame:
    gap = (pl.col("built") - pl.col("asked")).abs()
    is_widest = gap.rank("ordinal", descending=True).over("figure") == 1
    return built.filter(pl.col("given") | is_widest.fill_null(False))


def _built_row(row: dict[str, Any]) -> list[str]:
    figure, part = row["figure"], row["part"]
    is_share = any(word in figure for word in ("share", "rate", "bands", "jobs", "types", "fuel"))
    shape = "{:.1%}" if is_share else "${:,.0f}" if "usd" in figure else "{:,.0f}"
    asked = "" if row["asked"] is None else shape.format(row["asked"]) + "*" * (not row["given"])
    return [f"{figure}, {part}" if part else figure, asked, shape.format(row["built"])]


def _side(accounts: pl.DataFrame, direction: str, brief: bool) -> TitledTable:
    lines = accounts.filter(direction=direction).select(
        "purpose", "sector", "usd_month", "less_goods_usd_month"
    )
    total = float(lines["less_goods_usd_month"].sum())
    is_shown = (pl.col("less_goods_usd_month") >= total * _SMALLEST_SHARE) | pl.col(
        "sector"
    ).is_not_null()
    if brief:
        is_shown = pl.int_range(pl.len()) < _BRIEF_LINES  # the largest come first
    shown, rest = lines.filter(is_shown), lines.filter(~is_shown)
    named: list[tuple[Any, ...]] = [
        (_line_name(purpose, sector), *usd) for purpose, sector, *usd in shown.rows()
    ]
    for name, part in (("Other", rest), ("Total", lines)):
        named += [(name, *part.drop("purpose", "sector").sum().row(0))] * bool(part.height)
    rows = [
        [name, f"{usd:,.0f}", f"{net:,.0f}", f"{net / (total or 1):.0%}"]
        for name, usd, net in named
    ]
    title, note = {
        "in": (
            "First accounts: what comes in",
            "A trial of the first month, with no event or experiment in it. The last two columns "
            "leave out the goods that companies buy outside and sell to outside customers.",
        ),
        "out": (
            "First accounts: what leaves",
            "The difference from what comes in is added to, or taken from, the town's savings.",
        ),
    }[direction]
    return TitledTable(title, note, ["Flow", "$ a month", "Less goods", "Share"], rows)


def _line_name(purpose: str, sector: str | None) -> str:
    name = in_words(purpose).capitalize()
    return f"{name}: {SECTOR_NAMES[sector].lower()} ({sector})" if sector else name
