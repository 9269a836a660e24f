"""What a study's own CSV files need beyond being read: their labels and totals set aside."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from city_sim.files.sheets import Sheet
from city_sim.files.text import folded

_TOTAL = re.compile(r"\b((sub)?totals?|totale?|totaal|sum|summe|somme|suma|gesamt)\b")
_AVERAGE = re.compile(r"\b(average|avg|mean|mittelwert|moyenne|media|promedio)\b")
_DOLLAR_SIGN = re.compile(r"\$\s*(?=\d)|(?<=\d)\s*\$$")
_SHOWN_ROUNDED = 0.005  # a spreadsheet saves a total as it shows it
_ROWS_PAST_COINCIDENCE = 3  # 100, 200, 300 is a fair list of settings


def only_columns(sheet: Sheet, headings: Collection[str]) -> Sheet:
    """For reading numbers: a name or a date such as 1.1 is no evidence of the decimal mark."""
    wanted = set(map(folded, headings))
    kept = [at for at, heading in enumerate(sheet.header) if folded(heading) in wanted]
    rows = [[row[at] for at in kept] for row in sheet.rows]
    return replace(sheet, header=[sheet.header[at] for at in kept], rows=rows)


def without_dollar_signs(sheet: Sheet) -> Sheet:
    """In the columns whose headings say that they hold dollars."""
    in_dollars = ["usd" in folded(heading) for heading in sheet.header]
    rows = [
        [
            _DOLLAR_SIGN.sub("", cell) if is_money else cell
            for cell, is_money in zip(row, in_dollars, strict=True)
        ]
        for row in sheet.rows
    ]
    return replace(sheet, rows=rows)


def without_rows(sheet: Sheet, positions: Collection[int]) -> Sheet:
    kept = [at for at in range(len(sheet.rows)) if at not in positions]
    return replace(
        sheet, rows=[sheet.rows[at] for at in kept], lines=[sheet.lines[at] for at in kept]
    )


def names_a_summary(label: str) -> bool:
    return bool(_TOTAL.search(folded(label)) or _AVERAGE.search(folded(label)))


def summary_rows(
    labels: Sequence[str], columns: Sequence[Sequence[Any]]
) -> tuple[dict[int, str], dict[int, str]]:
    """The rows that surely sum up the others, and those that may, each with the reason.

    It is sure only where the label and the figures agree: "Average" is also a fair name.
    """
    figures = np.array(
        [[cell if type(cell) in (int, float) else np.nan for cell in each] for each in columns],
        float,
    ).T
    names = [folded(label) for label in labels]
    last = len(names) - 1
    labelled = [at for at, name in enumerate(names) if names_a_summary(name)]
    sure, doubtful = {}, {}
    for at in labelled:
        above = figures[[row for row in range(at) if row not in sure]]
        others = [above, figures[1:]] if at == 0 else [above]
        is_total = bool(_TOTAL.search(names[at]))
        if is_total and any(_sums_up(figures[at], rows, np.nansum) for rows in others):
            sure[at] = "the sum of the other rows"
        elif not is_total and at >= last - 1 and _sums_up(figures[at], above, np.nanmean):
            doubtful[at] = "it is the mean of the rows above"
        elif _TOTAL.fullmatch(names[at].removeprefix("grand ").rstrip(":")):
            doubtful[at] = "it is named like a total"
    unnamed = last >= _ROWS_PAST_COINCIDENCE or (any(names) and not names[last])
    if last not in labelled and unnamed and _sums_up(figures[last], figures[:last], np.nansum):
        doubtful[last] = "it is the sum of the rows above"
    return sure, doubtful


def _sums_up(row: Any, others: Any, combine: Any) -> bool:
    given = np.isfinite(row)
    if len(others) < 2 or not row[given].any() or not np.isfinite(others[:, given]).any(0).all():
        return False
    return bool(np.allclose(row[given], combine(others[:, given], axis=0), _SHOWN_ROUNDED, 0))
