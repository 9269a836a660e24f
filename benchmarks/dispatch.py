"""Exact and approximate dispatch beside PyPSA: the same cases, in one process, on one thread.

The cases are those in the folder that CITY_SIM_REFERENCE names. Without it, they are portfolios on
the standard board. Each time runs from hourly arrays in memory to a year's totals, so it includes
building the model and leaves out reading files, imports and compiling.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pypsa

from city_sim.dispatch.estimate import Estimator, estimate
from city_sim.dispatch.year import OutageWeeks
from city_sim.planning import dispatch, new_game, read_year

TARGETS = {"exact": 50, "approximate": 1_000}
COST_TOLERANCE = 1e-6
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")


def cases():
    if "CITY_SIM_REFERENCE" not in os.environ:
        dice, years = np.random.default_rng(1), new_game("standard").years
        most = [80, 20, 20, 150, 40, 80, 30, 120]
        return [
            (year, dict(zip(year.names, dice.uniform(0, most), strict=True))) for year in years * 2
        ]
    folder, found = Path(os.environ["CITY_SIM_REFERENCE"], "planning"), []
    read = cache(lambda year: read_year(folder / f"years/{year}"))
    for case in json.loads((folder / "dispatch-cases.json").read_text()):
        year = read(case["year"])
        if "halved" in case:
            year = year.with_load(np.round(year.load_mw * (1 + case["demand_shock"])))
            year = year.with_outage(OutageWeeks(case["first_outage_week"], tuple(case["halved"])))
        found.append((year, case["gw"]))
    return found


def pypsa_cost(year, gw):
    """Each week is a bus of its own, so that it has its own cyclic battery and ramps."""

    def by_week(hourly, names):
        return pd.DataFrame(hourly.reshape(year.weeks, -1).T, columns=names)

    network, buses = pypsa.Network(), [f"week {week}" for week in range(year.weeks)]
    network.set_snapshots(range(168))
    network.add("Bus", buses)
    network.add("Load", buses, bus=buses, p_set=by_week(year.load_mw, buses))
    lost = {"p_nom": year.load_mw.max(), "marginal_cost": year.lost_load_usd_per_mwh}
    network.add("Generator", [f"lost {bus}" for bus in buses], bus=buses, **lost)
    slow = []
    for each, mw in year.installed(gw):
        names = [f"{each.name} {bus}" for bus in buses]
        available = by_week(year.available(each.name), names)
        shared = {"bus": buses, "p_nom": mw, "marginal_cost": each.cost_usd_per_mwh}
        if each.stores:
            shared |= {"max_hours": each.storage_hours, "cyclic_state_of_charge": True}
            shared |= {"efficiency_store": each.charge_efficiency}
            shared |= {"efficiency_dispatch": each.discharge_efficiency}
            network.add("StorageUnit", names, p_max_pu=available, **shared)
            continue
        if each.ramp_up < 1:
            shared |= {"ramp_limit_up": each.ramp_up, "ramp_limit_down": each.ramp_down}
            slow.append((names, each.ramp_up * mw, each.ramp_down * mw))
        least = available.clip(upper=each.minimum_share)
        network.add("Generator", names, p_max_pu=available, p_min_pu=least, **shared)

    def join_each_weeks_ends(network, _):
        for names, up, down in slow:
            output = network.model["Generator-p"].sel(name=names)
            rise = output.isel(snapshot=0, drop=True) - output.isel(snapshot=-1, drop=True)
            network.model.add_constraints(rise <= up)
            network.model.add_constraints(rise >= -down)

    options = {"threads": 1, "output_flag": False}
    network.optimize(
        extra_functionality=join_each_weeks_ends, io_api="direct", solver_options=options
    )
    return network.objective


def timed(function, *arguments, repeats=1):
    start = time.process_time()
    for _ in range(repeats):
        result = function(*arguments)
    return result, (time.process_time() - start) / repeats


def main():
    if any(os.environ.get(name) != "1" for name in THREADS):  # read once, as libraries load
        one_thread = os.environ | dict.fromkeys(THREADS, "1")
        sys.exit(subprocess.call([sys.executable, *sys.argv], env=one_thread))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth case")
    chosen = cases()[:: parser.parse_args().every]
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore", FutureWarning)
    warm = max(chosen, key=lambda case: min(case[1]["battery"], case[1]["nuclear"]))
    for method in (dispatch, estimate, pypsa_cost):
        method(*warm)
    seconds, errors = [], []
    for year, gw in chosen:
        cost, peer = timed(pypsa_cost, year, gw)
        done, exact = timed(dispatch, year, gw, repeats=3)
        (reliability, clean), rough = timed(estimate, year, gw, repeats=20)
        sizes = np.array([gw[name] for name in year.names])
        _, again = timed(Estimator(year, year.names).percentages, sizes, repeats=200)
        seconds.append((peer, exact, rough, again))
        missed = reliability - done.reliability_pct, clean - done.clean_share_pct
        errors.append((done.cost_usd / cost - 1, *missed))
    means, worst = np.mean(seconds, axis=0), np.abs(errors).max(axis=0)
    print(f"{len(chosen)} cases, PyPSA {pypsa.__version__}; mean CPU time for a year")
    methods = ("PyPSA", "exact", "approximate", "approximate, next portfolio on one year")
    ratios = dict(zip(methods, means[0] / means, strict=True))
    for method, mean in zip(methods, means, strict=True):
        print(f"{method:40} {mean * 1e3:9.3f} ms {ratios[method]:9,.0f} times as fast")
    print(f"Exact, least ratio in one case: {min(row[0] / row[1] for row in seconds):.0f}")
    print(f"Exact, worst relative difference from PyPSA's cost: {worst[0]:.1e}")
    print(f"Approximate, worst error: reliability {worst[1]:.3f}, clean {worst[2]:.3f} points")
    if not worst[0] <= COST_TOLERANCE or any(ratios[name] < TARGETS[name] for name in TARGETS):
        sys.exit(f"Missed: costs must agree to {COST_TOLERANCE}, and the ratios reach {TARGETS}.")


if __name__ == "__main__":
    main()
