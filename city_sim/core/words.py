"""Small helpers for writing sentences."""

import re
import textwrap
from collections.abc import Sequence
from datetime import date

MINUS = "−"
FIFTH_NAMES = ("poorest", "second", "middle", "fourth", "richest")
# Each technology, as in "households with ...".
TECHNOLOGY_WORDS = {
    "rooftop_solar": "rooftop solar",
    "home_battery": "a home battery",
    "heat_pump": "a heat pump",
    "electric_car": "an electric car",
    "insulation": "added insulation",
}


def plural(noun: str) -> str:
    return re.sub(r"(?<![aeiou])y$", "ie", noun) + ("" if noun.endswith("s") else "s")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def in_words(name: str) -> str:
    """A key or a kind, such as `wind_farm`, as a sentence has it."""
    return name.replace("_", " ")


def dollars(cents: float) -> str:
    """An amount in cents, to the nearest dollar."""
    return f"{MINUS if cents <= -50 else ''}${abs(cents) / 100:,.0f}"


def money(usd: float) -> str:
    """Rounded for reading: $1.25m, $340k, $12."""
    sign, usd = MINUS if usd < -0.5 else "", float(f"{abs(usd):.3g}")
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if usd >= size:
            return f"{sign}${usd / size:,g}{suffix}"
    return f"{sign}${usd:.0f}"


def percent(share: float, decimals: int = 1, signed: bool = False) -> str:
    """With more decimals where rounding would turn some into none, or nearly all into all."""
    share = round(share, 9)  # what is left of a sum's rounding errors is no shortfall
    while (
        decimals < 4 and abs(share) not in (0, 1) and round(abs(share) * 100, decimals) in (0, 100)
    ):
        decimals += 1
    return f"{share:{'+' if signed else ''}z,.{decimals}%}".replace("-", MINUS)


def listed(items: Sequence[str], most: int = 6) -> str:
    """A, B and C. A longer list than `most` ends by counting the rest."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def month_span(first: date, last: date) -> str:
    """The period that a figure covers: March 2028, March to May 2028, May 2028 to May 2029."""
    if first.year != last.year:
        return f"{first:%B %Y} to {last:%B %Y}"
    return f"{first:%B %Y}" if first.month == last.month else f"{first:%B} to {last:%B %Y}"


def without_repeats(sentences: Sequence[str], most_alike: int = 3) -> list[str]:
    """Where many differ only in their numbers, the first stands for the rest."""
    alike: dict[str, list[str]] = {}
    for sentence in sentences:
        alike.setdefault(re.sub(r"\d[\d,.]*", "0", sentence), []).append(sentence)
    said = []
    for group in alike.values():
        if len(group) > most_alike:
            said.append(f"{group[0]} There are {len(group) - 1:,} more like this.")
        else:
            said += dict.fromkeys(group)
    return said


def wrapped(text: str, width: int, first_indent: str = "", indent: str = "") -> str:
    """Broken only at spaces, so that a number keeps its sign and a date stays whole."""
    return textwrap.fill(
        text,
        width,
        initial_indent=first_indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def printable(text: str, instead: str = "?") -> str:
    """Without control characters, by which a user's file could steer the terminal."""
    return "".join(
        each if each.isprintable() or each == "\N{NO-BREAK SPACE}" else instead for each in text
    )
