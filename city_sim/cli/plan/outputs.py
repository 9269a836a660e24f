"""What the planning commands give besides text: a progress bar, charts and tables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from city_sim.cli.progress import progress_bar
from city_sim.core.errors import InputError
from city_sim.files.folders import making_file
from city_sim.files.writing import replacing, write_csv

_CHART_KINDS = (".png", ".svg", ".pdf")


@contextmanager
def progress_counter(task: str, total: int, unit: str) -> Iterator[Callable[[], None]]:
    with progress_bar(unit) as bar:
        row = bar.add_task(task, total=total)
        yield lambda: bar.advance(row)


def check_chart_name(path: Path | None) -> None:
    if path and path.suffix.casefold() not in _CHART_KINDS:
        raise InputError(f"A chart's name ends in {', '.join(_CHART_KINDS)}, unlike {path}.")


def check_table_name(path: Path | None, data: Path | None) -> None:
    """A slip must not replace a save, a board or the data with a table."""
    if path and path.suffix.casefold() != ".csv":
        raise InputError(f"A table's name ends in .csv, unlike {path}.")
    if path and data and path.exists() and path.resolve().is_relative_to(data.resolve()):
        raise InputError(f"--csv would write over {path}, which is in the data. Name another file.")


def save_chart(chart: Any, path: Path) -> None:
    check_chart_name(path)
    with making_file(path), replacing(path) as draft:
        chart.savefig(draft, dpi=130)


def save_table(columns: Any, path: Path) -> None:
    import polars as pl

    with making_file(path):
        write_csv(pl.DataFrame(columns, infer_schema_length=None), path)
