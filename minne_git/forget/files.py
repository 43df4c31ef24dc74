"""Erasing from plain files: the owner's folder, git's notes to itself, and the state folder."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from minne_git.formats.erasers.eraser import Eraser
from minne_git.formats.pages import INDEX, Changes, Files, Overlay
from minne_git.repo.disk import DRAFT_PREFIX, read_bytes, remove
from minne_git.repo.history import erased_message
from minne_git.repo.repository import Repository
from minne_git.repo.shared_files import ATTEMPTS, FileChanged, change_file, content_of, edit_file
from minne_git.repo.state import VARIABLES_FILE, edit_state, with_texts

_LARGEST = 50_000_000  # Bytes. A larger file is no note; it is scanned, and named if it must be.
_GITS_NOTES = ("*MSG", "ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "gc.log", "gitk.cache")


def walk(
    top: Path, skipped: Callable[[os.DirEntry[str]], bool] = lambda _: False
) -> Iterator[os.DirEntry[str]]:
    """Yield every file and link, hidden ones too. No link is followed."""
    folders = [str(top)]
    while folders:
        with suppress(OSError):
            for entry in list(os.scandir(folders.pop())):
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif not skipped(entry):
                    folders.append(entry.path)


def in_memory(root: Path, *, with_other_repositories: bool = False) -> Iterator[os.DirEntry[str]]:
    """Yield the memory's files, with those behind a `sources` folder that is a link."""

    def is_gits(folder: os.DirEntry[str]) -> bool:
        is_own = Path(folder.path).parent == root
        return folder.name == ".git" and (is_own or not with_other_repositories)

    yield from walk(root, is_gits)
    yield from walk(root / "sources", is_gits) if (root / "sources").is_symlink() else ()


class WholeFolder(Mapping[str, bytes]):
    """The memory's files, whether git knows them or not. Each look reads the file again."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __getitem__(self, path: str) -> bytes:
        if path not in self._paths:
            raise KeyError(path)
        with suppress(FileNotFoundError, PermissionError):
            return read_bytes(f"{self._root}/{path}")
        return b""

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._paths))

    def __len__(self) -> int:
        return len(self._paths)

    @cached_property
    def _paths(self) -> set[str]:
        top, paths = len(str(self._root / "a")) - 1, set()
        for entry in in_memory(self._root):
            with suppress(FileNotFoundError):  # An editor's scratch file.
                if entry.is_file(follow_symlinks=False) and entry.stat().st_size <= _LARGEST:
                    paths.add(entry.path[top:].replace(os.sep, "/"))
        return paths


def erase_in_folder(repo: Repository, eraser: Eraser) -> None:
    """Erase from the files in place, so that the owner's uncommitted edits stay.

    A file that is saved meanwhile is read again. One that never lies still is left for the scan.
    """
    folder, attempts = WholeFolder(repo.root), Counter[str]()
    waiting, written = set(folder), dict[str, bytes | None]()
    while waiting:
        read, changes = _changes(folder, waiting, eraser)
        waiting = set()
        # index.md first, since its new lines are worked out from what the pages were.
        for path in sorted(changes, key=lambda path: (changes[path] is None, "/" in path)):
            try:
                was = read.get(path, written.get(path, folder.get(path)))
                _change(repo, path, was, changes[path])
                written[path] = changes[path]
            except FileChanged:
                attempts[path] += 1
                if attempts[path] < ATTEMPTS:
                    waiting = read.keys() - written.keys()
                    break


def _changes(folder: Files, paths: Iterable[str], eraser: Eraser) -> tuple[Changes, Changes]:
    """Return the files that are erased from, as they were read, and all changes that follow."""
    read: Changes = {INDEX: folder[INDEX]} if INDEX in folder else {}
    erased: Changes = {}
    for path in sorted(paths):
        if found := eraser.erased(path, data := read.get(path) or folder[path]):
            read[path], erased[path] = data, found[path]
    return read, eraser.changes(Overlay(folder, read), erased)


def _change(repo: Repository, path: str, was: bytes | None, data: bytes | None) -> None:
    with repo.appending():
        change_file(repo.root / path, was, data)
        with suppress(OSError):
            for folder in Path(path).parents[:-1] if data is None else ():
                (repo.root / folder).rmdir()  # Its name may be what was forgotten.


def erase_in_git_folder(repo: Repository, eraser: Eraser) -> None:
    for note in (file for pattern in _GITS_NOTES for file in repo.git_dir.glob(pattern)):
        remove(note)
    for resolution in repo.git_dir.glob("rr-cache/*"):
        if any(eraser.holds(read_bytes(file.path)) for file in walk(resolution)):
            remove(resolution)
    cursors = repo.private / "cursors.db"  # They only save time.
    if eraser.holds(content_of(cursors) or b""):
        remove(cursors)


def erase_in_state(folder: Path, eraser: Eraser) -> None:
    for file in map(Path, walk(folder)):
        # A mask in its key or its PATH would break the service without a word.
        if file.suffix == ".json" and file.name != VARIABLES_FILE:
            with suppress(ValueError, RecursionError):
                edit_state(file, partial(with_texts, change=eraser.message))
        elif file.name.startswith(DRAFT_PREFIX):  # Left by a kill.
            if eraser.holds(content_of(file) or b""):
                remove(file)
        elif ".log" in file.suffixes:
            edit_file(file, lambda log: log and erased_message(eraser, log))
