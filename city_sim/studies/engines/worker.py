"""The worker's side of an engine. It imports little, because a Dask scheduler imports it too."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from city_sim.core.version import __version__
from city_sim.studies.engines.base import attempt

# A Dask worker may have threads, but a run holds the interpreter, so more only cost memory.
_ONE_AT_A_TIME = threading.Lock()


def request(function: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    return pickle.dumps((__version__, pickle.dumps((function, arguments))))


def answer(message: bytes) -> Any:
    """The result of a `request`, or a `Failure`."""
    with _ONE_AT_A_TIME:
        return attempt(_call, pickle.loads(message))


def installed_version() -> str:
    return __version__


def _call(version: str, call: bytes) -> Any:
    if version != __version__:
        raise RuntimeError(f"the worker has city_sim {__version__}, and the study {version}")
    function, arguments = pickle.loads(call)
    return function(*arguments)


def serve() -> None:
    """Answers requests on standard input, until the driver closes it or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the driver decides what Ctrl-C means
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed can be taken for an answer
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        outcome = answer(requests.get())
        try:
            pickle.dump(outcome, answers)
            answers.flush()
        except OSError:
            os._exit(0)
        if not gc.get_freeze_count():
            gc.collect()
            gc.freeze()  # later collections skip the libraries that the first call loaded


def _listen(requests: SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)  # even in the middle of a run: nobody is left to take its result
