"""Tells a stored table that is whole from one that is not. Parquet itself would not notice."""

import hashlib
import json
from pathlib import Path

from city_sim.core.errors import InputError

CHECKSUMS_FILE = "checksums.json"
# The tables of the first release. A run may be too old to have any other.
_IN_EVERY_RUN = frozenset(
    {"grid_daily", "grid_hourly", "grid_monthly", "exports_monthly", "neighbours", "city_monthly"}
    | {"sectors_monthly", "companies", "companies_monthly", "fifths_monthly", "households_monthly"}
    | {"traces", "spells", "flows_monthly", "balances_monthly", "budget_monthly", "buildings"}
    | {"roads", "log"}
)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(draft: Path, names: list[str], replaced: Path) -> None:
    """Those of the files about to be replaced are listed too, in case the swap is cut short."""
    sums = {
        name: [_checksum(each / name) for each in (draft, replaced) if (each / name).is_file()]
        for name in names
    }
    (draft / CHECKSUMS_FILE).write_text(json.dumps(sums, indent=1) + "\n", encoding="utf-8")


def was_written(path: Path) -> bool:
    """Whether the run wrote this table. Raises `InputError` if it did and the file is not that."""
    listing = path.with_name(CHECKSUMS_FILE)
    try:
        listed = dict(json.loads(listing.read_bytes()))
        if path.name not in listed and path.stem not in _IN_EVERY_RUN:
            return False
        sums = list(listed[path.name])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{listing} is missing or damaged.") from None
    if not path.is_file() or _checksum(path) not in sums:
        raise InputError(f"{path} is missing or damaged: it is not the file that the run wrote.")
    return True
