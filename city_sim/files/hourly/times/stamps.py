"""Reads one cell's date, time of day and zone. Each function raises ValueError with the reason."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from city_sim.files.hourly.tables.cells import MONTH

TYPICAL_YEAR, TYPICAL_LEAP_YEAR = 2001, 2004  # stand for any year, where a file names none
YEAR_LENGTHS = (8_736, 8_760, 8_784)  # in hours
_YEARS = range(1900, 2200)
_LONGEST_DAY_HOURS = 25
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DATE = re.compile(
    _WEEKDAY + r"(\d{1,4}([/.-])\d{1,2}\2\d{1,4}|(?:19|20|21)\d\d[01]\d[0-3]\d"
    rf"|\d\d?[ -]{MONTH}[ -](?:\d{{4}}|\d\d)|{MONTH} \d\d?(?:,? \d{{4}})?(?![\d:])"
    r"|\d\d?/\d\d?(?= +\d\d?:))(?:[t_:, -]*)",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(?:he ?)?(\d{1,2})(?:[:.h]?([0-5]\d)(?::?([0-5]\d(?:[.,]\d+)?))?)?\s*"
    r"(?:([ap])\.? ?m\b\.?)?[\s,]*\(?([a-z*+−-][^()]*)?\)?",
    re.IGNORECASE,
)
_RANGE = re.compile(r"\s+(?:-|–|to)\s+|^(\d\d?:\d\d)\s*[-–](?=\d\d?:\d\d$)|(?<=[\dZ])/(?=\d{4}-)")
_SECOND_TIME = {"dst", "x", "*", "b"}  # marks on the hour that comes twice
_EXCEL_DAYS, _EXCEL_EPOCH = range(20_000, 80_000), datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)


class TimeOfDay(NamedTuple):
    since_midnight: timedelta
    zone: str = ""
    is_repeat: bool = False
    ends_day: bool = False  # written as hour 24 or 25


MIDNIGHT = TimeOfDay(timedelta())


class Stamp(NamedTuple):
    date: str  # as written, since only the whole column shows whether the day comes first
    clock: TimeOfDay | None
    is_start: bool = False  # known to be, as the first half of a range is


def split_stamp(text: str) -> Stamp:
    """Of a range, its start. The date or the clock may be absent."""
    text = " ".join(text.split())
    found = _RANGE.search(text)
    first = (found[1] or text[: found.start()]) if found else text
    date = _DATE.match(first)
    rest = first[date.end() :] if date else first
    if not first or (rest and not (clock := _clock(rest))):
        raise ValueError(f'"{text}" is not a date or time such as 2030-04-25 18:00')
    return Stamp(date[1] if date else "", clock if rest else None, bool(found))


@lru_cache(maxsize=4_096)
def _clock(text: str) -> TimeOfDay | None:
    if not (found := _CLOCK.fullmatch(text)) or int(found[1]) > _LONGEST_DAY_HOURS:
        return None
    hour, half, zone = int(found[1]), (found[4] or "").lower(), (found[5] or "").strip()
    hour = hour % 12 + 12 * (half == "p") if half else hour
    # Workbooks hold times as fractions of a day, which fall a little short or over.
    minute = int(found[2] or 0) + round(float((found[3] or "0").replace(",", ".")) / 60)
    is_repeat = zone.lower() in _SECOND_TIME
    is_mark = is_repeat or zone.lower() == "a"
    return TimeOfDay(
        timedelta(hours=hour, minutes=minute), "" if is_mark else zone, is_repeat, hour >= 24
    )


def from_count(text: str) -> str | None:
    """A spreadsheet's count of days, or Unix's of seconds or milliseconds, as a timestamp."""
    if not re.fullmatch(r"\d{5}([.,]\d+)?|\d{9,10}(\.0+)?|\d{12,13}", text):
        return None
    count = float(text.replace(",", "."))
    if int(count) in _EXCEL_DAYS:
        time = _EXCEL_EPOCH + timedelta(minutes=round(count * 24 * 60))
        return f"{time:%Y-%m-%d}" if text.isdecimal() else f"{time:%Y-%m-%d %H:%M}"
    if count < 1e8 or re.fullmatch(r"(19[789]|20\d)\d(0\d|1[012])[0-3]\d[0-2]\d(\d\d)?", text):
        return None
    return (
        f"{_UNIX_EPOCH + timedelta(seconds=count / (1_000 if count > 1e11 else 1)):%Y-%m-%d %H:%M}Z"
    )


def read_dates(texts: Iterable[str]) -> dict[str, datetime | None]:
    """Each text's midnight, or None. The day comes first if that makes the days run together."""
    distinct = sorted(set(texts))
    readings = [{text: _date(text, day_first) for text in distinct} for day_first in (False, True)]
    if readings[0] == readings[1]:
        return readings[0]

    def faults_and_span(reading: dict[str, datetime | None]) -> tuple[int, int]:
        days = [day.toordinal() for day in reading.values() if day]
        return len(reading) - len(days), max(days, default=0) - min(days, default=0)

    if faults_and_span(readings[0]) == faults_and_span(readings[1]):
        text = next(text for text in distinct if readings[0][text] != readings[1][text])
        raise ValueError(
            f'"{text}" could have the day or the month first. Write dates as year-month-day'
        )
    return min(readings, key=faults_and_span)


def _date(text: str, day_first: bool) -> datetime | None:
    if not (parts := re.findall(r"\d+", text)):
        return None
    try:
        if re.search("[a-z]", text, re.IGNORECASE) or len(parts) == 1:
            day = parser.parse(text, default=datetime(TYPICAL_YEAR, 1, 1))
        elif len(parts[0]) == 4:
            day = datetime(int(parts[0]), int(parts[1]), int(parts[2]))
        else:
            month, date = (parts[1], parts[0]) if day_first else (parts[0], parts[1])
            year = int(parts[2]) if parts[2:] else TYPICAL_YEAR
            year += 0 if year >= 100 else 2000 if year < 70 else 1900
            day = datetime(year, int(month), int(date))
    except (ValueError, OverflowError):
        return None
    return day if day.year in _YEARS else None


def has_year(date: str) -> bool:
    return len(re.findall(r"\d+|[a-zA-Z]+", date)) != 2
