"""Parts of sentences that several findings use."""

from collections.abc import Callable

import polars as pl

from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.words import dollars, listed, money
from city_sim.results.summary import total
from city_sim.state.world import FIFTHS

Measure = Callable[[pl.DataFrame], float | None]  # a figure from one fifth's rows


def by_fifth(rows: pl.DataFrame, measure: Measure, write: Callable[[float], str]) -> str:
    values = (measure(rows.filter(fifth=fifth)) for fifth in range(1, FIFTHS + 1))
    texts = ["no figure" if value is None else write(value) for value in values]
    return f"{texts[0]} for every fifth" if len(set(texts)) == 1 else listed(texts)


def whole_usd(usd: float) -> str:
    return dollars(usd * CENTS_PER_USD)


def customers_in_words(customers: str) -> str:
    return "civic buildings" if customers == "civic" else customers


def paid_later(flows: pl.DataFrame) -> str:
    """A clause on the power arrears among these rows of `flows_monthly`, if any were paid."""
    cents = total(flows.filter(purpose="power_arrears"), "paid_cents")
    return f", though {money(cents / CENTS_PER_USD)} of that came later" if cents else ""
