"""What a long command shows while it works."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from city_sim.core.compiler.cache import cache_folder
from city_sim.core.kernel import when_compiling


def announce_compiling() -> None:
    kept = "Later runs start at once." if cache_folder() else "Set CITY_SIM_CACHE to keep them."
    print(f"Compiling the model's rules, which can take some minutes. {kept}", file=sys.stderr)


class _Bar(Progress):
    warnings: Sequence[str] = ()

    unit = ""

    def add_task(self, description: str, *more: Any, **fields: Any) -> TaskID:
        fields.setdefault("unit", self.unit)
        return super().add_task(description, *more, **fields)

    def get_renderables(self) -> Iterator[RenderableType]:
        yield from (Text(f"Warning: {text}") for text in self.warnings)
        yield from super().get_renderables()


@contextmanager
def progress_bar(unit: str, warnings: Sequence[str] = ()) -> Iterator[Progress]:
    """On a terminal, the warnings stand above the bar for as long as it moves."""
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[unit]}"),
    )
    console = Console(stderr=True)
    bar = _Bar(
        *columns,
        TimeRemainingColumn(),
        console=console,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    bar.warnings, bar.unit = warnings, unit
    with when_compiling(announce_compiling), bar:
        try:
            yield bar
        finally:
            bar.warnings = ()


def compiling_shown(bar: Progress) -> Callable[[int, int], None]:
    """Gives compiling a line of the bar, once there is any to do."""
    task = cache(lambda: bar.add_task("Compiling", total=None, unit="kernels"))
    return lambda done, listed: bar.update(task(), completed=done, total=listed or None)
