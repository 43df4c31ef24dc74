"""Source files on disk, and the capture refs that stand behind them.

A capture is written to its file under the append lock. Whoever next has the write lock commits it
to its day's ref and the ledger. `catch_up` also finds files that other programs wrote.
"""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from minne_git.errors import MinneError, with_hint
from minne_git.formats.citations import Citation, day_of, is_source
from minne_git.formats.pages import Changes
from minne_git.formats.snapshots import Snapshot, SourceFile, parse_source
from minne_git.notices import notify
from minne_git.repo.disk import append_durably, remove
from minne_git.repo.journal import Journal
from minne_git.repo.ledger import Ledger
from minne_git.repo.locks import Busy
from minne_git.repo.repository import Repository
from minne_git.repo.shared_files import edit_file
from minne_git.repo.tree import Tree
from minne_git.text.strings import count

CAPTURES = "refs/captures/"
INCOMING = "refs/minne/incoming/captures/"  # Fetched, and not yet checked.

_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_COARSEST_MTIME = 2  # Seconds, on FAT.

_parse = lru_cache(maxsize=64)(parse_source)


class Sources:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    def exists(self, path: str) -> bool:
        return is_source(path) and (self._repo.root / path).is_file()

    def data(self, path: str) -> bytes | None:
        """Read a source file, or git's copy of it if the file has been deleted."""
        if self.exists(path):
            with suppress(FileNotFoundError):  # Its day may expire at any moment.
                return (self._repo.root / path).read_bytes()
        trees = self._committed(day_of(path), Ledger(self._repo)) if is_source(path) else ()
        return next((tree[path] for tree in trees if path in tree), None)

    def file(self, path: str) -> SourceFile | None:
        data = self.data(path)
        return None if data is None else _parse(path, data)

    def snapshot(self, citation: Citation) -> Snapshot | None:
        file = self.file(citation.path)
        return file.snapshots.get(citation.number) if file else None

    def days(self) -> list[str]:
        folder = self._repo.root / "sources"
        entries = os.scandir(folder) if folder.is_dir() else ()
        return sorted(
            entry.name for entry in entries if _DAY.fullmatch(entry.name) and entry.is_dir()
        )

    def paths(self, day: str, ledger: Ledger) -> list[str]:
        """Return the day's source files, on disk or in git."""
        on_disk = (f"sources/{day}/{f.name}" for f in self._repo.root.glob(f"sources/{day}/*"))
        in_git = (path for tree in self._committed(day, ledger) for path in tree)
        return sorted(filter(is_source, {*on_disk, *in_git}))

    def own_paths(self, day: str) -> set[str]:
        """Return the day's source files that this machine wrote."""
        return set(self._repo.tree(self._repo.ref(_capture_ref(self._repo.device, day))))

    def unread(self, ledger: Ledger, *, only_own: bool = False) -> list[Citation]:
        """Return the unread snapshots that a pass on this machine can read."""
        unread = list(ledger.unread())
        if set(ledger.devices()) <= {self._repo.device}:
            return unread
        own = {path for day in {c.day for c in unread} for path in self.own_paths(day)}
        return [c for c in unread if c.path in own or (not only_own and self.snapshot(c))]

    def signature(self) -> list[object]:
        """Return a value that changes when a source file is added, or a recent one grows."""
        folders = [self._repo.root / "sources" / day for day in self.days()]
        latest = (file for folder in folders[-2:] for file in sorted(folder.glob("[!.]*")))
        return [(found.st_size, _changed_at(found)) for found in map(os.stat, (*folders, *latest))]

    def restore(self, day: str, ledger: Ledger) -> None:
        """Put back files that `git clean` or a crash took, so that an append continues them."""
        for tree in self._committed(day, ledger):
            for path in filter(is_source, tree):
                with self._repo.appending():
                    if is_cut_short(file := self._repo.root / path, tree[path]):
                        edit_file(file, partial(_restored, tree[path]))

    def append(self, path: str, data: bytes) -> None:
        """Add to a source file, durably. The caller holds the append lock."""
        file = self._repo.root / path
        if file.exists():
            # An append leaves the folder's time alone, and that is what `catch_up` goes by.
            os.utime(file.parent)
        append_durably(file, data)

    def commit_appended(self) -> None:
        """Commit the captures that wait for it, unless the write lock is taken.

        Its holder then does so when it lets go.
        """
        try:
            with self._repo.appending(), self._repo.writing(patience=0):
                self._commit_appended()
        except Busy:
            pass
        except MinneError as error:
            notify(f"What was captured is stored, but not yet in git: {with_hint(error)}.")

    def _commit_appended(self) -> None:
        with self._repo.appending():
            notes, ledger = Journal(self._repo).waiting(), Ledger(self._repo)
            for appended in notes.values():
                appended.tell(ledger)
            paths = {path for appended in notes.values() for path in appended.paths}
            self._commit(sorted(filter(self.exists, paths)), ledger)
            ledger.save("Record captures")
            for note in notes:
                remove(note)

    def catch_up(self, *, everything: bool = False) -> None:
        """Commit whatever is on disk and not yet in git. `everything` looks at old days too."""
        # Under a new name, all files are read once more, as when the ledger began to hold projects.
        stamp = self._repo.private / "sources-checked-2"
        with self._repo.writing():
            if everything:
                remove(stamp)
            self._commit_appended()
            self._catch_up(stamp)

    def _catch_up(self, stamp: Path) -> None:
        ledger, started = Ledger(self._repo), time.time()
        days = self.days()
        since = stamp.stat().st_mtime - _COARSEST_MTIME if stamp.exists() else 0
        # Another program appending to the hour's file does not move its folder's time.
        current = time.strftime("%Y-%m-%d", time.localtime(since)) if since else ""
        folders = ((day, self._repo.root / "sources" / day) for day in days)
        paths = [
            f"sources/{day}/{file.name}"
            for day, folder in folders
            if day >= current or _changed_at(folder.stat()) >= since
            for file in folder.iterdir()
        ]
        self._commit(self._without_the_forgotten(filter(self.exists, paths), ledger), ledger)
        ledger.save("Record sources found on disk")
        with suppress(OSError):  # It only saves time, and a read-only memory has a status too.
            stamp.touch()
            os.utime(stamp, (started, started))

    def _without_the_forgotten(self, paths: Iterable[str], ledger: Ledger) -> Iterator[str]:
        forgotten = ledger.forgotten()
        for path in paths:
            file = self._repo.root / path
            if forgotten:
                with self._repo.appending():
                    edit_file(file, partial(forgotten.source, path))
            if file.exists():
                yield path

    def _commit(self, paths: Iterable[str], ledger: Ledger) -> None:
        by_day: dict[str, list[str]] = {}
        for path in paths:
            by_day.setdefault(day_of(path), []).append(path)
        for day, in_day in by_day.items():
            committed = list(self._committed(day, ledger))
            changes: Changes = {}
            added = 0
            for path in in_day:
                with self._repo.appending():  # So that no snapshot is read half written.
                    data = (self._repo.root / path).read_bytes()
                known, numbers = ledger.highest(path), _parse(path, data).snapshots
                added += sum(number > known for number in numbers)
                ledger.mark_captured(Citation(path, number) for number in numbers)
                for snapshot in numbers.values():
                    if snapshot.project:
                        ledger.mark_project(snapshot.project.key, snapshot.citation)
                if not any(tree.get(path, b"").startswith(data) for tree in committed):
                    changes[path] = data
            if changes:
                self._commit_day(day, changes, f"Capture {count(added, 'snapshot')} of {day}\n")
                ledger.add_device(self._repo.device)

    def _commit_day(self, day: str, changes: Changes, message: str) -> None:
        ref = _capture_ref(self._repo.device, day)
        parent = self._repo.ref(ref)
        tree = self._repo.tree(parent).with_changes(changes)
        self._repo.set_ref(ref, self._repo.write_commit(tree, [parent], message))

    def _committed(self, day: str, ledger: Ledger) -> Iterator[Tree]:
        for device in dict.fromkeys([self._repo.device, *ledger.devices()]):
            if commit := self._repo.ref(_capture_ref(device, day)):
                yield self._repo.tree(commit)


def is_cut_short(file: Path, committed: bytes) -> bool:
    """Say whether the file is gone, or is only the start of what git has."""
    return not file.exists() or (
        file.stat().st_size < len(committed) and committed.startswith(file.read_bytes())
    )


def _changed_at(found: os.stat_result) -> float:
    return max(found.st_ctime, found.st_mtime)  # On Windows the first is when it was made.


def _restored(committed: bytes, found: bytes | None) -> bytes | None:
    return committed if committed.startswith(found or b"") else found


def _capture_ref(device: str, day: str) -> str:
    return f"{CAPTURES}{device}/{day}"
