"""What a cell looks like."""

import re
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SAMPLE_SIZE = 200
_FIGURE = re.compile(
    r"[-+−$€£]{0,2}[.,]?\d[\d\s.,'’_]*(e[-+]?\d+)?\s*%?$"  # noqa: RUF001 - Swiss thousands
    rf"|(\w{{3,9}},? )?(\d+[/.:-]\d|\d+[ -]{MONTH}|{MONTH} \d)|\d{{8}}T|\d+ ?([ap]\.?m|[abx*]$)"
    r"|he ?\d\d?$",
    re.IGNORECASE,
)
_MISSING = {
    *("", "-", "--", "–", "—", "?", ".", "n/e", "n/a", "#n/a", "na", "nan", "<na>"),
    *("null", "none", "missing", "empty", "no data"),
}


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_figure(cell: str) -> bool:
    """Whether it looks like a number, a date or a time."""
    return bool(_FIGURE.match(cell))


def sample_of(items: Sequence[Item]) -> Sequence[Item]:
    """Some from end to end, at a step that meets every hour of the day."""
    return items[:: len(items) // _SAMPLE_SIZE // 6 * 6 + 1]


def trimmed(cells: list[str]) -> list[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]
