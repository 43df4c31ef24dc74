"""The entries as they are now: which may leave the memory, and where each applies."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from os.path import normpath
from pathlib import Path

from minne_git import clock
from minne_git.errors import MinneError, with_hint
from minne_git.formats.entries import (
    FOLDER,
    Entry,
    has_expired,
    is_entry,
    is_private,
    kind_of,
    name_in,
    read_entry,
)
from minne_git.formats.pages import Files
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import file_stem
from minne_git.notices import Notify
from minne_git.repo.folder import entry_files
from minne_git.search.sections import without_hidden_text
from minne_git.text.encoding import decode
from minne_git.text.folding import caseless
from minne_git.text.strings import printable

STATES = ("active", "expired", "superseded", "retired")
_WITHHELD = "a private entry"


@dataclass(frozen=True)
class ListedEntry:
    name: str
    path: str
    status: str  # One of STATES.
    type: str
    kind: str
    title: str
    description: str
    body: str
    project: str
    applies_to: tuple[str, ...]
    private: bool
    expires: str

    @property
    def marks(self) -> list[str]:
        """What sets it apart: `private`, and any status but `active`."""
        marks = ["private"] if self.private else []
        return marks if self.status == "active" else [*marks, self.status]


class CurrentEntries:
    """The entries as they are in the folder now."""

    def __init__(self, root: Path, notify: Notify) -> None:
        self._files, self._notify = entry_files(root), notify
        self._entries = list(self._read(self._files))
        self._private = {
            caseless(file_stem(p)) for p, data in self._files.items() if is_private(data)
        }
        self._superseded = {
            caseless(name_in(name))
            for entry in self._entries
            for name in entry.supersedes
            if not entry.retired and name_in(name) != entry.name
        }

    def listed(self, status: str) -> list[ListedEntry]:
        """List the entries for the owner, private ones included."""
        rows = (
            ListedEntry(
                name=e.name,
                path=e.path,
                status=self._status(e),
                type=e.type,
                kind=kind_of(e),
                title=e.title,
                description=e.description,
                body=e.body,
                project=e.project,
                applies_to=e.applies_to,
                private=e.private,
                expires=e.expires,
            )
            for e in self._entries
        )
        return [row for row in rows if status in ("all", row.status)]

    def shared(self) -> list[Entry]:
        """Return the active entries that are not private, without anything private in them."""
        active = (e for e in self._entries if self._status(e) == "active" and not e.private)
        return [entry for entry in map(self._fit_to_share, active) if entry and entry.body]

    def cleaned(self, text: str) -> str:
        def unless_private(found: re.Match[str]) -> str:
            return _WITHHELD if caseless(name_in(found[0])) in self._private else found[0]

        folded = caseless(text := printable(without_hidden_text(text)))
        if any(name in folded for name in self._private):
            text = re.sub(r"\[\[[^\[\]\n]++\]\]", unless_private, text)
            text = re.sub(rf"(?:{FOLDER}(?:archive/)?)?[\w-]++(?:\.md)?", unless_private, text)
        return text

    def _fit_to_share(self, entry: Entry) -> Entry | None:
        if self.cleaned(text := decode(self._files[entry.path])) == text:
            return entry
        kept = (name for name in entry.supersedes if caseless(name_in(name)) not in self._private)
        text = self.cleaned(replace(entry, supersedes=tuple(kept)).render())
        return read_entry(entry.path, text.encode())

    def _status(self, entry: Entry) -> str:
        if entry.retired:
            return "retired"
        if caseless(entry.name) in self._superseded:
            return "superseded"
        return "expired" if has_expired(entry.expires, clock.now()) else "active"

    def _read(self, files: Files) -> Iterator[Entry]:
        for path in filter(is_entry, sorted(files)):
            try:
                yield Entry.parse(path, decode(files[path]))
            except MinneError as error:
                if is_private(files[path]):  # Whoever reads the notice may not learn its name.
                    self._notify("Left out a private entry that cannot be read; see `minne lint`.")
                else:
                    self._notify(f"Left out {path}: {with_hint(error)}.")


def is_project(written: str, name: str) -> bool:
    """Say whether two names or paths mean one project, which is known by its folder's name."""
    one, other = (re.split(r"[/\\]", text.rstrip("/\\"))[-1] for text in (written, name))
    return name_key(one) == name_key(other)


class Place:
    """A file or folder, which need not exist. A relative one is taken from the current folder."""

    def __init__(self, written: str) -> None:
        path = Path(normpath(Path.cwd() / _expanded(written)))
        folders = [path, *path.parents]
        top = next((f for f in folders if os.path.exists(f / ".git")), None)  # noqa: PTH110 (Path's can raise)
        self._parts = _parts(path.as_posix())
        self.projects = [top.name, *_main_checkout(top)] if top else []
        self._names = [*self.projects, *path.parts[1:]]
        # Outside a repository, nothing says which folder `applies_to` starts from.
        self._anywhere = range(0) if top else range(len(self._parts))
        starts = [top, None if Path(written).is_absolute() else Path.cwd()]
        self._starts = [len(_parts(s.as_posix())) for s in starts if s and path.is_relative_to(s)]

    def closeness(self, entry: Entry) -> int | None:
        """Score how exactly an entry names this place, or return None if it does not apply."""
        if entry.project and not any(is_project(entry.project, name) for name in self._names):
            return None
        if not entry.applies_to:
            return int(bool(entry.project))
        found = [depth for pattern in entry.applies_to if (depth := self._match(pattern))]
        return max(found, default=None)

    def _match(self, written: str) -> int | None:
        pattern = _expanded(written)
        wanted = _parts(pattern.removesuffix("/**"))
        rooted = [0, *self._starts] if pattern.startswith("/") else self._starts
        if any(_covers(wanted, self._parts[start:]) for start in (*rooted, *self._anywhere)):
            return 2 + len(wanted)
        # Work on a folder may touch whatever lies in it, but that ranks last.
        below = (self._parts[start:] for start in rooted)
        return -1 if any(wanted[: len(parts)] == parts for parts in below) else None


def _covers(pattern: list[str], parts: list[str]) -> bool:
    """Say whether the pattern names the path, or a folder that it is in."""
    if parts[: len(pattern)] == pattern:
        return True
    glob = "/".join(pattern).replace("**/", "*").replace("[", "[[]")
    return any(fnmatchcase("/".join(parts[:end]), glob) for end in range(1, len(parts) + 1))


def _expanded(written: str) -> str:
    path = written.replace("\\", "/").replace("\0", "")
    return f"{Path.home()}{path[1:]}" if path == "~" or path.startswith("~/") else path


def _parts(path: str) -> list[str]:
    return [part for part in caseless(path).split("/") if part not in ("", ".")]


def _main_checkout(top: Path) -> list[str]:
    """Return the name of the project that a linked worktree was made from, if it is one."""
    try:
        with (top / ".git").open(encoding="utf-8", errors="replace") as file:
            return re.findall(r"([^/\\]+)[/\\]\.git[/\\]worktrees[/\\]", file.read(4096))
    except OSError:
        return []
