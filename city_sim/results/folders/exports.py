"""The tables that `export` writes inside a run folder, which must not outlast their run."""

import json
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from city_sim.files.writing import DRAFT_PREFIX, write_text
from city_sim.results.folders.checksums import checksum, listed_files
from city_sim.results.run_tables import TABLE_NAMES

EXPORT_FOLDER = "csv"
_RECORD = ".exported.json"


def note_exports(folder: Path, paths: list[Path]) -> None:
    """Keeps each file's checksum, which tells it from one that the user has since worked on."""
    write_text(folder / _RECORD, json.dumps([checksum(path) for path in paths]))


def clear_exports(folder: Path) -> None:
    """Deletes those that are as `export` wrote them, and moves the others out of the way."""
    exports, ours = folder / EXPORT_FOLDER, []
    with suppress(OSError, ValueError, TypeError, RecursionError):
        ours = list(json.loads((folder / _RECORD).read_bytes()))
    places = (folder / f"{EXPORT_FOLDER}-of-earlier-run-{number}" for number in count(1))
    aside = next(place for place in places if not place.exists())
    names = sorted({*TABLE_NAMES, *(Path(name).stem for name in listed_files(folder))})
    for path in filter(Path.is_file, (exports / f"{name}.csv" for name in names)):
        if checksum(path) in ours:
            path.unlink()
        else:
            aside.mkdir(exist_ok=True)
            shutil.move(path, aside / path.name)
    for path in (*exports.glob(f"{DRAFT_PREFIX}*.csv"), folder / _RECORD):
        path.unlink(missing_ok=True)
    with suppress(OSError):  # absent, or it holds the user's own files
        exports.rmdir()
