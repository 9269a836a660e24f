"""Reads numbers and dates that were typed as text. Each raises ValueError with the reason."""

import math
import re
from collections.abc import Iterable
from datetime import datetime

_SPACES = re.compile(r"(?<=\d)[\s_'’](?=\d{3}(?!\d))")  # noqa: RUF001 - Swiss thousands
AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?([1-9]\d{{0,2}}(\{other}\d{{3}})+|\d*)(\{mark}\d*)?([eE][-+]?\d+)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4})(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d{1,2})(?:[/.-](\d{1,2}))?(?!\d)")
_CLOCK = re.compile(r"[T, ]+(\d{1,2})(:\d\d\S*?)\s*([AP]M)?\s*(Z|UTC|[-+]\d\d:?\d\d)?", re.I)


class AmbiguousError(ValueError):
    """The text could be read two ways."""


def _bare(text: str) -> str:
    return _SPACES.sub("", text.strip().replace("−", "-")).removesuffix("%").strip()


def _marks(text: str) -> list[str]:
    """The decimal marks under which `text` is a number."""
    has_digit = re.match(r"[-+]?[.,]?\d", text)
    return [mark for mark, form in _WITH_MARK.items() if has_digit and form.fullmatch(text)]


def looks_like_a_number(text: str) -> bool:
    return bool(_marks(_bare(text)))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark shown by the first number that can be read only one way."""
    readings = (_marks(_bare(text)) for text in texts if "." in text or "," in text)
    return next((marks[0] for marks in readings if len(marks) == 1), None)


def parse_number(text: str, mark: str | None = None) -> float:
    """`mark` is the decimal mark, if it is known. A percentage is read as a fraction."""
    bare = _bare(text)
    marks = _marks(bare)
    if not marks:
        raise ValueError(f'"{text}" is not a number' if bare else "a number is missing")
    if mark is None and AMBIGUOUS_NUMBER.fullmatch(bare):
        whole, part = re.split("[.,]", bare)
        raise AmbiguousError(
            f'"{text}" could mean {whole}{part} or a number near {whole}. '
            f"Write {whole}{part} for the first, or add a 0 for the second: {whole}.{part}0"
        )
    if mark is not None and mark not in marks:
        raise ValueError(f'"{text}" does not use the decimal mark "{mark}" of the other numbers')
    mark = mark or marks[0]
    number = float(bare.replace("," if mark == "." else ".", "").replace(",", "."))
    if not math.isfinite(number):
        raise ValueError(f'"{text}" is too large')
    return number / 100 if text.strip().endswith("%") else number


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """The order shown by the first date, such as 25/04/2030, that can be read only one way."""
    for text in texts:
        if found := _DAY_AND_MONTH.match(text.strip()):
            first, second = int(found[1]), int(found[3])
            if found[2] == "." or max(first, second) > 12:
                return found[2] == "." or first > 12
    return None


def parse_time(text: str, day_first: bool | None = None) -> datetime:
    """A date, with or without a time of day and a UTC offset. A month stands for its first day."""
    text = text.strip()
    if found := _YEAR_FIRST.match(text):
        year, month, day = int(found[1]), int(found[2]), int(found[3] or 1)
    elif found := _DAY_AND_MONTH.match(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        day_first = day_comes_first([text]) if day_first is None else day_first
        if day_first is None and day != month:
            raise AmbiguousError(
                f'"{text}" could have the day or the month first. Write {year}-{month:02}-{day:02} '
                f"or {year}-{day:02}-{month:02}"
            )
        day, month = (day, month) if day_first else (month, day)
    try:
        if not found:
            raise ValueError
        return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}{_clock(text[found.end() :])}")
    except ValueError:
        raise ValueError(f'"{text}" is not a date such as 2030-04-25') from None


def _clock(text: str) -> str:
    if not text:
        return ""
    found = _CLOCK.fullmatch(text)
    if not found:
        raise ValueError
    hour, half, zone = int(found[1]), (found[3] or "").upper(), (found[4] or "").upper()
    hour = hour % 12 + 12 * (half == "PM") if half else hour
    return f"T{hour:02}{found[2]}{zone.replace('UTC', 'Z')}"
