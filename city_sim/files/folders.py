"""Checks a folder, claims it for one writer, and gives scratch folders that clear themselves.

All of it rests on the system's file locks, which end with their process however that ends.
"""

import hashlib
import os
import re
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from city_sim.core.errors import InputError
from city_sim.files.writing import DRAFT_PREFIX, is_disk_full

SCRATCH_PREFIX = ".city-sim-"
_LOCK_FILE = re.compile(r"\.?city-sim-[0-9a-f]{16}\.lock")


class FolderInUseError(InputError):
    """Another run, study or server has claimed the folder."""


def is_scratch(path: Path) -> bool:
    """Whether this is one of our own locks or drafts, which do not count as a folder's files."""
    return path.name.startswith((SCRATCH_PREFIX, DRAFT_PREFIX))


def holds_files(folder: Path) -> bool:
    return folder.is_dir() and not all(map(is_scratch, folder.iterdir()))


def check_writable(folder: Path) -> None:
    """Raises `InputError` unless this folder takes files, or can be made. It makes nothing."""
    with _refusing(folder):
        if folder.is_symlink():
            folder.stat()  # a broken or circular link
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, so {folder} cannot be a folder.")
        # Not tempfile: on Windows it retries for hours in a folder that it may not write to.
        probe = nearest / f"{DRAFT_PREFIX}{secrets.token_hex(8)}"
        probe.touch()
        probe.unlink(missing_ok=True)


@contextmanager
def _refusing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None


@contextmanager
def making_file(path: Path) -> Iterator[None]:
    """Makes the folder for a file that the user named. A write that fails raises `InputError`."""
    try:
        with suppress(FileExistsError):  # a file in the way: the write then says so plainly
            path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None


class Scratch:
    """A folder that goes when it is closed or collected, or after a kill, when the next is made."""

    def __init__(self, path: Path, wait_seconds: float = 0) -> None:
        """Raises filelock's `Timeout` if another holds this path. The folder starts empty."""
        lock = FileLock(f"{path}.lock", thread_local=False)
        lock.acquire(timeout=wait_seconds)
        self.path = path
        self.close = weakref.finalize(self, _remove, path, lock, os.getpid())
        shutil.rmtree(path, ignore_errors=True)

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()


def _remove(path: Path, lock: FileLock, owner: int) -> None:
    if os.getpid() != owner:  # a forked child must leave its parent's files alone
        return
    shutil.rmtree(path, ignore_errors=True)
    # Unix must unlink while it holds the lock, or could unlink the next holder's. Windows cannot.
    if os.name == "nt":
        lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()


def temporary_scratch() -> Scratch:
    """A scratch folder in the system's temporary folder. Use it in a `with`, or keep hold of it."""
    parent = Path(tempfile.gettempdir())
    clear_dead_scratch(parent)
    scratch = Scratch(parent / f"city-sim-{secrets.token_hex(8)}", wait_seconds=-1)
    scratch.path.mkdir(mode=0o700)
    return scratch


def clear_dead_scratch(parent: Path) -> None:
    """Removes the scratch folders here whose processes were killed."""
    for lock in parent.glob("*city-sim-*.lock"):
        if _LOCK_FILE.fullmatch(lock.name):
            with suppress(OSError):  # in use, or another user's
                Scratch(lock.with_suffix("")).close()


@contextmanager
def claimed(folder: Path, wait_seconds: float = 1) -> Iterator[Path]:
    """Keeps other writers out of a folder, or raises `FolderInUseError`. It need not exist yet.

    Gives the path of a scratch folder on the same disk, which is not made until it is needed.
    The wait outlasts a writer that is only clearing up.
    """
    check_writable(folder)
    place = folder.resolve()
    inside = place / f"{SCRATCH_PREFIX}{'0' * 16}"
    # Folded, because some disks take two spellings for one folder.
    digest = hashlib.sha256(os.fsencode(place.name.casefold())).hexdigest()[:16]
    beside = place.parent / f"{SCRATCH_PREFIX}{digest}"
    with ExitStack() as held:
        with _refusing(folder):
            try:
                # Whoever claimed the folder before it existed holds only the lock beside it.
                if not place.exists() or Path(f"{beside}.lock").exists():
                    place.parent.mkdir(parents=True, exist_ok=True)
                    scratch = held.enter_context(Scratch(beside, wait_seconds))
                if place.exists():
                    scratch = held.enter_context(Scratch(inside, wait_seconds))
            except Timeout:
                raise FolderInUseError(
                    f"{folder} is being written by another run. Wait for that to end, or choose "
                    "another folder."
                ) from None
        clear_dead_scratch(place.parent)
        clear_dead_scratch(place)
        yield scratch
