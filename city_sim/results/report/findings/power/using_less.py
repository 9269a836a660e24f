"""What customers gave up or moved, so that a smaller bill is not taken for a gain."""

from collections.abc import Iterator

from city_sim.core.units import KWH_PER_MWH
from city_sim.core.words import counted, in_words, listed, money, percent
from city_sim.results.energy_answers import table_of
from city_sim.results.report.findings.periods import Months
from city_sim.results.run_tables import RunTables
from city_sim.results.summary import total
from city_sim.results.tables.ratios import mean

_WORTH_TELLING = 0.005  # a change in use


def using_less(results: RunTables) -> list[str]:
    return [*_went_without(results), *_answered_prices(results), *_shifted(results)]


def _went_without(results: RunTables) -> Iterator[str]:
    if (months := table_of(results, "heating_cutbacks_monthly")) is None:
        return
    during = Months.of(months).during
    if not (count := total(months, "households")):
        yield f"No household went without heating or cooling for want of money {during}."
        return
    mwh = {what: total(months, f"{what}_kwh") / KWH_PER_MWH for what in ("power", "fuel")}
    amounts = [f"{_figure(each)} MWh of {what}" for what, each in mwh.items() if each]
    poorest = total(results.fifths_monthly.filter(fifth=1), "going_without")
    yield (
        f"Up to {counted(int(months['households'].to_numpy().max()), 'household')} a month turned "
        f"down their heating or cooling for want of money {during}. The poorest fifth had "
        f"{percent(poorest / count, 0)} of the cases. In all they went without {listed(amounts)}. "
        f"That took {money(total(months, 'saved_usd'))} off their bills, and is hardship and no "
        "gain."
    )


def _figure(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.2g}" if amount < 1 else f"{amount:.1f}"


def _answered_prices(results: RunTables) -> Iterator[str]:
    if (months := table_of(results, "price_response_monthly")) is None:
        return
    year, told, any_less = Months.last_year_of(months), [], False
    for (customers, energy), rows in year.rows(months).group_by(
        "customers", "energy", maintain_order=True
    ):
        change, price = (mean(rows, "mean_use") or 0) - 1, mean(rows, "mean_price")
        if abs(change) >= _WORTH_TELLING:
            any_less |= change < 0
            told.append(
                f"{customers} used {percent(abs(change))} {'less' if change < 0 else 'more'} "
                f"{in_words(energy)} (each extra unit cost {price:.2f} times the usual price)"
            )
    if told:
        yield f"In answer to prices {year.during}, {listed(told)}." + any_less * (
            " Using less holds bills down, but no figure here values what was given up."
        )


def _shifted(results: RunTables) -> Iterator[str]:
    if (months := table_of(results, "load_shifting_monthly")) is None:
        return
    year = Months.last_year_of(months)
    told = [
        f"{customers} moved {percent(share)}"
        for (customers,), rows in year.rows(months).group_by("customers", maintain_order=True)
        if (share := mean(rows, "mean_shifted_share"))
    ]
    if told:
        yield (
            f"In the months with time-of-use rates {year.during}, {listed(told)} of the use that "
            "can wait to the day's cheaper hours."
        )
