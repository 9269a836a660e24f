"""Carbon beyond the grid's own: the town's from all sources, and what a price on it raised."""

import polars as pl

from city_sim.core.words import MINUS, counted, listed, money
from city_sim.results.energy_answers import table_of
from city_sim.results.report.findings.periods import Months
from city_sim.results.report.findings.phrases import by_fifth
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.results.tables.ratios import mean

_EMITTERS = {
    "power": "the grid's power",
    "heating": "homes' fuel",
    "petrol": "petrol and diesel",
    "rooftop": "making rooftop panels",
    "generator": "generators",
    "public_charging": "cars charged away from home",
}


def all_carbon(results: RunTables) -> list[str]:
    if (months := table_of(results, "emissions_monthly")) is None:
        return []
    tonnes = {what: round(total(months, f"{name}_tonnes")) for name, what in _EMITTERS.items()}
    told = [f"{each:,} from {what}" for what, each in tonnes.items() if each]
    whole = counted(round(total(months, "total_tonnes")), "tonne")
    during = Months.of(months).during
    return [f"With heating and driving, carbon came to {whole} {during}: {listed(told)}."] * bool(
        told
    )


def carbon_price(results: RunTables) -> list[str]:
    months = results.carbon_monthly
    if not (takings := total(months, "takings_usd")):
        return []
    names = {"power": "power", "heating": "heating fuel", "petrol": "petrol and diesel"}
    sources = [
        f"{money(usd)} on {what}"
        for name, what in names.items()
        if (usd := total(months, f"{name}_usd"))
    ]
    dividend, cut = total(months, "dividend_usd"), total(months, "rate_cut_usd")
    owed = months["owed_usd"][-1]
    uses = {
        "went to residents as a dividend": dividend,
        "came off power bills": cut,
        "had yet to be handed back": owed,
        "stayed with the treasury": takings - dividend - cut - owed,
    }
    told = [f"{money(usd)} {use}" for use, usd in uses.items() if usd >= takings / 1e4]
    return [
        f"The carbon price raised {money(takings)} {Months.of(months).during}: {listed(sources)}. "
        f"Of that, {listed(told)}.",
        *_carbon_by_fifth(results),
    ]


def _carbon_by_fifth(results: RunTables) -> list[str]:
    rows = table_of(results, "carbon_fifths_monthly")
    if rows is None or rows["mean_charge_usd"].null_count():
        return []
    rows = rows.with_columns(gain_usd=pl.col("mean_dividend_usd") - pl.col("mean_charge_usd"))

    def told(column: str, signed: bool = False) -> str:
        def write(usd: float) -> str:
            return f"{MINUS if usd <= -0.5 else '+' * (signed and usd >= 0.5)}${abs(usd):,.0f}"

        return by_fifth(rows, lambda fifth: mean(fifth, column), write)

    said = (
        "From the poorest fifth of households to the richest, it added "
        f"{told('mean_charge_usd')} to a month's power, heating fuel and petrol."
    )
    if not total(rows, "mean_dividend_usd"):
        return [said]
    return [
        f"{said} The dividend was {told('mean_dividend_usd')}, which leaves "
        f"{told('gain_usd', signed=True)}. That counts households' own bills alone: the dividend "
        "also hands out what companies and the city paid, some of which reaches households later."
    ]
