"""A pool of processes on this machine.

Each is a fresh interpreter on its own pipes. Unlike multiprocessing's, it never imports the user's
script, ends when the driver does, and by dying loses only its own call.
"""

import pickle
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any

from city_sim.core.system.processes import start_python, usable_cores
from city_sim.studies.engines.base import Arguments, Engine, Failure, Result
from city_sim.studies.engines.worker import request
from city_sim.studies.runs.progress import warn

_TRIES = 2


class _Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] = start_python(
            "city_sim.studies.engines.worker",
            "serve",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def ask(self, message: bytes) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        pickle.dump(message, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def stop(self) -> int:
        self.process.kill()
        with suppress(OSError), self.process:  # closes its pipes
            pass
        return self.process.wait()


class LocalPool(Engine):
    """Up to `jobs` processes, started when first needed."""

    def __init__(self, jobs: int | None = None) -> None:
        self.workers = jobs or usable_cores()
        self._threads = ThreadPoolExecutor(self.workers)
        self._started: dict[int, _Worker] = {}  # by the thread that talks to each
        self._lock = threading.Lock()
        self._closed = False

    def map(
        self, function: Callable[..., Result], arguments: Arguments
    ) -> Iterator[tuple[int, Result | Failure]]:
        waiting = enumerate(arguments)
        running: dict[Future[Any], int] = {}
        while True:
            for position, each in islice(waiting, 2 * self.workers - len(running)):
                running[self._threads.submit(self._call, request(function, each))] = position
            if not running:
                return
            # Without a timeout, Ctrl-C does not interrupt the wait on Windows.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    def _call(self, message: bytes) -> Any:
        thread = threading.get_ident()
        for tries_left in reversed(range(_TRIES)):
            with self._lock:
                if self._closed:
                    return Failure("the pool was closed")
                if thread not in self._started:
                    self._started[thread] = _Worker()
                worker = self._started[thread]
            try:
                return worker.ask(message)
            except (OSError, EOFError, pickle.UnpicklingError):
                with self._lock:
                    status = self._started.pop(thread).stop()
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            if tries_left and not self._closed:
                warn(f"A worker died ({how}). Another takes over its run.")
        return Failure(f"its worker died twice ({how}), perhaps for lack of memory")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._started.values():
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._started:
            self._started.popitem()[1].stop()
