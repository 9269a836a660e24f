"""Follows the same households over time: fifths by income that are drawn up once.

Ranking afresh each month moves whoever loses a job into the poorest fifth, so that the poorest seem
to bear every shock. Nothing here changes what happens in the town.
"""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ids import serial, serials
from city_sim.core.kernel import kernel
from city_sim.core.prefetch import read_whole_ahead
from city_sim.core.tables import DAY, Rows, new_rows, record_type
from city_sim.economy.households.money.classes import add_to_fifth, todays_fifths
from city_sim.state.layouts import CENTS
from city_sim.state.stored_columns import columns_of
from city_sim.state.town import Town
from city_sim.state.world import FIFTH, FIFTHS

# What `add_to_fifth` reads of a household.
HOUSEHOLD_MONTH = record_type(
    id=np.int32,  # its serial number
    housing=np.int8,
    dark_days=np.int8,
    dark_hours=np.int16,
    last_income_cents=CENTS,
    spending_cents=CENTS,
    energy_cents=CENTS,
    missed_cents=CENTS,
    power_kwh=np.float64,
    power_bill_cents=CENTS,
    missed_power_bill_cents=CENTS,
    fuel_bill_cents=CENTS,
    rent_paid_cents=CENTS,
    forgone_kwh=np.float32,
)
COHORT_MONTH = record_type(month=DAY, fifth=np.int64, grouped_on=DAY, left=np.int64, totals=FIFTH)
MOST_RESIDENT_MONTHS_KEPT = 3_000_000  # about 80 MB


