"""Chooses which of a file's hours to use: a year of them, or its whole days."""

from calendar import isleap
from datetime import datetime, timedelta

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.hourly.request import Note, Request
from city_sim.files.hourly.undated import YEAR_LENGTHS
from city_sim.files.hourly.zones import HOUR

FEWEST_LOAD_DAYS = 357
_WEEK_HOURS = 168
_MOST_BORROWED_HOURS = 14  # as far as a time zone moves a year


def hours_to_use(
    origin: str, start: datetime | None, count: int, request: Request, notes: list[Note]
) -> range:
    """Counted from the file's first hour. It may reach a few hours beyond either end."""
    year, option = request.choices.year, request.option("year")
    if start is None:
        if year is not None:
            raise InputError(f"{origin} names no year, so {option} cannot choose one.")
        if count in YEAR_LENGTHS:
            return range(count)
    first = start or datetime(2001, 1, 1)
    years = {
        each: _year(first, each) for each in range(first.year, (first + count * HOUR).year + 1)
    }
    whole = [each for each, hours in years.items() if _is_within(hours, count)]
    if year is not None:
        if year not in whole:
            held = (
                f"It holds all of {', '.join(map(str, whole))}."
                if whole
                else "It holds no whole calendar year."
            )
            raise InputError(f"{origin} does not hold all of {year}, which {option} names. {held}")
        notes.append(Note(f"The year {year} is used."))
        return years[year]
    if request.use == "load":
        if count < FEWEST_LOAD_DAYS * 24:
            raise InputError(
                f"{origin} holds {counted(count // 24, 'day')}. A town's load needs a year, of "
                f"{FEWEST_LOAD_DAYS} days or more: join the downloads of one year, or name a "
                "folder that holds them."
            )
        return _whole_days(first, count)
    if count in YEAR_LENGTHS:
        return range(count)
    if others := whole[1:]:
        choice = f"{option} may choose {', '.join(map(str, others))}"
        notes.append(Note(f"The year {whole[0]} is used, the first that is whole. {choice}.", True))
    elif whole:
        notes.append(Note(f"The year {whole[0]} is used, the only one that is whole."))
    if whole:
        return years[whole[0]]
    days = _whole_days(first, count)
    if len(days) >= YEAR_LENGTHS[0]:
        if len(days) not in YEAR_LENGTHS:
            notes.append(Note("No calendar year is whole, so the first 365 days are used.", True))
        return days if len(days) in YEAR_LENGTHS else days[: YEAR_LENGTHS[1]]
    if request.use == "weather":
        raise InputError(
            f"{origin} has {count:,} hours. Weather needs a year: 8,736, 8,760 or 8,784."
        )
    if count < _WEEK_HOURS:
        raise InputError(f"{origin} has {counted(count, 'hour')}. A dispatch needs a week or more.")
    text = f"It holds {count:,} hours, less than a year, so the totals are for those hours alone."
    notes.append(Note(text, is_warning=True))
    return range(count)


def _year(start: datetime, year: int) -> range:
    first = (datetime(year, 1, 1) - start) // HOUR
    return range(first, first + (365 + isleap(year)) * 24)


def _is_within(hours: range, count: int) -> bool:
    return max(0, -hours.start) + max(0, hours.stop - count) <= _MOST_BORROWED_HOURS


def _whole_days(start: datetime, count: int) -> range:
    """From the midnight nearest to each end."""
    first, last = ((start.hour + hours + 12) // 24 * 24 - start.hour for hours in (0, count))
    return range(first, last)


def positions(wanted: range, count: int, start: datetime | None, notes: list[Note]) -> list[int]:
    """The file's hour for each one wanted. It lacks a few where a time zone has moved its ends."""
    beyond = [hour for hour in wanted if not 0 <= hour < count]
    is_years = count == len(wanted) and any(abs(count / 8_766 - n) < 0.004 for n in range(1, 51))
    if is_years:
        how, found = "the file's other end", [hour % count for hour in wanted]
    else:
        how = "the day beside them"
        found = [hour + 24 * ((hour < 0) - (hour >= count)) for hour in wanted]
    if beyond:
        when = f" from {start + timedelta(hours=beyond[0]):%Y-%m-%d %H:%M}" if start else ""
        notes.append(
            Note(f"To make whole days, {counted(len(beyond), 'hour')}{when} are taken from {how}.")
        )
    return found
