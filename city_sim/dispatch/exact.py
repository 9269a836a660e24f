"""A year at least cost, exactly.

Each week is first solved without ramps. One that then breaks no ramp is already optimal, and only
the others go to a linear program.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from city_sim.core.errors import InputError
from city_sim.core.tables import Flags, Floats
from city_sim.dispatch.merit import fill_in_merit_order, schedule_store, worth_steps
from city_sim.dispatch.problem import (
    SPILL,
    UNSERVED,
    Problem,
    Solution,
    hour_before,
    output_by_plant,
    pose,
)
from city_sim.dispatch.program import WeekProgram
from city_sim.dispatch.result import Dispatch
from city_sim.dispatch.year import Year

_TOLERANCE = 1e-9  # in the problem's units, where the peak load is 100
_SAME_COST = 1e-11


@dataclass(frozen=True)
class CleanTarget:
    """Emitting output beyond `100 − share_pct` percent of the year's demand pays the penalty."""

    share_pct: float
    penalty_usd_per_mwh: float


def dispatch(year: Year, gw: Mapping[str, float], target: CleanTarget | None = None) -> Dispatch:
    """Serves the year's load from the portfolio `gw`, which gives installed GW by resource."""
    problem = pose(year, gw)
    if target is None:
        return _report(year, gw, problem, _solve(problem, 0.0), 0.0)
    penalty = target.penalty_usd_per_mwh
    if not (0 <= target.share_pct <= 100 and 0 <= penalty < year.lost_load_usd_per_mwh):
        raise InputError(
            "A clean target is from 0 to 100%, and its penalty from 0 to below the cost of lost "
            f"load, ${year.lost_load_usd_per_mwh:,g} a MWh."
        )
    allowed = (1 - target.share_pct / 100) * float(problem.load.sum())
    schedule = _solve_for_target(problem, allowed, penalty)
    penalty_cost = penalty * max(0.0, _emitted(problem, schedule) - allowed)
    return _report(year, gw, problem, schedule, penalty_cost)


def _solve(problem: Problem, emitting_surcharge: float) -> Solution:
    costs = problem.costs + emitting_surcharge * problem.emitting
    by_store = np.zeros((3, len(problem.stores), len(problem.load)))
    schedule = Solution(np.empty_like(problem.lower), *by_store)
    weeks = [slice(start, end) for start, end in pairwise(problem.edges.tolist())]
    if len(problem.stores) <= 1:
        _solve_without_ramps(problem, costs, weeks, schedule)
        weeks = [weeks[index] for index in np.flatnonzero(_breaks_a_ramp(problem, schedule))]
    programs: dict[int, WeekProgram] = {}
    for week in weeks:
        if (hours := week.stop - week.start) not in programs:
            programs[hours] = WeekProgram(problem, costs, hours)
        programs[hours].solve(week, schedule)
    return schedule


def _solve_without_ramps(
    problem: Problem, costs: Floats, weeks: list[slice], schedule: Solution
) -> None:
    order = np.argsort(costs, kind="stable")
    lower, upper = problem.lower[order], problem.upper[order]
    stored_output = np.zeros(len(problem.load))
    if problem.stores:
        store, available = problem.stores[0], problem.store_available[0]
        spare = np.vstack([lower.sum(axis=0) - problem.load, upper - lower]).cumsum(axis=0)
        spare, steps = np.ascontiguousarray(spare.T), worth_steps(costs[order], store)
        for week in weeks:
            levels = schedule.level[0, week]
            schedule_store(spare[week], available[week], store, steps, levels, stored_output[week])
        schedule.charge[0] = np.maximum(0.0, -stored_output)
        schedule.discharge[0] = np.maximum(0.0, stored_output)
    output = np.empty_like(lower)
    fill_in_merit_order(lower, upper, problem.load - stored_output, output)
    schedule.output[order] = output


def _breaks_a_ramp(problem: Problem, schedule: Solution) -> Flags:
    slow = np.isfinite(problem.ramp_up)
    output = schedule.output[slow]
    rise = output - output[:, hour_before(problem.edges)]
    beyond = np.maximum(rise - problem.ramp_up[slow, None], -rise - problem.ramp_down[slow, None])
    return np.asarray(np.logical_or.reduceat((beyond > _TOLERANCE).any(axis=0), problem.edges[:-1]))


def _solve_for_target(problem: Problem, allowed: float, penalty: float) -> Solution:
    """Only the target links the weeks, so it is replaced by the right surcharge on emitting.

    That is nothing if the target is met anyway, and the whole penalty if it is missed even so.
    Otherwise two schedules, one each side of it, tie at some surcharge, and a blend just meets it.
    """
    dirty = _solve(problem, 0.0)
    if not penalty or _emitted(problem, dirty) <= allowed:
        return dirty
    clean = _solve(problem, penalty)
    if _emitted(problem, clean) >= allowed:
        return clean
    while True:
        gap = _emitted(problem, dirty) - _emitted(problem, clean)
        surcharge = max(0.0, (_cost(problem, clean) - _cost(problem, dirty)) / gap)
        tried = _solve(problem, surcharge)
        tie, best = (
            _cost(problem, each) + surcharge * _emitted(problem, each) for each in (clean, tried)
        )
        if best >= tie * (1 - _SAME_COST) - _TOLERANCE:
            break
        dirty, clean = (tried, clean) if _emitted(problem, tried) > allowed else (dirty, tried)
    weight = (allowed - _emitted(problem, clean)) / gap
    pairs = zip(vars(dirty).values(), vars(clean).values(), strict=True)
    return Solution(*(weight * one + (1 - weight) * other for one, other in pairs))


def _emitted(problem: Problem, schedule: Solution) -> float:
    return float(schedule.output[problem.emitting].sum())


def _cost(problem: Problem, schedule: Solution) -> float:
    stores = zip(problem.stores, schedule.discharge, strict=True)
    discharging = sum(store.cost * hourly.sum() for store, hourly in stores)
    return float(problem.costs @ schedule.output.sum(axis=1) + discharging)


def _report(
    year: Year, gw: Mapping[str, float], problem: Problem, schedule: Solution, penalty_cost: float
) -> Dispatch:
    def in_mw(hourly: Floats) -> Floats:
        return np.where(np.abs(hourly) > _TOLERANCE, hourly * problem.unit_mw, 0.0)

    output = {name: in_mw(each) for name, each in output_by_plant(problem, schedule).items()}
    spilled = -schedule.output[SPILL]
    for name, store, charge, discharge in zip(
        problem.store_names, problem.stores, schedule.charge, schedule.discharge, strict=True
    ):
        # A program sheds a slow plant's surplus by charging and discharging at once. That is spill.
        round_trip = store.charge_efficiency * store.discharge_efficiency
        wasted = np.minimum(charge, discharge / round_trip) * (1 - round_trip)
        output[name] = in_mw(discharge - charge + wasted)
        spilled = spilled + wasted
    return Dispatch(
        year=year,
        gw=dict(gw),
        output_mw=output,
        stored_mwh=dict(zip(problem.store_names, in_mw(schedule.level), strict=True)),
        unserved_mw=in_mw(schedule.output[UNSERVED]),
        spilled_mw=in_mw(spilled),
        cost_usd=(_cost(problem, schedule) + penalty_cost) * problem.unit_mw,
        penalty_usd=penalty_cost * problem.unit_mw,
        emitting_mwh=_emitted(problem, schedule) * problem.unit_mw,
        generated_mwh=float(schedule.output[1:-1].sum()) * problem.unit_mw,
    )
