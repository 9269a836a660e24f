"""Path to Zero's own files, which are not part of the project."""

import os
from functools import cache
from pathlib import Path

import pytest

from city_sim.planning import read_year


def reference(name):
    if "CITY_SIM_REFERENCE" not in os.environ:
        pytest.skip("CITY_SIM_REFERENCE does not name the folder that holds Path to Zero's files")
    return Path(os.environ["CITY_SIM_REFERENCE"], "planning", name)


@cache
def reference_year(year):
    return read_year(reference(f"years/{year}"))
