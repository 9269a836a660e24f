"""A week as a linear program for HiGHS, built once and solved again for each week that needs it."""

import highspy
import numpy as np

from city_sim.core.tables import Floats
from city_sim.dispatch.problem import SPILL, Problem, Solution

_SPILL_TIE_BREAK = 1e-4  # turn the wind down before spilling, though both are free


class WeekProgram:
    """Columns come in blocks of a week: each source, then charge, discharge and level by store.

    So do rows: the balance, each store's level, and each ramp.
    """

    def __init__(self, problem: Problem, costs: Floats, hours: int) -> None:
        self._problem, self._hours = problem, hours
        sources, stores = len(costs), len(problem.stores)
        self._charge, self._discharge, self._level = (
            slice(sources + kind * stores, sources + (kind + 1) * stores) for kind in range(3)
        )
        self._lower, self._upper, prices = np.zeros((3, sources + 3 * stores, hours))
        prices[:sources] = costs[:, None]
        prices[SPILL] = -_SPILL_TIE_BREAK
        for index, store in enumerate(problem.stores):
            self._upper[self._charge][index] = store.power
            self._upper[self._level][index] = store.capacity
            prices[self._discharge][index] = store.cost
        self._columns = np.arange(prices.size, dtype=np.int32)
        self._highs = highspy.Highs()
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._posed = self._lower.flatten(), self._upper.flatten()  # the bounds that HiGHS has
        self._highs.addVars(prices.size, *self._posed)
        self._highs.changeColsCost(prices.size, self._columns, prices.ravel())
        self._add_constraints()

    def _add_constraints(self) -> None:
        problem, now = self._problem, self._columns.reshape(-1, self._hours)
        before = np.roll(now, 1, axis=1)
        supply = [*now[: len(problem.costs)], *now[self._discharge]]
        self._add_rows(
            [(each, 1.0) for each in supply] + [(each, -1.0) for each in now[self._charge]], 0, 0
        )
        for index, store in enumerate(problem.stores):
            terms = [
                (now[self._level][index], 1.0),
                (before[self._level][index], -1.0),
                (now[self._charge][index], -store.charge_efficiency),
                (now[self._discharge][index], 1 / store.discharge_efficiency),
            ]
            self._add_rows(terms, 0, 0)
        for source in np.flatnonzero(np.isfinite(problem.ramp_up)):
            terms = [(now[source], 1.0), (before[source], -1.0)]
            self._add_rows(terms, -problem.ramp_down[source], problem.ramp_up[source])

    def _add_rows(self, terms: list[tuple[Floats, float]], low: float, high: float) -> None:
        """One row for each hour, from (columns by hour, coefficient) pairs."""
        columns = np.column_stack([each for each, _ in terms]).ravel()
        values = np.tile([coefficient for _, coefficient in terms], self._hours)
        starts = self._columns[: self._hours] * len(terms)
        lows, highs = np.full(self._hours, float(low)), np.full(self._hours, float(high))
        self._highs.addRows(self._hours, lows, highs, len(columns), starts, columns, values)

    def solve(self, week: slice, schedule: Solution) -> None:
        """Writes the cheapest schedule for these hours into `schedule`."""
        problem, highs, sources = self._problem, self._highs, len(self._problem.costs)
        self._lower[:sources], self._upper[:sources] = (
            problem.lower[:, week],
            problem.upper[:, week],
        )
        for index, store in enumerate(problem.stores):
            self._upper[self._discharge][index] = store.power * problem.store_available[index, week]
        lower, upper, load = self._lower.ravel(), self._upper.ravel(), problem.load[week]
        moved = self._columns[(lower != self._posed[0]) | (upper != self._posed[1])]
        highs.changeColsBounds(len(moved), moved, lower[moved], upper[moved])
        self._posed = lower.copy(), upper.copy()
        highs.changeRowsBounds(self._hours, self._columns[: self._hours], load, load)
        highs.run()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            highs.clearSolver()  # the last week's basis can be a bad start
            highs.run()
        if (status := highs.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(f"HiGHS could not dispatch a week: {status.name}")
        values = np.fromiter(highs.getSolution().col_value, np.float64, len(lower))
        solved = values.clip(lower, upper).reshape(-1, self._hours)
        schedule.output[:, week] = solved[:sources]
        schedule.charge[:, week] = solved[self._charge]
        schedule.discharge[:, week] = solved[self._discharge]
        schedule.level[:, week] = solved[self._level]


_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "simplex_dual_edge_weight_strategy": 1,  # Devex: cheaper to restart than steepest edge
    "simplex_scale_strategy": 0,  # the problem is scaled already
}
