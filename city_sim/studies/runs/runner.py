"""Makes the runs that a study's folder lacks, and reads them back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from city_sim.core.errors import InputError, whole_number
from city_sim.files.folders import temporary_scratch
from city_sim.files.writing import in_plain_words
from city_sim.studies.engines.base import Engine, Failure, StudyStoppedError, ThisProcess
from city_sim.studies.engines.cluster import Cluster
from city_sim.studies.engines.local import LocalPool
from city_sim.studies.findings import Findings
from city_sim.studies.folders.manifest import REPORT_FILE
from city_sim.studies.folders.store import Store
from city_sim.studies.metrics import METRICS
from city_sim.studies.runs.jobs import Job, RunRecord, Wanted
from city_sim.studies.runs.progress import ProgressLine, warn

MOST_RUNS = 100_000
MOST_JOBS = 256


@dataclass(frozen=True)
class StudyOptions:
    """Where and how a study runs, none of which can change its results."""

    jobs: int | None
    scheduler: str | None
    out: str | Path | None
    resume: bool
    force: bool
    progress: bool

    def __post_init__(self) -> None:
        if self.jobs is not None:
            whole_number("jobs", self.jobs, 1, MOST_JOBS)
        if self.scheduler is not None and self.jobs is not None:
            raise InputError("Give --jobs or --scheduler, not both: a cluster has its own workers.")
        if self.scheduler is not None and not str(self.scheduler).strip():
            raise InputError("--scheduler is empty. Give the address that `dask scheduler` prints.")
        if self.resume and self.force:
            raise InputError("Give --resume or --force, not both: one keeps what the other drops.")
        if self.resume and self.out is None:
            raise InputError("resume needs out, the folder of the study to go on with.")

    def engine(self) -> Engine:
        if self.scheduler is not None:
            return Cluster(self.scheduler)
        return ThisProcess() if self.jobs == 1 else LocalPool(self.jobs)


def check_run_count(origin: str, runs: int) -> None:
    if runs > MOST_RUNS:
        raise InputError(f"{origin} asks for {runs:,} runs, and the limit is {MOST_RUNS:,}.")


@dataclass(frozen=True)
class Case:
    """A scenario to run on several seeds. It is made only when needed, to keep memory flat."""

    key: str  # a digest of what sets it apart; cases with one key share their runs
    label: str
    job: Callable[[], Job]


class Runner:
    def __init__(self, engine: Engine, store: Store, progress: ProgressLine) -> None:
        self.store = store
        self._engine, self._progress = engine, progress
        self._metrics = [*METRICS]
        self._errors: dict[tuple[str, int], str] = {}

    def run(self, cases: Sequence[Case], seeds: Sequence[int], wanted: Wanted) -> None:
        self._metrics = [*METRICS, *wanted.outputs]
        distinct = {case.key: case for case in reversed(cases)}
        missing = [
            (case, seed)
            for case in cases
            for seed in seeds
            if distinct[case.key] is case and self.record(case, seed) is None
            if (case.key, seed) not in self._errors
        ]
        self._progress.reuse(len(cases) * len(seeds) - len(missing))
        arguments = ((_job_or_fault(case), seed, wanted) for case, seed in missing)
        for position, outcome in self._engine.map(_measure, arguments):
            case, seed = missing[position]
            if isinstance(outcome, Failure):
                self._errors[case.key, seed] = outcome.reason
                warn(f"The run of {case.label} on seed {seed} failed: {outcome.reason}")
            else:
                self.store.keep(case.key, seed, outcome)
            self._progress.advance(max(1, min(self._engine.workers, len(missing))))

    def record(self, case: Case, seed: int) -> RunRecord | None:
        """None if the run failed."""
        return None if (case.key, seed) in self._errors else self.store.record(case.key, seed)

    def plants(self, cases: Sequence[Case], seeds: Sequence[int]) -> dict[int, Any]:
        """By seed, the automatic plants that these cases took from their base, if they took any."""

        def taken(seed: int) -> Any:
            records = (self.record(case, seed) for case in cases)
            return next((each["plants"] for each in records if each and each["plants"]), None)

        return {seed: taken(seed) for seed in seeds}

    def write(self, found: Findings, texts: Mapping[str, str]) -> None:
        """Its tables, its report, and these files."""
        from city_sim.studies.reporting.reports import study_report  # matplotlib is slow to import

        self.store.write(found, {**texts, REPORT_FILE: study_report(found)})

    def table(self, settings: pl.DataFrame, runs: Sequence[tuple[Case, int]]) -> pl.DataFrame:
        """`settings`, which has a row for each run, beside its seed, metrics and error."""
        metrics = self._metrics
        figures: dict[str, list[Any]] = {name: [None] * len(runs) for name in (*metrics, "warning")}
        for row, (case, seed) in enumerate(runs):
            record = self.record(case, seed)
            if record is None and (case.key, seed) not in self._errors:
                raise StudyStoppedError(f"A finished run has gone from {self.store.folder}.")
            for name, value in record["metrics"].items() if record else ():
                if name not in figures:
                    figures[name] = [None] * len(runs)
                figures[name][row] = value
        errors = [self._errors.get((case.key, seed)) for case, seed in runs]
        return settings.with_columns(
            pl.Series("seed", [seed for _, seed in runs], pl.Int64),
            *(
                pl.Series(name, values, pl.Float64 if name in metrics else None, strict=False)
                for name, values in figures.items()
                if name not in settings.columns
            ),
            pl.Series("error", errors, pl.String),
        ).cast({pl.Null: pl.String})


def _job_or_fault(case: Case) -> Job | InputError:
    """A search can propose values that are valid apart but not together. That run then fails."""
    try:
        return case.job()
    except InputError as fault:
        return fault


def _measure(job: Job | InputError, seed: int, wanted: Wanted) -> RunRecord:
    if isinstance(job, InputError):
        raise job
    from city_sim.studies.runs.measuring import measure  # so that only workers load the model

    return measure(job, seed, wanted)


@contextmanager
def running(
    options: StudyOptions, identity: Mapping[str, Any], scenarios: Mapping[str, Any], total: int
) -> Iterator[Runner]:
    """Refuses a wrong folder or scheduler before anything is written."""
    with ExitStack() as stack:
        folder = options.out
        if folder is None:
            folder = stack.enter_context(temporary_scratch())
        store = Store(Path(folder), identity, scenarios, options.resume, options.force)
        engine = stack.enter_context(closing(options.engine()))
        progress = ProgressLine(total, options.progress)
        kept = f" The finished runs are in {folder}, and --resume makes the rest."
        kept = "" if options.out is None else kept
        try:
            stack.enter_context(store.begun())
            yield Runner(engine, store, progress)
        except OSError as error:
            raise StudyStoppedError(f"{in_plain_words(error)}{kept}") from error
        except StudyStoppedError as error:
            raise StudyStoppedError(f"{error}{kept}") from None
        except KeyboardInterrupt:
            warn(f"Interrupted.{kept}")
            raise
        progress.finish()
