"""Which items an append holds, written down first.

Files are appended to before the ledger learns their items. After a kill between the two, this
tells the ledger, so that the import does not store them again. It holds hashes, and no text.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources


class Journal:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._file = repo.private / "appending.json"

    @contextmanager
    def appending(self, texts: Mapping[str, str], items: Mapping[str, set[str]]) -> Iterator[None]:
        entries = []
        for path, text in texts.items():
            file, data = self._repo.root / path, text.encode()
            start = file.stat().st_size if file.exists() else 0
            entries.append([path, start, len(data), _digest(data), list(items[path])])
        self._file.write_text(json.dumps(entries))
        yield
        self._file.unlink()

    def recover(self, ledger: Ledger) -> None:
        """The caller holds the write lock."""
        try:
            entries = json.loads(self._file.read_bytes())
        except (FileNotFoundError, ValueError):
            return
        sources, landed = Sources(self._repo), []
        for path, start, length, digest, items in entries:
            if _digest((sources.data(path) or b"")[start : start + length]) == digest:
                landed.append(path)
                for item in items:
                    ledger.remember(item)
        # Appending nothing commits what the file already holds.
        sources.append({path: "" for path in landed if sources.exists(path)}, ledger)
        ledger.save("Record captures that were interrupted")
        self._file.unlink()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
