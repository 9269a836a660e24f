import pytest

from city_sim.studies import reports


@pytest.fixture
def no_report(monkeypatch):
    """For a test that never reads one: its charts take longer than the runs."""
    for name in ("comparison_report", "sweep_report", "calibration_report"):
        monkeypatch.setattr(reports, name, lambda *_: "")
