"""Writes and reads run folders. A folder appears whole or not at all."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from city_sim.core.errors import InputError
from city_sim.core.version import __version__
from city_sim.results.archive import Archive
from city_sim.results.checkpoint import Checkpoint, write_checkpoint
from city_sim.results.checksums import CHECKSUMS_FILE, was_written, write_checksums
from city_sim.results.recorder import table_schemas
from city_sim.results.results import TABLE_NAMES, Results
from city_sim.scenario.loading import load_scenario

RUN_FORMAT = 1
RUN_FILE, SCENARIO_FILE, REPORT_FILE = "run.json", "scenario.toml", "report.html"
CHECKPOINT_FILE = "checkpoint.npz"
_SCRATCH = ".city-sim-"
_KIND = "city_sim run"
_TABLE_FILES = [f"{name}.parquet" for name in TABLE_NAMES]
_OUR_FILES = (CHECKSUMS_FILE, *_TABLE_FILES, SCENARIO_FILE, REPORT_FILE, CHECKPOINT_FILE, RUN_FILE)
_SLICE_ROWS = 200_000


def _run_facts(folder: Path) -> dict[str, Any] | None:
    """The contents of run.json, if this product wrote it."""
    try:
        facts = json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    return facts if isinstance(facts, dict) and facts.get("format") == _KIND else None


def check_destination(folder: Path, force: bool) -> None:
    """Raises `InputError` unless a run can be written here without losing anything."""
    try:
        if folder.is_symlink():
            folder.stat()  # a broken or circular link
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, so {folder} cannot be a run folder.")
        tempfile.TemporaryFile(dir=nearest).close()
        in_use = nearest == folder and any(
            not path.name.startswith(_SCRATCH) for path in folder.iterdir()
        )
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    if in_use and _run_facts(folder) is None:
        raise InputError(
            f"{folder} holds files and is not a run folder, so it is never replaced, even with "
            "--force. Choose another folder."
        )
    for name in sorted(_OUR_FILES):
        if in_use and (folder / name).is_dir():
            raise InputError(f"{folder / name} is a folder, and a run never deletes one. Move it.")
    if in_use and not force:
        raise InputError(
            f"{folder} already holds a run. Add --force, or force=True, to replace it."
        )


def write_run(
    folder: Path,
    results: Results,
    checkpoint: Checkpoint,
    seconds: float,
    report: bool,
    force: bool,
) -> None:
    """Writes to a scratch folder first, so that a failure leaves an earlier run whole."""
    check_destination(folder, force)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    writable = folder if folder.exists() else folder.parent
    with tempfile.TemporaryDirectory(dir=writable, prefix=_SCRATCH) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        for name in TABLE_NAMES:
            results._archive.write(name, draft / f"{name}.parquet")
        write_checksums(draft, _TABLE_FILES, folder)
        (draft / SCENARIO_FILE).write_text(results.scenario.to_toml(), encoding="utf-8")
        write_checkpoint(checkpoint, draft / CHECKPOINT_FILE)
        if report:
            from city_sim.results.report import render_report  # matplotlib is slow to import

            (draft / REPORT_FILE).write_text(render_report(results), encoding="utf-8")
        facts = run_facts(results, seconds) | {
            "agent_classes": checkpoint.facts["agents"]["classes"]
        }
        text = json.dumps(facts, indent=2, allow_nan=False)
        (draft / RUN_FILE).write_text(text + "\n", encoding="utf-8")
        check_destination(folder, force)
        _swap_in(draft, folder, Path(scratch, "old"))


def _swap_in(draft: Path, folder: Path, aside: Path) -> None:
    """Replaces files rather than the folder, which keeps whatever else the user put there.

    The tables go before the checkpoint, and may run past it, so even a kill here can be resumed.
    """
    if not folder.exists():
        draft.rename(folder)
        return
    aside.mkdir()
    for name in _OUR_FILES:
        if (folder / name).exists():
            try:
                (aside / name).hardlink_to(folder / name)
            except OSError:
                shutil.copy2(folder / name, aside / name)
    try:
        _take_files(draft, folder)
    except BaseException:
        _take_files(aside, folder)
        raise


def _take_files(source: Path, folder: Path) -> None:
    for name in _OUR_FILES:
        if (source / name).exists():
            (source / name).replace(folder / name)
        else:
            (folder / name).unlink(missing_ok=True)


def run_facts(results: Results, seconds: float) -> dict[str, Any]:
    return {
        "format": _KIND,
        "format_version": RUN_FORMAT,
        "package_version": __version__,
        "scenario": results.scenario.title,
        "seed": results.scenario.seed,
        "summary": results.summary,
        "seconds": {"simulate": seconds},
    }


def read_run_facts(folder: Path) -> dict[str, Any]:
    facts = _run_facts(folder)
    if facts is None:
        raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE} from city_sim.")
    if facts.get("format_version") not in range(1, RUN_FORMAT + 1):
        raise InputError(
            f"{folder} is run format {facts.get('format_version')}, and this version of city_sim "
            f"reads up to {RUN_FORMAT}. Upgrade city_sim."
        )
    return facts


def read_table(folder: Path, name: str) -> Iterator[pl.DataFrame]:
    """A stored table in slices, at least one. What the run is too old to hold is empty or null."""
    path, schema = folder / f"{name}.parquet", table_schemas()[name]
    try:
        stored = pl.scan_parquet(path, glob=False) if was_written(path) else pl.LazyFrame()
        stored = pl.concat([pl.LazyFrame(schema=schema), stored], how="diagonal_relaxed")
        for first in range(0, stored.select(pl.len()).collect().item() + 1, _SLICE_ROWS):
            yield stored.slice(first, _SLICE_ROWS).collect()
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from None


def load_results(folder: str | Path) -> Results:
    """Reads a run folder back."""
    folder, archive = Path(folder), Archive()
    read_run_facts(folder)
    for name in TABLE_NAMES:
        for rows in read_table(folder, name):
            archive.add(name, rows)
    return Results(load_scenario(folder / SCENARIO_FILE), archive)


def remove_run(folder: Path) -> None:
    """Removes a run's own files, and the folder if that empties it."""
    for name in _OUR_FILES:
        (folder / name).unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()
