"""What a column's name says: its words, its unit, and the resource that it stands for."""

import re
from collections.abc import Collection
from dataclasses import dataclass

LOAD_WORDS = {"load", "demand", "consumption"}
METER_WORDS = {"usage", "import", "imports", "delivered", "consumed", "use"}
PERCENT_WORDS = {"%", "pct", "percent"}
WEATHER_RESOURCES = ("solar_pv", "distributed_solar", "onshore_wind", "offshore_wind")
_RESOURCES = {*WEATHER_RESOURCES, "natural_gas", "nuclear", "clean_firm", "battery"}
_SHARE_WORDS = {"availability", "available", "cf", "share", "capacity", "factor", *PERCENT_WORDS}
_SHORT_NAMES = {
    "solar": "solar_pv",
    "pv": "solar_pv",
    "rooftop_solar": "distributed_solar",
    "wind": "onshore_wind",
    "onshore": "onshore_wind",
    "offshore": "offshore_wind",
}
_KW_BY_PREFIX = {"": 1e-3, "k": 1.0, "M": 1e3, "G": 1e6}
_SPELT_OUT = re.compile(r"(?:(k)ilo|(m)ega|(g)iga)?watts?(?:[ _-]?(h)ours?)?")
_SYMBOL = re.compile(r"(?<![^\W_])([kmg]?)w(h?)(?![^\W_]|\s*/\s*m)")
MOST_LISTED = 24  # names in one message


@dataclass(frozen=True)
class LoadUnit:
    prefix: str
    is_energy: bool

    @property
    def kw(self) -> float:
        return _KW_BY_PREFIX[self.prefix]

    @property
    def power(self) -> str:
        return f"{self.prefix}W"

    @property
    def energy(self) -> str:
        return f"{self.prefix}Wh"

    def __str__(self) -> str:
        return self.energy if self.is_energy else self.power


UNIT_NAMES = tuple(f"{prefix}W{hours}" for hours in ("", "h") for prefix in _KW_BY_PREFIX)


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|%", name.casefold())


def split_words(name: str) -> set[str]:
    """The words, with those that are run together, as in HourEnding, also taken apart."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return {*words(name), *words(apart)}


def unit_in(name: str) -> LoadUnit | None:
    """The one unit of power or energy that the text names."""
    text = _SPELT_OUT.sub(
        lambda found: f"{found[1] or found[2] or found[3] or ''}w{found[4] or ''}", name.casefold()
    )
    named = {
        LoadUnit(prefix if prefix == "k" else prefix.upper(), bool(hours))
        for prefix, hours in _SYMBOL.findall(text)
    }
    # A lone W may be a direction, as in "Zone W (MW)".
    named = {each for each in named if each.prefix} or named
    return named.pop() if len(named) == 1 else None


def resource_of(column: str, own: Collection[str]) -> str | None:
    """The standard resource, or the caller's own, whose shares the column holds."""
    if (whole := "_".join(words(column))) in own:
        return whole
    bare = "_".join(word for word in words(column) if word not in _SHARE_WORDS)
    if bare in own or bare in _RESOURCES:
        return bare
    return _SHORT_NAMES.get(bare)
