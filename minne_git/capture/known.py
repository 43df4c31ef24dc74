"""Telling what was captured before, by hashes that the ledger keeps for ever."""

import hashlib
from datetime import datetime

from minne_git.capture.item import Item
from minne_git.repo.ledger import Ledger


class Known:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.added: list[str] = []  # The hashes that are new with the item at hand.
        self.learned: list[str] = []  # And with all items so far.

    def has(self, *identity: object) -> bool:
        return self._ledger.knows(_digest(identity))

    def is_new(self, *identity: object) -> bool:
        """Say whether this has not been seen before, and remember it."""
        digest = _digest(identity)
        if self._ledger.knows(digest):
            return False
        self._ledger.remember(digest)
        self.added.append(digest)
        self.learned.append(digest)
        return True

    def had_unmasked(self, raw: Item, masked: Item) -> bool:
        return _content(raw) != _content(masked) and self.has(*_content(raw))

    def is_new_item(self, item: Item) -> bool:
        if not item.id:
            return self.is_new(*_content(item))
        if item.revision == "":
            return self.is_new("id", item.app, item.id)
        is_new_version = self.is_new("version", item.app, item.id, item.revision or item.text)
        # Format 1 kept the id alone. The first version that is seen since stands for what it had.
        is_from_format_1 = self.has("id", item.app, item.id)
        if is_from_format_1 and self.is_new("versioned", item.app, item.id):
            return False
        return is_new_version


def _content(item: Item) -> tuple[object, ...]:
    text = f"{item.speaker}: {item.text}" if item.speaker else item.text
    return item.app, item.window, item.url, item.time, text


def _digest(identity: tuple[object, ...]) -> str:
    spelled = "\0".join(p.isoformat() if isinstance(p, datetime) else str(p) for p in identity)
    return hashlib.sha256(spelled.encode(errors="replace")).hexdigest()[:16]
