"""Tells a stored table that is whole from one that is not. Parquet itself would not notice."""

import hashlib
import json
import re
from pathlib import Path

from city_sim.core.errors import InputError

CHECKSUMS_FILE = "checksums.json"
# The tables of the first release. A run may be too old to have any other.
_IN_EVERY_RUN = frozenset(
    f"{name}.parquet"
    for names in (
        ("grid_daily", "grid_hourly", "grid_monthly", "exports_monthly", "neighbours", "log"),
        ("city_monthly", "sectors_monthly", "companies", "companies_monthly", "buildings", "roads"),
        ("fifths_monthly", "households_monthly", "traces", "spells"),
        ("flows_monthly", "balances_monthly", "budget_monthly"),
    )
    for name in names
)
_TABLE_FILE = re.compile(r"\w+\.parquet")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(folder: Path) -> None:
    sums = {path.name: [checksum(path)] for path in sorted(folder.glob("*.parquet"))}
    (folder / CHECKSUMS_FILE).write_text(json.dumps(sums, indent=1) + "\n", encoding="utf-8")


def _listing(folder: Path) -> dict[str, list[str]]:
    """Empty if it is missing or damaged."""
    try:
        listed = json.loads((folder / CHECKSUMS_FILE).read_bytes())
        return {name: list(sums) for name, sums in listed.items() if _TABLE_FILE.fullmatch(name)}
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return {}


def listed_files(folder: Path) -> list[str]:
    """The table files that belong to the folder's run, whichever version wrote it."""
    return sorted(_IN_EVERY_RUN | _listing(folder).keys())


def whole_tables(folder: Path) -> set[str]:
    """The names of the run's tables. Raises `InputError` unless each is the file that it wrote."""
    listing = _listing(folder)
    if not listing.keys() >= _IN_EVERY_RUN:
        raise InputError(f"{folder / CHECKSUMS_FILE} is missing or damaged.")
    found = {name: checksum(folder / name) for name in listing if (folder / name).is_file()}
    for name, sums in listing.items():
        if found.get(name) not in sums:
            raise InputError(
                f"{folder / name} is missing or damaged, or does not belong to this run."
            )
    # 0.1.0 lists a second sum for each table, that of the run which it replaced.
    if not any(all(found[name] == listing[name][run] for name in listing) for run in (0, -1)):
        raise mixed_runs(folder)
    return {Path(name).stem for name in listing}


def mixed_runs(folder: Path) -> InputError:
    return InputError(
        f"{folder} is damaged: it holds files of two runs, as when one is stopped while it "
        "replaces another. Run it again with --force."
    )
