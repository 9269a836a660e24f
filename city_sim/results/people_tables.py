"""The tables of income fifths, followed households and spells out of work."""

from typing import Any

import numpy as np
import polars as pl

from city_sim.agents.tracer import HOUSEHOLD, Tracer
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import Rows, new_rows, record_type
from city_sim.results.columns import dates, frame, in_dollars, names
from city_sim.town.layouts import SPELL, JobEnd, SpellEnd, Status
from city_sim.town.town import Town
from city_sim.town.world import FIFTH, FIFTHS

_COUNTS = ("households", "homeless", "missing_payments")
_MONEY = ("income", "spending", "energy", "missed")
FIFTH_MONTH = record_type(month=np.int32, fifth=np.int64, totals=FIFTH)
_HOUSEHOLD_MONEY = ("usual_income", "rent", "basics", "budget", "spending", "energy", "missed")
HOUSEHOLDS_MONTHLY = pl.Schema(
    {
        "month": pl.Date,
        "id": pl.Int64,
        **{f"{stem}_usd": pl.Float64 for stem in ("income", *_HOUSEHOLD_MONEY, "savings")},
        "went_short": pl.Boolean,
        "dark_days": pl.Int64,
        "dark_hours": pl.Int64,
    }
)
TRACES = pl.Schema(
    {"date": pl.Date, "kind": pl.String, "id": pl.Int64, "topic": pl.String, "text": pl.String}
)


def month_of_households(tracer: Tracer) -> list[dict[str, Any]]:
    return [
        {
            "month": tracer.town.today.replace(day=1),
            "id": int(each.id),
            "income_usd": each.last_income_cents / CENTS_PER_USD,
            **in_dollars(each, *_HOUSEHOLD_MONEY),
            "savings_usd": (each.cash.cents + each.nest_egg.cents) / CENTS_PER_USD,
            "went_short": bool(each.went_short),
            "dark_days": int(each.dark_days),
            "dark_hours": int(each.dark_hours),
        }
        for each in tracer.town.households.rows[tracer.rows(HOUSEHOLD)]
    ]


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
            "dark_hours": totals["dark_hours"] / each,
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
    rows["job_end"], rows["had_benefit"] = jobless["job_end"], jobless["benefit_until"] > 0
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
            "let_go": rows["job_end"] >= JobEnd.LAID_OFF,
            "reason": names(rows["job_end"], JobEnd).replace("no_job_yet", None),
            "had_benefit": rows["had_benefit"],
        }
    )
