"""Reads CSV files as spreadsheets save them. A fault is named by its line and column."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from statistics import median_low
from typing import TypeVar

from city_sim.core.errors import InputError, did_you_mean
from city_sim.files import values
from city_sim.files.packed import unpacked
from city_sim.files.text import LARGEST_FILE_BYTES, decode, folded, read_bytes

Value = TypeVar("Value")
Line = tuple[int, list[str]]  # its number in the file, and its cells

_LINES_TO_JUDGE_BY = 40


@dataclass(frozen=True)
class Sheet:
    """Cells as stripped text. Every row is as long as the header."""

    origin: str
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # each row's line in the file
    delimiter: str

    def has(self, column: str) -> bool:
        return folded(column) in map(folded, self.header)

    def texts(self, column: str) -> list[str]:
        if not self.has(column):
            raise InputError(
                f'{self.origin} has no column "{column}".{did_you_mean(column, self.header)} '
                f"Its columns: {', '.join(self.header)}."
            )
        position = [*map(folded, self.header)].index(folded(column))
        return [row[position] for row in self.rows]

    def number(self, row: int, column: str, text: str) -> float:
        """One cell's text as a number, for columns that also hold words or blanks."""
        return self._read(row, column, lambda: values.parse_number(text, self._decimal_mark))

    def numbers(self, column: str) -> list[float]:
        return [self.number(row, column, text) for row, text in enumerate(self.texts(column))]

    def times(self, column: str) -> list[datetime]:
        texts = self.texts(column)
        day_first = values.day_comes_first(texts)
        return [
            self._read(row, column, lambda text=text: values.parse_time(text, day_first))  # type: ignore[misc]
            for row, text in enumerate(texts)
        ]

    def fault(self, row: int, column: str, reason: str) -> InputError:
        return InputError(f"{self.origin}: line {self.lines[row]}, {column}: {reason}.")

    def _read(self, row: int, column: str, parse: Callable[[], Value]) -> Value:
        try:
            return parse()
        except ValueError as error:
            raise self.fault(row, column, str(error)) from None

    @cached_property
    def _decimal_mark(self) -> str | None:
        shown = values.decimal_mark(chain.from_iterable(self.rows))
        plain = self.delimiter == "," and not any("," in "".join(row) for row in self.rows)
        return shown or ("." if plain else None)


def read_sheet(path: Path) -> Sheet:
    """A CSV file, which may be gzipped."""
    data = unpacked(read_bytes(path, LARGEST_FILE_BYTES), str(path))
    return parse_sheet(decode(data, str(path)), str(path))


def parse_sheet(text: str, origin: str) -> Sheet:
    """Commas, semicolons or tabs. Empty rows and any title above the header are passed over."""
    delimiter = next((each for each in ";\t," if _width(text, each, origin) > 1), ",")
    lines = _split(text, delimiter, origin)
    if not lines:
        raise InputError(f"{origin} is empty.")
    start = _header_position(lines)
    if start and all(map(values.looks_like_a_number, lines[start][1])):
        # One column of decimal commas reads like two columns under a title.
        delimiter, lines = ";", _split(text, ";", origin)
        start = _header_position(lines)
    (header_line, header), body = lines[start], lines[start + 1 :]
    names = [folded(name) for name in header if name]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f'{origin}: line {header_line} names the column "{twice}" twice.')
    for line, cells in body:
        if len(cells) > len(header):
            raise InputError(
                f"{origin}: line {line} has {len(cells)} cells, and the header {len(header)}. "
                f"Put quotes round a value that holds {delimiter!r}."
            )
    rows = [cells + [""] * (len(header) - len(cells)) for _, cells in body]
    return Sheet(origin, header, rows, [line for line, _ in body], delimiter)


def _split(
    text: str, delimiter: str, origin: str, most: int | None = None, keep_blanks: bool = False
) -> list[Line]:
    """The lines that hold anything, each without its trailing empty cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = []
    try:
        for row in islice(filter(None, reader), most):
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1] and not keep_blanks:
                cells.pop()
            if any(cells) and not cells[0].lower().startswith("sep="):
                lines.append((reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"{origin}: line {reader.line_num} is not CSV: {error}.") from None
    return lines


def _width(text: str, delimiter: str, origin: str) -> int:
    """Blank cells at the end of a row count, if any row fills them."""
    filled = [len(cells) for _, cells in _split(text, delimiter, origin, _LINES_TO_JUDGE_BY)]
    lines = _split(text, delimiter, origin, _LINES_TO_JUDGE_BY, keep_blanks=True)
    widths = [min(len(cells), max(filled)) for _, cells in lines]
    return median_low(widths[len(widths) // 2 :]) if widths else 0


def _header_position(lines: list[Line]) -> int:
    """The first line as wide as the table. In one column, the last word above the numbers."""
    top = [cells for _, cells in lines[:_LINES_TO_JUDGE_BY]]
    usual = median_low([len(cells) for cells in top[len(top) // 2 :]])
    if max(map(len, top)) == 1:
        numbers = (at for at, (cell,) in enumerate(top) if values.looks_like_a_number(cell))
        return max(0, next(numbers, 0) - 1)
    return next(at for at, cells in enumerate(top) if len(cells) >= max(2, usual))
