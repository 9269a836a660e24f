"""What a run was made with, and from, as `run.json` records it."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

from city_sim.core.system.resources import PACKAGE, data_folder
from city_sim.core.version import __version__

# Those that take part in working out a table.
_LIBRARIES = ("highspy", "llvmlite", "mesa", "numba", "numpy", "pandas", "polars", "pvlib", "scipy")


@cache
def versions() -> dict[str, str]:
    return {
        "city_sim": __version__,
        "city_sim_source": _source_digest(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        **{name: version(name) for name in _LIBRARIES},
    }


def _source_digest() -> str:
    """Tells apart two builds of one version. As text, so that line ends do not matter."""
    paths = [*PACKAGE.rglob("*.py"), *data_folder("params").rglob("*.toml")]
    texts = sorted(path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def versions_in(facts: dict[str, Any]) -> dict[str, Any]:
    """Those of a stored run. The first release recorded only its own."""
    recorded = facts.get("versions")
    return recorded if isinstance(recorded, dict) else {"city_sim": facts.get("package_version")}


def entries_in(facts: dict[str, Any], key: str, *fields: str) -> list[dict[str, Any]]:
    """The sound entries of one of run.json's lists, which an earlier run lacks."""
    entries = facts.get(key)
    found = (
        (each for each in entries if isinstance(each, dict)) if isinstance(entries, list) else ()
    )
    return [each for each in found if each.keys() == set(fields)]
