"""Reads a time whose parts stand in several columns: date, month, day, hour, minute, interval."""

import re
from calendar import month_abbr
from datetime import timedelta

from city_sim.files.hourly.tables.table import TextTable
from city_sim.files.hourly.times.columns import TimeColumns, marks_ends
from city_sim.files.hourly.times.stamps import (
    MIDNIGHT,
    YEAR_LENGTHS,
    Stamp,
    from_count,
    split_stamp,
)
from city_sim.files.hourly.times.zones import HOUR
from city_sim.files.values import parse_number

_MONTHS = {name.casefold(): str(at) for at, name in enumerate(month_abbr)}
_WITH_MINUTES = re.compile(r"\d\d?[.,](15|30|45)")


def stamps_in(table: TextTable, column: str, texts: list[str] | None = None) -> list[Stamp]:
    """`texts` stand in for the column's cells."""
    texts, read = texts or table.column(column), dict[str, Stamp]()
    for text in dict.fromkeys(texts):
        try:
            read[text] = split_stamp(from_count(text) or text)
        except ValueError as error:
            reason = str(error) if text else "a time is missing"
            raise table.fault(texts.index(text), column, reason) from None
    return [read[text] for text in texts]


def stamps_from_parts(table: TextTable, found: TimeColumns) -> tuple[str, list[Stamp]] | None:
    """The column that tells the hour, and each row's stamp. None if the rows have no dates."""
    hours = [*found.clocks, *(name for name in found.counts if _counts_within_a_day(table, name))]
    has_days = {"month", "day"} <= found.parts.keys() and _mostly_up_to(
        table, found.parts["day"], 31
    )
    if not (found.dates or (has_days and (hours or "interval" in found.parts))):
        return None
    column, dates = _dates(table, found)
    if not found.dates and len(dates) in YEAR_LENGTHS and len(set(dates)) < 364:
        return None  # its "day" is some other, such as the week's
    stamps = [Stamp("", MIDNIGHT)] * len(dates)
    if hours:
        column = min(hours, key=lambda name: (bool(marks_ends(name)), name in found.counts))
        texts = table.column(column)
        stamps = stamps_in(table, column, _as_clocks(texts) if column in found.counts else texts)
    for row, stamp in enumerate(stamps):
        if stamp.clock is None:
            raise table.fault(row, column, f'"{stamp.date}" is not an hour of the day')
    if column not in found.clocks and 3 * len(set(zip(dates, stamps, strict=True))) < 2 * len(
        dates
    ):
        stamps = _with_parts_of_hours(table, stamps, found, has_hours=bool(hours))
    return column, [stamp._replace(date=date) for stamp, date in zip(stamps, dates, strict=True)]


def _mostly_up_to(table: TextTable, column: str, most: int) -> bool:
    sample = [*map(_number, table.samples[column])]
    return 2 * sum(each is not None and each > most for each in sample) < len(sample)


def _counts_within_a_day(table: TextTable, column: str) -> bool:
    """As 7 or 0700 do, and the year's running hour does not."""
    sample = table.samples[column]
    is_military = all(re.fullmatch(r"0|[012]?\d?(00|15|30|45)", cell) for cell in sample)
    return is_military or _mostly_up_to(table, column, 25)


def _number(text: str) -> float | None:
    try:
        return parse_number(text)
    except ValueError:
        return None


def _as_clocks(texts: list[str]) -> list[str]:
    """From 7, 7.0, 7.5, 7.30 or 730."""
    numbers = {text: _number(text) for text in set(texts)}
    is_military = sum(bool(number and number >= 100) for number in numbers.values()) > 12
    has_minutes = any(map(_WITH_MINUTES.fullmatch, numbers))
    clocks = {}
    for text, number in numbers.items():
        if number is not None and 0 <= number <= 2_600:
            hour, part = divmod(number / 100 if is_military else number, 1)
            clocks[text] = f"{hour:.0f}:{part * (100 if is_military or has_minutes else 60):02.0f}"
    return [clocks.get(text, text) for text in texts]


def _dates(table: TextTable, found: TimeColumns) -> tuple[str, list[str]]:
    if found.dates:
        column = min(found.dates, key=lambda name: bool(marks_ends(name)))
        return column, [stamp.date for stamp in stamps_in(table, column)]
    parts = [found.parts[part] for part in ("year", "month", "day") if part in found.parts]
    if len(parts) == 3 and _mostly_up_to(table, parts[0], 1_899):  # as a simulation's first year
        parts = parts[1:]
    rows = zip(*(_counts(table, column) for column in parts), strict=True)
    return parts[-1], ["/".join(map(str, row)) for row in rows]


def _with_parts_of_hours(
    table: TextTable, stamps: list[Stamp], found: TimeColumns, has_hours: bool
) -> list[Stamp]:
    """With the minute, or the numbered interval of the hour or day."""
    if "minute" in found.parts:
        minutes = _counts(table, found.parts["minute"])
        # Minutes up to 60 are the ends of steps.
        extra = [
            timedelta(minutes=each - min(minutes[:60]) * (60 in minutes[:60])) for each in minutes
        ]
    elif "interval" in found.parts:
        counts = _counts(table, found.parts["interval"])
        least, most = min(counts), max(counts)
        if least == most:  # a length, not a number
            return stamps
        step = HOUR / (most - least + 1 if has_hours else max(1, round(most / 24)))
        extra = [(count - least) * step for count in counts]
    else:
        return stamps
    clocks = [stamp.clock or MIDNIGHT for stamp in stamps]
    # Hours are numbered from 0 or from 1.
    back = HOUR * all(clock.since_midnight for clock in clocks)
    is_start = bool(back) or not any(clock.ends_day for clock in clocks)  # unlike 00:15 to 24:00
    return [
        Stamp("", clock._replace(since_midnight=clock.since_midnight + more - back), is_start)
        for clock, more in zip(clocks, extra, strict=True)
    ]


def _counts(table: TextTable, column: str) -> list[int]:
    texts, read = table.column(column), {}
    for text in dict.fromkeys(texts):
        number = _number(_MONTHS.get(text[:3].casefold(), text))
        if number is None or not (number.is_integer() and 0 <= number < 10_000):
            raise table.fault(texts.index(text), column, f'"{text}" is not a whole number')
        read[text] = int(number)
    return [read[text] for text in texts]
