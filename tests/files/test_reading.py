import csv
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from city_sim import InputError
from city_sim.files import text
from city_sim.files.sheets import parse_sheet, read_sheet
from city_sim.files.toml import parse_toml
from city_sim.files.values import parse_number, parse_time
from city_sim.files.writing import replacing, write_csv


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "saved",
    [
        "town,load\nÉze,1234.5\nRye,0.25\n",
        "town,load\r\nÉze,1234.5\r\nRye,0.25",
        "Loads, by town\n\n;\nTown ; LOAD;\nÉze;1.234,5;\n;;\nRye; 0,25\n\n",
        "sep=;\ntown;load\nÉze;1 234,5\nRye;25%\n",
        'Loads,\n,\ntown,load\n"Éze","1,234.5"\nRye,.25\n',
        "town\tload\nÉze\t1.2345e3\nRye\t0.25\n",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, saved, encoding):
    path = tmp_path / "a b é.csv"
    path.write_bytes(saved.encode(encoding))
    sheet = read_sheet(path)
    assert sheet.texts("town") == ["Éze", "Rye"]
    assert sheet.numbers("load") == [1234.5, 0.25]


@pytest.mark.parametrize("mark", ",;\t")
def test_blank_last_cells_do_not_hide_the_columns(mark):
    sheet = parse_sheet("name,pay\nLean,800\nAs today,\nLater,\n".replace(",", mark), "f")
    assert sheet.texts("pay") == ["800", "", ""]


def test_one_column_may_have_a_title_and_decimal_commas():
    assert parse_sheet("My loads\nload\n1,5\n2,25\n", "f").numbers("load") == [1.5, 2.25]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("a;b\n1;2\n1;1.234\n", "line 3, b: .*could mean 1234"),
        ('a,b\n1,"1,234"\n', "line 2, b: .*could mean 1234"),
        ("a,b\n1,2\n1,\n3,4\n", "line 3, b: a number is missing"),
        ("a,b\n1,nan\n", "not a number"),
        ("a,b\n1,1e999\n", "too large"),
        ("a;b\n1;0,5\n1;0.5\n", "line 3, b: .*decimal mark"),
        ("a,b\n1,2\n1,2\n1,2,5\n1,2\n", "line 4 has 3 cells"),
        ("b,B\n1,2\n", "twice"),
        ("a,c\n1,2\n", 'no column "b"'),
        ("\n", "empty"),
    ],
)
def test_a_doubtful_cell_is_refused_by_its_line(saved, message):
    with pytest.raises(InputError, match=message):
        parse_sheet(saved, "f").numbers("b")


def test_other_cells_settle_what_one_leaves_open():
    assert parse_sheet("a;b\n0,5;1.234\n", "f").numbers("b") == [1234]
    assert parse_sheet("a,b\n1,1.234\n", "f").numbers("b") == [1.234]
    days = parse_sheet("on,b\n03/04/2030,1\n25/04/2030,1\n", "f").times("on")
    assert days == [datetime(2030, 4, 3), datetime(2030, 4, 25)]
    with pytest.raises(InputError, match="Write 2030-04-03 or 2030-03-04"):
        parse_sheet("on,b\n03/04/2030,1\n", "f").times("on")


def test_times_of_day():
    assert parse_time("4/25/2030 1:00 PM") == datetime(2030, 4, 25, 13)
    assert parse_time("03.04.2030 00:30") == datetime(2030, 4, 3, 0, 30)
    assert parse_time("2030-04-25T02:00:00+02:00") == datetime(2030, 4, 25, tzinfo=UTC)
    assert parse_time("2030-04") == datetime(2030, 4, 1)


@given(st.text('0123456789.,;-+e%/: \t\n"ab', max_size=30))
def test_any_text_gives_a_value_or_a_reason(saved):
    def every_number(saved):
        sheet = parse_sheet(saved, "f")
        return [sheet.numbers(name) for name in sheet.header]

    for read in (parse_number, parse_time, every_number):
        try:
            outcome = repr(read(saved))
        except ValueError as error:
            outcome = str(error)
        assert "nan" not in outcome
        assert "could not convert" not in outcome


def test_binary_and_oversized_files_are_refused(monkeypatch):
    with pytest.raises(InputError, match="not text"):
        text.decode(b"PK\x03\x04\x00\x00", "book.xlsx")
    monkeypatch.setattr(text, "LARGEST_FILE_BYTES", text.MEGABYTE)
    with pytest.raises(InputError, match="limit of 1 MB"):
        text.decode(b"a" * (text.MEGABYTE + 1), "f")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("a =\N{NO-BREAK SPACE}1", "no-break space"),
        ("on = 03/04/2030", "year-month-day"),
        ("a = 0,2", "decimal point"),
        ("a = 20%", "fraction"),
        ("a = 10 000", "without spaces"),
        ("a = 2030-4-1", "in full"),
        ("a = calm", "in quotes"),
    ],
)
def test_a_toml_fault_comes_with_its_fix(line, hint):
    with pytest.raises(InputError, match=f"line 2.*{hint}"):
        parse_toml(f"b = 1\n{line}\n", "f")


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    table = pl.DataFrame({"=name": ["=1+1", "@x", " -2", "plain"], "n": [-1, 2, 3, 4]})
    write_csv(table, tmp_path / "t.csv")
    rows = list(csv.reader(text.read_text(tmp_path / "t.csv").splitlines()))
    assert rows == [["'=name", "n"], ["'=1+1", "-1"], ["'@x", "2"], ["' -2", "3"], ["plain", "4"]]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")

    def fail_part_way():
        with replacing(path) as draft:
            draft.write_text("ne")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        fail_part_way()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept.txt", "old")]
