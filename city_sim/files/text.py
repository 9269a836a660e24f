"""Reads a text file, however it was saved."""

import codecs
from pathlib import Path

from city_sim.core.errors import InputError

MEGABYTE = 2**20
LARGEST_FILE_BYTES = 32 * MEGABYTE


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a file's name.") from None
    return decode(data, str(path))


def decode(data: bytes, origin: str) -> str:
    """UTF-8, UTF-16 with its byte order mark, or Windows-1252. Every line ends in a newline."""
    if len(data) > LARGEST_FILE_BYTES:
        raise InputError(f"{origin} is over the limit of {LARGEST_FILE_BYTES // MEGABYTE} MB.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    else:
        encodings = ["utf-8-sig"] + ([] if data.startswith(codecs.BOM_UTF8) else ["cp1252"])
    for encoding in encodings:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(
        f"{origin} is not text in UTF-8, UTF-16 or Windows-1252. Save it as plain UTF-8 text."
    )


def folded(name: str) -> str:
    """A name as it is compared: letter case and stray spaces do not count."""
    return " ".join(name.split()).casefold()


def as_choice(word: str) -> str:
    """A choice as it is compared: spaces and hyphens stand for underscores."""
    return folded(word).replace(" ", "_").replace("-", "_")


def as_truth(word: str) -> bool | None:
    return {"true": True, "yes": True, "false": False, "no": False}.get(folded(word))
