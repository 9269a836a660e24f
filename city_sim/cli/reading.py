"""The commands that read a finished run: report, explain and export."""

import sys
from pathlib import Path

from city_sim.cli.browsing import print_wrapped
from city_sim.core.errors import InputError
from city_sim.files.text import folded
from city_sim.files.writing import write_csv, write_text
from city_sim.results.folder import REPORT_FILE, load_results, read_run_facts
from city_sim.results.results import TABLE_NAMES


def write_report(folder: Path, out: Path | None, force: bool) -> None:
    from city_sim.results.report import render_report

    results, path = load_results(folder), out or folder / REPORT_FILE
    if out:
        _make_way([out], force)
    write_text(path, render_report(results))
    print(f"Report: {path}")


def print_story(folder: Path, kind: str, agent_id: int) -> None:
    from city_sim.model import tell_story

    results, classes = load_results(folder), read_run_facts(folder)["agent_classes"]

    def announce() -> None:
        print("It was not followed, so the run is being replayed to trace it.", file=sys.stderr)

    history = tell_story(results, folded(kind), agent_id, not classes, announce)
    print(history.title)
    for on, _, text in history.events.rows():
        print_wrapped(f"{on}  {text}", indent=0, hang=len(f"{on}  "))


def export_tables(folder: Path, file_format: str, out: Path | None, force: bool) -> None:
    if folded(file_format) != "csv":
        raise InputError(
            f"--format {file_format}: the one format is csv. The folder holds Parquet."
        )
    results, out = load_results(folder), out or folder / "csv"
    paths = {name: out / f"{name}.csv" for name in TABLE_NAMES}
    _make_way(list(paths.values()), force)
    for name, path in paths.items():
        write_csv(getattr(results, name), path)
    print(f"Wrote {len(paths)} tables to {out}")


def _make_way(paths: list[Path], force: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if path.exists() and not force:
            raise InputError(f"{path} already exists. Add --force to replace it.")
    try:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{paths[0].parent} cannot be written: {error.strerror}.") from None
