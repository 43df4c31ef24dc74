"""What was captured, read and decided. It holds numbers and hashes, never captured text.

    captured/2026-08/17/1400-mail   the snapshot numbers in that source file, one a line
    read/2026-08/17/1400-mail       those that a pass has read
    items/<2 hex digits>            hashes of imported items, so that none is imported twice
    projects/<key>/2026-08          the citations of a project's snapshots, under a key of hashes
    devices/<name>                  one empty file for each machine that has captured
    open/<id>, decided/<month>/<id> a proposal's record, as JSON
    squashed/<commit>               the proposal that a commit holds, if its message does not say
    forgotten/<id>, lifted/<id>     a tombstone, and the mark that it no longer keeps its text out
    rewritten/<id>                  the first commits that a forget replaced

`read` converges on `captured`, so the backlog is a tree diff that costs nothing when it is empty.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, is_source
from minne_git.formats.pages import Changes, Overlay
from minne_git.repo.repository import Repository

if TYPE_CHECKING:
    from minne_git.repo.tombstones import Forgotten

REF = "refs/minne/ledger"
FORGOTTEN = "forgotten"
SIGNED = "Minne-Device"

Record = dict[str, Any]
INCOMING_LEDGER = "refs/minne/incoming/ledger"
# The remote's main and ledger when they were last merged or pushed. git's own copies of them move
# with every `git fetch`, so they cannot tell that a history has been rewritten since.
SYNCED_MAIN, SYNCED_LEDGER = "refs/minne/synced/main", "refs/minne/synced/ledger"


class Ledger:
    """A view of the ledger as it was when opened. To change it, open it under the write lock."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._open(repo.ref(REF))

    @classmethod
    def at(cls, repo: Repository, commit: str | None) -> Self:
        """Open another version, such as a remote's. Saving it makes it the current one."""
        ledger = cls(repo)
        ledger._open(commit)
        return ledger

    def make_current(self) -> None:
        self._repo.set_ref(REF, self._commit)

    def _open(self, commit: str | None) -> None:
        self._commit = commit
        self._tree = self._repo.tree(commit)
        self._files = Overlay(self._tree)
        self._sets: dict[str, set[str]] = {}
        self._touched: set[str] = set()

    def save(self, message: str) -> None:
        for path in self._touched:
            lines = sorted(self._sets[path], key=lambda line: (len(line), line))
            self._files.put(path, "".join(f"{line}\n" for line in lines).encode() or None)
        self._touched.clear()
        if self._files.changes:
            self._tree = self._tree.with_changes(self._files.changes)
            self.advance(message)
            self._files = Overlay(self._tree)

    def advance(self, message: str) -> None:
        """Add a commit, even if nothing has changed since the last save."""
        signed = f"{message}\n\n{SIGNED}: {self._repo.device}\n"
        self._commit = self._repo.write_commit(self._tree, [self._commit], signed)
        self._repo.set_ref(REF, self._commit)

    def highest(self, source_path: str) -> int:
        return max(_integers(self._set(_numbers("captured", source_path))), default=0)

    def mark_captured(self, citations: Iterable[Citation]) -> None:
        for citation in citations:
            self._edit(_numbers("captured", citation.path)).add(str(citation.number))

    def mark_read(self, citations: Iterable[Citation]) -> None:
        for citation in citations:
            self._edit(_numbers("read", citation.path)).add(str(citation.number))

    def mark_unread(self, citations: Iterable[Citation]) -> None:
        for citation in citations:
            self._edit(_numbers("read", citation.path)).discard(str(citation.number))

    def unread(self) -> Iterator[Citation]:
        """Yield the unread snapshots as of the last save, oldest first."""
        captured = self._tree.folder("captured")
        for key in captured.differences(self._tree.folder("read")) if captured is not None else ():
            yield from _citations(key, self._set(f"captured/{key}") - self._set(f"read/{key}"))

    def read(self) -> Iterator[Citation]:
        """Yield the snapshots that have been read, newest first."""
        for month in reversed(self._names("read")):
            for day in reversed(self._names(f"read/{month}")):
                for name in reversed(self._names(f"read/{month}/{day}")):
                    key = f"{month}/{day}/{name}"
                    yield from reversed(_citations(key, self._set(f"read/{key}")))

    def mark_project(self, key: str, citation: Citation) -> None:
        self._edit(f"projects/{key}/{citation.day[:7]}").add(str(citation))

    def projects(self) -> dict[str, set[str]]:
        """Return the citations of each project's snapshots, expired ones too, by its key."""
        return {
            key: set().union(
                *(self._set(f"projects/{key}/{m}") for m in self._names(f"projects/{key}"))
            )
            for key in self._names("projects")
        }

    def knows(self, item_hash: str) -> bool:
        return item_hash in self._set(f"items/{item_hash[:2]}")

    def remember(self, item_hash: str) -> None:
        self._edit(f"items/{item_hash[:2]}").add(item_hash)

    def devices(self) -> list[str]:
        return self._names("devices")

    def add_device(self, device: str) -> None:
        self._files.put(f"devices/{device}", b"")

    def open_ids(self) -> list[str]:
        return self._names("open")

    def decided_ids(self) -> list[str]:
        return [
            name for month in self._names("decided") for name in self._names(f"decided/{month}")
        ]

    def record(self, proposal_id: str) -> Record | None:
        data = self._files.get(f"open/{proposal_id}") or self._files.get(_decided(proposal_id))
        return _loaded(proposal_id, data) if data else None

    def put_record(self, proposal_id: str, record: Record, *, is_open: bool) -> None:
        for path, data in record_files(proposal_id, record, is_open=is_open).items():
            self._files.put(path, data)

    def mark_squashed(self, commit: str, proposal_id: str) -> None:
        self._edit(f"squashed/{commit}").add(proposal_id)

    def squashed_in(self, commit: str) -> str | None:
        return min(self._set(f"squashed/{commit}"), default=None)

    def follow_squashed(self, renamed: Mapping[str, str]) -> None:
        """Mark the commits that have taken the place of squashed ones."""
        for old in renamed.keys() & set(self._names("squashed")):
            self._edit(f"squashed/{renamed[old]}").update(self._set(f"squashed/{old}"))

    def documents(self, folder: str) -> dict[str, Record]:
        """Return a folder's JSON documents as of the last save, in order of name."""
        return {name: _loaded(name, self._tree[f"{folder}/{name}"]) for name in self._names(folder)}

    def put_document(self, folder: str, name: str, document: Record) -> None:
        self._files.put(f"{folder}/{name}", json.dumps(document, indent=1, sort_keys=True).encode())

    def forgotten(self) -> "Forgotten | None":
        """Return what keeps forgotten text out, or None if nothing was ever forgotten."""
        if not self._names(FORGOTTEN):
            return None
        from minne_git.repo.tombstones import Forgotten

        return Forgotten(self)

    def captured_on(self, day: str) -> list[Citation]:
        folder = f"{day[:7]}/{day[8:]}"
        keys = (f"{folder}/{name}" for name in self._names(f"captured/{folder}"))
        return [
            citation for key in keys for citation in _citations(key, self._set(f"captured/{key}"))
        ]

    def _names(self, folder: str) -> list[str]:
        found = self._tree.folder(folder)
        return found.names() if found is not None else []

    def _set(self, path: str) -> set[str]:
        if path not in self._sets:
            self._sets[path] = set(self._files.get(path, b"").decode(errors="replace").split())
        return self._sets[path]

    def _edit(self, path: str) -> set[str]:
        self._touched.add(path)
        return self._set(path)


