"""Prints text for a terminal. It may quote a user's file, so control characters are left out."""

import shutil
import sys
from collections.abc import Sequence

from city_sim.core.words import printable, wrapped

WIDEST_LINE = 100


def warn(text: str) -> None:
    print(f"Warning: {printable(text, ' ')}", file=sys.stderr)


def print_wrapped(text: str, indent: int = 2, hang: int = 2) -> None:
    width = min(WIDEST_LINE, shutil.get_terminal_size((WIDEST_LINE, 0)).columns)
    margin = " " * indent
    print(wrapped(printable(text, " "), width, margin, margin + " " * hang))


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's lines, with the first column set to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]