class Cohorts:
    """Groups on the first morning, and again, for good, on the eve of the first event.

    The groups cannot be known before that eve, and an event can be added on any day. So until then
    every household's last year is kept, to give the groups their "before".
    """

    def __init__(self, town: Town) -> None:
        self._town = town
        self.grouped_on = 0  # a date's ordinal
        self.fifth_by_id = np.zeros(0, np.int8)  # by serial number; 0 for one that had gone
        self.rows: Rows = new_rows(COHORT_MONTH, 0)
        self.kept_months: dict[int, Rows] = {}  # by the ordinal of the month's first day

    def _due_on(self) -> date | None:
        setup = self._town.setup
        return setup.trace.cohorts_on or min(setup.events_by_day, default=None)

    def group_cohorts_if_due(self) -> None:
        """Fixes each household's cohort, its fifth by income, on the first day or the day set."""
        town = self._town
        could_be_due = (
            town.today in town.setup.events_by_day or town.today == town.setup.trace.cohorts_on
        )
        if self.grouped_on and not (could_be_due and town.today == self._due_on()):
            return
        households = town.households
        self.grouped_on, self.fifth_by_id = town.day, np.zeros(households.next_id, np.int8)
        living = serials(households.rows["id"][households.living()])
        self.fifth_by_id[living] = todays_fifths(town) + 1
        self.rows = new_rows(COHORT_MONTH, 0)
        for month, kept in self.kept_months.items():
            self._add_month(month, kept)
        self.rows["left"] = 0  # any who are missing from these months had not yet come
        self.kept_months = {}

    def cohorts_of(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """From 1 for the poorest; 0 for a household that came after they were grouped."""
        known = np.append(self.fifth_by_id, 0)
        return known[np.minimum(serials(ids), len(known) - 1)].astype(np.int64)

    def record_month(self) -> None:
        """Adds up each cohort's month before anyone leaves, so that a last month counts."""
        town, due_on = self._town, self._due_on()
        month, households = int(town.now.month_start), town.households.rows
        # A size that seldom changes lets a new month take the memory of the one it pushes out.
        kept = np.empty(1 << len(households).bit_length(), HOUSEHOLD_MONTH)
        kept = kept[: _copy_the_month(households, kept)]
        self._add_month(month, kept)
        if due_on is None or due_on > town.today:
            latest = [*self.kept_months.items(), (month, kept)][-months_kept(town) :]
            self.kept_months = dict(latest)

    def _add_month(self, month: int, households: Rows) -> None:
        rows, totals = new_rows(COHORT_MONTH, FIFTHS), new_rows(FIFTH, FIFTHS)
        _add_up(totals, households, self.fifth_by_id)
        rows["month"], rows["fifth"] = month, np.arange(FIFTHS) + 1
        rows["grouped_on"], rows["totals"] = self.grouped_on, totals
        grouped = np.bincount(self.fifth_by_id, minlength=FIFTHS + 1)[1:]
        rows["left"] = grouped - totals["households"]
        self.rows = np.concatenate([self.rows, rows], dtype=COHORT_MONTH)

    def copy_from(self, source: "Cohorts") -> None:
        """The two share their arrays, which are replaced and never changed."""
        self.grouped_on, self.fifth_by_id = source.grouped_on, source.fifth_by_id
        self.rows, self.kept_months = source.rows, source.kept_months

    def columns(self) -> dict[str, NDArray[Any]]:
        """Its state, as a checkpoint's plain arrays."""
        records = {"rows": self.rows} | {f"{on}": kept for on, kept in self.kept_months.items()}
        return {
            "cohorts.grouped_on": np.array([self.grouped_on]),
            "cohorts.fifth_by_id": self.fifth_by_id,
            "cohorts.kept_months": np.array(list(self.kept_months), np.int64),
        } | {
            key: column.values
            for name, rows in records.items()
            for key, column in columns_of(f"cohorts.{name}", rows).items()
        }

    def restore(self, stored: Mapping[str, NDArray[Any]]) -> None:
        """A checkpoint from before there were cohorts leaves them to be grouped next morning."""
        if "cohorts.grouped_on" not in stored:
            return
        self.grouped_on = int(stored["cohorts.grouped_on"][0])
        self.fifth_by_id = stored["cohorts.fifth_by_id"].astype(np.int8)
        if not np.isin(self.fifth_by_id, range(FIFTHS + 1)).all():  # a kernel would not notice
            raise ValueError("cohorts.fifth_by_id holds something other than fifths")
        self.rows = _stored_rows(stored, "cohorts.rows", COHORT_MONTH)
        self.kept_months = {
            month: _stored_rows(stored, f"cohorts.{month}", HOUSEHOLD_MONTH)
            for month in stored["cohorts.kept_months"].tolist()
        }


def _stored_rows(stored: Mapping[str, NDArray[Any]], name: str, layout: np.dtype[Any]) -> Rows:
    rows = new_rows(layout, len(stored[f"{name}.{(layout.names or ())[0]}"]))
    for key, column in columns_of(name, rows).items():
        if key in stored:
            column.fill(key, stored[key], {})
    return rows


def months_kept(town: Town) -> int:
    """A year, or less in a large city, and always the last month."""
    affordable = MOST_RESIDENT_MONTHS_KEPT // max(1, town.setup.city["residents"])
    return int(max(1, min(affordable, MONTHS_PER_YEAR)))


@kernel
def _copy_the_month(households: Rows, kept: Rows) -> int:
    """Returns how many there are."""
    count = 0
    for household in households:
        read_whole_ahead(household)
        if household.alive:
            month = kept[count]
            month.id, month.housing = serial(household.id), household.housing
            month.dark_days, month.dark_hours = household.dark_days, household.dark_hours
            month.last_income_cents = household.last_income_cents
            month.spending_cents = household.spending_cents
            month.energy_cents, month.missed_cents = household.energy_cents, household.missed_cents
            month.power_kwh = household.power_kwh
            month.power_bill_cents = household.power_bill_cents
            month.missed_power_bill_cents = household.missed_power_bill_cents
            month.fuel_bill_cents = household.fuel_bill_cents
            month.rent_paid_cents = household.rent_paid_cents
            month.forgone_kwh = household.forgone_kwh
            count += 1
    return count


@kernel
def _add_up(totals: Rows, households: Rows, fifth_by_id: NDArray[np.int8]) -> None:
    """Ids are never used again, so a later household, even in a member's row, is in no cohort."""
    for household in households:
        if 0 < household.id < len(fifth_by_id) and fifth_by_id[household.id]:
            add_to_fifth(totals[fifth_by_id[household.id] - 1], household)
