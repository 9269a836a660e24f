"""Imports what only an extra installs."""

from importlib import import_module
from typing import Any

from city_sim.core.errors import InputError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"{purpose} needs {module.partition('.')[0]}, which comes with the {extra} extra. "
            f'From a checkout of city_sim: pip install ".[{extra}]"'
        ) from None
