"""Opens a file, if its content is that of a county download, and splits it into rows."""

import csv
import gzip
import io
import re
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.files.county.acs import AcsTable
from city_sim.files.county.bea import BeaTable
from city_sim.files.county.qcew import QcewTable
from city_sim.files.county.svi import SviTable
from city_sim.files.county.table import CountyTable
from city_sim.files.county.usda import UsdaTable
from city_sim.files.packed import (
    DAMAGE,
    GZIP_START,
    LARGEST_DATA_BYTES,
    WORKBOOK_PARTS,
    ZIP_START,
    damaged,
    is_workbook,
    unpacked,
    workbook_sheets,
)
from city_sim.files.sheets import Line
from city_sim.files.text import MEGABYTE, check_size, decode, read_bytes

LAYOUTS: tuple[type[CountyTable], ...] = (BeaTable, QcewTable, AcsTable, SviTable, UsdaTable)
MOST_FILES = 10_000
_MARKERS = "|".join(layout.marker for layout in LAYOUTS).lower()
_HEAD_BYTES, _WORKBOOK_HEAD_BYTES, _LINES_ABOVE_A_HEADER = 64 * 1024, MEGABYTE, 30


def tables_in(path: Path, areas: Collection[str] | None) -> list[CountyTable]:
    """The file's tables, with the rows of these areas. Other files are left after a glance."""
    try:
        return [table for origin, data in _contents(path) for table in _tables(data, origin, areas)]
    except InputError:
        raise
    except DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        raise damaged(path, error) from None


def _contents(path: Path) -> Iterator[tuple[str, bytes]]:
    """The file, or each member of a zip, whose start holds a word of some layout's header."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(GZIP_START):
        with gzip.open(path) as packed:
            head = packed.read(_HEAD_BYTES)
    elif head.startswith(ZIP_START):
        with zipfile.ZipFile(path) as archive:
            if not WORKBOOK_PARTS & set(archive.namelist()):
                yield from _members(archive, path)
                return
    if _is_marked(head) or is_workbook(head):
        yield str(path), read_bytes(path, LARGEST_DATA_BYTES)


def _members(archive: zipfile.ZipFile, path: Path) -> Iterator[tuple[str, bytes]]:
    if len(archive.infolist()) > MOST_FILES:
        raise InputError(f"{path} is over the limit of {MOST_FILES:,} files.")
    for member in archive.infolist():
        with archive.open(member) as file:
            head = file.read(_HEAD_BYTES)
        if _is_marked(head) or is_workbook(head):
            origin = f"{path}/{member.filename}"
            check_size(member.file_size, LARGEST_DATA_BYTES, origin)
            yield origin, archive.read(member)


def _is_marked(head: bytes) -> bool:
    """Without its zero bytes, UTF-16 spells a header as the other encodings do."""
    return bool(re.search(_MARKERS.encode(), head.replace(b"\0", b"").lower()))


def _is_marked_workbook(data: bytes) -> bool:
    if not data.startswith(ZIP_START):
        return _is_marked(data[:_WORKBOOK_HEAD_BYTES])
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = islice(archive.infolist(), MOST_FILES)
    return any(_is_marked(archive.open(part).read(_WORKBOOK_HEAD_BYTES)) for part in parts)


def _tables(data: bytes, origin: str, areas: Collection[str] | None) -> Iterator[CountyTable]:
    data = unpacked(data, origin)
    if not is_workbook(data):
        text = decode(data, origin, LARGEST_DATA_BYTES)
        yield from _table_in_text(text, origin, areas)
    elif _is_marked_workbook(data):
        for sheet in workbook_sheets(data, origin).values():
            rows = ((line, cells) for line, cells in enumerate(sheet, 1) if any(cells))
            for _, header in islice(rows, _LINES_ABOVE_A_HEADER):
                if table := _recognised(origin, header, ""):
                    table.keep(rows, areas)
                    yield table
                    break


def _table_in_text(text: str, origin: str, areas: Collection[str] | None) -> Iterator[CountyTable]:
    lines = ((at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip(',;\t" '))
    for at, line in islice(lines, _LINES_ABOVE_A_HEADER):
        if not re.search(_MARKERS, line.lower()):
            continue
        delimiter = max(",;\t|", key=line.count)
        if table := _recognised(origin, _split(at, line, delimiter, origin)[1], delimiter):
            # Splitting is the slow part, so it is spared the lines that lack the areas' digits.
            # The line under the header is always split, because the ACS has its labels there.
            digits = [_digits(fips) for fips in areas or ()]
            wanted = (
                _split(at, line, delimiter, origin)
                for count, (at, line) in enumerate(lines)
                if not count or areas is None or any(each in line for each in digits)
            )
            table.keep(wanted, areas)
            yield table
            return


def _digits(fips: str) -> str:
    """What any spelling of the code holds."""
    return fips.lstrip("0") or "00000"


def _split(at: int, line: str, delimiter: str, origin: str) -> Line:
    try:
        return at, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{origin}: line {at} is not CSV: {error}.") from None


def _recognised(origin: str, header: list[str], delimiter: str) -> CountyTable | None:
    tables = (layout(origin, header, delimiter) for layout in LAYOUTS)
    return next((table for table in tables if table.is_recognised()), None)
