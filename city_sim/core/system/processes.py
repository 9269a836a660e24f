"""Starts more interpreters of this install, to share work among the machine's cores."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

_THREAD_COUNTS = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def start_python(module: str, function: str, *arguments: str, **pipes: Any) -> Any:
    """Calls one of our functions in a fresh interpreter, on one thread.

    Unlike multiprocessing's, it never imports the user's script.
    """
    search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    program = f"import sys, {module}; {module}.{function}(*sys.argv[1:])"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, *arguments],
        env=dict.fromkeys(_THREAD_COUNTS, "1") | os.environ | {"PYTHONPATH": search_path},
        start_new_session=True,  # out of the reach of Ctrl-C while it starts
        **pipes,
    )
