"""Any resources and any weeks, against the whole problem written out as one linear program."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.sparse import coo_array

from city_sim.dispatch.exact import CleanTarget
from city_sim.planning import Resource, Year, dispatch


def hours_with_the_one_before(year):
    weeks = len(year.load_mw) // 168
    for week in range(weeks):
        hours = list(range(168 * week, 168 * (week + 1) if week < weeks - 1 else len(year.load_mw)))
        yield from zip(hours, hours[-1:] + hours[:-1], strict=True)


def least_cost(year, gw, target):
    costs, bounds, equal, at_most = [], [], [], []

    def variable(cost, low, high):
        costs.append(cost)
        bounds.append((low, high))
        return len(costs) - 1

    hours = range(len(year.load_mw))
    balance, must_run, emitted = [{} for _ in hours], np.zeros(len(hours)), {}
    for each in year.resources:
        mw, available = gw[each.name] * 1_000, year.available(each.name)
        least = np.minimum(each.minimum_share, available) * mw
        must_run += least
        out = [variable(each.cost_usd_per_mwh, least[t], available[t] * mw) for t in hours]
        if each.stores:
            charge = [variable(0, 0, mw) for _ in hours]
            level = [variable(0, 0, mw * each.storage_hours) for _ in hours]
        for now, before in hours_with_the_one_before(year):
            balance[now][out[now]] = 1
            if each.emitting:
                emitted[out[now]] = 1
            if each.stores:
                balance[now][charge[now]] = -1
                flows = {
                    charge[now]: -each.charge_efficiency,
                    out[now]: 1 / each.discharge_efficiency,
                }
                equal.append(({level[now]: 1, level[before]: -1} | flows, 0))
            else:
                at_most.append(({out[now]: 1, out[before]: -1}, each.ramp_up * mw))
                at_most.append(({out[now]: -1, out[before]: 1}, each.ramp_down * mw))
    for t, load in enumerate(year.load_mw):
        balance[t][variable(year.lost_load_usd_per_mwh, 0, load)] = 1
        balance[t][variable(0, 0, max(0, must_run[t] - load))] = -1
        equal.append((balance[t], load))
    allowed = (1 - target.share_pct / 100) * year.load_mw.sum()
    at_most.append((emitted | {variable(target.penalty_usd_per_mwh, 0, None): -1}, allowed))

    def matrix(rows):
        cells = [
            (v, row, column) for row, (terms, _) in enumerate(rows) for column, v in terms.items()
        ]
        values, *places = zip(*cells, strict=True)
        return coo_array((values, places), (len(rows), len(costs))), [side for _, side in rows]

    solved = linprog(costs, *matrix(at_most), *matrix(equal), bounds)
    assert solved.success
    return solved.fun


def random_problem(seed):
    dice = np.random.default_rng(seed)
    hours, scale = dice.choice([168, 192, 336]), dice.choice([1.0, 1e3])
    clock = np.arange(hours)
    load = scale * (50 + 20 * np.sin(clock * np.pi / 12) + dice.uniform(-15, 15, hours))
    resources, shares, gw = [], {}, {}
    for kind in [
        "steady",
        *dice.choice(["steady", "slow", "weather", "weather"], dice.integers(5)),
    ]:
        name, ramps = f"{kind}_{len(resources)}", dice.uniform(0.02, 0.6, 2)
        cost = dice.choice([0, 0, 0.1, 10, 10, 41, dice.uniform(0, 200), 20_000])
        minimum = dice.choice([0, 0, dice.uniform()])
        ramps = ramps if kind == "slow" else (1, 1)
        resources.append(Resource(name, cost, minimum, *ramps, emitting=dice.random() < 0.4))
        if kind == "weather":
            shares[name] = np.clip(
                np.sin(clock / dice.uniform(2, 20)) + dice.normal(0, 0.2, hours), 0, 1
            )
        elif dice.random() < 0.3:
            shares[name] = np.where(clock < 168 * (hours == 336), 1.0, 0.5)
    for index in range(dice.choice([0, 1, 1, 1, 2])):
        name, (into, out_of) = f"store_{index}", dice.choice([0.6, 0.92, 1.0], 2)
        stores = {"storage_hours": dice.choice([0.5, 4, 300]), "charge_efficiency": into}
        resources.append(
            Resource(name, dice.choice([0, 0.15, 8]), **stores, discharge_efficiency=out_of)
        )
        shares[name] = np.full(hours, dice.choice([0.5, 1.0]))
    gw = {each.name: scale * dice.uniform(0.005, 0.06) for each in resources}
    return Year(load, shares, tuple(resources)), gw


def assert_follows_the_rules(done):
    year, slack = done.year, 1e-6 * done.year.load_mw.max()
    supplied = sum(done.output_mw.values()) + done.unserved_mw - done.spilled_mw
    assert supplied == pytest.approx(year.load_mw, abs=slack)
    assert min(done.unserved_mw.min(), done.spilled_mw.min()) >= 0
    now, before = map(list, zip(*hours_with_the_one_before(year), strict=True))
    totals = defaultdict(float)
    for each, mw in year.installed(done.gw):
        output, available = done.output_mw[each.name], year.available(each.name)
        assert (output <= mw * available + slack).all()
        if each.stores:  # one flow an hour explains the level, so it never does both at once
            level = done.stored_mwh[each.name]
            drawn = np.where(output > 0, 1 / each.discharge_efficiency, each.charge_efficiency)
            assert level[before] - level[now] == pytest.approx(output * drawn, abs=slack)
            assert 0 <= level.min() <= level.max() <= mw * each.storage_hours + slack
            assert output.min() >= -mw - slack
            continue
        assert (output >= mw * np.minimum(each.minimum_share, available) - slack).all()
        rise = output[now] - output[before]
        assert -each.ramp_down * mw - slack <= rise.min() <= rise.max() <= each.ramp_up * mw + slack
        totals["generated"] += output.sum()
        totals["emitted"] += output.sum() * each.emitting
    assert (done.generated_mwh, done.emitting_mwh) == pytest.approx(
        (totals["generated"], totals["emitted"]), abs=slack
    )


@settings(max_examples=80)
@given(st.integers(0, 2**32), st.sampled_from([0, 0, 5, 200]), st.floats(-0.02, 0.1))
def test_the_cost_is_least_and_the_schedule_is_legal(seed, penalty, cut):
    year, gw = random_problem(seed)
    # A target near what happens anyway is the hard case: it is often just met.
    emitted_share = dispatch(year, gw).emitting_mwh / year.load_mw.sum()
    target = CleanTarget(float(np.clip(100 * (1 - emitted_share + cut), 0, 100)), penalty)
    done = dispatch(year, gw, target)
    assert done.cost_usd == pytest.approx(least_cost(year, gw, target), rel=1e-7, abs=1e-3)
    assert_follows_the_rules(done)
