"""Where the study commands write, and what they print."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from city_sim.cli.browsing import print_wrapped
from city_sim.studies import sentences
from city_sim.studies.calibration import FITTED_FILE, Calibration
from city_sim.studies.comparison import Comparison
from city_sim.studies.engines.base import StudyStoppedError
from city_sim.studies.runner import Findings
from city_sim.studies.store import REPORT_FILE
from city_sim.studies.sweeping import Sweep

_WIDTH_OF_A_LOG = 200


def study_folder(study: str) -> Path:
    return Path("runs", Path(study).stem)


def comparison_folder(base: str, variants: list[str], reuse: bool) -> Path:
    """The first free one of runs/NAME, runs/NAME-2..., or to reuse one, the last taken."""
    name = f"{Path(variants[0]).stem[:100]}-vs-{Path(base).stem[:100]}"

    def folder(number: int) -> Path:
        return Path("runs", name if number <= 1 else f"{name}-{number}")

    free = next(number for number in count(1) if not folder(number).exists())
    return folder(free - 1 if reuse else free)


@contextmanager
def stopping_plainly() -> Iterator[None]:
    """A full disk or a lost cluster is no fault in the program, and has no traceback to offer."""
    try:
        yield
    except StudyStoppedError as error:
        print(f"Stopped: {error}", file=sys.stderr)
        raise typer.Exit(1) from None


def show_comparison(found: Comparison, out: Path, as_json: bool) -> None:
    if as_json:
        _print_json(found, out, ("differences", "inputs", "carbon", "groups"))
    else:
        _print_sections(found, out, sentences.of_comparison(found))
    _exit_if_runs_failed(found)


def show_sweep(found: Sweep, out: Path, as_json: bool) -> None:
    if as_json:
        _print_json(found, out, ("means", "sensitivity"))
    else:
        _print_sections(found, out, sentences.of_sweep(found))
    _exit_if_runs_failed(found)


def show_calibration(found: Calibration, out: Path, as_json: bool) -> None:
    fitted = str(out / FITTED_FILE) if found.scenario else None
    if as_json:
        _print_json(found, out, ("fit",), values=found.values, scenario=fitted)
    else:
        _print_sections(found, out, sentences.of_calibration(found))
        if fitted:
            print(f"Scenario: {fitted}")
    _exit_if_runs_failed(found)
    if not fitted:
        print("Failed: no trial kept within the limits.", file=sys.stderr)
        raise typer.Exit(1)


def _print_json(found: Findings, out: Path, tables: tuple[str, ...], **others: Any) -> None:
    failures = found.failures
    facts = {name: found.tables[name].to_dicts() for name in tables} | others
    facts |= {"failures": failures.to_dicts(), "out": str(out)}
    print(json.dumps(facts, indent=2, default=str))


def _print_sections(found: Findings, out: Path, sections: list[sentences.Section]) -> None:
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_LOG, highlight=False)
    for section in sections + sentences.troubles(found):
        console.print(Text(f"\n{section.title}", "bold"))
        for part in section.parts:
            if isinstance(part, str):
                print_wrapped(part, hang=0)
            else:
                console.print(_table(part))
    print(f"\nTables: {out}\nReport: {out / REPORT_FILE}")


def _table(part: sentences.Table) -> Table:
    names = [name.replace(".", ".\n") for name in part.heading]  # keys are wide, their values not
    columns = (
        Column(Text(name), justify="left" if at in part.words else "right", overflow="fold")
        for at, name in enumerate(names)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in part.rows:
        table.add_row(*map(Text, row))
    return table


def _exit_if_runs_failed(found: Findings) -> None:
    if failed := found.failures.height:
        print(
            f"Failed: {failed:,} of {found.runs.height:,} runs. --resume tries them again.",
            file=sys.stderr,
        )
        raise typer.Exit(1)
