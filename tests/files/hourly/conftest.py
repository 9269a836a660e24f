import pytest

from city_sim.files.hourly.joining import read_file
from city_sim.files.hourly.request import Choices, Request
from city_sim.files.hourly.source import HourlyFile


@pytest.fixture
def read(tmp_path):
    """Reads lines, or a path, as a town's load unless told another use."""

    def call(source, use="load", **choices):
        if not hasattr(source, "suffix"):
            (tmp_path / "hours.csv").write_text("\n".join(source) + "\n", encoding="utf-8")
            source = tmp_path / "hours.csv"
        return read_file(HourlyFile.at(source), Request(use, Choices(**choices)))

    return call
