"""Where a study is written when --out names no folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from city_sim.files.folders import check_writable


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
