import math

import pytest

from city_sim.studies.reporting import reports
from city_sim.studies.runs import measuring


@pytest.fixture(autouse=True)
def no_collections(monkeypatch):
    """These towns are tiny, and collecting among all that pytest holds is slow."""
    monkeypatch.setattr(measuring, "_CPU_SECONDS_BETWEEN_COLLECTIONS", math.inf)


@pytest.fixture
def no_report(monkeypatch):
    """For a test that never reads one: its charts take longer than the runs."""
    monkeypatch.setattr(reports, "study_report", lambda _: "")
