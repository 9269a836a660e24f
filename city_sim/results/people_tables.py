"""The tables of income fifths and of spells out of work."""

import numpy as np
import polars as pl

from city_sim.core.tables import Rows, new_rows, record_type
from city_sim.results.columns import dates, frame, in_dollars, names
from city_sim.town.layouts import SPELL, SpellEnd, Status
from city_sim.town.town import Town
from city_sim.town.world import FIFTH, FIFTHS

_COUNTS = ("households", "homeless", "missing_payments")
_MONEY = ("income", "spending", "energy", "missed")
FIFTH_MONTH = record_type(month=np.int32, fifth=np.int64, totals=FIFTH)


def month_of_fifths(town: Town) -> Rows:
    rows = new_rows(FIFTH_MONTH, FIFTHS)
    rows["fifth"], rows["totals"] = np.arange(FIFTHS) + 1, town.world.fifths
    return rows


def fifths_monthly(rows: Rows) -> pl.DataFrame:
    """Money and dark days are means over the fifth's households."""
    totals = rows["totals"]
    each = np.maximum(1, totals["households"])
    return frame(
        {
            "month": dates(rows["month"]),
            "fifth": rows["fifth"],
            **{name: totals[name] for name in _COUNTS},
            **{name: usd / each for name, usd in in_dollars(totals, *_MONEY).items()},
            "dark_days": totals["dark_days"] / each,
        }
    ).with_columns(
        energy_burden=pl.when(pl.col("income_usd") > 0).then(
            pl.col("energy_usd") / pl.col("income_usd")
        )
    )


def ongoing_spells(town: Town) -> Rows:
    people = town.people.rows
    jobless = people[
        people["alive"] & np.isin(people["status"], [Status.SEEKING, Status.DISCOURAGED])
    ]
    rows = new_rows(SPELL, len(jobless))
    rows["person"], rows["began"] = jobless["id"], jobless["jobless_since"]
    rows["let_go"], rows["had_benefit"] = jobless["let_go"], jobless["benefit_until"] > 0
    rows["from_work"] = jobless["last_employer_id"] > 0
    return rows


def spells_table(rows: Rows) -> pl.DataFrame:
    return frame(
        {
            "person": rows["person"],
            "began": dates(rows["began"]),
            "ended": dates(rows["ended"]),
            "outcome": names(rows["outcome"], SpellEnd).replace("still_out", None),
            "from_work": rows["from_work"],
            "let_go": rows["let_go"],
            "had_benefit": rows["had_benefit"],
        }
    )
