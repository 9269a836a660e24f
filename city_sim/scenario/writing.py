"""Writes values as TOML."""

from typing import Any

import tomlkit

from city_sim.core.version import __version__
from city_sim.files.toml import toml_text

__all__ = ["resolved_toml", "toml_text"]


def resolved_toml(settings: dict[str, Any]) -> str:
    """A scenario file that spells out every setting and extends nothing."""
    heading = f"# Every setting of this run, as resolved by city_sim {__version__}.\n"
    return heading + tomlkit.dumps(settings)
