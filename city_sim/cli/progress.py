"""What a long command shows while it works."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from city_sim.core.kernel import cache_folder, when_compiling


def _announce_compiling() -> None:
    kept = "Later runs start at once." if cache_folder() else "Set CITY_SIM_CACHE to keep them."
    print(f"Compiling the model's rules, which can take a minute. {kept}", file=sys.stderr)


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn(unit),
    )
    console = Console(stderr=True)
    bar = Progress(
        *columns,
        TimeRemainingColumn(),
        console=console,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    with when_compiling(_announce_compiling), bar:
        yield bar
