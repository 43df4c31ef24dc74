"""Erasing from plain files: the owner's folder, git's notes to itself, and the state folder."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from stat import S_ISREG

from minne_git.formats.erasers.eraser import Eraser
from minne_git.formats.pages import Changes
from minne_git.repo.disk import DRAFT_PREFIX, replace_file
from minne_git.repo.history import erased_message
from minne_git.repo.repository import Repository
from minne_git.repo.state import VARIABLES_FILE, read_state, save_state

_LARGEST = 50_000_000  # Bytes. A larger file is no note; it is scanned, and named if it must be.
_GITS_NOTES = ("*MSG", "ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "gc.log", "gitk.cache")


def walk(top: Path, *, skipped: str = ".git") -> Iterator[Path]:
    """Yield every file and link, hidden ones too. No link is followed."""
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name != skipped]
        links = (name for name in inner if Path(folder, name).is_symlink())
        yield from (Path(folder, name) for name in (*names, *links))


def in_memory(root: Path) -> Iterator[Path]:
    """Yield the memory's files, with those behind a `sources` folder that is a link."""
    yield from walk(root)
    yield from walk(root / "sources") if (root / "sources").is_symlink() else ()


class WholeFolder(Mapping[str, bytes]):
    """The memory's files, whether git knows them or not."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __getitem__(self, path: str) -> bytes:
        if path not in self._paths:
            raise KeyError(path)
        with suppress(FileNotFoundError, PermissionError):
            return (self._root / path).read_bytes()
        return b""

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._paths))

    def __len__(self) -> int:
        return len(self._paths)

    @cached_property
    def _paths(self) -> set[str]:
        top = len(str(self._root / "a")) - 1
        found = (
            (str(file)[top:].replace(os.sep, "/"), file.lstat()) for file in in_memory(self._root)
        )
        return {
            path for path, about in found if S_ISREG(about.st_mode) and about.st_size <= _LARGEST
        }


def erase_in_folder(root: Path, eraser: Eraser) -> None:
    """Erase from the files in place, so that the owner's uncommitted edits stay."""
    files = WholeFolder(root)
    changes: Changes = eraser.changes(files, eraser.erased_in(files))
    # index.md first, since its new lines are worked out from what the pages were.
    for path, data in sorted(changes.items(), key=lambda pair: (pair[1] is None, "/" in pair[0])):
        file = root / path
        if data is not None:
            replace_file(file, data, mode=file.stat().st_mode if file.exists() else 0o644)
        else:
            file.unlink(missing_ok=True)
            with suppress(OSError):
                for folder in Path(path).parents[:-1]:  # Its name may be what was forgotten.
                    (root / folder).rmdir()


def erase_in_git_folder(repo: Repository, eraser: Eraser) -> None:
    for note in (file for pattern in _GITS_NOTES for file in repo.git_dir.glob(pattern)):
        note.unlink(missing_ok=True)
    for resolution in repo.git_dir.glob("rr-cache/*"):
        if any(eraser.holds(file.read_bytes()) for file in walk(resolution)):
            shutil.rmtree(resolution)
    cursors = repo.private / "cursors.db"  # They only save time.
    if cursors.exists() and eraser.holds(cursors.read_bytes()):
        cursors.unlink()


def erase_in_state(folder: Path, eraser: Eraser) -> None:
    for file in walk(folder):
        # A mask in its key or its PATH would break the service without a word.
        if file.suffix == ".json" and file.name != VARIABLES_FILE:
            with suppress(ValueError, RecursionError):
                stored = read_state(file)
                if (kept := _erased_json(stored, eraser)) != stored:
                    save_state(file, kept)
        elif file.name.startswith(DRAFT_PREFIX):  # Left by a kill.
            with suppress(FileNotFoundError):
                if eraser.holds(file.read_bytes()):
                    file.unlink()
        elif ".log" in file.suffixes:
            written = file.read_bytes()
            if (erased := erased_message(eraser, written)) != written:
                file.write_bytes(erased)  # In place, since the watcher has it open.


def _erased_json(value: object, eraser: Eraser) -> object:
    if isinstance(value, dict):
        return {eraser.message(key): _erased_json(item, eraser) for key, item in value.items()}
    if isinstance(value, list):
        return [_erased_json(item, eraser) for item in value]
    return eraser.message(value) if isinstance(value, str) else value
