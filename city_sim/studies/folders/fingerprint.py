"""Tells one model from another, so that a study never mixes their runs."""

import hashlib
import json
from functools import cache
from typing import Any

from city_sim.core.system.resources import PACKAGE, data_folder
from city_sim.core.version import __version__

# What only starts runs or shows them. Any other source may change a run's figures.
_BESIDE_THE_MODEL = (
    *("cli/", "planning/", "results/plots/", "results/report/", "studies/", "view/"),
    "params/validation/",
)
_MEASURING = (
    *("studies/metrics.py", "studies/paired_panels.py"),
    *("studies/runs/jobs.py", "studies/runs/measuring.py", "studies/runs/plants.py"),
)


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(value: Any) -> str:
    return checksum(json.dumps(value, sort_keys=True, default=str).encode())[:16]


@cache
def model_fingerprint() -> str:
    """The version, and a digest of the rules and defaults, which can change within a version."""
    params = data_folder("params")
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    files |= {path.relative_to(params.parent).as_posix(): path for path in params.rglob("*.toml")}
    # As text, so that a checkout with Windows line ends is the same model.
    texts = {
        name: path.read_text(encoding="utf-8")
        for name, path in files.items()
        if name in _MEASURING or not name.startswith(_BESIDE_THE_MODEL)
    }
    return f"{__version__} (model {digest(texts)})"
