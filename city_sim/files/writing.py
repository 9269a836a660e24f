"""Writes files whole or not at all, and CSV that is safe to open in a spreadsheet."""

import errno
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

DRAFT_PREFIX = ".draft-"
_READ_AS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_POLARS_SYSTEM_ERROR = re.compile(r"\(os error (\d+)\)")


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def in_plain_words(error: OSError) -> str:
    """A sentence or two on why a file could not be read or written."""
    if is_disk_full(error):
        disk = f"The disk that holds {error.filename}" if error.filename else "The disk"
        full = "is full" if error.errno == errno.ENOSPC else "is full, or your share of it is"
        return f"{disk} {full}. Free some space, or write somewhere else."
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """A write that the system refuses raises an `OSError` with its number and this path.

    Python would name a draft or no file at all, and polars calls a full disk a malformed file.
    """
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, error.strerror, str(path)) from error
        if not (found := _POLARS_SYSTEM_ERROR.search(str(error))):
            raise
        number = int(found[1])  # on Windows it is the system's own, which OSError translates
        windows = number if os.name == "nt" else None
        raise OSError(number, os.strerror(number), str(path), windows) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write to, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(4)}{path.suffix}")
    try:
        with writing_to(path):
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_csv(table: pl.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def as_text(cells: pl.Expr) -> pl.Expr:
        return cells.cast(pl.String).str.replace(_READ_AS_A_FORMULA, "'$1")

    names = pl.DataFrame({"name": table.columns}).select(as_text(pl.col("name")))["name"]
    safe = table.with_columns(as_text(pl.col(pl.String, pl.Categorical, pl.Enum)))
    safe.columns = names.to_list()
    with replacing(path) as draft:
        safe.write_csv(draft, include_bom=True)  # without it, Excel garbles accents
