"""Reads run folders. A folder is one whole run, or is refused."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from city_sim.core.errors import InputError
from city_sim.results.archive import Archive
from city_sim.results.folders.checksums import mixed_runs, whole_tables
from city_sim.results.folders.swap import RUN_FILE, SCENARIO_FILE, settle
from city_sim.results.recorder import table_schemas
from city_sim.results.results import Results
from city_sim.results.run_tables import TABLE_NAMES
from city_sim.scenario.reading.loading import load_quietly
from city_sim.scenario.scenario import Scenario

RUN_FORMAT = 1
RUN_KIND = "city_sim run"
SLICE_ROWS = 200_000


def run_facts_in(folder: Path) -> dict[str, Any] | None:
    """The contents of run.json, if this product wrote it."""
    try:
        facts = json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))
    except (OSError, ValueError, RecursionError):
        return None
    return facts if isinstance(facts, dict) and facts.get("format") == RUN_KIND else None


class StoredRun:
    """A run folder whose tables are all as one run wrote them."""

    def __init__(self, folder: Path) -> None:
        settle(folder)
        facts = run_facts_in(folder)
        if facts is None:
            raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE} from city_sim.")
        if not isinstance(version := facts.get("format_version"), int | float) or version < 1:
            raise InputError(f"{folder / RUN_FILE} is damaged: it has no valid format_version.")
        if version > RUN_FORMAT:
            raise InputError(
                f"{folder} is run format {version}, and this version of city_sim reads up to "
                f"{RUN_FORMAT}. Upgrade city_sim."
            )
        self.folder, self.facts = folder, facts
        with self.unchanged():
            self._tables = whole_tables(folder)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Refuses what the block read if a run has saved meanwhile. A reader takes no lock."""
        try:
            yield
        except (InputError, OSError):
            self._require_the_same_run()
            raise
        self._require_the_same_run()

    def _require_the_same_run(self) -> None:
        if run_facts_in(self.folder) != self.facts:
            raise InputError(f"A run wrote to {self.folder} while it was being read. Try again.")

    @property
    def table_names(self) -> list[str]:
        """Those that the run wrote, which may be fewer than a run writes today."""
        usual = [name for name in TABLE_NAMES if name in self._tables]
        return [*usual, *sorted(self._tables - set(usual))]

    def scan(self, name: str) -> pl.LazyFrame:
        """One of them, with just the columns that it was written with."""
        return pl.scan_parquet(self.folder / f"{name}.parquet", glob=False)

    def table(self, name: str) -> Iterator[pl.DataFrame]:
        """A table in slices, at least one. What the run is too old to hold is empty or null."""
        path = self.folder / f"{name}.parquet"
        blank = pl.DataFrame(schema=table_schemas().get(name))
        if name not in self._tables:
            yield blank
            return
        try:
            stored = self.scan(name)
            for first in range(0, stored.select(pl.len()).collect().item() + 1, SLICE_ROWS):
                rows = stored.slice(first, SLICE_ROWS).collect()
                yield pl.concat([blank, rows], how="diagonal_relaxed")
        except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(f"{path} is missing or damaged: {error}") from None

    def scenario(self) -> Scenario:
        with self.unchanged():
            return load_quietly(self.folder / SCENARIO_FILE)

    def results(self) -> Results:
        archive = Archive()
        with self.unchanged():
            for name in (*TABLE_NAMES, *sorted(self._tables - set(TABLE_NAMES))):
                for rows in self.table(name):
                    archive.add(name, rows)
            results = Results(self.scenario(), archive)
        # run.json comes in last, so if it is the tables' own then the other files are too.
        match self.facts.get("summary"):
            case {"months": months, "treasury_usd": usd}:
                treasury = results.city_monthly["treasury_usd"]
                if (months, usd) != (len(treasury), treasury.last()):
                    raise mixed_runs(self.folder)
        return results


def load_results(folder: str | Path) -> Results:
    """Reads a run folder back."""
    return StoredRun(Path(folder)).results()
