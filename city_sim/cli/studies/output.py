"""Where the study commands write, and what they print."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import typer
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from city_sim.cli.browsing import print_wrapped
from city_sim.core.words import wrapped
from city_sim.files.folders import check_writable
from city_sim.studies.engines.base import StudyStoppedError
from city_sim.studies.findings import Calibration, Comparison, Findings, Sweep
from city_sim.studies.folders.manifest import FITTED_FILE, REPORT_FILE
from city_sim.studies.reporting.wording import sections
from city_sim.studies.reporting.wording.summary import opening_of, sections_of

_WIDTH_OF_A_LOG = 200
_WIDEST_HEADING, _LONGEST_WORD = 18, 45
_PADDING = 3  # between two columns


def study_folder(study: str) -> Path:
    return Path("runs", Path(study).stem)


@contextmanager
def comparison_folder(out: Path | None, base: str, variant: str, reuse: bool) -> Iterator[Path]:
    """Claims the first free one of runs/NAME, runs/NAME-2..., or to reuse one, the last taken."""
    if out is not None:
        yield out
        return
    name = f"{Path(variant).stem[:100]}-vs-{Path(base).stem[:100]}"
    runs = Path("runs")
    check_writable(runs)
    made = [] if runs.exists() else [runs]

    def folder(number: int) -> Path:
        return runs / (name if number <= 1 else f"{name}-{number}")

    for number in count(1):
        if reuse and number > 1 and not os.path.lexists(folder(number)):
            yield folder(number - 1)
            return
        with suppress(FileExistsError):  # making it is the claim, so two at once get two
            folder(number).mkdir(parents=True)
            break
    try:
        yield folder(number)
    finally:
        for path in (folder(number), *made):
            with suppress(OSError):  # only an empty one goes, as after bad input
                path.rmdir()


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
        print("Failed: no trial kept within the limits.", file=sys.stderr)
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
                _print_table(part, console)
    print(f"\nTables: {out}\nReport: {out / REPORT_FILE}")


def _print_table(part: sections.ReportTable, console: Console) -> None:
    """In parts, where it is too wide for the terminal, so that no figure is broken in two."""
    widths = [
        _narrowest([row[at] for row in part.rows], at in part.words, heading) + _PADDING
        for at, heading in enumerate(part.heading)
    ]
    keys = range(part.keys if sum(widths[: part.keys]) < console.width / 2 else 1)
    groups = [[*keys]]
    for at in range(len(keys), len(widths)):
        is_full = sum(widths[each] for each in (*groups[-1], at)) >= console.width
        if is_full and len(groups[-1]) > len(keys):
            groups.append([*keys])
        groups[-1].append(at)
    for group in groups:
        spare = max(0, console.width - 1 - sum(widths[at] for at in group))
        table = Table(box=box.SIMPLE_HEAD)
        for at in group:
            cells = [wrapped(part.heading[at], _WIDEST_HEADING), *(row[at] for row in part.rows)]
            wanted = max(cell_len(line) for cell in cells for line in cell.split("\n"))
            extra = min(spare, max(0, wanted + _PADDING - widths[at]))
            spare -= extra
            table.add_column(
                Text(part.heading[at]),
                justify="left" if at in part.words else "right",
                overflow="fold",
                width=widths[at] - _PADDING + extra,
            )
        for row in part.rows:
            table.add_row(*(Text(row[at]) for at in group))
        console.print(table)


def _narrowest(cells: list[str], is_words: bool, heading: str) -> int:
    """Words may wrap at their spaces. Figures stay whole."""
    pieces = [word for cell in cells for word in cell.split()] if is_words else cells
    return min(_LONGEST_WORD, max(map(cell_len, [*pieces, *heading.split()]), default=1))


def _exit_if_runs_failed(found: Findings) -> None:
    if failed := found.failures.height:
        print(
            f"Failed: {failed:,} of {found.runs.height:,} runs. --resume tries them again.",
            file=sys.stderr,
        )
        raise typer.Exit(1)
