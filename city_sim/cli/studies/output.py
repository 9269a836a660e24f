"""What compare, sweep and calibrate print, and their exit status."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.text import Text

from city_sim.cli.printing import print_wrapped
from city_sim.cli.studies.tables import print_table
from city_sim.studies.engines.base import StudyStoppedError
from city_sim.studies.findings import Calibration, Comparison, Findings, Sweep
from city_sim.studies.folders.manifest import FITTED_FILE, REPORT_FILE
from city_sim.studies.reporting.wording.summary import opening_of, sections_of

_WIDTH_OF_A_LOG = 200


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
        _print_sections(found, out)
    _exit_if_runs_failed(found)


def show_sweep(found: Sweep, out: Path, as_json: bool) -> None:
    if as_json:
        _print_json(found, out, ("means", "sensitivity", "differences", "effects"))
    else:
        _print_sections(found, out)
    _exit_if_runs_failed(found)


def show_calibration(found: Calibration, out: Path, as_json: bool) -> None:
    fitted = str(out / FITTED_FILE) if found.scenario else None
    if as_json:
        _print_json(found, out, ("fit",), values=found.values, scenario=fitted)
    else:
        _print_sections(found, out)
        if fitted:
            print(f"Scenario: {fitted}")
    _exit_if_runs_failed(found)
    if not fitted:
        print("Failed: no setting was found.", file=sys.stderr)
        raise typer.Exit(1)


def _print_json(found: Findings, out: Path, tables: tuple[str, ...], **others: Any) -> None:
    failures = found.failures
    facts = {name: found.tables[name].to_dicts() for name in tables} | others
    facts |= {"failures": failures.to_dicts(), "out": str(out)}
    facts |= {"warnings": found.warnings, "summary": found.summary}
    print(json.dumps(facts, indent=2, default=str))


def _print_sections(found: Findings, out: Path) -> None:
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_LOG, highlight=False)
    for warning in found.warnings:
        print_wrapped(f"Warning: {warning}", indent=0)
    print_wrapped(opening_of(found), indent=0, hang=0)
    for section in sections_of(found):
        console.print(Text(f"\n{section.title}", "bold"))
        for part in section.parts:
            if isinstance(part, str):
                print_wrapped(part, hang=0)
            else:
                print_table(part, console)
    print(f"\nTables: {out}\nReport: {out / REPORT_FILE}")


def _exit_if_runs_failed(found: Findings) -> None:
    if failed := found.failures.height:
        print(
            f"Failed: {failed:,} of {found.runs.height:,} runs. --resume tries them again.",
            file=sys.stderr,
        )
        raise typer.Exit(1)
