"""Who bought solar, heat pumps and the rest, who paid, and what others' bills came to."""

from collections.abc import Iterator

import polars as pl

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.words import TECHNOLOGY_WORDS, counted, listed, money, percent
from city_sim.results.adoption import (
    HELP_PURPOSES,
    has_adoption,
    mean_power_bill_usd,
    renters_cents_per_kwh,
    share_with,
)
from city_sim.results.energy_answers import SUMMER, WINTER, peak_mw_in, sold_kwh, table_of
from city_sim.results.report.findings.periods import Months, first_and_last_years, whole_run
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.results.tables.ratios import ratio
from city_sim.state.world import FIFTHS

_NO_FORECAST = (
    "This is a scenario and no forecast: how fast equipment spreads follows assumed prices, an "
    "assumed willingness to wait for a payback, and an assumed pull of neighbours."
)
_GROUPS = {
    "with_solar": "homes with solar",
    "owners_without_solar": "owners without it",
    "renters_without_solar": "renters without it",
}


def who_buys(results: RunTables) -> list[str]:
    if not has_adoption(results):
        return []
    parts = (
        *(_shares, _solar_by_fifth, _purchases, _subsidies, _loans, _companies),
        *(_bills, _lost_sales, _peaks),
    )
    return [*(sentence for part in parts for sentence in part(results)), _NO_FORECAST]


def _shares(results: RunTables) -> Iterator[str]:
    run, moves = whole_run(results), []
    for name, words in TECHNOLOGY_WORDS.items():
        first, last = share_with(results, name, 0), share_with(results, name)
        if first is not None and last is not None:
            since = f" ({percent(first)} in {run.first:%B %Y})" * (run.first != run.last)
            moves.append(f"{percent(last)} had {words}{since}")
    if moves:
        yield f"Of all households in {run.last:%B %Y}, {listed(moves)}."


def _solar_by_fifth(results: RunTables) -> Iterator[str]:
    last = results.adoption_monthly.filter(technology="rooftop_solar").tail(FIFTHS)
    if total(last, "households") and not last["share"].null_count():
        shares = listed([percent(share) for share in last["share"]])
        yield f"From the poorest fifth to the richest, the shares then with solar were {shares}."


def _purchases(results: RunTables) -> Iterator[str]:
    run = whole_run(results)
    bought = run.rows(results.equipment_purchases)
    if bought.is_empty():
        yield f"No household or landlord bought any {run.during}."
        return
    by_landlords, by_path = bought.filter(paid_by="landlord"), bought.filter(reason="path")
    said = (
        f"Households and landlords made {counted(bought.height, 'purchase')} {run.during}, for "
        f"{money(total(bought, 'price_usd'))} before rebates. Landlords made "
        f"{by_landlords.height:,} of them."
    )
    if by_path.height:
        said += f" A stated path, and not the buyer's choice, accounts for {by_path.height:,}."
    yield said


def _subsidies(results: RunTables) -> Iterator[str]:
    flows = results.flows_monthly.filter(pl.col("purpose").is_in(HELP_PURPOSES))
    rebates = results.rebates_monthly
    by_payer = flows.group_by("payer").agg(pl.col("paid_cents").sum()).sort("payer").rows()
    if by_payer:
        usd = pl.col("rebate_usd") + pl.col("loan_subsidy_usd")
        fifths = rebates.group_by("fifth").agg(usd=usd.sum()).sort("fifth")["usd"]
        costs = [f"the {payer} {money(cents / CENTS_PER_USD)}" for payer, cents in by_payer]
        what = {"rebates": "rebate_usd", "cheap loans": "loan_subsidy_usd"}
        given = listed([name for name, column in what.items() if total(rebates, column)])
        yield (
            f"{given.capitalize()} cost {listed(costs)}. From the poorest fifth to the richest, "
            f"their homes got {listed([percent(each / fifths.sum(), 0) for each in fifths])} of it."
        )
    if unfunded := total(rebates, "unfunded"):
        yield (
            f"The treasury lacked the money for {counted(int(unfunded), 'purchase')} that it had "
            "offered to help with. Each was weighed again at the full price."
        )


def _loans(results: RunTables) -> Iterator[str]:
    loans = table_of(results, "equipment_loans_monthly")
    if loans is not None and (lent := total(loans, "lent_usd")):
        lost = total(loans, "written_off_usd")
        yield (
            f"Households borrowed {money(lent)} for equipment, and those in town ended owing "
            f"{money(loans['owed_usd'][-1])}. Lenders wrote off {money(lost) if lost else 'none'}."
        )


def _companies(results: RunTables) -> Iterator[str]:
    if (bought := table_of(results, "company_purchases")) is None:
        return
    bought = whole_run(results).rows(bought)
    things = [
        f"{counted(rows.height, what)} for {money(total(rows, 'price_usd'))}"
        for name, what in (("rooftop_solar", "solar roof"), ("backup_generator", "generator"))
        if (rows := bought.filter(technology=name)).height
    ]
    if things:
        yield f"Companies bought {listed(things)}."


def _bills(results: RunTables) -> Iterator[str]:
    bills = results.solar_bills_monthly.tail(MONTHS_PER_YEAR * len(_GROUPS))
    each = [
        f"${usd:,.0f} for {who}"
        for group, who in _GROUPS.items()
        if (usd := mean_power_bill_usd(bills, group)) is not None
    ]
    if total(bills.filter(group="with_solar"), "households"):
        yield f"The mean monthly power bill {Months.of(bills).during} was {listed(each)}."


def _lost_sales(results: RunTables) -> Iterator[str]:
    """The loop from roofs to renters, in a town whose rates recover costs."""
    equipment, years = table_of(results, "equipment_monthly"), first_and_last_years(results)
    if equipment is None or not years or table_of(results, "rate_cases") is None:
        return
    shares, prices = [], []
    for year in years:
        meters = year.rows(results.meters_monthly)
        lost = total(year.rows(equipment), "solar_used_kwh") + total(meters, "credited_kwh")
        shares.append(ratio(lost, lost + sold_kwh(meters)) or 0)
        prices.append(renters_cents_per_kwh(year.rows(results.solar_bills_monthly)))
    if not shares[-1]:
        return
    said = (
        f"Roofs met or cancelled {percent(shares[0])} of the kWh that customers would otherwise "
        f"have been billed for {years[0].during}, and {percent(shares[1])} {years[1].during}. Rate "
        "cases spread the utility's costs over the rest."
    )
    if all(prices):
        said += (
            f" Renters without solar were billed {prices[0]:.1f} cents a kWh in the first of those "
            f"years and {prices[1]:.1f} in the last. Weather and other costs move that too, so use "
            "city-sim compare to find the roofs' part."
        )
    yield said


def _peaks(results: RunTables) -> Iterator[str]:
    """Heat pumps and cars may move the peak from one season to the other."""
    peaks, years = table_of(results, "peaks_monthly"), first_and_last_years(results)
    if peaks is None or not years:
        return
    winter, summer = (
        " to ".join(f"{peak_mw_in(year.rows(peaks), season):,.2f}" for year in years)
        for season in (WINTER, SUMMER)
    )
    yield (
        f"From the run's first year to its last, the peak in December, January and February went "
        f"from {winter} MW, and that from June to August from {summer} MW. Each year has its own "
        "weather."
    )
