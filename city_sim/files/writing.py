"""Writes files whole or not at all, and CSV that is safe to open in a spreadsheet."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

_READ_AS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write to, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".draft-{secrets.token_hex(4)}{path.suffix}")
    try:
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
