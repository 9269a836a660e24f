"""Each class's peak, and what the power that it went without was worth to it."""

from typing import Any

import numpy as np

from city_sim.core.calendar import DAYS_PER_YEAR, HOURS_PER_DAY
from city_sim.core.names import LADDER, Rung, Use, label
from city_sim.core.units import KW_PER_MW
from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.outputs import Output
from city_sim.simulation.rules.rule import step


class PeaksAndOutages(BuiltInRule):
    """The values are published ones, from surveys. They are never money in the ledger."""

    peaks_monthly = Output(peak_mw=float, day=int, hour=int)
    outages_monthly = Output(customers=str, lost_kwh=float, cost_usd=float)

    def start(self, _: Any) -> None:
        self.peak = [0.0, 1, 0]  # this month's kW, day and hour

    @step(after="run_the_grid")
    def note_the_peak(self, _: Any) -> None:
        """Finds the day's hour of highest demand. A daily run knows its hours' demand too."""
        grid, log = self.grid, self.grid.log
        hours = slice((log.days - 1) * HOURS_PER_DAY, log.days * HOURS_PER_DAY)
        draws = grid.survey.totals["draw_by_use_kwh"] * log.seasons[log.days - 1]
        draws[:, Use.LARGE_LOAD] = grid.survey.totals["draw_by_use_kwh"][:, Use.LARGE_LOAD]
        shapes = log.shapes[hours]
        kw = np.einsum("hru,ru->h", shapes, draws[:, : shapes.shape[2]]) / HOURS_PER_DAY
        if grid.equipment and grid.equipment.days:
            kw -= grid.equipment.days.own_kw
        if kw.max() > self.peak[0]:
            self.peak = [float(kw.max()), self.town.today.day, int(kw.argmax())]

    @step(after="read_meters")
    def value_lost_load(self, _: Any) -> None:
        """Prices each class's unserved kWh by how long the day's shortfall lasted."""
        days = self.grid.days
        lost, equipment = days["asked_kwh"] - days["served_kwh"], self.grid.equipment
        if equipment and equipment.month:
            lost -= equipment.month.spared_kwh
        lost = np.maximum(0, lost) * days["short"][:, None]
        self.peaks_monthly.add(
            peak_mw=self.peak[0] / KW_PER_MW, day=self.peak[1], hour=self.peak[2]
        )
        self.peak = [0.0, 1, 0]
        self.outages_monthly.add(
            customers=[label(rung) for rung in LADDER],
            lost_kwh=lost.sum(axis=0),
            cost_usd=[self._cost_usd(rung, lost[:, rung], days["short_hours"]) for rung in LADDER],
        )

    def _cost_usd(self, rung: Rung, lost_kwh: Any, hours: Any) -> float:
        if not lost_kwh.any():
            return 0.0
        params = self.params
        values = params.home_usd_per_kwh
        if rung != Rung.HOMES:
            small = self._small_share(rung)
            values = small * params.small_firm_usd_per_kwh
            values = values + (1 - small) * params.large_firm_usd_per_kwh
        order = np.argsort(params.outage_hours)
        return float(lost_kwh @ np.interp(hours, params.outage_hours[order], values[order]))

    def _small_share(self, rung: Rung) -> float:
        """Of the class's power on a usual day, which the outage itself does not change."""
        assert self.grid.readings is not None
        customers = self.grid.readings.customers(rung)
        kwh = customers.draws[customers.rows].sum(axis=1)
        is_small = kwh * DAYS_PER_YEAR < self.params.small_firm_kwh_year
        return float(kwh[is_small].sum() / kwh.sum()) if kwh.sum() else 0.0
