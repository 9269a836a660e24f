"""Splits text or a workbook into rows of cells, and finds the table in them."""

import csv
import re
from itertools import pairwise
from sys import intern

from city_sim.core.errors import InputError
from city_sim.files.hourly.headers import UNIT_NAMES
from city_sim.files.hourly.tables.cells import sample_of
from city_sim.files.hourly.tables.finding import COMMENT, find_table
from city_sim.files.hourly.tables.reshaping import stacked
from city_sim.files.hourly.tables.table import TextTable, check_length

_COMMENT_LINE = re.compile(r'"?#(?!N/A|[A-Z/0]+[!?])')  # but not a spreadsheet's error
_LONE_NUMBER = re.compile(r"\s*-?[\d.]+(,\d+)?\s*%?\s*")
_LINES_TO_COUNT = 100
_EXCEL_CLOCK = re.compile(r"1899-12-3[01] |1900-01-01 (?=00:00:00$)")


def table_in_text(text: str, origin: str) -> TextTable:
    check_length(text.count("\n"), origin)
    lines = text.split("\n")
    # A comment may hold stray quotes, so the CSV reader is not shown it.
    comments = {at: line for at, line in enumerate(lines, 1) if _COMMENT_LINE.match(line)}
    for at in comments:
        lines[at - 1] = ""
    delimiter = _delimiter([line for line in lines if line.strip()])
    source = (f"{line}\n" for line in lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    try:
        # Most cells of a large file repeat, and then share one string.
        rows = [(reader.line_num, [*map(intern, map(str.strip, row))]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{origin}: line {reader.line_num} is not CSV: {error}.") from None
    for at, line in comments.items():
        cells = line.lstrip('"#').split(delimiter)
        rows.append((at, [COMMENT, *(cell.strip(' "') for cell in cells)]))
    return find_table(sorted(rows), origin, delimiter)


def table_in_workbook(sheets: dict[str, list[list[str]]], origin: str) -> TextTable:
    """The longest sheet's, with any other of the same columns or about its length."""
    tables, faults = {}, []
    for name, cells in sorted(sheets.items(), key=lambda sheet: -len(sheet[1])):
        check_length(len(cells), origin)
        rows = [(at, [*map(_from_excel, row)]) for at, row in enumerate(cells, 1)]
        try:
            tables[name] = find_table(rows, origin, None)
        except InputError as error:
            faults.append(error)
    if not tables:
        raise faults[0] if faults else InputError(f"{origin} is empty.")
    main = max(tables.values(), key=lambda table: len(table.rows))
    alike = {
        name: table
        for name in sheets
        if (table := tables.get(name))
        and (table.header == main.header or 2 * len(table.rows) > len(main.rows))
    }
    return stacked(alike, origin, "sheet")


def _from_excel(cell: str) -> str:
    """A time of day comes with the first date of Excel's calendar."""
    if found := _EXCEL_CLOCK.match(cell):
        return cell[found.end() :] if cell.startswith("1899") else "24:00"
    return intern(cell.strip())


def _delimiter(lines: list[str]) -> str:
    """The one that most of the lower lines hold."""
    sample = sample_of(lines[len(lines) // 2 :])
    unquoted = [re.sub(r'"[^"]*"', '""', line) for line in sample]
    for each in ";\t|":
        # A bar is also met inside names, as in BZN|FR.
        held = sum(line.count(each) > (each == "|") * (line.count(",") // 2) for line in unquoted)
        if 2 * held > len(sample) and held >= 0.9 * sum("," in line for line in unquoted):
            return each
    numbers = [line for line in sample if _LONE_NUMBER.fullmatch(line)]
    if 10 * len(numbers) <= 9 * len(sample) or "," not in "".join(numbers):
        return ","
    return "," if _are_two_columns(lines) else ";"


def _are_two_columns(lines: list[str]) -> bool:
    """Two of whole numbers look like one of decimal commas, unless one counts or each is named."""
    leads = [line.partition(",")[0].strip() for line in lines[-_LINES_TO_COUNT:]]
    counts = [int(lead) for lead in leads if re.fullmatch(r"\d{1,9}", lead)]
    if sum(later == earlier + 1 for earlier, later in pairwise(counts)) > 0.9 * len(leads):
        return True
    titles = (line for line in reversed(lines[: len(lines) // 2]) if re.search(r"[^\W\d]{2}", line))
    _, comma, second = next(titles, "").partition(",")
    return bool(comma) and not (second.startswith(" ") and second.strip() in UNIT_NAMES)
