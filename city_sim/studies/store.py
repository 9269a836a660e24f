"""A study's folder: what the study is, each run as it ends, and the finished tables."""

import hashlib
import io
import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from city_sim.core.errors import InputError
from city_sim.core.version import __version__
from city_sim.files.writing import replacing, write_csv, write_text
from city_sim.studies.progress import warn

STUDY_FORMAT = 1
STUDY_FILE, REPORT_FILE = "study.json", "report.html"
_KIND = "city_sim study"
_RUNS = "finished"
_RUN_FILE = re.compile(r"[0-9a-f]{16}-\d+\.json")
_DRAFT = ".draft-"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


class Store:
    """Making one checks the folder and changes nothing; `begin` then writes to it."""

    def __init__(self, folder: Path, identity: Mapping[str, Any], resume: bool, force: bool):
        """`identity` names each thing that a resumed study must share with the first attempt."""
        self.folder = folder
        self._identity = {name: digest(value) for name, value in identity.items()}
        self._earlier = self._earlier_study()
        self._resuming = resume and self._earlier is not None
        self._written: list[str] = []
        if self._earlier is not None and resume:
            self._check_it_is_the_same(self._earlier)
            self._written = self._earlier["files"]
        elif self._earlier is not None and not force:
            raise InputError(
                f"{folder} already holds a study. Add --resume to go on with it, or --force to "
                "replace it, or choose another folder with --out."
            )

    def _earlier_study(self) -> dict[str, Any] | None:
        folder = self.folder
        try:
            if folder.is_symlink():
                folder.stat()  # a broken or circular link
            nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
            if not nearest.is_dir():
                raise InputError(f"{nearest} is a file, so {folder} cannot be a study folder.")
            tempfile.TemporaryFile(dir=nearest).close()
            if nearest != folder or all(path.name.startswith(_DRAFT) for path in folder.iterdir()):
                return None
        except OSError as error:
            raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
        match _read_json(folder / STUDY_FILE):
            case {"format": kind, "format_version": int(version)} if (
                kind == _KIND and version > STUDY_FORMAT
            ):
                raise InputError(
                    f"{folder} is study format {version}, and this version of city_sim reads up "
                    f"to {STUDY_FORMAT}. Upgrade city_sim."
                )
            case {"format": kind, "identity": dict(), "files": list()} as facts if kind == _KIND:
                return dict(facts)
        raise InputError(
            f"{folder} holds files but no sound {STUDY_FILE}, so it is never written to, even with "
            "--force. Choose another folder."
        )

    def _check_it_is_the_same(self, earlier: dict[str, Any]) -> None:
        advice = "or start again with --force, or choose another folder with --out."
        if (version := earlier.get("package_version")) != __version__:
            raise InputError(
                f"{self.folder} was begun with city_sim {version}, whose runs may differ from "
                f"those of {__version__}. Resume with that version, {advice}"
            )
        for name, value in self._identity.items():
            if earlier["identity"].get(name) != value:
                raise InputError(
                    f"{self.folder} cannot be resumed: {name} has changed since it was begun. "
                    f"Undo the change, {advice}"
                )

    def begin(self) -> None:
        runs = self.folder / _RUNS
        for draft in [*self.folder.glob(f"{_DRAFT}*"), *runs.glob(f"{_DRAFT}*")]:
            draft.unlink(missing_ok=True)
        if not self._resuming:
            # The old study's facts go last, so that its runs are never taken for the new one's.
            listed = self._earlier["files"] if self._earlier else []
            old = [path for path in self.folder.glob("*") if path.name in listed]
            for path in old + [path for path in runs.glob("*") if _RUN_FILE.fullmatch(path.name)]:
                path.unlink()
            self.folder.mkdir(parents=True, exist_ok=True)
            self._write_facts()
        runs.mkdir(exist_ok=True)

    def _write_facts(self) -> None:
        facts = {
            "format": _KIND,
            "format_version": STUDY_FORMAT,
            "package_version": __version__,
            "identity": self._identity,
            "files": self._written,
        }
        write_text(self.folder / STUDY_FILE, json.dumps(facts, indent=2) + "\n")

    def _run_file(self, key: str, seed: int) -> Path:
        return self.folder / _RUNS / f"{key}-{seed}.json"

    def keep(self, key: str, seed: int, record: dict[str, Any]) -> None:
        stored = {"record": record, "digest": digest([key, seed, record])}
        write_text(self._run_file(key, seed), json.dumps(stored))

    def record(self, key: str, seed: int) -> dict[str, Any] | None:
        path = self._run_file(key, seed)
        match _read_json(path):
            case {"record": dict(record), "digest": given} if given == digest([key, seed, record]):
                return record
        if path.exists():
            warn(f"{path} is damaged, so that run is made again.")
        return None

    def write(self, tables: Mapping[str, pl.DataFrame], texts: Mapping[str, str]) -> None:
        """Each table as Parquet and as CSV, and each text under its own name."""
        names = [f"{name}.{ending}" for name in tables for ending in ("parquet", "csv")]
        # What an earlier attempt wrote, such as a fitted scenario, may no longer be true.
        for path in self.folder.glob("*"):
            if path.name in self._written and path.name not in (*names, *texts):
                path.unlink()
        self._written = [*names, *texts]
        self._write_facts()
        for name, table in tables.items():
            packed = io.BytesIO()  # polars would report a full disk as a malformed file
            table.write_parquet(packed)
            with replacing(self.folder / f"{name}.parquet") as draft:
                draft.write_bytes(packed.getbuffer())
            write_csv(table, self.folder / f"{name}.csv")
        for name, text in texts.items():
            write_text(self.folder / name, text)


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
