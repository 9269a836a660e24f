"""Reads a column's numbers. A cell that says that it is missing gives None."""

import re
from itertools import chain

from city_sim.files.hourly.request import Note
from city_sim.files.hourly.tables.cells import is_missing
from city_sim.files.hourly.tables.table import TextTable
from city_sim.files.values import AMBIGUOUS_NUMBER, decimal_mark, parse_number

_BELOW_A_THOUSAND = re.compile(r"[-+]?\d{1,3}")


def read_numbers(
    table: TextTable, column: str, measures: list[str], notes: list[Note]
) -> list[float | None]:
    """`measures` are the columns that may show which the decimal mark is."""
    texts = table.column(column)
    distinct = [text for text in dict.fromkeys(texts) if not is_missing(text)]
    others = [text for name in measures for text in table.samples[name]]
    mark = decimal_mark(chain(distinct, others)) or _likely_mark(
        table, column, distinct, others, notes
    )
    read = {}
    for text in distinct:
        try:
            read[text] = parse_number(text, mark)
        except ValueError as error:
            raise table.fault(texts.index(text), column, str(error)) from None
    return [*map(read.get, texts)]


def _likely_mark(
    table: TextTable, column: str, texts: list[str], others: list[str], notes: list[Note]
) -> str | None:
    """Where every marked number is like 41.250 or 41,250. None leaves it in doubt."""
    doubtful = [text for text in texts if AMBIGUOUS_NUMBER.fullmatch(text)]
    if not doubtful or (table.delimiter is None and "." in doubtful[0]):
        return "."
    is_lone, text = len(table.header) == 1, doubtful[0]
    if table.delimiter not in (",", None) or (is_lone and table.delimiter != ","):
        return None
    whole = text.replace(",", "").replace(".", "")
    if "." in text and is_lone:
        doubt = f"{float(text):g}. If the point parts thousands, it means {whole}"
    elif "," in text and not any(map(_BELOW_A_THOUSAND.fullmatch, texts + others)):
        doubt = f"{whole}. If the comma is a decimal mark, it means {text.replace(',', '.')}"
    else:
        return "."
    advice = "then save the file without thousands marks and with decimal points"
    notes.append(Note(f'In "{column}", {text} is read as {doubt}: {advice}.', is_warning=True))
    return "."
