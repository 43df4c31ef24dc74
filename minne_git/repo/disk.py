"""Plain files: durable writes, deleting, and a folder as a mapping from path to bytes."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.citations import is_source
from minne_git.text.folding import caseless

DRAFT_PREFIX = ".minne-draft-"
NO_ROOM = "free some space, then try again; what was stored before is safe"
_OPEN_FILE_PATIENCE = 3.0
_JUNCTION = 0xA0000003
_HINTS = {
    errno.ENOSPC: NO_ROOM,
    errno.EDQUOT: NO_ROOM,
    errno.EFBIG: "raise the limit on file size (`ulimit -f`), then try again",
    errno.EROFS: "make the disk writable, or work on a copy of the memory",
    errno.EACCES: "check who owns it and may write to it; `minne doctor` lists what is wrong",
}


class DiskError(MinneError):
    """The disk is full or read-only, or we may not write there."""


@contextmanager
def clear_disk_errors(place: Path) -> Iterator[None]:
    try:
        yield
    except MinneError:
        raise
    except Exception as error:
        # libgit2 raises several types, and gives the system's reason only in words.
        if not isinstance(error, OSError) and "pygit2" not in type(error).__module__:
            raise
        for number, hint in _HINTS.items():
            if os.strerror(number) in str(error):
                where = getattr(error, "filename", None) or place
                raise DiskError(f"cannot write {where}: {os.strerror(number)}", hint=hint) from None
        raise


def append_durably(path: Path, data: bytes) -> None:
    """Append and flush all of the data or, on a full disk, none."""
    new_names = list(takewhile(lambda place: not place.exists(), (path, *path.parents)))
    path.parent.mkdir(parents=True, exist_ok=True)
    _append(path, data)
    for name in new_names:
        flush(name.parent)


def _append(path: Path, data: bytes) -> None:
    with path.open("ab", buffering=0) as file:
        size, rest = file.tell(), memoryview(data)
        try:
            while rest:
                rest = rest[file.write(rest) :]
            _flush_descriptor(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def flush(path: Path) -> None:
    """Have a file or a folder reach the disk, if it is there and the system can do that."""
    with suppress(OSError):
        # Windows flushes only what is open for writing, and no folder.
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        try:
            _flush_descriptor(descriptor)
        finally:
            os.close(descriptor)


def flush_drive(folder: Path) -> None:
    """Have all that libgit2 has written reach the disk. Only on macOS has it not done so."""
    if sys.platform == "darwin":
        flush(folder)


def _flush_descriptor(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # fsync leaves the data in the drive's cache there. Network drives offer nothing better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def replace_file(path: Path, data: bytes, *, mode: int = 0o644) -> None:
    """Write a file so that a reader, or a crash, sees the old one or the new, never half.

    It is for files that only Minne writes. `shared_files.change_file` is for all others.
    """
    with draft_of(path, data, mode) as draft:
        once_closed(draft.replace, path)


@contextmanager
def draft_of(path: Path, data: bytes, mode: int) -> Iterator[Path]:
    """Yield a flushed file beside `path` that holds the data, and remove it afterwards."""
    import tempfile

    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=DRAFT_PREFIX)
    os.close(descriptor)
    draft = Path(name)
    try:
        _append(draft, data)
        draft.chmod(mode)
        yield draft
    finally:
        remove(draft)


def remove(path: Path) -> None:
    """Delete a file, a link or a whole folder, if it is there."""
    with suppress(FileNotFoundError):
        if path.is_dir() and not path.is_symlink() and not _is_junction(path):
            for inner in list(path.iterdir()):
                remove(inner)
            once_closed(Path.rmdir, path)
        else:
            once_closed(_unlink, path)


def _is_junction(folder: Path) -> bool:
    """Say whether the folder is Windows' other kind of link."""
    return bool(getattr(folder.lstat(), "st_reparse_tag", 0) == _JUNCTION)


def _unlink(file: Path) -> None:
    if sys.platform == "win32" and not file.is_symlink():
        file.chmod(stat.S_IWRITE)  # git's objects are read-only, and Windows deletes no such file.
    file.unlink()


def once_closed(change: Callable[[Path], object], path: Path) -> None:
    """Delete or replace a file. Windows refuses while a program has it open, so wait a little."""
    deadline = time.monotonic() + _OPEN_FILE_PATIENCE
    while True:
        try:
            change(path)
            return
        except PermissionError:
            if sys.platform != "win32":
                raise
        if time.monotonic() >= deadline:
            raise DiskError(
                f"Windows will not change {path}, as another program has it open",
                hint="close that program, which may be the watcher or an agent, and try again",
            )
        time.sleep(0.02)


def as_spelled_on_disk(path: Path) -> Path:
    """Return an absolute path with the case of its real names, which macOS does not insist on."""
    if sys.platform != "darwin" or path == path.parent:
        return path
    folder = as_spelled_on_disk(path.parent)
    with suppress(OSError):
        names = [found.name for found in folder.iterdir()]
        if path.name not in names and path.exists():
            return folder / next(
                (n for n in names if caseless(n) == caseless(path.name)), path.name
            )
    return folder / path.name


def source_files(root: str | Path) -> Callable[[str], bytes | None]:
    """Return a function that reads a source file under `root`, or gives None."""

    def read(path: str) -> bytes | None:
        try:
            return read_bytes(f"{root}/{path}") if is_source(path) else None
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None

    return read


class Folder(Mapping[str, bytes]):
    """The files that Obsidian would see, less `skipped`. Each is read when first asked for."""

    def __init__(
        self,
        root: str | Path,
        *,
        within: str = "",
        skipped: str = "sources",
        follows_links: bool = False,
    ) -> None:
        self._follows_links = follows_links
        self._root, self._within, self._skipped = str(root), within, skipped
        self._read: dict[str, bytes] = {}

    def __getitem__(self, path: str) -> bytes:
        if path not in self._read:
            if path not in self._paths:
                raise KeyError(path)
            self._read[path] = read_bytes(f"{self._root}/{path}")
        return self._read[path]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    @cached_property
    def _paths(self) -> set[str]:
        paths, pending = set(), [self._within]
        walked = [Path(self._root).resolve()]
        while pending:
            for entry in list(os.scandir(f"{self._root}/{(prefix := pending.pop())}")):
                path = prefix + entry.name
                if entry.name[0] == "." or path == self._skipped or entry.name == "node_modules":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(path + "/")
                elif entry.is_file():
                    paths.add(path)
                elif self._follows_links and entry.is_dir():
                    # Obsidian follows only links to separate folders, which rules out a loop.
                    target = Path(entry.path).resolve()
                    if not any(_overlap(target, folder) for folder in walked):
                        walked.append(target)
                        pending.append(path + "/")
        return paths


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def read_bytes(path: str) -> bytes:
    """Read a file. For thousands of small ones, this is three times as quick as `open`."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        pieces = []
        while piece := os.read(descriptor, 65536):
            pieces.append(piece)
        return b"".join(pieces)
    finally:
        os.close(descriptor)
