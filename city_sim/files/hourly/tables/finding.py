"""Finds the table among a file's rows: below any preamble, and above any totals."""

import re
from collections import Counter

from city_sim.core.errors import InputError
from city_sim.files.hourly.headers import LOAD_WORDS, UNIT_NAMES, words
from city_sim.files.hourly.tables.cells import is_figure, is_missing, sample_of, trimmed
from city_sim.files.hourly.tables.reshaping import with_dates_beside_hours, with_hours_as_rows
from city_sim.files.hourly.tables.table import MOST_COLUMNS, TextTable, distinct_names
from city_sim.files.sheets import Line

COMMENT = "\0"  # the first cell of a comment's row, which no file can hold
_ROWS_IN_A_RUN = 12
_HEADER_REACH = 3  # rows above the first that is plainly data
_BARE_UNITS = {"", "%", *(name.casefold() for name in UNIT_NAMES)}
_TOTAL_WORDS = {"total", "totals", "subtotal"}


def find_table(rows: list[Line], origin: str, delimiter: str | None) -> TextTable:
    rows = with_dates_beside_hours([row for row in rows if any(row[1])])
    if not rows:
        raise InputError(f"{origin} is empty.")
    figures = _figure_columns(rows)
    is_data = [_is_data(cells, figures) for _, cells in rows]
    if not any(is_data):
        raise InputError(
            f"{origin} holds no table of numbers. It should be CSV or a workbook, with a row for "
            "each time."
        )
    first, end = _first_data_row(is_data), len(rows) - is_data[::-1].index(True)
    names, top, first = _header([cells for _, cells in rows[:first]], figures)
    widths = Counter(len(trimmed(cells)) for _, cells in sample_of(rows[first:end]))
    names += [""] * (max(widths.most_common(1)[0][0], figures[-1] + 1) - len(names))
    if len(names) > MOST_COLUMNS:
        raise InputError(f"{origin} is over the limit of {MOST_COLUMNS:,} columns.")
    body, asides = [], []
    for (line, cells), plain in zip(rows[first:end], is_data[first:end], strict=True):
        if plain or not _is_aside(cells, figures):
            body.append((line, _fitted(line, cells, len(names), origin, delimiter)))
        else:
            asides.append((line, cells))
    names, body = _with_sections(names, body, asides, figures[0])
    preamble = "\n".join(",".join(trimmed(cells)) for _, cells in rows[:top])
    passed_over = tuple(line for line, _ in asides + rows[end:])
    table = TextTable(origin, distinct_names(names), body, preamble, delimiter, passed_over)
    return with_hours_as_rows(table)


def _figure_columns(rows: list[Line]) -> list[int]:
    """The columns in which most of the lower rows hold a figure."""
    rows = [row for row in rows if row[1][0] != COMMENT]
    sample = sample_of(rows[len(rows) // 2 :])
    counts = Counter(at for _, cells in sample for at, cell in enumerate(cells) if is_figure(cell))
    return sorted(at for at, count in counts.items() if 2 * count > len(sample))


def _is_data(cells: list[str], figures: list[int]) -> bool:
    if not figures or len(cells) <= figures[0] or cells[0] == COMMENT:
        return False
    lead, *others = (cells[at] if at < len(cells) else "" for at in figures[:4])
    if not others:
        return is_figure(lead) or (bool(lead) and is_missing(lead))
    return is_figure(lead) and any(is_missing(cell) or is_figure(cell) for cell in others)


def _first_data_row(is_data: list[bool]) -> int:
    """A preamble may hold a date or a number, but not many lines of them in a row."""
    starts = (
        at
        for at in range(len(is_data))
        if all(is_data[at : at + 2])
        and sum(is_data[at : at + _ROWS_IN_A_RUN]) >= _ROWS_IN_A_RUN - 1
    )
    return next(starts, is_data.index(True))


def _header(above: list[list[str]], figures: list[int]) -> tuple[list[str], int, int]:
    """The columns' names, the row on which they begin, and the row after them."""
    plain = [at for at, cells in enumerate(above) if cells[0] != COMMENT and _has_words(cells)]
    for at in [*reversed(plain[-_HEADER_REACH:]), *range(len(above))[-1:]]:
        names = above[at][above[at][0] == COMMENT :]
        if not _could_be_names(trimmed(names), figures):
            continue
        titles = above[at - 1] if at else []
        if _are_units(names) and len(trimmed(titles)) >= len(trimmed(names)) > 1:
            pairs = zip(titles, names + [""] * len(titles), strict=False)
            return [f"{title} {unit}".strip() for title, unit in pairs], at - 1, at + 1
        return list(names), at, at + 1
    return [], len(above), len(above)


def _has_words(cells: list[str]) -> bool:
    return bool(re.search(r"[\w%]", "".join(cells)))


def _could_be_names(cells: list[str], figures: list[int]) -> bool:
    """A row with figures is faulty data, unless it names a load or each hour of the day."""
    if len(cells) <= figures[-1] or cells[0].casefold().startswith("sep="):
        return False
    numbered = sum(is_figure(cells[at]) for at in figures)
    names_a_load = any(LOAD_WORDS & set(words(cells[at])) for at in figures)
    return not numbered or names_a_load or (numbered >= 24 and not is_figure(cells[figures[0]]))


def _are_units(cells: list[str]) -> bool:
    return all(cell.strip("()[]").casefold() in _BARE_UNITS for cell in cells)


def _is_aside(cells: list[str], figures: list[int]) -> bool:
    """A comment, a heading or a subtotal. Any other row is kept, so that its fault is named."""
    if (
        cells[0] == COMMENT
        or not _has_words(cells)
        or _TOTAL_WORDS & set(words(" ".join(cells[:3])))
    ):
        return True
    is_sentence = len(figures) > 1 or len(words(" ".join(cells))) > 2
    return is_sentence and not any(map(is_figure, cells))


def _fitted(
    line: int, cells: list[str], width: int, origin: str, delimiter: str | None
) -> list[str]:
    if len(cells) == width:
        return cells
    if delimiter and any(cells[width:]):
        raise InputError(
            f"{origin}: line {line} has {len(trimmed(cells))} cells, and the header {width}. "
            f"Put quotes round a value that holds {delimiter!r}."
        )
    return (cells + [""] * width)[:width]


def _with_sections(
    names: list[str], body: list[Line], asides: list[Line], lead: int
) -> tuple[list[str], list[Line]]:
    """A meter's file may give each day twice, under "Delivered time…" and "Received time…"."""
    headings = {
        line: cells[lead]
        for line, cells in asides
        if len(trimmed(cells)) == len(names) > 1 and "time" in words(cells[lead])
    }
    if len(set(headings.values())) < 2:
        return names, body
    section, named = names[lead], []
    for line, cells in sorted(body + asides):
        section = headings.get(line, section)
        named.append((line, [*cells, section]))
    kept = {line for line, _ in body}
    return [*names, "section"], [row for row in named if row[0] in kept]
