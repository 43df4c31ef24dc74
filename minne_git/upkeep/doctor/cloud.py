"""Checks for a file-syncing service, which copies `.git` file by file and knows no locks."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from minne_git.repo.repository import Repository
from minne_git.upkeep.doctor.diagnosis import Diagnosis, Found

# By the name of a folder above the memory, or of a file that the service keeps in its own.
_FOLDERS = {
    "Dropbox": r"Dropbox([ -].*)?|.* Dropbox",
    "iCloud": r"Mobile Documents|iCloud ?Drive",
    "OneDrive": r"OneDrive([ -].*)?",
    "Google Drive": r"Google ?Drive(-.*)?|My Drive",
    "Nextcloud": r"Nextcloud|ownCloud",
    "a cloud service": r"CloudStorage|pCloudDrive|MEGAsync|Box Sync|Seafile",
}
_MARKS = {".dropbox.cache": "Dropbox", ".stfolder": "Syncthing", ".nextcloudsync.log": "Nextcloud"}
_CONFLICTED = re.compile(r"\([^()]*(conflicted copy|case conflict)|[._](sync-)?conflict-\d", re.I)
_NUMBERED = re.compile(r"(.+?) (?:\d{1,2}|\(\d{1,2}\))(\.\w+)?")  # As iCloud and Google name them.


def syncing(repo: Repository) -> Iterator[Found]:
    service = _service(repo.root.resolve())
    if service:
        message = f"the memory is in a folder that {service} syncs, which can damage its history"
        hint = "move it out of that folder, and share it between machines through a git remote"
        yield Diagnosis("cloud_folder", "warning", message, hint), None
    for path in sorted(_copies(repo.root, is_synced=bool(service))):
        hint = "compare it with the original, keep what you need, and delete the copy yourself"
        if path.startswith(".git/"):
            hint = "back the folder up, then move that file out of `.git`"
        message = f"{path} looks like a conflicted copy made by a syncing service"
        yield Diagnosis("conflicted_copy", "warning", message, hint), None


def _service(root: Path) -> str | None:
    places = (root, *root.parents)
    named = (
        service
        for service, name in _FOLDERS.items()
        if any(re.fullmatch(name, place.name, re.I) for place in places)
    )
    marked = (service for mark, service in _MARKS.items() for p in places if (p / mark).exists())
    return next(named, None) or next(marked, None)


def _copies(root: Path, *, is_synced: bool) -> Iterator[str]:
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name not in ("objects", ".trash", "node_modules")]
        present = {*names, *inner}
        for name in present:
            numbered = _NUMBERED.fullmatch(name) if is_synced else None
            if _CONFLICTED.search(name) or (numbered and "".join(numbered.groups("")) in present):
                yield Path(folder, name).relative_to(root).as_posix()
