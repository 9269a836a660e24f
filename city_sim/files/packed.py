"""Opens what data is downloaded in: gzip, a zip of one file, or a workbook."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path

from city_sim.core.errors import InputError
from city_sim.files.text import MEGABYTE, check_size

LARGEST_DATA_BYTES = 128 * MEGABYTE
_LARGEST_WORKBOOK_XML_BYTES = 1_024 * MEGABYTE
MOST_CELLS = 20_000_000
_CHUNK_BYTES, _LONGEST_TAG_BYTES = 4 * MEGABYTE, 256
_FILLED_CELL = re.compile(rb'[<:]c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>\s*<[^/]')
GZIP_START, ZIP_START, _OLD_EXCEL_START = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError)


def unpacked(data: bytes, origin: str) -> bytes:
    """The file inside, or the same bytes if they are not packed."""
    try:
        if data.startswith(GZIP_START):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LARGEST_DATA_BYTES + 1)
        elif data.startswith(ZIP_START):
            data = _unzipped(data, origin)
        check_size(len(data), LARGEST_DATA_BYTES, f"{origin}, unpacked,")
        if data.startswith(ZIP_START):
            size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist())
            check_size(size, _LARGEST_WORKBOOK_XML_BYTES, f"{origin}, unpacked,")
    except InputError:
        raise
    except DAMAGE as error:
        raise damaged(origin, error) from None
    return data


def damaged(origin: str | Path, error: Exception) -> InputError:
    return InputError(f"{origin} cannot be unpacked: {error}. Download it again.")


def _unzipped(data: bytes, origin: str) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if WORKBOOK_PARTS & set(names):
        return data
    names = [name for name in names if not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise InputError(f"{origin} is a zip of {len(names):,} files. Unpack it, and name one.")
    with archive.open(names[0]) as file:
        return file.read(LARGEST_DATA_BYTES + 1)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_START, _OLD_EXCEL_START))


def workbook_sheets(data: bytes, origin: str) -> dict[str, list[list[str]]]:
    """Each visible sheet's cells as text, from its first row. A formula gives its saved value."""
    import fastexcel  # with polars, slow to import

    if data.startswith(ZIP_START):
        _check_extent(data, origin)
    try:
        book = fastexcel.read_excel(data)
        sheets = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        )
        return {
            sheet.name: [[cell or "" for cell in row] for row in sheet.to_polars().iter_rows()]
            for sheet in sheets
            if sheet.visible == "visible" and sheet.height
        }
    except fastexcel.FastExcelError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{origin} cannot be read as a workbook: {reason}.") from None


def _check_extent(data: bytes, origin: str) -> None:
    """A sheet is loaded as a full grid, so one stray far cell would take all memory."""
    archive, cells = zipfile.ZipFile(io.BytesIO(data)), 0
    for name in filter(lambda each: "worksheets/" in each, archive.namelist()):
        try:
            letters, rows = _far_corner(archive, name)
        except DAMAGE as error:
            raise damaged(origin, error) from None
        cells += rows * sum((ord(each) - 64) * 26**at for at, each in enumerate(letters[::-1]))
        if cells > MOST_CELLS:
            raise InputError(
                f"{origin} is over the limit of {MOST_CELLS:,} cells: a sheet reaches column "
                f"{letters} and row {rows:,}. Delete any stray cell beyond its table."
            )


def _far_corner(archive: zipfile.ZipFile, name: str) -> tuple[str, int]:
    """The last column and row of a sheet that hold anything. Formatting alone does not count."""
    columns, last_row, text = {b""}, 0, b""
    with archive.open(name) as file:
        while chunk := file.read(_CHUNK_BYTES):
            text = text[-_LONGEST_TAG_BYTES:] + chunk
            if found := _FILLED_CELL.findall(text):
                letters, rows = map(set, zip(*found, strict=True))
                columns |= letters
                last_row = max(last_row, *map(int, rows))
    return max(columns, key=lambda each: (len(each), each)).decode(), last_row
