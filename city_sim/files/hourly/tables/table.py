"""A table of text, with a row for each time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from city_sim.core.errors import InputError
from city_sim.files.hourly.tables.cells import is_figure, is_missing, sample_of
from city_sim.files.sheets import Line
from city_sim.files.text import folded

Numbers = list[float | None]  # one for each row or hour, and None where it is missing
MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
UNNAMED = "column"


@dataclass(frozen=True)
class TextTable:
    """Cells as stripped text. Every row is as long as the header, whose names all differ."""

    origin: str
    header: list[str]
    rows: list[Line]
    preamble: str = ""
    delimiter: str | None = None  # None in a workbook
    passed_over: tuple[int, ...] = ()  # lines below the header that hold no data
    part_column: str | None = None  # the last, if it names each row's sheet or file

    def column(self, name: str) -> list[str]:
        at = self.header.index(name)
        return [cells[at] for _, cells in self.rows]

    @cached_property
    def samples(self) -> dict[str, list[str]]:
        """Some of each column's cells, leaving out those that are missing."""
        rows = [cells for _, cells in sample_of(self.rows)]
        return {
            name: [cells[at] for cells in rows if not is_missing(cells[at])]
            for at, name in enumerate(self.header)
        }

    def holds_figures(self, name: str) -> bool:
        return 2 * sum(map(is_figure, self.samples[name])) > len(self.samples[name])

    def with_rows(self, rows: Iterable[Line]) -> "TextTable":
        return replace(self, rows=list(rows))

    def fault(self, row: int, column: str, reason: str) -> InputError:
        line, cells = self.rows[row]
        part = f", {self.part_column} {cells[-1]}" if self.part_column else ""
        return InputError(f"{self.origin}{part}: line {line}, {column}: {reason}.")


def check_length(rows: int, origin: str) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{origin} is over the limit of {MOST_ROWS:,} lines.")


def distinct_names(names: list[str]) -> list[str]:
    seen, header = Counter[str](), []
    for at, given in enumerate(names, 1):
        name = " ".join(given.split()) or f"{UNNAMED} {at}"
        seen[folded(name)] += 1
        header.append(name if seen[folded(name)] == 1 else f"{name} ({UNNAMED} {at})")
    return header
