"""What was forgotten, as the ledger keeps it: hashes and citations, and never the text."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from minne_git import clock
from minne_git.formats.erasers.eraser import Eraser
from minne_git.formats.erasers.phrases import Phrase, TextEraser, letters_of
from minne_git.formats.erasers.snapshots import SnapshotEraser, digest_of
from minne_git.formats.pages import Changes, Files, Overlay
from minne_git.repo.ledger import FORGOTTEN, Ledger, damaged
from minne_git.text.dates import stamp

_LIFTED = "lifted"
_TOO_PLAIN = 20  # Letters. A shorter text, such as `ok thanks`, may be said again.


def _new_id() -> str:
    """Return an id that sorts by time, the order in which every machine applies tombstones."""
    return f"{int(clock.now().timestamp()):011}-{os.urandom(4).hex()}"


@dataclass(frozen=True)
class Tombstone:
    id: str = field(default_factory=_new_id)
    time: str = field(default_factory=lambda: stamp(clock.now()))
    phrase: dict[str, Any] | None = None
    snapshots: dict[str, str] = field(default_factory=dict)  # A digest of each, by citation.
    day: str | None = None
    pages: list[str] = field(default_factory=list)  # Keys of those that had no other source.
    other_forms: list[dict[str, Any]] = field(default_factory=list)  # Of the phrase.

    @classmethod
    def every(cls, ledger: Ledger) -> list[Self]:
        return [cls._load(name, stored) for name, stored in ledger.documents(FORGOTTEN).items()]

    @classmethod
    def _load(cls, name: str, stored: dict[str, Any]) -> Self:
        known = {entry.name for entry in fields(cls)}
        tombstone = cls(**{k: v for k, v in stored.items() if k in known})
        with suppress(TypeError):
            if tombstone.id == name and tombstone._is_sound():
                return tombstone
        raise damaged(name)

    def _is_sound(self) -> bool:
        """Check a tombstone that may have come from a remote. It may also raise TypeError."""
        if not (isinstance(self.snapshots, dict) and isinstance(self.pages, list)):
            return False
        texts = [self.time, self.day or "", *self.snapshots.values(), *self.pages]
        if not all(
            Phrase(**one).is_sound() for one in filter(None, [self.phrase, *self.other_forms])
        ):
            return False
        return all(isinstance(text, str) for text in texts)

    @classmethod
    def in_force(cls, ledger: Ledger) -> list[Self]:
        lifted = ledger.documents(_LIFTED)
        return [tombstone for tombstone in cls.every(ledger) if tombstone.id not in lifted]

    def store(self, ledger: Ledger) -> None:
        stored = asdict(self)
        if not self.other_forms:
            del stored["other_forms"]  # Or machines would differ on one that is older than the key.
        ledger.put_document(FORGOTTEN, self.id, stored)

    def lift(self, ledger: Ledger) -> None:
        ledger.put_document(_LIFTED, self.id, {})

    def eraser(self, text: str | None = None) -> Eraser:
        """Return what erases it. Given the phrase's own `text`, that is much quicker."""
        if self.phrase and text is not None:
            from minne_git.formats.erasers.known_text import KnownTextEraser

            return KnownTextEraser(Phrase(**self.phrase), text)
        if self.phrase:
            return TextEraser(Phrase(**self.phrase), (Phrase(**one) for one in self.other_forms))
        return SnapshotEraser(self.snapshots, self.pages)


class Forgotten:
    """Keeps what was forgotten from coming back in."""

    def __init__(self, ledger: Ledger) -> None:
        self._tombstones = Tombstone.in_force(ledger)
        self._erasers = [tombstone.eraser() for tombstone in self._tombstones]
        self._maskers = [eraser for eraser in self._erasers if isinstance(eraser, TextEraser)]

    def is_a_copy(self, text: str) -> bool:
        return is_copy_of(text, (d for t in self._tombstones for d in t.snapshots.values()))

    def masked(self, path: str, text: str) -> str:
        """Mask forgotten phrases in text that is about to be appended to a source file."""
        data = text.encode()
        for eraser in self._maskers:
            data = eraser.file(path, data)
        return data.decode()

    def source(self, path: str, data: bytes | None) -> bytes | None:
        """Erase from a whole source file that another program or a backup has written."""
        for eraser in self._erasers:
            data = data and eraser.file(path, data)
        return data

    def text(self, text: str) -> str:
        for eraser in self._maskers:
            text = eraser.message(text)
        return text

    def changes(self, before: Files, changes: Changes) -> Changes:
        """Mask forgotten phrases in new files, except where the owner has typed them again."""
        files, paths = Overlay(Overlay(before, changes)), list(changes)
        for eraser in self._maskers:
            present = (path for path in paths if path in files)
            fresh = {p: files[p] for p in present if not eraser.holds(before.get(p, b""))}
            for path, data in eraser.changes(files, eraser.erased_in(fresh)).items():
                files.put(path, data)
            paths = [eraser.path(path) for path in paths]
        return changes | files.changes


def is_copy_of(text: str, digests: Iterable[str]) -> bool:
    return len(letters_of(text)) >= _TOO_PLAIN and digest_of(text) in digests
