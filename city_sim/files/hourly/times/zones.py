"""Time zones, by the names that people and files give them."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from city_sim.core.errors import did_you_mean
from city_sim.files.hourly.headers import split_words

HOUR = timedelta(hours=1)
FURTHEST_OFFSET = 14 * HOUR

# A zone; its names for standard time and summer time; then those for whichever prevails.
_NAMES = {
    "America/New_York": ("est", "edt", "ept", "et", "eastern"),
    "America/Chicago": ("cst", "cdt", "cpt", "ct", "central"),
    "America/Denver": ("mst", "mdt", "mpt", "mt", "mountain"),
    "America/Los_Angeles": ("pst", "pdt", "ppt", "pt", "pacific"),
    "America/Anchorage": ("akst", "akdt", "alaska"),
    "America/Halifax": ("ast", "adt", "atlantic"),
    "America/Phoenix": ("", "", "arizona"),
    "Pacific/Honolulu": ("hst", "", "hawaii"),
    "Europe/London": ("", "bst"),
    "Europe/Lisbon": ("wet", "west"),
    "Europe/Brussels": ("cet", "cest"),
    "Europe/Helsinki": ("eet", "eest"),
    "Australia/Sydney": ("aest", "aedt"),
    "Pacific/Auckland": ("nzst", "nzdt"),
}
_OFFSET = re.compile(r"(?:(?:etc/)?utc|gmt|z)|(?:utc|gmt)? ?([-+−])(\d{1,2})(?::?([0-5]\d))?")
# In a header these are more often something else: a state, a region, "estimated".
_UNSAFE_IN_HEADERS = {"west", "mt", "ct", "pt", "et"}


@dataclass(frozen=True)
class Zone:
    name: str
    rules: tzinfo
    is_summer: bool | None = None  # where the name is that of one half of the year

    def standard_offset(self, near: datetime) -> timedelta:
        """The lesser of winter's and summer's, since Ireland calls its summer time standard."""
        return min(self.offset(datetime(near.year, month, 15)) for month in (1, 7))

    def offset(self, wall: datetime, fold: int = 0) -> timedelta:
        return self.rules.utcoffset(wall.replace(fold=fold)) or timedelta()

    def change_at(self, wall: datetime) -> int:
        """1 if the clocks skip this time, −1 if they show it twice, or else 0."""
        before, after = self.offset(wall), self.offset(wall, fold=1)
        return (after > before) - (after < before)

    @property
    def is_fixed(self) -> bool:
        return isinstance(self.rules, timezone)

    @property
    def is_utc(self) -> bool:
        return self.name == "UTC"


UTC = Zone("UTC", timezone(timedelta()))


def offset_text(offset: timedelta) -> str:
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    sign = "-" if offset < timedelta() else "+"
    return f"UTC{sign}{hours}{f':{minutes:02}' if minutes else ''}" if offset else "UTC"


@cache
def _by_folded_name() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() - {"localtime", "Factory"}}


@cache
def zone_named(text: str) -> Zone | None:
    """From America/Chicago, CST, Central Time, UTC-6 or -06:00."""
    name = text.strip().casefold()
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        offset = offset if found[1] == "+" else -offset
        return (
            Zone(offset_text(offset), timezone(offset)) if abs(offset) <= FURTHEST_OFFSET else None
        )
    found = re.fullmatch(r"(\w+?)(?:/\w+t| (standard|daylight|prevailing))?(?: time)?", name)
    for key, names in _NAMES.items():
        if found and found[1] in names:
            half = {"standard": False, "daylight": True}.get(found[2])
            if found[1] == name and name in names[:2]:
                half = name == names[1]
            return Zone(key, ZoneInfo(key), half)
    listed = _by_folded_name().get(name.replace(" ", "_"))
    return Zone(listed, ZoneInfo(listed)) if listed else None


def checked_zone(text: str) -> Zone:
    """Raises ValueError, with a hint, for a name that is no zone's."""
    if zone := zone_named(text):
        return zone
    names = sorted(_by_folded_name().values())
    city = [name for name in names if name.casefold().endswith(f"/{text.casefold()}")]
    reason = f'"{text}" is not a time zone such as America/Chicago or UTC-6'
    hint = did_you_mean(city[0] if city else text, names)
    raise ValueError(f"{reason}.{hint.removesuffix('?')}" if hint else reason)


def zone_in_header(header: str) -> Zone | None:
    """From "datetime_beginning_ept", "Time (CET/CEST)" or "Time (UTC+01:00)"."""
    name = header.casefold()
    tried = [
        *re.findall(r"[(\[](.+?)[)\]]", name),
        *re.findall(r"(?:utc|gmt) ?[-+]\d\d?(?::\d\d)?", name),
        *(
            word
            for word in sorted(split_words(header))
            if word in ("utc", "gmt")
            or (word not in _UNSAFE_IN_HEADERS and any(word in each for each in _NAMES.values()))
        ),
    ]
    zone = next(filter(None, map(zone_named, tried)), None)
    # Above a column, "CET" stands for the whole year's clock, as ENTSO-E uses it. "EST" may not.
    is_european = zone and zone.name.startswith("Europe/") and zone.is_summer is False
    return replace(zone, is_summer=None) if zone and is_european else zone


def usual_zones() -> list[Zone]:
    """One for each common rule of changing the clocks."""
    keys = ("America/New_York", "Europe/Brussels", "Europe/London", "Europe/Helsinki")
    return [Zone(key, ZoneInfo(key)) for key in (*keys, "Australia/Sydney")]
