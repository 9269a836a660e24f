"""Do real counties, drawn at random and with nothing tuned, start as they are and stay so?"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from city_sim import City, InputError
from city_sim.files.county.downloads import read_downloads
from city_sim.scenario.reading.loading import changed
from city_sim.scenario.scenario import setup_of
from city_sim.setup.county.importing import County, import_county
from city_sim.setup.county.writing import county_scenario

FEWEST_RESIDENTS, MOST_RESIDENTS, YEARS = 10_000, 100_000, 10
# The widest gap that holds, in the first year and in the tenth.
LIMITS = {
    "job mix": (0.05, 0.10),
    "income": (0.10, 0.10),
    "residents": (0.10, 0.10),
    "unemployment": (0.025, 0.025),
}
LEAST_SHARE_HOLDING = 0.9
MOST_IMPORT_SECONDS, MOST_IMPORT_GIB = 30, 1
# A process inherits its parent's peak memory, so a small one starts the command.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def drawn(paths: list[Path], seed: int) -> Iterator[County]:
    """In random order, the counties of the right size whose jobs the files give."""
    downloads = read_downloads(paths)
    codes = [fips for fips in downloads.areas() if not fips.endswith("000")]
    random.Random(seed).shuffle(codes)
    for fips in codes:
        try:
            county = import_county(downloads, fips)
        except InputError:  # an area that only one agency has
            continue
        is_of_a_size = FEWEST_RESIDENTS <= county.residents.value <= MOST_RESIDENTS
        if is_of_a_size and "jobs_by_sector" in county.profile:
            yield county


def gaps(county: County, seed: int, most_residents: int) -> tuple[dict[str, list[float]], float]:
    """Each measure's gap from the profile in the first and last years, and the dollars missed."""
    scenario = county_scenario(county)
    if county.residents.value > most_residents:
        scenario = changed(scenario, {"city.residents": most_residents}, "--residents")
    profile = setup_of(scenario).profile
    results = City(scenario, seed=seed).run(months=12 * YEARS)
    found = {name: [] for name in LIMITS}
    for year in (results.city_monthly.head(12), results.city_monthly.tail(12)):
        sectors = results.sectors_monthly.join(year.select("month"), on="month")
        jobs = dict(sectors.group_by("sector").agg(pl.col("jobs").sum()).rows())
        total, wanted = sum(jobs.values()) or 1, profile.jobs_by_sector
        found["job mix"].append(sum(abs(jobs[each] / total - wanted[each]) for each in wanted) / 2)
        income = 12 * (year["median_household_income_usd"].mean() or 0)
        found["income"].append(income / profile.median_household_income_usd_year - 1)
        found["residents"].append(year["residents"].mean() / profile.residents - 1)
        unemployment = year["unemployment_rate"].mean() or 0
        found["unemployment"].append(unemployment - profile.unemployment_rate)
    return found, results.summary["treasury_missed_usd"]


def holds(county: County, seed: int, most_residents: int) -> bool:
    """Prints the county's row, with a star on each miss."""
    label = f"{county.fips} {county.name[:32]:<32} {county.residents.value:>7,}"
    try:
        found, missed_usd = gaps(county, seed, most_residents)
    except InputError as error:
        print(f"{label}  refused: {error}")
        return False
    cells = [
        f"{100 * gap:+6.1f}{' ' if abs(gap) <= limit else '*'}"
        for name, limits in LIMITS.items()
        for gap, limit in zip(found[name], limits, strict=True)
    ]
    cells.append(f"{missed_usd:>12,.0f}{'*' if missed_usd else ''}")
    print(label, "".join(cells), flush=True)
    return "*" not in "".join(cells)


def import_cost(fips: str, paths: list[Path]) -> tuple[float, float]:
    """The seconds and peak GiB of the whole command."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "city_sim", "init", f"{folder}/county.toml"]
        command += ["--county", fips, "--from", *paths]
        started = time.perf_counter()
        peak = int(subprocess.check_output([sys.executable, "-c", LAUNCHER, *command]))
    return time.perf_counter() - started, peak / (2**30 if sys.platform == "darwin" else 2**20)


def costs_hold(fips: str, paths: list[Path]) -> bool:
    seconds, gib = import_cost(fips, paths)
    print(
        f"Importing {fips} takes {seconds:.1f} s and {gib:.2f} GiB. "
        f"The targets are {MOST_IMPORT_SECONDS} s and {MOST_IMPORT_GIB} GiB."
    )
    return seconds < MOST_IMPORT_SECONDS and gib < MOST_IMPORT_GIB


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="default: $CITY_SIM_REFERENCE/data")
    parser.add_argument("--seed", type=int, default=1, help="of the draw, and of each run")
    parser.add_argument("--counties", type=int, default=20, metavar="N")
    parser.add_argument("--fips", nargs="+", default=[], help="these counties, in place of a draw")
    parser.add_argument(
        "--residents", type=int, default=MOST_RESIDENTS, metavar="N", help="scale down to this"
    )
    parser.add_argument("--no-costs", action="store_true", help="leave out time and memory")
    options = parser.parse_args()
    if not options.paths and "CITY_SIM_REFERENCE" not in os.environ:
        parser.error("name the files or folders of county downloads")
    paths = options.paths or [Path(os.environ["CITY_SIM_REFERENCE"], "data")]
    if options.fips:
        downloads = read_downloads(paths)
        counties = [import_county(downloads, fips) for fips in options.fips]
    else:
        counties = list(islice(drawn(paths, options.seed), options.counties))
    if not counties:
        parser.error("the files cover no county of that size")
    print("Gaps from the profile in years 1 and 10, in points or per cent. A star marks a miss.")
    print(f"{'':<47}{''.join(f'{name:^14}' for name in LIMITS)}{'missed, $':>12}")
    held = sum(holds(county, options.seed, options.residents) for county in counties)
    print(f"{held} of {len(counties)} hold all. The target is {LEAST_SHARE_HOLDING:.0%}.")
    is_cheap = options.no_costs or costs_hold(counties[0].fips, paths)
    return held >= LEAST_SHARE_HOLDING * len(counties) and is_cheap


if __name__ == "__main__":
    sys.exit(not main())
