"""Replaces a folder's run with another, so that a kill at any point leaves one of them whole.

Files are replaced rather than the folder, which keeps whatever else the user put there. The new
run first goes inside the folder, whole, by one rename. From then on it is the folder's run, and
whoever opens the folder next finishes a swap that was cut short. Every old file goes out before a
new one comes in, so even another program never sees files of both.
"""

import os
from pathlib import Path

from city_sim.files.folders import SCRATCH_PREFIX, FolderInUseError, claimed
from city_sim.results.folders.checksums import CHECKSUMS_FILE, listed_files
from city_sim.results.folders.exports import clear_exports

RUN_FILE, SCENARIO_FILE, REPORT_FILE = "run.json", "scenario.toml", "report.html"
CHECKPOINT_FILE = "checkpoint.npz"
_INCOMING = f"{SCRATCH_PREFIX}incoming"


def run_files(folder: Path) -> list[str]:
    """The names of a run's own files, in the order that they come in. They go out in reverse."""
    tables = listed_files(folder)
    return [CHECKSUMS_FILE, *tables, SCENARIO_FILE, REPORT_FILE, CHECKPOINT_FILE, RUN_FILE]


def swap_in(draft: Path, folder: Path, scratch: Path) -> None:
    """Makes the draft the folder's run. If that fails, the earlier run is put back."""
    for path in draft.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    if not folder.exists():
        draft.rename(folder)
        return
    done: list[tuple[Path, Path]] = []
    draft.rename(folder / _INCOMING)
    try:
        _move_files(folder, scratch, done)
    except BaseException:
        for source, target in reversed(done):
            if target.exists() and not source.exists():
                target.replace(source)
        (folder / _INCOMING).rename(draft)
        raise
    (folder / _INCOMING).rmdir()


def finish_swap(folder: Path, scratch: Path) -> None:
    """For the holder of the folder's claim. Does nothing unless a swap was cut short."""
    if (folder / _INCOMING).is_dir():
        _move_files(folder, scratch, [])
        (folder / _INCOMING).rmdir()


def settle(folder: Path) -> None:
    """For a reader, which must not find the folder half-way between two runs."""
    if (folder / _INCOMING).is_dir():
        try:
            with claimed(folder) as scratch:
                finish_swap(folder, scratch)
        except FolderInUseError:
            if (folder / _INCOMING).is_dir():  # or else the run that holds it has just done so
                raise


def _move_files(folder: Path, scratch: Path, done: list[tuple[Path, Path]]) -> None:
    incoming, outgoing = folder / _INCOMING, scratch / "outgoing"
    outgoing.mkdir(parents=True, exist_ok=True)
    moves = []
    if (incoming / CHECKSUMS_FILE).exists():  # so nothing has come in, and what is there is old
        clear_exports(folder)
        moves += [(folder / name, outgoing / name) for name in reversed(run_files(folder))]
    tables = sorted(path.name for path in incoming.glob("*.parquet"))
    names = dict.fromkeys([CHECKSUMS_FILE, *tables, *run_files(incoming)])
    moves += [(incoming / name, folder / name) for name in names]
    for source, target in moves:
        if source.exists():
            done.append((source, target))
            source.replace(target)
