"""Changing a file that an editor or another program may be saving at the same moment.

A file is replaced only if it still holds what was read. Comparing and then renaming would leave a
gap for a save, so the new file is swapped in, and what came out is compared once more.
"""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.disk import draft_of, once_closed

ATTEMPTS = 50
# A program that opened the file just before the swap writes to the old one just after it.
_IN_USE_SECONDS, _LATE_WRITE_SECONDS = 2, 0.005
_CURRENT_FOLDER, _SWAP = -100, 2  # AT_FDCWD; RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS.


class FileChanged(MinneError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} was saved while Minne was changing it, so it was left as it is",
            hint="try again",
        )


def content_of(path: Path) -> bytes | None:
    """Return the file's bytes, or None if there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def edit_file(
    path: Path, edit: Callable[[bytes | None], bytes | None], *, mode: int = 0o644
) -> bool:
    """Give a file what `edit` makes of its content, and start again if it is saved meanwhile.

    None stands for no file. Return whether anything changed.
    """
    for _ in range(ATTEMPTS):
        was = content_of(path)
        if (data := edit(was)) == was:
            return False
        with suppress(FileChanged):
            change_file(path, was, data, mode=mode)
            return True
    raise FileChanged(path)


def change_file(path: Path, was: bytes | None, data: bytes | None, *, mode: int = 0o644) -> None:
    """Make, replace or delete a file in one step. Raise FileChanged unless it holds `was`.

    None stands for no file. `mode` is for a new file, and one that exists keeps its own.
    """
    if data == was:
        return
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(path.stat().st_mode)
    try:
        with draft_of(path, data or b"", mode) as draft:
            if content_of(path) != was:
                raise FileChanged(path)
            if was is None:
                _create(path, draft)
            elif data is None:
                _delete(path, draft, was)
            else:
                _replace(path, draft, was, data)
    except (FileExistsError, FileNotFoundError):
        raise FileChanged(path) from None


def _create(path: Path, draft: Path) -> None:
    try:
        path.hardlink_to(draft)  # Unlike a rename, this fails if the file is there.
    except FileExistsError:
        raise
    except OSError:
        draft.rename(path)  # FAT has no links.


def _delete(path: Path, draft: Path, was: bytes) -> None:
    once_closed(lambda file: file.replace(draft), path)
    if not _still_holds(draft, was):
        _create(path, draft)
        raise FileChanged(path)


def _replace(path: Path, draft: Path, was: bytes, data: bytes) -> None:
    def rename_if_unchanged(file: Path) -> None:
        if content_of(file) != was:
            raise FileChanged(file)
        draft.replace(file)

    if not _swap(path, draft):
        once_closed(rename_if_unchanged, path)
    elif not _still_holds(draft, was):
        _swap(path, draft)
        if content_of(draft) != data:  # It was saved yet again, and the latest save wins.
            _swap(path, draft)
        raise FileChanged(path)


def _still_holds(old: Path, was: bytes) -> bool:
    if content_of(old) != was:
        return False
    if time.time() - old.stat().st_mtime > _IN_USE_SECONDS:
        return True
    time.sleep(_LATE_WRITE_SECONDS)
    return content_of(old) == was


def _swap(one: Path, other: Path) -> bool:
    """Exchange two files in one step. Return False where the system or the disk cannot."""
    if sys.platform == "win32":
        return False
    import ctypes

    system, names = ctypes.CDLL(None), (os.fsencode(one), os.fsencode(other))
    if hasattr(system, "renamex_np"):
        return bool(system.renamex_np(*names, _SWAP) == 0)
    if hasattr(system, "renameat2"):
        places = (_CURRENT_FOLDER, names[0], _CURRENT_FOLDER, names[1])
        return bool(system.renameat2(*places, _SWAP) == 0)
    return False
