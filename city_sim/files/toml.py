"""Reads TOML."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.text import read_text

# What TOML's own message leaves a person guessing at, by the look of the line at fault.
_HINTS = {
    r"=\s*\d{1,2}[/.]\d{1,2}[/.]\d{2,4}": "Write a date as year-month-day, such as 2030-04-03.",
    r"=\s*-?[\d.]+,\d": "Write a number with a decimal point and no commas, such as 1234.5.",
    r"=\s*-?[\d.]+\s*%": "Write a share as a fraction, such as 0.2 for 20%.",
    r"=\s*(True|TRUE|False|FALSE)\b": "Write true and false in lower case.",
}


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{origin}: its lists or tables are nested too deeply.") from None
    except ValueError as error:
        lines = text.split("\n")
        last_line = f"line {max(1, len(text.splitlines()))}, the end of the file"
        reason = str(error).replace("end of document", last_line)
        place = re.search(r"line (\d+), column (\d+)", reason)
        hint = _hint(lines[int(place[1]) - 1], int(place[2]) - 1) if place else ""
        raise InputError(f"{origin}: not valid TOML: {reason}. {hint}".strip()) from None


def _hint(line: str, column: int) -> str:
    character = line[column : column + 1]
    if not character.isascii():
        name = unicodedata.name(character, "unusual character").lower()
        return f"There is a {name} there. Type plain spaces, quotes and hyphens."
    return next((hint for look, hint in _HINTS.items() if re.search(look, line)), "")
