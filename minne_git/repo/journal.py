"""Captures that are in their source files, and not yet in git and the ledger.

A capture appends at once, whoever holds the write lock, and leaves a note here for the command that
commits it. The notes hold hashes and citations, and no text. Callers hold the append lock.
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from minne_git.formats.citations import parse_citations
from minne_git.repo.disk import remove
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.shared_files import content_of


@dataclass
class Appended:
    paths: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)  # The hashes by which they are known.
    withdrawn: list[str] = field(default_factory=list)  # Snapshots that no pass is to read.

    def tell(self, ledger: Ledger) -> None:
        for item in self.items:
            ledger.remember(item)
        ledger.mark_read(parse_citations(self.withdrawn))


class Journal:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._under_way = repo.private / "appending.json"

    @contextmanager
    def appending(
        self, texts: Mapping[str, bytes], items: Mapping[str, Collection[str]]
    ) -> Iterator[None]:
        """Note what is about to be appended, so that after a kill it is not stored twice."""
        entries = []
        for path, data in texts.items():
            file = self._repo.root / path
            start = file.stat().st_size if file.exists() else 0
            entries.append([path, start, len(data), _digest(data), list(items[path])])
        self._under_way.write_text(json.dumps(entries))
        yield
        remove(self._under_way)

    def add(self, appended: Appended) -> None:
        if appended != Appended():
            self._repo.appended.mkdir(exist_ok=True)
            note = self._repo.appended / f"{os.urandom(8).hex()}.json"
            note.write_text(json.dumps(vars(appended)))

    def waiting(self) -> dict[Path, Appended]:
        """Return the notes by their files, with one for what a killed capture had appended."""
        self.note_interrupted()
        return {note: _read(note) for note in self._repo.appended.glob("*.json")}

    def note_interrupted(self) -> None:
        """Leave a note for as much of an interrupted append as is in the files."""
        if (written := content_of(self._under_way)) is None:
            return
        landed = Appended()
        with suppress(ValueError):  # If the note was cut short, nothing had been appended.
            for path, start, length, digest, items in json.loads(written):
                data = content_of(self._repo.root / path) or b""
                if _digest(data[start : start + length]) == digest:
                    landed.paths.append(path)
                    landed.items += items
        self.add(landed)
        remove(self._under_way)


def _read(note: Path) -> Appended:
    try:
        return Appended(**json.loads(note.read_bytes()))
    except (ValueError, TypeError):  # Cut short. `Sources.catch_up` finds its files.
        return Appended()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
