"""Locks between Minne's processes. The system releases them when their holder dies."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.disk import DiskError, explaining_disk_errors

_RETRY_SECONDS = 0.02


class Lock:
    """Re-entrant within a thread."""

    def __init__(self, path: Path, *, patience: float, busy: str) -> None:
        self._path, self._patience, self._busy = path, patience, busy
        self._thread = threading.local()

    @contextmanager
    def __call__(self, *, patience: float | None = None) -> Iterator[None]:
        if self.descriptors:
            yield
            return
        with explaining_disk_errors(self._path.parent):
            descriptor, is_writable = self._open()
            try:
                deadline = time.monotonic() + (self._patience if patience is None else patience)
                while not _take(descriptor):
                    if time.monotonic() >= deadline:
                        hint = "wait for it to finish, or stop it, then try again"
                        raise MinneError(self._busy, hint=hint)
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

    def _open(self) -> tuple[int, bool]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o644), True
        except OSError:
            if not self._path.is_file():
                raise
            return os.open(self._path, os.O_RDONLY), False  # A read-only memory can still be read.


class RecoveringLock(Lock):
    """Knows whether its last holder finished, and tells `prepare` whenever it is taken.

    The sign is the lock file's length, which can be set on a full disk, or the file `intent`.
    """

    def __init__(
        self,
        path: Path,
        *,
        patience: float,
        busy: str,
        prepare: Callable[[bool], None],
        intent: Path | None = None,
    ) -> None:
        super().__init__(path, patience=patience, busy=busy)
        self._intent, self._prepare = intent, prepare

    def is_unfinished(self) -> bool:
        """Also true while somebody is at work."""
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
