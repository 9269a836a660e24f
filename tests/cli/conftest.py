import sys

import pytest

from city_sim.cli.app import main


@pytest.fixture
def city_sim(monkeypatch, capsys, tmp_path):
    """Runs a command in an empty folder; returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["city-sim", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call
