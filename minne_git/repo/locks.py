"""Locks between Minne's processes, and the lock files that a killed git leaves behind.

The system releases our locks when their holder dies. git's lock files do not name their holder,
so those are judged by their age and by what is running.
"""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.disk import DiskError, clear_disk_errors, remove

_RETRY_SECONDS = 0.005

# git holds a ref's lock for milliseconds, and itself waits no longer than this for one.
_STILL_SECONDS = 1
_PATIENCE = 5
_GIT = re.compile(r"git(?:-.*|\.exe)?")
# These may sit in a pager or serve an editor for hours, and lock nothing.
_READERS = {"log", "show", "diff", "blame", "grep", "cat-file", "fsmonitor--daemon"}


class Busy(MinneError):
    """Another command holds the lock."""


class Lock:
    """An exclusive lock between processes. It is re-entrant within a thread."""

    def __init__(self, path: Path, *, patience: float, busy: str) -> None:
        self._path, self._patience, self._busy = path, patience, busy
        self._thread = threading.local()

    @contextmanager
    def __call__(self, *, patience: float | None = None) -> Iterator[None]:
        with clear_disk_errors(self._path.parent):
            if self.descriptors or self._cannot_be_made():
                yield
                return
            descriptor, is_writable = self._open()
            try:
                deadline = time.monotonic() + (self._patience if patience is None else patience)
                while not _take(descriptor):
                    if time.monotonic() >= deadline:
                        hint = "wait for it to finish, or stop it, then try again"
                        raise Busy(self._busy, hint=hint)
                    time.sleep(_RETRY_SECONDS)
                self._thread.descriptors = (descriptor,)
                with self._holding(descriptor, is_writable):
                    yield
            finally:
                self._thread.descriptors = ()
                os.close(descriptor)

    @property
    def descriptors(self) -> tuple[int, ...]:
        """What a child must inherit to keep the lock held if this process dies before it."""
        return getattr(self._thread, "descriptors", ())

    @contextmanager
    def _holding(self, descriptor: int, is_writable: bool) -> Iterator[None]:
        yield

    def _cannot_be_made(self) -> bool:
        """Say whether the folder is read-only and has no lock file. It can still be read."""
        folder = self._path.parent
        return not self._path.exists() and folder.exists() and not os.access(folder, os.W_OK)

    def _open(self) -> tuple[int, bool]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o644), True
        except OSError:
            if not self._path.is_file():
                raise
            return os.open(self._path, os.O_RDONLY), False  # A read-only memory can still be read.


class FairLock(Lock):
    """A lock that its holder cannot take again at once while somebody else is waiting for it."""

    def __init__(self, path: Path, *, patience: float, busy: str) -> None:
        super().__init__(path, patience=patience, busy=busy)
        self._next_in_line = Lock(path.with_stem(f"{path.stem}-next"), patience=patience, busy=busy)

    @contextmanager
    def __call__(self, *, patience: float | None = None) -> Iterator[None]:
        with ExitStack() as held:
            if not self.descriptors:
                with self._next_in_line(patience=patience):
                    held.enter_context(super().__call__(patience=patience))
            yield


class RecoveringLock(Lock):
    """A lock that tells `prepare` whether its last holder was cut short.

    The sign is the lock file's length, which can be set on a full disk, or the file `intent`.
    `afterwards` is called once the lock is free again.
    """

    def __init__(
        self,
        path: Path,
        *,
        patience: float,
        busy: str,
        prepare: Callable[[bool], None],
        afterwards: Callable[[], None] = lambda: None,
        intent: Path | None = None,
    ) -> None:
        super().__init__(path, patience=patience, busy=busy)
        self._intent, self._prepare, self._afterwards = intent, prepare, afterwards

    @contextmanager
    def __call__(self, *, patience: float | None = None) -> Iterator[None]:
        with super().__call__(patience=patience):
            yield
        if not self.descriptors:
            self._afterwards()

    def is_unfinished(self) -> bool:
        """Say whether the last holder was cut short, or is still at work."""
        is_marked = self._path.exists() and self._path.stat().st_size > 0
        return is_marked or bool(self._intent and self._intent.exists())

    @contextmanager
    def _holding(self, descriptor: int, is_writable: bool) -> Iterator[None]:
        self._prepare(is_writable and self.is_unfinished())
        if not is_writable:
            yield
            return
        os.ftruncate(descriptor, 1)
        try:
            yield
        except MinneError as refusal:
            if not isinstance(refusal, DiskError):
                os.ftruncate(descriptor, 0)
            raise
        os.ftruncate(descriptor, 0)


def _take(descriptor: int) -> bool:
    # Not filelock, whose import would slow every capture.
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def is_git_running(root: Path) -> bool | None:
    """Say whether a git that may hold a lock runs in the folder, or None if unknown."""
    try:
        import psutil

        processes = list(psutil.process_iter(["name"]))
    except (OSError, LookupError):  # Linux without /proc.
        return None
    if os.getpid() not in (process.pid for process in processes):
        return None
    inside = root.resolve()
    for process in (p for p in processes if _GIT.fullmatch(p.info["name"] or "")):
        with suppress(psutil.Error):
            is_reader = _READERS & set(process.cmdline())
            if not is_reader and Path(process.cwd()).is_relative_to(inside):
                return True
    return False


def remove_abandoned(root: Path, files: Iterable[Path]) -> None:
    """Remove them once they lie still and no git runs in `root`. Refuse if that takes too long."""
    waiting, started = list(files), time.monotonic()
    while ages := {file: age for file in waiting if (age := _age(file)) is not None}:
        waiting = list(ages)
        # A file from the future, after the clock was set back, has been still for long enough too.
        is_in_use = min(map(abs, ages.values())) < _STILL_SECONDS or is_git_running(root)
        if is_in_use is False:
            for file in waiting:
                remove(file)
            return
        if is_in_use is None:
            raise MinneError(
                f"{waiting[0]} is in the way, and this system does not tell if a git is using it",
                hint="if no git command or client is at work in the memory, delete that file",
            )
        if time.monotonic() - started >= _PATIENCE:
            raise MinneError(
                f"a git command is running in the memory, and may be using {waiting[0]}",
                hint="let it finish, then try again",
            )
        time.sleep(0.05)


def _age(file: Path) -> float | None:
    try:
        return time.time() - os.lstat(file).st_mtime
    except (FileNotFoundError, NotADirectoryError):
        return None
