"""A Dask cluster. Scenarios and results travel in its messages, so it needs no shared disk."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from city_sim.core.errors import InputError
from city_sim.studies.engines.base import Arguments, Engine, Failure, Result, StudyStoppedError
from city_sim.studies.engines.worker import answer, installed_version, request
from city_sim.studies.extras import import_extra
from city_sim.studies.folders.fingerprint import model_fingerprint
from city_sim.studies.runs.progress import warn

CONNECT_SECONDS = 15.0
SECONDS_WITHOUT_WORKERS = 300.0
_SECONDS_BETWEEN_COUNTS = 2.0
_SECONDS_BETWEEN_LOOKS = 0.02


class Cluster(Engine):
    def __init__(self, address: str) -> None:
        self._dask = import_extra("distributed", "cluster", "--scheduler")
        self._address = address
        self.workers = 0
        self._counted_at = -_SECONDS_BETWEEN_COUNTS
        self._empty_since: float | None = None
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from None
        try:
            self._check_versions()
        except BaseException:
            self.close()
            raise

    def _check_versions(self) -> None:
        own = model_fingerprint()
        advice = f"Install city_sim {own} for the scheduler and for every worker."
        try:
            versions = {self._address: self._client.run_on_scheduler(installed_version)}
            versions |= self._client.run(installed_version, on_error="return")
        except ImportError as error:
            versions = {self._address: error}
        for address, version in versions.items():
            if isinstance(version, OSError):  # a worker that has just gone
                continue
            if isinstance(version, Exception):
                raise InputError(f"{address} cannot load city_sim: {version}. {advice}")
            if version != own:
                raise InputError(f"{address} has city_sim {version}. {advice}")

    def map(
        self, function: Callable[..., Result], arguments: Arguments
    ) -> Iterator[tuple[int, Result | Failure]]:
        waiting = enumerate(arguments)
        running: dict[Any, int] = {}
        try:
            while True:
                room = 2 * max(1, self._count_workers()) - len(running)
                for position, each in islice(waiting, max(0, room)):
                    future = self._client.submit(answer, request(function, each), pure=False)
                    running[future] = position
                if not running:
                    return
                ended = [each for each in running if each.status not in ("pending", "lost")]
                for future in ended:
                    try:
                        outcome = future.result(timeout=CONNECT_SECONDS)
                    except TimeoutError:  # lost with its worker, so it is being run again
                        continue
                    except self._dask.KilledWorker:
                        outcome = Failure("each worker that tried it died")
                    yield running.pop(future), outcome
                if not ended:
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
        except (OSError, CancelledError):
            raise self._lost() from None

    def _lost(self) -> StudyStoppedError:
        return StudyStoppedError(f"The Dask scheduler at {self._address} no longer answers.")

    def _count_workers(self) -> int:
        """Dask would wait for ever on a cluster that has none."""
        now = time.monotonic()
        if self._client.status != "running":
            raise self._lost()
        if now - self._counted_at >= _SECONDS_BETWEEN_COUNTS:
            self.workers, self._counted_at = len(self._client.nthreads()), now
        if self.workers:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            warn(f"{self._address} has no workers. Waiting {SECONDS_WITHOUT_WORKERS:g} s for one.")
        elif now - self._empty_since > SECONDS_WITHOUT_WORKERS:
            raise StudyStoppedError(f"No worker joined {self._address}.")
        return self.workers

    def close(self) -> None:
        self._client.close()
