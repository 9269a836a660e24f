"""Finds the data folders that ship with the package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]


def data_folder(name: str) -> Path:
    """`params` or `scenarios`: inside an installed wheel, or else at the top of the checkout."""
    installed = PACKAGE / "_data" / name
    return installed if installed.is_dir() else PACKAGE.parent / name
