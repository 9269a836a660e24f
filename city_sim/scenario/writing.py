"""Writes values as TOML."""

from typing import Any

import tomlkit
from tomlkit.exceptions import ConvertError

from city_sim.core.version import __version__


def toml_text(value: Any) -> str:
    """One value on one line, as a scenario file would spell it."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_text(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_text, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    try:
        return str(tomlkit.item(value).as_string())
    except ConvertError:
        return repr(value)


def resolved_toml(settings: dict[str, Any]) -> str:
    """A scenario file that spells out every setting and extends nothing."""
    heading = f"# Every setting of this run, as resolved by city_sim {__version__}.\n"
    return heading + tomlkit.dumps(settings)
