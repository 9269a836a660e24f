"""A study's folder: each run as it ends, and then the tables."""

import io
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.folders import check_writable, claimed, holds_files
from city_sim.files.writing import DRAFT_PREFIX, replacing, write_csv, write_text
from city_sim.studies.findings import Findings, context_of
from city_sim.studies.folders import manifest
from city_sim.studies.folders.fingerprint import checksum, digest, model_fingerprint
from city_sim.studies.folders.manifest import RUNS_FOLDER, STUDY_FILE, Manifest
from city_sim.studies.runs.progress import warn

_SET_ASIDE = "earlier-model-"


class Store:
    """Making one changes nothing; `begun` then claims the folder, and writes to it."""

    def __init__(
        self,
        folder: Path,
        identity: Mapping[str, Any],
        scenarios: Mapping[str, Any],
        resume: bool,
        force: bool,
    ) -> None:
        """`identity` and `scenarios` name what a resumed study must share with the first attempt.

        The second has settings with every default in them, which only the same model can share.
        """
        self.folder = folder
        self._identity, self._scenarios = identity, scenarios
        self._resume, self._force = resume, force
        self._facts = Manifest.new({**identity, **scenarios})
        check_writable(folder)

    def _earlier_study(self) -> Manifest | None:
        """Raises if the folder may not be used."""
        folder = self.folder
        if not holds_files(folder):
            return None
        if (earlier := manifest.read(folder)) is None:
            raise InputError(
                f"{folder} holds files but no sound {STUDY_FILE}, so it is never written to, even "
                "with --force. Choose another folder."
            )
        if self._resume:
            earlier.check_is_of(folder, self._identity)
            earlier.check_identity(folder, self._scenarios if earlier.is_of_this_model else {})
        elif not self._force:
            raise InputError(
                f"{folder} already holds a study. Add --resume to go on with it, or --force to "
                "replace it, or choose another folder with --out."
            )
        return earlier

    @contextmanager
    def begun(self) -> Iterator[None]:
        """Keeps every other study out of the folder meanwhile."""
        with claimed(self.folder):
            earlier = self._earlier_study()
            self.folder.mkdir(parents=True, exist_ok=True)
            runs = self.folder / RUNS_FOLDER
            for draft in [*self.folder.glob(f"{DRAFT_PREFIX}*"), *runs.glob(f"{DRAFT_PREFIX}*")]:
                draft.unlink(missing_ok=True)
            if earlier and self._resume and earlier.is_of_this_model:
                self._facts = earlier
            else:
                # The old manifest goes last, so that its runs are never taken for the new study's.
                if earlier:
                    (self._set_aside if self._resume else self._clear)(earlier)
                self._facts.write(self.folder)
            runs.mkdir(exist_ok=True)
            yield

    def _clear(self, earlier: Manifest) -> None:
        tables_first = sorted(earlier.own_files(self.folder), key=lambda p: p.suffix != ".parquet")
        for path in tables_first + manifest.run_files(self.folder):
            path.unlink()
        for aside in self.folder.glob(f"{_SET_ASIDE}*"):
            if not aside.is_symlink() and manifest.read(aside):
                shutil.rmtree(aside)

    def _set_aside(self, earlier: Manifest) -> None:
        """Another model's runs are of no use to this one, but may be to their owner."""
        aside = self.folder / f"{_SET_ASIDE}{digest(earlier.model_dump())[:8]}"
        warn(
            f"{self.folder} starts from its first run. {earlier.must_run_again(self.folder)} "
            f"What it held is kept in {aside}."
        )
        (aside / RUNS_FOLDER).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.folder / STUDY_FILE, aside / STUDY_FILE)
        for path in earlier.own_files(self.folder) + manifest.run_files(self.folder):
            path.replace(aside / path.relative_to(self.folder))

    def _run_file(self, key: str, seed: int) -> Path:
        return self.folder / RUNS_FOLDER / f"{key}-{seed}.json"

    def keep(self, key: str, seed: int, record: dict[str, Any]) -> None:
        stored = {"record": record, "digest": _run_digest(key, seed, record)}
        write_text(self._run_file(key, seed), json.dumps(stored))

    def record(self, key: str, seed: int) -> dict[str, Any] | None:
        path = self._run_file(key, seed)
        match manifest.read_json(path):
            case {"record": dict(record), "digest": given} if given == _run_digest(
                key, seed, record
            ):
                return record
        if path.exists():
            warn(f"{path} is damaged, or another model's, so that run is made again.")
        return None

    def write(self, found: Findings, texts: Mapping[str, str]) -> None:
        """Each table as Parquet and as CSV, and each text under its own name.

        The manifest calls the study finished only after the last of them.
        """
        facts, checksums = self._facts, {}
        # What an earlier attempt wrote, such as a fitted scenario, may no longer be true.
        stale, facts.checksums = facts.own_files(self.folder), None
        facts.write(self.folder)
        for path in stale:
            path.unlink()
        facts.files = [f"{name}.{ending}" for name in found.tables for ending in ("parquet", "csv")]
        facts.files += texts
        facts.write(self.folder)
        for name, table in found.tables.items():
            packed = io.BytesIO()  # polars would report a full disk as a malformed file
            table.write_parquet(packed)
            checksums[f"{name}.parquet"] = checksum(packed.getvalue())
            with replacing(self.folder / f"{name}.parquet") as draft:
                draft.write_bytes(packed.getbuffer())
            write_csv(table, self.folder / f"{name}.csv")
        for name, text in texts.items():
            write_text(self.folder / name, text)
        facts.title, facts.context = found.title, asdict(context_of(found))
        facts.checksums = checksums
        facts.write(self.folder)


def _run_digest(key: str, seed: int, record: dict[str, Any]) -> str:
    return digest([model_fingerprint(), key, seed, record])
