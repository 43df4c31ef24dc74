"""Checks of this machine: its disk, its settings, the search index and who may read what."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.repository import Repository
from minne_git.search.database import Database
from minne_git.settings import OPTIONS, Settings
from minne_git.text.strings import listing
from minne_git.upkeep.doctor.diagnosis import FIX, Diagnosis, Found

_LITTLE_ROOM = 50_000_000
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def disk(repo: Repository) -> Iterator[Found]:
    state = Settings(repo.root).state_folder(create=False)
    tops = (state, repo.git_dir, *(repo.root / name for name in ("wiki", "entries", "sources")))
    folders = [repo.root, *(Path(folder) for top in tops for folder, _, _ in os.walk(top))]
    # Besides folders, these are written in place. git's own files are replaced whole.
    files = [*repo.root.glob("sources/*/*.md"), *repo.private.glob("*"), *state.glob("*.db")]
    if closed := [str(path) for path in (*folders, *files) if not os.access(path, os.W_OK)]:
        hint = "mount the disk writable, or take the files back with `chown` or `chmod u+w`"
        yield Diagnosis("read_only", "error", f"you cannot write to {listing(closed)}", hint), None
    elif (free := shutil.disk_usage(repo.root).free) < _LITTLE_ROOM:
        message = f"the memory's disk has {free // 1_000_000} MB left"
        yield Diagnosis("disk_full", "warning", message, "free some space"), None


def settings(repo: Repository) -> Iterator[Found]:
    problems = {}
    for key in OPTIONS:
        try:
            Settings(repo.root).get(key)
        except MinneError as error:
            problems[str(error)] = error.hint or ""
    for message, hint in problems.items():
        yield Diagnosis("settings", "error", message, hint), None


def index(repo: Repository) -> Iterator[Found]:
    database = Database(Settings(repo.root).state_folder(create=False))
    if database.is_damaged():
        message = f"the search index {database.file} is damaged"
        hint = f"{FIX}, and the next search builds it again"
        yield Diagnosis("index", "error", message, hint), database.discard


def privacy(repo: Repository) -> Iterator[Found]:
    if sys.platform == "win32":
        return
    state = Settings(repo.root).state_folder(create=False)
    for folder, holds in ((repo.root, "your notes"), (state, "a searchable copy of your notes")):
        if folder.is_dir() and _is_open(folder.resolve()):
            message = f"other users of this machine can read {folder}, which holds {holds}"
            close = partial(folder.chmod, stat.S_IMODE(folder.stat().st_mode) & ~_OTHERS)
            hint = f"{FIX}, which makes that folder yours alone"
            yield Diagnosis("permissions", "warning", message, hint), close


def _is_open(folder: Path) -> bool:
    """Nobody gets in if a folder above keeps them out."""
    return all(map(_lets_others_in, (folder, *folder.parents)))


def _lets_others_in(folder: Path) -> bool:
    mode = folder.stat().st_mode
    with suppress(KeyError):
        if folder.group() == folder.owner():  # Many systems give each user a group of their own.
            return bool(mode & stat.S_IXOTH)
    return bool(mode & (stat.S_IXGRP | stat.S_IXOTH))
