"""Reads a text file, however it was saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from city_sim.core.errors import InputError

MEGABYTE = 2**20
LARGEST_FILE_BYTES = 32 * MEGABYTE
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a file's name.") from None
    check_size(len(data), most_bytes, str(path))
    return data


def check_size(size_bytes: int, most_bytes: int, origin: str) -> None:
    if size_bytes > most_bytes:
        raise InputError(f"{origin} is over the limit of {most_bytes // MEGABYTE:,} MB.")


def read_text(path: Path) -> str:
    return decode(read_bytes(path, LARGEST_FILE_BYTES), str(path))


def decode(data: bytes, origin: str, most_bytes: int | None = None) -> str:
    """UTF-8, UTF-16 with its byte order mark, or Windows-1252. Every line ends in a newline."""
    check_size(len(data), most_bytes or LARGEST_FILE_BYTES, origin)
    # With no sample to judge by its look, the first encoding that fits every byte wins. Judging
    # would misread short files.
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in (text := str(found)):
        raise InputError(
            f"{origin} is not text in UTF-8, UTF-16 or Windows-1252. Save it as plain UTF-8 text."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def folded(name: str) -> str:
    """A name as it is compared: letter case and stray spaces do not count."""
    return " ".join(name.split()).casefold()


def as_choice(word: str) -> str:
    """A choice as it is compared: spaces and hyphens stand for underscores."""
    return folded(word).replace(" ", "_").replace("-", "_")


def as_truth(word: str) -> bool | None:
    return {"true": True, "yes": True, "false": False, "no": False}.get(folded(word))
