"""Where each backend has got to.

Cursors only save time: the ledger decides what is new, so losing them loses nothing. They live in
the repository's own folder, since a cursor that outlived its memory would skip unread items.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from minne_git.capture.hooks import Cursor
from minne_git.repo.repository import Repository


class Cursors:
    def __init__(self, repo: Repository) -> None:
        self._file = repo.private / "cursors.db"
        self._file.parent.mkdir(exist_ok=True)
        try:
            self._db = self._connect(self._file)
        except sqlite3.OperationalError:
            self._db = self._connect(":memory:")  # A full or read-only disk, which others report.
        except sqlite3.DatabaseError:
            self._file.unlink(missing_ok=True)
            self._db = self._connect(self._file)

    def get(self, key: str) -> Cursor:
        with suppress(sqlite3.DatabaseError, ValueError):
            for (value,) in self._db.execute("SELECT value FROM cursors WHERE key = ?", (key,)):
                return dict(json.loads(value))
        return {}

    def save(self, written: Mapping[str, str]) -> None:
        """Takes cursors as JSON, by key."""
        if written:
            with suppress(sqlite3.DatabaseError), self._db:
                self._db.executemany("REPLACE INTO cursors VALUES (?, ?)", written.items())

    def close(self) -> None:
        self._db.close()

    @staticmethod
    def _connect(file: Path | str) -> sqlite3.Connection:
        db = sqlite3.connect(file, timeout=30, check_same_thread=False)
        db.execute("CREATE TABLE IF NOT EXISTS cursors (key TEXT PRIMARY KEY, value TEXT)")
        return db


def cursor_key(*names: object) -> str:
    """Hashed, because a file's name may be private too."""
    return hashlib.sha256(os.fsencode("\0".join(map(str, names)))).hexdigest()[:24]