def record_files(proposal_id: str, record: Record, *, is_open: bool) -> Changes:
    data = json.dumps(record, indent=1, sort_keys=True).encode()
    places = {f"open/{proposal_id}": is_open, _decided(proposal_id): not is_open}
    return {path: data if is_there else None for path, is_there in places.items()}


def _loaded(name: str, data: bytes) -> Record:
    try:
        return dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        raise damaged(name) from None


def damaged(name: str) -> MinneError:
    return MinneError(
        f"the ledger's record of {name[:60]} is damaged, or from a newer Minne",
        hint=f"upgrade minne-git, or reset {REF} to a sound commit from its `git log`",
    )


def _numbers(kind: str, source_path: str) -> str:
    _, day, name = source_path.removesuffix(".md").split("/")
    return f"{kind}/{day[:7]}/{day[8:]}/{name}"


def _citations(key: str, numbers: set[str]) -> list[Citation]:
    path = f"sources/{key.replace('/', '-', 1)}.md"
    return [Citation(path, n) for n in sorted(_integers(numbers))] if is_source(path) else []


def _integers(lines: set[str]) -> Iterator[int]:
    return (int(line) for line in lines if line.isdecimal() and len(line) < 10)


def _decided(proposal_id: str) -> str:
    month = proposal_id[:6] if proposal_id[:6].isdecimal() else "other"
    return f"decided/{month}/{proposal_id}"
