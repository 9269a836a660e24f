"""Tells a user's own code from installed libraries, and says where in it an error arose."""

import sysconfig
import traceback
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType

from city_sim.core.errors import DecisionError
from city_sim.core.system.resources import PACKAGE


@cache
def is_users_file(filename: str) -> bool:
    """True too of a notebook's cell, whose name is no file's."""
    if filename.startswith("<frozen "):
        return False
    path, stdlib = Path(filename).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (is_installed or path.is_relative_to(PACKAGE) or path.is_relative_to(stdlib))


def users_line(error: BaseException) -> str:
    """Such as "grant.py, line 7": the last of the user's that led to it. Empty if none did."""
    if error.__cause__ and (of_the_cause := users_line(error.__cause__)):
        return of_the_cause
    frames = reversed(traceback.extract_tb(error.__traceback__))
    # Compiled libraries give their frames the relative names of sources that are not here.
    own = (each for each in frames if each.line and is_users_file(each.filename))
    return next((f"{each.filename}, line {each.lineno}" for each in own), "")


def failure_text(error: BaseException) -> str:
    """One line for someone who sees no traceback."""
    text = str(error) if isinstance(error, DecisionError) else f"{type(error).__name__}: {error}"
    line = users_line(error)
    return text if line in text else f"{text} ({line})"


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that a function names, with those of functions inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
