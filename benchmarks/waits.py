"""How long a user waits for `city-sim run`, by the clock and on all cores.

Each wait is given over the time that Python takes to import the three libraries under the model.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import city_sim

LIMITS = {
    "First `run baseline`, with an empty cache": 25,
    "First `run us_town`, with an empty cache": 35,
    "A later `run baseline`": 4,
}


def seconds(*arguments: str, cache: str = "") -> float:
    started, variables = time.perf_counter(), os.environ | {"CITY_SIM_CACHE": cache}
    subprocess.run([sys.executable, *arguments], env=variables, capture_output=True, check=True)
    return time.perf_counter() - started


def import_seconds() -> float:
    return median(seconds("-c", "import mesa, numba, polars") for _ in range(3))


def run_seconds(town: str, cache: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        return seconds("-m", "city_sim", "run", town, "--out", out, cache=cache)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="measurements for each median")
    # As pip does on installing. A checkout has no bytecode where Python is told to write none.
    compileall.compile_dir(Path(city_sim.__file__).parent, quiet=1)
    imports, waits = [], defaultdict(list)
    for _ in range(parser.parse_args().repeats):
        with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as another:
            runs = (("baseline", one), ("us_town", another), ("baseline", one))
            for title, (town, cache) in zip(LIMITS, runs, strict=True):
                imports.append(import_seconds())
                waits[title].append(run_seconds(town, cache))
    print(f"The import takes {median(imports):.2f} s.\n")
    print("| Wait, with the report | Seconds | ÷ the import | Target | |\n|---|---|---|---|---|")
    ratios = {title: median(waits[title]) / median(imports) for title in LIMITS}
    for title, limit in LIMITS.items():
        verdict = "met" if ratios[title] <= limit else "MISSED"
        found = f"{median(waits[title]):.1f} | {ratios[title]:.1f}"
        print(f"| {title} | {found} | at most {limit} | {verdict} |")
    return int(any(ratios[title] > limit for title, limit in LIMITS.items()))


if __name__ == "__main__":
    sys.exit(main())
