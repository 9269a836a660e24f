"""Finds the columns that tell the time, and what part of it each tells."""

import re
from dataclasses import dataclass, field

from city_sim.files.hourly.headers import LOAD_WORDS, split_words, unit_in, words
from city_sim.files.hourly.tables.table import UNNAMED, TextTable
from city_sim.files.hourly.times.stamps import from_count, split_stamp
from city_sim.files.hourly.times.zones import HOUR, zone_in_header

_END_WORDS = {"end", "ending", "ended", "he", "to", "until", "stop"}
_START_WORDS = {"start", "starting", "begin", "beginning", "from", "hb"}
_DATE_WORDS = {"date", "datetime", "timestamp", "time", "utc", "epoch", "unix", "day", "start"}
_RECORD_WORDS = {"create", "created", "update", "updated", "modified", "issued", "published"}
_COUNT_WORDS = {"time", "timestamp", "hour", "hours", "hr", "he", "index", "hourending", "stunde"}
_MOST_ROWS_A_DAY = 1_500
_PARTS = {
    **dict.fromkeys(("year", "yr", "yyyy"), "year"),
    **dict.fromkeys(("month", "mo", "mon"), "month"),
    **dict.fromkeys(("day", "dy", "day_of_month"), "day"),
    **dict.fromkeys(("minute", "min"), "minute"),
    **dict.fromkeys(("time_zone", "timezone", "tz", "utc_offset"), "zone"),
    **dict.fromkeys(("dstflag", "dst_flag", "repeated_hour_flag"), "repeat"),
    **dict.fromkeys(("interval", "period", "settlement_period", "delivery_interval"), "interval"),
    **dict.fromkeys(("duration", "weekday", "day_of_week", "day_type", "week"), "other"),
}


@dataclass
class TimeColumns:
    stamps: list[str] = field(default_factory=list)  # a date with a time of day
    dates: list[str] = field(default_factory=list)
    clocks: list[str] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)  # of the day's hours, or the year's
    parts: dict[str, str] = field(default_factory=dict)  # by the part that each gives
    others: list[str] = field(default_factory=list)

    @property
    def telling(self) -> list[str]:
        """Those that between them tell one time from another."""
        # Areas in different zones share their times in UTC, and in no other column.
        in_utc = [name for name in self.stamps if (zone := zone_in_header(name)) and zone.is_utc]
        return in_utc[:1] or self._all_telling

    @property
    def _all_telling(self) -> list[str]:
        return [*self.stamps, *self.dates, *self.clocks, *self.counts, *self.parts.values()]

    @property
    def all(self) -> list[str]:
        return [*self._all_telling, *self.others]


def marks_ends(column: str) -> bool | None:
    """Whether the name says that its times are the ends of steps. None if it does not say."""
    named = split_words(column)
    if named & _START_WORDS:
        return False
    return True if named & _END_WORDS or "hourending" in named else None


def find_time_columns(table: TextTable) -> TimeColumns:
    """Dates and clocks are known by their look, since a header may be foreign or empty."""
    found = TimeColumns()
    for name in table.header:
        sample, named = table.samples[name], split_words(name)
        key = "_".join(words(name))
        part = "zone" if key.endswith(("_timezone", "_time_zone")) else _PARTS.get(key)
        if not sample:
            continue
        if _mostly(sample, r"[-+]?[\d.,]+([eE][-+]?\d+)?") and not _are_dates(sample, named, name):
            if part and part != "other":
                found.parts[part] = name
            elif part or _numbers_the_rows(table, name):
                found.others.append(name)
            elif named & _COUNT_WORDS and not (named & LOAD_WORDS or unit_in(name)):
                found.counts.append(name)
        elif part in ("zone", "repeat"):
            found.parts[part] = name
        elif part == "other" or named & _RECORD_WORDS:
            found.others.append(name)
        elif kind := _kind_by_look(sample, bool(named & _COUNT_WORDS)):
            is_constant = len(set(sample)) == 1 and len(table.rows) > _MOST_ROWS_A_DAY
            getattr(found, "others" if is_constant else kind).append(name)
        elif part == "month":
            found.parts[part] = name
    return found


def _mostly(sample: list[str], form: str) -> bool:
    return 2 * sum(bool(re.fullmatch(form, cell)) for cell in sample) > len(sample)


def _are_dates(sample: list[str], named: set[str], name: str) -> bool:
    """For cells of digits and marks alone: 25.04.2030, 20300425, or a count of days or seconds."""
    if _mostly(sample, r"\d\d?\.\d\d?\.(\d\d|\d{4})|\d{4}\.\d\d?\.\d\d?"):
        return True
    compact = r"(19|20|21)\d\d[01]\d[0-3]\d(\d\d){0,2}"
    is_named = bool(named & _DATE_WORDS) and not (named & LOAD_WORDS or unit_in(name))
    return is_named and all(from_count(cell) or re.fullmatch(compact, cell) for cell in sample)


def _numbers_the_rows(table: TextTable, name: str) -> bool:
    if not (
        name.startswith(UNNAMED) or name.casefold() in ("id", "no", "no.", "row", "unnamed: 0")
    ):
        return False
    top = table.with_rows(table.rows[:48]).column(name)
    return any(top == [str(at + first) for at in range(len(top))] for first in (0, 1))


def _kind_by_look(sample: list[str], is_named: bool) -> str | None:
    stamps = []
    for cell in sample:
        try:
            stamps.append(split_stamp(from_count(cell) or cell))
        except ValueError:
            continue
    if 2 * len(stamps) <= len(sample):
        return None
    if 2 * sum(bool(stamp.date) for stamp in stamps) > len(stamps):
        clocks = {stamp.clock and stamp.clock.since_midnight for stamp in stamps}
        return "stamps" if len(clocks) > 1 else "dates"
    # A clock that is not so named must go round, as the time of sunrise does not.
    hours = {stamp.clock.since_midnight // HOUR for stamp in stamps if stamp.clock}
    goes_round = len(hours) > 12 and _mostly(sample, r"\d\d?(:\d\d.*| ?[apAP]\.?[mM]\.?)")
    return "clocks" if is_named or goes_round else None
