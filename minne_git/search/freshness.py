"""Keeping the index level with the folder, at the cost of one stat a page and one a day.

A source file is looked at only if its day's folder changed, if the ledger says that it grew, if
its day is not over yet, or if it is about to be returned as a hit.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from operator import itemgetter
from pathlib import Path

from minne_git import clock
from minne_git.errors import MinneError, with_hint
from minne_git.formats.citations import is_source
from minne_git.formats.entries import ARCHIVE, FOLDER, NOT_ENTRIES, is_private
from minne_git.notices import Notify, Progress
from minne_git.repo import ledger
from minne_git.repo.folder import is_inside, read_file
from minne_git.repo.repository import Repository
from minne_git.search import store
from minne_git.search.database import Connection, get_meta, set_meta, writing
from minne_git.search.sections import Note, Section, read_note, read_source

NOTE_FOLDERS = ("wiki", "entries")
_BYTES_A_COMMIT = 16_000_000
_UNSETTLED = "?"

Signatures = dict[str, str | None]  # By path. None for what is gone.
Stamps = list[tuple[str, int, int, int]]


@dataclass
class Changes:
    files: Signatures = field(default_factory=dict)
    folders: Signatures = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    untidy: bool = False

    def __bool__(self) -> bool:
        return bool(self.files or self.folders or self.facts or self.untidy)


def find_changes(
    db: Connection, repo: Repository, suspects: Iterable[str] = (), *, with_notes: bool = True
) -> Changes:
    """Compare the folder with the index. The folders in `suspects` are always looked at.

    Without `with_notes`, pages and entries are taken to be as they were indexed.
    """
    facts = {"ledger": repo.ref(ledger.REF) or "", "day": f"sources/{clock.now():%Y-%m-%d}"}
    then = {name: get_meta(db, name) for name in facts}
    known_days = dict(db.execute("SELECT path, signature FROM folders"))
    days = dict(_days(repo.root))
    changes = Changes(
        folders=_differing(known_days, days),
        facts={name: value for name, value in facts.items() if value != then[name]},
        untidy=bool(get_meta(db, "untidy")),
    )
    folders = {*suspects, *changes.folders, *(day for day in days if day >= then["day"])}
    folders.update(NOTE_FOLDERS if with_notes else ())
    if "ledger" in changes.facts:
        grown = _grown_days(repo, then["ledger"], facts["ledger"])
        folders.update(days if grown is None else grown)
    if changes.folders:
        # An interrupted run leaves files whose folder it had not recorded yet.
        folders.update({f for (f,) in db.execute("SELECT DISTINCT folder FROM files")} - set(days))
    for folder in sorted(folders):
        known = dict(db.execute("SELECT path, signature FROM files WHERE folder = ?", (folder,)))
        exists = folder in days or folder in NOTE_FOLDERS
        changes.files |= _differing(known, dict(_files(repo.root, folder)) if exists else {})
    return changes


def apply_changes(
    db: Connection,
    root: Path,
    changes: Changes,
    notify: Notify,
    progress: Progress,
) -> None:
    """Index the changes. It commits as it goes, so the next run continues a broken one."""
    waiting = list(reversed(changes.files.items()))
    while waiting:
        with writing(db):
            size = 0
            while waiting and size < _BYTES_A_COMMIT:
                size += _update(db, root, *waiting.pop(), notify)
                progress(len(changes.files) - len(waiting), len(changes.files))
    with writing(db):
        db.executemany("REPLACE INTO folders VALUES (?, ?)", changes.folders.items())
        db.execute("DELETE FROM folders WHERE signature IS NULL")
        for name, value in changes.facts.items():
            set_meta(db, name, value)
    store.drop_unused(db)


def edited_folders(db: Connection, root: Path, paths: Iterable[str]) -> set[str]:
    """Return the days of the source files that may have been edited since indexing."""
    edited = set()
    for path in filter(is_source, set(paths)):
        known = db.execute("SELECT signature FROM files WHERE path = ?", (path,)).fetchone()
        if known == (_UNSETTLED,) or known != (_signature(f"{root}/{path}"),):
            edited.add(_folder(path))
    return edited


def note_stamps(root: Path) -> Stamps | None:
    """Return a value that changes when a page or entry does, or None if it cannot tell."""
    stamps: Stamps = []
    folders = [f"{root}/{name}" for name in NOTE_FOLDERS if (root / name).is_dir()]
    try:
        for folder in folders:
            for entry in os.scandir(folder):
                found = entry.stat()
                stamps.append((entry.path, found.st_mtime_ns, found.st_ctime_ns, found.st_size))
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    except OSError:
        return None
    return None if _is_unsettled(max(map(itemgetter(1), stamps), default=0)) else stamps


def _update(db: Connection, root: Path, path: str, signature: str | None, notify: Notify) -> int:
    note: Note | None = None
    sections: Iterable[Section] = ()
    data = b""
    try:
        data = read_file(root / path) if signature else b""
        if signature and is_source(path):
            sections = read_source(path, data)
        elif signature and not _is_withheld(path, data):
            note, sections = read_note(path, data)
    except MinneError as error:
        notify(f"Search leaves out {path}: {with_hint(error)}.")
    except OSError as error:
        notify(f"Search leaves out {path}: {error.strerror}.")
    store.store(db, path, sections)
    if signature:
        row = (path, _folder(path), signature, json.dumps(asdict(note)) if note else None)
        db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", row)
    else:
        db.execute("DELETE FROM files WHERE path = ?", (path,))
    return len(data)


def _is_withheld(path: str, data: bytes) -> bool:
    """Say whether search must leave the file out: a private or retired entry, or a catalog."""
    is_catalog = path.rpartition("/")[2].lower()[:-3] in NOT_ENTRIES
    return path.startswith(FOLDER) and (path.startswith(ARCHIVE) or is_catalog or is_private(data))


def _differing(known: dict[str, str], found: dict[str, str | None]) -> Signatures:
    gone: Signatures = dict.fromkeys(known.keys() - found.keys())
    return gone | {p: s for p, s in found.items() if s != known.get(p) or s == _UNSETTLED}


def _grown_days(repo: Repository, then: str, now: str) -> set[str] | None:
    """Return the days that gained snapshots, or None if the ledger cannot tell."""
    if not then or not now or not repo.has(then):
        return None
    before, after = (repo.tree(commit).folder("captured") for commit in (then, now))
    keys = after.differences(before) if after is not None else ()
    return {f"sources/{key[:7]}-{key[8:10]}" for key in keys}


def _days(root: Path) -> Iterator[tuple[str, str | None]]:
    for entry in _entries(root, "sources"):
        if entry.is_dir(follow_symlinks=False) and is_source(f"sources/{entry.name}/0000-a.md"):
            yield f"sources/{entry.name}", _signature(entry.path)


def _files(root: Path, folder: str) -> Iterator[tuple[str, str | None]]:
    folders, of_notes = [folder], folder in NOTE_FOLDERS
    while folders:
        for entry in _entries(root, current := folders.pop()):
            path = f"{current}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                folders += [path] if of_notes else []
            elif (
                (path.lower().endswith(".md") if of_notes else is_source(path))
                and entry.is_file()
                and (not entry.is_symlink() or is_inside(root, path))
            ):
                yield path, _signature(entry.path)


def _entries(root: Path, folder: str) -> list[os.DirEntry[str]]:
    if (root / folder).is_symlink() and not is_inside(root, folder):
        return []
    try:
        entries = list(os.scandir(root / folder))
    except OSError:
        return []
    # A name that is not valid Unicode can be neither stored nor linked to.
    return [
        e for e in entries if e.name[0] != "." and e.name.encode(errors="ignore").decode() == e.name
    ]


def _signature(file: str) -> str | None:
    try:
        found = os.stat(file)  # noqa: PTH116 (a Path for each page would double a query's time)
    except OSError:
        return None
    if _is_unsettled(found.st_mtime_ns):
        return _UNSETTLED
    return f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size}"


def _is_unsettled(mtime_ns: int) -> bool:
    # A second change within one tick of the file system's clock would look the same as the first.
    tick = 20_000_000 if mtime_ns % 1_000_000_000 else 2_000_000_000
    return 0 <= time.time_ns() - mtime_ns < tick


def _folder(path: str) -> str:
    return path.rpartition("/")[0] if path.startswith("sources/") else path.partition("/")[0]
