"""Reads a portfolio as it is typed, after --gw or at the keyboard."""

import re
from collections.abc import Callable

from city_sim.cli.plan import wording
from city_sim.core.errors import InputError
from city_sim.files.values import parse_number
from city_sim.planning.units import PER_GW


def parse_portfolio(texts: list[str], named: Callable[[str], str]) -> dict[str, float]:
    """From `NAME=GW` pairs, with commas, semicolons or spaces between them.

    A size may end in GW, MW or kW.
    """
    text, gw = re.sub(r"\s*=\s*", "=", ",".join(texts)), dict[str, float]()
    text = re.sub(r"(?i)(\d(?:\s*[gmk]w)?)\s+(?=\S+=)", r"\1,", text)
    for pair in filter(None, map(str.strip, re.split(r"[,;]", text))):
        typed, equals, size = pair.partition("=")
        if not equals or size.endswith("%"):
            raise InputError(f"{pair!r} is not NAME=GW. An example: solar_pv=12.5,battery=4")
        if (name := named(typed)) in gw:
            raise InputError(f"{name} is given twice.")
        try:
            gw[name] = _in_gw(size)
        except ValueError as error:
            raise InputError(f"{name}: {wording.printable(str(error))}.") from None
    return gw


def _in_gw(size: str) -> float:
    for unit, per_gw in PER_GW.items():
        if size.casefold().endswith(unit.casefold()):
            return parse_number(size[: -len(unit)].strip(), ".") / per_gw
    return parse_number(size, ".")
