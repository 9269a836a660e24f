"""The worker's side of an engine. It imports little, because a Dask scheduler imports it too."""

import gc
import os
import pickle
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

from city_sim.studies.engines.base import attempt
from city_sim.studies.folders.fingerprint import model_fingerprint

# A Dask worker may have threads, but a run holds the interpreter, so more only cost memory.
_ONE_AT_A_TIME = threading.Lock()


def request(function: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    return pickle.dumps((model_fingerprint(), pickle.dumps((function, arguments))))


def answer(message: bytes) -> Any:
    """The result of a `request`, or a `Failure`."""
    with _ONE_AT_A_TIME:
        return attempt(_call, pickle.loads(message))


def installed_version() -> str:
    return model_fingerprint()


def _call(version: str, call: bytes) -> Any:
    if version != (own := model_fingerprint()):
        raise RuntimeError(f"the worker has city_sim {own}, and the study {version}")
    function, arguments = pickle.loads(call)
    return function(*arguments)


def serve() -> None:
    """Answers requests on standard input, until the driver closes it or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the driver decides what Ctrl-C means
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed can be taken for an answer
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(_take_stdin(), requests), daemon=True).start()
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


def _take_stdin() -> BinaryIO:
    """Moves the driver's pipe off standard input, and leaves the null device there.

    On Windows, a native library that looks at standard input as it loads, as numpy's and scipy's
    do, waits for any read of it to end (numpy issue 24290). Here one is always under way.
    """
    pipe = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _listen(pipe: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)  # even in the middle of a run: nobody is left to take its result
