"""Writes files whole or not at all, and CSV that is safe to open in a spreadsheet."""

import errno
import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

DRAFT_PREFIX = ".draft-"
_READ_AS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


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
    """A write that the system refuses names this path, where Python would name a draft or none."""
    try:
        yield
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error


class _WatchedFile(io.BufferedWriter):
    refusal: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            written = super().write(data)
            super().flush()
        except OSError as error:
            self.refusal = error
            raise
        return written


@contextmanager
def file_for_polars(path: Path) -> Iterator[IO[bytes]]:
    """Raises the system's own error. Given a path, polars calls a full disk a malformed file."""
    with _WatchedFile(io.FileIO(path, "w")) as file:
        try:
            yield file
        finally:
            if file.refusal:
                raise file.refusal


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


def write_csv(table: "pl.DataFrame", path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    import polars as pl  # slow to import, and `check` and `params` write no table

    def as_text(cells: pl.Expr) -> pl.Expr:
        return cells.cast(pl.String).str.replace(_READ_AS_A_FORMULA, "'$1")

    names = pl.DataFrame({"name": table.columns}).select(as_text(pl.col("name")))["name"]
    safe = table.with_columns(as_text(pl.col(pl.String, pl.Categorical, pl.Enum)))
    safe.columns = names.to_list()
    with replacing(path) as draft, file_for_polars(draft) as file:
        safe.write_csv(file, include_bom=True)  # without it, Excel garbles accents
