"""Prints the tables of studies and of checks."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from city_sim.core.words import wrapped
from city_sim.studies.reporting.wording.sections import ReportTable

_WIDEST_HEADING, _LONGEST_WORD = 18, 45
_PADDING = 3  # between two columns
_LEAST_WIDTH_OF_CHECKS = 130


def print_table(part: ReportTable, console: Console) -> None:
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


def print_checks(title: str, rows: list[list[str]], alarm: str) -> None:
    """The first row is the heading. A row with a cell that reads `alarm` is red."""
    table = Table(*rows[0], title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows[1:]:
        table.add_row(*map(Text, row), style="bold red" if alarm in row else None)
    Console(width=max(_LEAST_WIDTH_OF_CHECKS, Console().width), highlight=False).print(table)
