"""Telling what a killed git left behind from what a running one is using.

git's lock files do not name their holder, so this goes by their age and by what is running.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError

# git holds a ref's lock for milliseconds, and itself waits no longer than this for one.
_STILL_SECONDS = 1
_PATIENCE = 5
# These may sit in a pager or serve an editor for hours, and lock nothing.
_READERS = {b"log", b"show", b"diff", b"blame", b"grep", b"cat-file", b"fsmonitor--daemon"}


def is_git_running(root: Path) -> bool | None:
    """Whether a git that may hold a lock is at work in the folder. None if there is no telling."""
    if not Path("/proc/self/cwd").exists():
        return None
    inside = root.resolve()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "comm").read_bytes().startswith((b"git\n", b"git-")):
                is_reader = _READERS & set((process / "cmdline").read_bytes().split(b"\0"))
                if not is_reader and (process / "cwd").readlink().is_relative_to(inside):
                    return True
    return False


def remove_abandoned(root: Path, files: Iterable[Path]) -> None:
    """Remove them once they lie still and no git runs in `root`. Refuse if that takes too long."""
    waiting, started = list(files), time.monotonic()
    while ages := {file: age for file in waiting if (age := _age(file)) is not None}:
        waiting = list(ages)
        # A file from the future, after the clock was set back, has been still for long enough too.
        if min(map(abs, ages.values())) >= _STILL_SECONDS and not is_git_running(root):
            for file in waiting:
                file.unlink(missing_ok=True)
            return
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
