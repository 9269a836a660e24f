"""A dispatched year: its hourly schedule and its totals."""

from dataclasses import dataclass

import numpy as np

from city_sim.core.tables import Floats
from city_sim.dispatch.resources import Resource
from city_sim.dispatch.year import Year


@dataclass(frozen=True, eq=False)
class Dispatch:
    """In each hour, outputs + unserved − spilled = load. A charging store's output is negative.

    `cost_usd` is variable cost, plus the price of lost load, plus `penalty_usd`.
    """

    year: Year
    gw: dict[str, float]
    output_mw: dict[str, Floats]
    stored_mwh: dict[str, Floats]  # as at each hour's end
    unserved_mw: Floats
    spilled_mw: Floats
    cost_usd: float
    penalty_usd: float
    emitting_mwh: float
    generated_mwh: float  # by everything but storage

    @property
    def unserved_mwh(self) -> float:
        return float(self.unserved_mw.sum())

    @property
    def spilled_mwh(self) -> float:
        return float(self.spilled_mw.sum())

    @property
    def reliability_pct(self) -> float:
        return max(0.0, 100 * (1 - self.unserved_mwh / float(self.year.load_mw.sum())))

    @property
    def clean_share_pct(self) -> float:
        """A portfolio that generates nothing has no clean share."""
        return 100 * (1 - self.emitting_mwh / self.generated_mwh) if self.generated_mwh else 0.0

    @property
    def margin_mw(self) -> Floats:
        """Each hour's available power, with stores at full power, less the load."""
        installed = self.year.installed(self.gw)
        available = sum(mw * self.year.available(each.name) for each, mw in installed)
        return np.asarray(available - self.year.load_mw)

    @property
    def reserve_margin_pct(self) -> float:
        """The margin in the hour when it is the least share of the load."""
        loaded = self.year.load_mw > 0
        return 100 * float((self.margin_mw[loaded] / self.year.load_mw[loaded]).min())

    @property
    def worst_week(self) -> int:
        """The week, from 1, with the most unserved energy, or else with the thinnest margin."""
        starts = self.year.week_edges[:-1]
        if self.unserved_mw.any():
            return int(np.add.reduceat(self.unserved_mw, starts).argmax()) + 1
        return int(np.minimum.reduceat(self.margin_mw, starts).argmin()) + 1

    def summary(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in _SUMMARY}


_SUMMARY = (
    "cost_usd",
    "penalty_usd",
    "unserved_mwh",
    "emitting_mwh",
    "spilled_mwh",
    "reliability_pct",
    "clean_share_pct",
    "reserve_margin_pct",
    "worst_week",
)


def in_stack_order(done: Dispatch) -> list[Resource]:
    """What is installed, as a chart stacks it: base load at the bottom, and stores on top."""
    return sorted(
        (resource for resource, _ in done.year.installed(done.gw)),
        key=lambda each: (each.stores, each.emitting, -each.minimum_share, each.cost_usd_per_mwh),
    )
