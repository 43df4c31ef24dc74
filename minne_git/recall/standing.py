"""The entries as they stand in the folder now, and those of them that may leave the memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from minne_git import clock
from minne_git.callbacks import Notify
from minne_git.errors import MinneError, with_hint
from minne_git.formats.entries import FOLDER, Entry, is_entry, is_private, read_entry
from minne_git.formats.pages import Files
from minne_git.formats.rules import has_expired, kind_of, name_in
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import stem
from minne_git.search.documents import concealed
from minne_git.search.files import entry_files
from minne_git.text.encoding import decode
from minne_git.text.folding import caseless
from minne_git.text.strings import printable

STATES = ("active", "expired", "superseded", "retired")
_WITHHELD = "a private entry"


@dataclass(frozen=True)
class Listed:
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


class Standing:
    def __init__(self, root: Path, notify: Notify) -> None:
        self._files, self._notify = entry_files(root), notify
        self._entries = list(self._read(self._files))
        self._private = {caseless(stem(p)) for p, data in self._files.items() if is_private(data)}
        self._superseded = {
            caseless(name_in(name))
            for entry in self._entries
            for name in entry.supersedes
            if not entry.retired and name_in(name) != entry.name
        }

    def listed(self, status: str) -> list[Listed]:
        """For the owner, so with the private ones."""
        rows = (
            Listed(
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
        """Active and not private, less secrets, private spans and the names of private entries."""
        active = (e for e in self._entries if self._status(e) == "active" and not e.private)
        return [entry for entry in map(self._fit_to_share, active) if entry and entry.body]

    def cleaned(self, text: str) -> str:
        def unless_private(found: re.Match[str]) -> str:
            return _WITHHELD if caseless(name_in(found[0])) in self._private else found[0]

        folded = caseless(text := printable(concealed(text)))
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
    """A project is known by its folder's name, however either is spelled."""
    one, other = (re.split(r"[/\\]", text.rstrip("/\\"))[-1] for text in (written, name))
    return name_key(one) == name_key(other)
