"""Makes the runs that a study's folder lacks, and reads them back."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from city_sim.core.errors import InputError, whole_number
from city_sim.scenario.scenario import Scenario
from city_sim.studies.engines.base import Engine, Failure, StudyStoppedError, ThisProcess
from city_sim.studies.engines.cluster import Cluster
from city_sim.studies.engines.local import LocalPool
from city_sim.studies.metrics import METRICS
from city_sim.studies.progress import Progress, warn
from city_sim.studies.store import Store

MOST_RUNS = 100_000
MOST_JOBS = 256
Record = dict[str, Any]


@dataclass(frozen=True)
class Options:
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


def check_size(origin: str, runs: int) -> None:
    if runs > MOST_RUNS:
        raise InputError(f"{origin} asks for {runs:,} runs, and the limit is {MOST_RUNS:,}.")


@dataclass(frozen=True)
class Case:
    """A scenario to run on several seeds. It is made only when needed, to keep memory flat."""

    key: str  # a digest of what sets it apart; cases with one key share their runs
    label: str
    scenario: Callable[[], Scenario]


class Runner:
    def __init__(self, engine: Engine, store: Store, progress: Progress) -> None:
        self.store = store
        self._engine, self._progress = engine, progress
        self._errors: dict[tuple[str, int], str] = {}

    def run(
        self,
        cases: Sequence[Case],
        seeds: Sequence[int],
        series: Sequence[str] = (),
        groups: bool = False,
    ) -> None:
        distinct = {case.key: case for case in reversed(cases)}
        missing = [
            (case, seed)
            for case in cases
            for seed in seeds
            if distinct[case.key] is case and self.record(case, seed) is None
            if (case.key, seed) not in self._errors
        ]
        self._progress.reuse(len(cases) * len(seeds) - len(missing))
        arguments = ((_scenario_or_fault(case), seed, series, groups) for case, seed in missing)
        for position, outcome in self._engine.map(_measure, arguments):
            case, seed = missing[position]
            if isinstance(outcome, Failure):
                self._errors[case.key, seed] = outcome.reason
                warn(f"The run of {case.label} on seed {seed} failed: {outcome.reason}")
            else:
                self.store.keep(case.key, seed, outcome)
            self._progress.advance(max(1, min(self._engine.workers, len(missing))))

    def record(self, case: Case, seed: int) -> Record | None:
        """None if the run failed."""
        return None if (case.key, seed) in self._errors else self.store.record(case.key, seed)

    def table(self, settings: pl.DataFrame, runs: Sequence[tuple[Case, int]]) -> pl.DataFrame:
        """`settings`, which has a row for each run, beside its seed, metrics and error."""
        figures: dict[str, list[Any]] = {name: [None] * len(runs) for name in (*METRICS, "warning")}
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
                pl.Series(name, values, pl.Float64 if name in METRICS else None, strict=False)
                for name, values in figures.items()
                if name not in settings.columns
            ),
            pl.Series("error", errors, pl.String),
        ).cast({pl.Null: pl.String})


def _scenario_or_fault(case: Case) -> Scenario | InputError:
    """A search can propose values that are valid apart but not together. That run then fails."""
    try:
        return case.scenario()
    except InputError as fault:
        return fault


def _measure(scenario: Scenario | InputError, *arguments: Any) -> Record:
    if isinstance(scenario, InputError):
        raise scenario
    from city_sim.studies.measuring import measure  # so that only workers load the model

    return measure(scenario, *arguments)


@contextmanager
def running(options: Options, identity: Mapping[str, Any], total: int) -> Iterator[Runner]:
    """Refuses a wrong folder or scheduler before anything is written."""
    with ExitStack() as stack:
        folder = options.out
        if folder is None:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="city-sim-"))
        store = Store(Path(folder), identity, options.resume, options.force)
        engine = stack.enter_context(closing(options.engine()))
        progress = Progress(total, options.progress)
        kept = f" The finished runs are in {folder}, and --resume makes the rest."
        kept = "" if options.out is None else kept
        try:
            store.begin()
            yield Runner(engine, store, progress)
        except OSError as error:
            raise StudyStoppedError(f"{error.strerror or error}.{kept}") from error
        except StudyStoppedError as error:
            raise StudyStoppedError(f"{error}{kept}") from None
        except KeyboardInterrupt:
            warn(f"Interrupted.{kept}")
            raise
        progress.finish()


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Findings:
    """What every study gives. Each table is a polars DataFrame, described in docs/studies.md."""

    title: str
    runs: pl.DataFrame

    @property
    def failures(self) -> pl.DataFrame:
        """The settings, seed and error of each run that failed."""
        labels = self.runs.columns[: self.runs.columns.index("seed") + 1]
        return self.runs.select(*labels, "error").drop_nulls("error")

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: each for name, each in vars(self).items() if isinstance(each, pl.DataFrame)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.title!r}: {', '.join(self.tables)}>"
