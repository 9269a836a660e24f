"""Removes what no run has used for a month from the cache of compiled kernels.

CITY_SIM_CACHE may name a folder that holds other things, so only our own kinds of name go.
"""

import re
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

_KEPT_UNUSED_SECONDS = 30 * 24 * 3_600
_OUR_FILE = re.compile(r"\w+-[0-9a-f]{24}\.kernel|[0-9a-f]{16}\.(draft|compiled)")
# Release 0.1.0 kept numba's own cache in a folder for each version of the code.
_OLD_CACHE = re.compile(r"[0-9a-f]{16}")
_IN_AN_OLD_CACHE = re.compile(
    r"compiled-(daily|hourly)|compiling\.lock(-journal)?"
    r"|(core|town|dispatch|grid|economy)_[0-9a-f]{40}(/[^/]+\.nb[ic](\.tmp\.\w+)?)?"
)


@cache
def prune_kernels(folder: Path) -> None:
    """Loading a kernel, or trusting a marker, renews its file's time."""
    with suppress(OSError):
        for path in [each for each in folder.iterdir() if _OUR_FILE.fullmatch(each.name)]:
            with suppress(OSError):
                if _is_long_ago(path.lstat().st_mtime):
                    path.unlink()


@cache
def prune_old_caches(parent: Path) -> None:
    with suppress(OSError):
        for folder in [each for each in parent.iterdir() if _OLD_CACHE.fullmatch(each.name)]:
            with suppress(OSError):
                if not folder.is_symlink() and _is_an_unused_old_cache(folder):
                    shutil.rmtree(folder)


def _is_an_unused_old_cache(folder: Path) -> bool:
    has_kernels = False
    for path in folder.rglob("*"):
        if path.is_symlink() or not _IN_AN_OLD_CACHE.fullmatch(path.relative_to(folder).as_posix()):
            return False
        # numba writes nothing as it loads, so only the time of the last read shows use.
        facts = path.stat()
        if path.is_file() and not _is_long_ago(max(facts.st_atime, facts.st_mtime)):
            return False
        has_kernels = has_kernels or path.suffix == ".nbi"
    return has_kernels


def _is_long_ago(moment: float) -> bool:
    return time.time() - moment > _KEPT_UNUSED_SECONDS
