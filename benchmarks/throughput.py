"""Resident-months per CPU second, beside bamengine's household-periods per CPU second.

Each measurement runs in a process of its own, on one thread, with its kernels already compiled.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import polars as pl

RESIDENTS = (10_000, 100_000, 1_000_000)
COMPARED_AT = 100_000
TARGET_RATIO = 0.5
MONTHS = 24
PEER_PERIODS = 24
_THREADS = ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
ONE_THREAD = os.environ | dict.fromkeys(_THREADS, "1")


def run_python(*arguments: str) -> str:
    done = subprocess.run(
        [sys.executable, *arguments], env=ONE_THREAD, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def city_rate(residents: int) -> float:
    """Uses the command line and its own `seconds.simulate`, as an outside script would."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--months", str(MONTHS), "--set", f"city.residents={residents}", "--out", folder]
        printed = run_python("-m", "city_sim", "run", "baseline", "--no-report", "--json", *options)
        resident_months = pl.read_parquet(f"{folder}/city_monthly.parquet")["residents"].sum()
    return resident_months / json.loads(printed)["seconds"]["simulate"]


def peer_rate(households: int) -> float:
    """bamengine's default proportions, with no results collected and warm-up periods left out."""
    import bamengine

    simulation = bamengine.Simulation.init(
        n_households=households, n_firms=households // 5, seed=1, log_level="ERROR"
    )
    simulation.run(3, collect=False)
    started = time.process_time()
    simulation.run(PEER_PERIODS, collect=False)
    return households * PEER_PERIODS / (time.process_time() - started)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="measurements for each median")
    parser.add_argument("--peer", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        print(peer_rate(options.peer))
        return 0
    ours: dict[int, list[float]] = {residents: [] for residents in RESIDENTS}
    theirs = []
    for _ in range(options.repeats):  # interleaved, so that a busy spell slows both
        theirs.append(float(run_python(__file__, "--peer", str(COMPARED_AT))))
        for residents, rates in ours.items():
            rates.append(city_rate(residents))
    peer = median(theirs)
    print("| Model | Agents | Agent-periods per CPU second | Against bamengine |")
    print("|---|---|---|---|")
    print(f"| bamengine[fast] | {COMPARED_AT:,} households | {peer:,.0f} | 1.00 |")
    for residents, rates in ours.items():
        rate = median(rates)
        print(f"| city_sim | {residents:,} residents | {rate:,.0f} | {rate / peer:.2f} |")
    ratio = median(ours[COMPARED_AT]) / peer
    verdict = "met" if ratio >= TARGET_RATIO else "MISSED"
    print(f"\nTarget of {TARGET_RATIO} at {COMPARED_AT:,}: {verdict}")
    return int(ratio < TARGET_RATIO)


if __name__ == "__main__":
    sys.exit(main())
