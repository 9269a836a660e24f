"""Calendar arithmetic. Kernels hold a date as its ordinal, so a day is a plain integer."""

from calendar import isleap
from datetime import date, timedelta

MONTHS_PER_YEAR = 12
DAYS_PER_YEAR = 365.2425
DAYS_PER_MONTH = DAYS_PER_YEAR / MONTHS_PER_YEAR
DAYS_PER_WEEK = 7
HOURS_PER_DAY = 24
UNIX_EPOCH = date(1970, 1, 1).toordinal()
_MONTH_DAYS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def days_in_month(day: date) -> int:
    return _MONTH_DAYS[day.month - 1] + (day.month == 2 and isleap(day.year))


def days_of(year: int) -> list[date]:
    return [date(year, 1, 1) + timedelta(day) for day in range(365 + isleap(year))]


def day_of_year(day: date) -> int:
    """1 January is 0."""
    return (day - date(day.year, 1, 1)).days


def add_months(day: date, months: int) -> date:
    """The same day of the month, `months` later, or the last day of a shorter month."""
    year, month = divmod(day.year * MONTHS_PER_YEAR + day.month - 1 + months, MONTHS_PER_YEAR)
    first = date(year, month + 1, 1)
    return first.replace(day=min(day.day, days_in_month(first)))


def months_between(first: date, last: date) -> int:
    """How many months the month of `last` comes after that of `first`."""
    return (last.year - first.year) * MONTHS_PER_YEAR + last.month - first.month
