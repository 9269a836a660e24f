"""Real downloads, against sums that share no code with the reader."""

import csv
import gzip
import os
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from tests.files.hourly.layouts import said

pytestmark = pytest.mark.skipif(
    "CITY_SIM_REFERENCE" not in os.environ, reason="CITY_SIM_REFERENCE names no folder of data"
)
LOADS = Path(os.environ.get("CITY_SIM_REFERENCE", ""), "data/load")


@pytest.mark.parametrize(("year", "column"), [(2018, "SCENT"), (2021, "ERCOT")])
def test_ercots_workbooks(read, year, column):
    path = LOADS / f"Native_Load_{year}.xlsx"
    book = openpyxl.load_workbook(path, read_only=True)
    header, *rows = book.active.values
    book.close()
    found = read(path, column=column if column != "ERCOT" else None, time_zone="America/Chicago")
    assert found.start == datetime(year, 1, 1)
    warnings = [note.text[:36] for note in found.notes if note.is_warning]
    assert warnings == (["The peak, 14,167 at 2018-05-15 11:00"] if column == "SCENT" else [])
    assert found.load == pytest.approx([row[header.index(column)] for row in rows], rel=1e-12)


@pytest.mark.parametrize(
    ("name", "zone", "warnings"),
    [
        ("ERCO-SCEN_2020_2024", "America/Chicago", []),
        ("ISNE-4003_2018_2020", "America/New_York", []),
        (
            "PJM-CE_2018_2020",
            "America/Chicago",
            ["97 hours, in 4 gaps", "142,142 MW at 2020-09-03"],
        ),
    ],
)
def test_eias_hourly_demand(read, name, zone, warnings):
    path = LOADS / f"eia930_{name}.csv.gz"
    with gzip.open(path, "rt") as file:
        cells = [row["demand (MW)"] for row in csv.DictReader(file)]
    total = sum(int(cell) for cell in cells if cell != "MISSING")
    found = read(path, time_zone=zone)
    assert f"total is {total:,} MWh" in said(found)
    assert sum(note.is_warning for note in found.notes) == len(warnings)
    assert all(words in said(found, warnings=True) for words in warnings)
    assert (len(found.load), sum(found.load) == total) == (len(cells), not warnings)
    by_hour = [sum(found.load[hour::24]) for hour in range(24)]
    assert by_hour.index(max(by_hour)) in range(16, 19)


def test_reference_buildings(read):
    paths = sorted((LOADS / "doe_reference_buildings").iterdir())
    assert len(paths) == 10
    for path in paths:
        found = read(path)
        assert found.load == [*map(float, gzip.decompress(path.read_bytes()).split())]
        assert said(found, warnings=True) == ""
