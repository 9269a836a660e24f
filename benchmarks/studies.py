"""Whether a sweep's memory stays flat, and how much a second worker speeds it up.

Both use the command line, as a user would. Run it on a quiet machine with two cores or more,
where it takes about four minutes.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

MEMORY_RUNS, MOST_GROWTH = 500, 1.1
LEAST_SPEED_UP = 1.7
SEEDS = 4
_SECONDS_BETWEEN_READINGS = 0.05


def start_sweep(folder: Path, runs: int, residents: int, months: int, jobs: int) -> psutil.Popen:
    study = folder / "study.toml"
    study.write_text(
        f"seeds = {SEEDS}\n[set]\nmonths = {months}\ncity.residents = {residents}\n[vary]\n"
        f"policy.income_tax = {{ low = 0.15, high = 0.25, steps = {runs // SEEDS} }}\n"
    )
    command = [sys.executable, "-m", "city_sim", "sweep", study, "--jobs", str(jobs)]
    return psutil.Popen([*command, "--out", folder / "out"], stdout=subprocess.DEVNULL)


def seconds(runs: int, jobs: int, months: int = 120) -> float:
    """The whole command on `baseline`, with its start-up and its report."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        if start_sweep(Path(folder), runs, 10_000, months, jobs).wait():
            sys.exit("The sweep failed.")
        return time.perf_counter() - started


def peak_memory_by_fifth() -> list[float]:
    """The driver and its two workers together, in MiB, during each fifth of the runs."""
    peaks = [0.0] * 5
    with tempfile.TemporaryDirectory() as folder:
        driver = start_sweep(Path(folder), MEMORY_RUNS, 2_000, 12, jobs=2)
        while driver.poll() is None:
            used = sum(each.memory_info().rss for each in (driver, *driver.children()))
            done = len(list(Path(folder).glob("out/finished/[!.]*")))
            if done == MEMORY_RUNS:
                break
            fifth = 5 * done // MEMORY_RUNS
            peaks[fifth] = max(peaks[fifth], used / 2**20)
            time.sleep(_SECONDS_BETWEEN_READINGS)
        if driver.wait():
            sys.exit("The sweep failed.")
    return peaks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=80, help="ten-year runs in each timed sweep")
    parser.add_argument("--repeats", type=int, default=1, help="timings for each median")
    options = parser.parse_args()
    if options.runs < 2 * SEEDS or options.runs % SEEDS or options.repeats < 1:
        parser.error(f"--runs takes a multiple of {SEEDS} from {2 * SEEDS}, --repeats 1 or more")
    seconds(2 * SEEDS, jobs=1, months=24)  # compiles, if that is needed
    peaks = peak_memory_by_fifth()
    timings = [[seconds(options.runs, jobs) for jobs in (1, 2)] for _ in range(options.repeats)]
    one, two = map(median, zip(*timings, strict=True))
    growth, speed_up = peaks[-1] / peaks[0], one / two
    met = [growth <= MOST_GROWTH, speed_up >= LEAST_SPEED_UP]
    memory, speed = ("met" if each else "MISSED" for each in met)
    print("| Measure | Readings | Ratio | Target |\n|---|---|---|---|")
    print(
        f"| Peak memory in each fifth of {MEMORY_RUNS} runs, last over first "
        f"| {', '.join(f'{peak:.0f}' for peak in peaks)} MiB | {growth:.2f} "
        f"| {MOST_GROWTH} or less: {memory} |"
    )
    print(
        f"| {options.runs} runs on one worker, over two | {one:.1f} s, {two:.1f} s "
        f"| {speed_up:.2f} | {LEAST_SPEED_UP} or more: {speed} |"
    )
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
