"""Shows a scenario's cautions to someone working in Python.

They are logged, not raised as Python warnings, so that they can never stop a program.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from city_sim.scenario.cautions import cautions
from city_sim.scenario.setup import Setup

_IS_QUIET = ContextVar("is_quiet", default=False)


@contextmanager
def unannounced() -> Iterator[None]:
    """For events that the product adds itself, which no user could mend."""
    before = _IS_QUIET.set(True)
    try:
        yield
    finally:
        _IS_QUIET.reset(before)


def announce_cautions(setup: Setup, since: Setup | None = None) -> None:
    """With `since`, only those that the earlier scenario did not have."""
    if _IS_QUIET.get():
        return
    found = cautions(setup)
    said = cautions(since) if since and found else []
    for caution in found:
        if caution not in said:
            logging.getLogger("city_sim").warning("Warning: %s", caution)
