"""The index file. It holds nothing that the memory does not, so a bad one is thrown away.

    files, folders     what each looked like on disk when it was read
    sections, texts    what is ranked; the text stands apart so that filters read few pages
    words              FTS5 over the sections, without a second copy of their text
    vectors, signs     embeddings by model and content, and one bit a dimension for scanning

It has a rollback journal, since a write-ahead log would keep erased text.
"""

import os
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from minne_git.errors import MinneError
from minne_git.notices import Notify
from minne_git.repo.locks import Lock
from minne_git.text.words import TOKENIZER

# Raise the first number when the tables change, or the way that text is cut, masked or folded.
_VERSION = 4 * 1000 + int(unicodedata.unidata_version.partition(".")[0])
_PATIENCE, _PEEK_PATIENCE = 600, 0.2
_TABLES = f"""
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE folders (path TEXT PRIMARY KEY, signature TEXT) WITHOUT ROWID;
CREATE TABLE files (path TEXT PRIMARY KEY, folder TEXT, signature TEXT, note TEXT);
CREATE INDEX files_by_folder ON files (folder, path, signature);
CREATE TABLE sections (
    id INTEGER PRIMARY KEY, path TEXT, digest BLOB, day TEXT,
    kind TEXT, number INTEGER, line INTEGER, type TEXT, marker TEXT, app TEXT, time TEXT);
CREATE INDEX sections_by_path ON sections (path);
CREATE TABLE texts (id INTEGER PRIMARY KEY, title TEXT, heading TEXT, about TEXT, text TEXT);
CREATE VIRTUAL TABLE words USING fts5(label, text, content='', tokenize='{TOKENIZER}');
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);
CREATE TABLE vectors (model TEXT, digest BLOB, codes BLOB, PRIMARY KEY (model, digest));
CREATE TABLE signs (model TEXT, digest BLOB, bits BLOB, PRIMARY KEY (model, digest)) WITHOUT ROWID;
"""
# Follows FROM, and takes the model's name.
UNEMBEDDED = (
    "sections WHERE NOT EXISTS "
    "(SELECT 1 FROM signs WHERE model = ? AND signs.digest = sections.digest)"
)
# The disk's fault or another process's, and no reason to throw the index away.
_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "PERM", "NOMEM", "IOERR")

Connection = sqlite3.Connection
_Result = TypeVar("_Result")


class OutdatedIndex(sqlite3.DatabaseError):
    """Another release wrote the index. It is built again, as a damaged one is."""


class Database:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "index.db"
        self.updating = Lock(
            folder / "index.lock", patience=_PATIENCE, busy="another command is building the index"
        )

    def run(self, work: Callable[[Connection], _Result], notify: Notify) -> _Result:
        """Run `work` on a connection of its own, and again on a new index if this is damaged."""
        try:
            return self._attempt(work)
        except sqlite3.DatabaseError:
            pass
        with self.updating():
            try:
                return self._attempt(work)  # Another process may have replaced it meanwhile.
            except sqlite3.DatabaseError:
                notify("The search index was damaged or outdated, and is being built again.")
                self.discard()
                return self._attempt(work)

    def discard(self) -> None:
        with self.updating():
            for suffix in ("-journal", ""):
                Path(f"{self.file}{suffix}").unlink(missing_ok=True)

    def is_damaged(self) -> bool:
        """Check every page of the file. A search notices only damage that it meets."""
        if not self.file.exists():
            return False
        try:
            with closing(sqlite3.connect(self.file, timeout=_PATIENCE)) as db:
                return db.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
        except sqlite3.DatabaseError as error:
            return is_damage(error)

    @contextmanager
    def peeking(self) -> Iterator[Connection]:
        """Yield a connection that changes nothing, and that raises sooner than wait for long."""
        address = f"{self.file.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, timeout=_PEEK_PATIENCE, uri=True)) as db, reading(db):
            _require_version(db)
            yield db

    def _attempt(self, work: Callable[[Connection], _Result]) -> _Result:
        try:
            with closing(sqlite3.connect(self.file, timeout=_PATIENCE, isolation_level=None)) as db:
                self._prepare(db)
                return work(db)
        except sqlite3.OperationalError as error:
            if "no such module: fts5" in str(error):
                raise MinneError(
                    "this Python's SQLite has no FTS5", hint="use a Python from python.org or uv"
                ) from None
            if not is_damage(error):
                raise MinneError(
                    f"cannot use the search index {self.file}: {error}",
                    hint="check permissions and free space, or delete that file",
                ) from None
            raise

    def _prepare(self, db: Connection) -> None:
        db.execute("PRAGMA synchronous = NORMAL")
        if _version(db) == 0:
            with self.updating():
                if _version(db) == 0:
                    db.executescript(
                        "PRAGMA page_size = 16384;"
                        f"BEGIN; {_TABLES} PRAGMA user_version = {_VERSION}; COMMIT;"
                    )
        _require_version(db)


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return not any(name in getattr(error, "sqlite_errorname", "") for name in _NOT_DAMAGE)


@contextmanager
def reading(db: Connection) -> Iterator[None]:
    db.execute("BEGIN")
    with db:
        yield


@contextmanager
def writing(db: Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def get_meta(db: Connection, name: str) -> str:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else ""


def set_meta(db: Connection, name: str, value: str) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))


def mark_changed(db: Connection, what: str) -> None:
    """Tell processes that keep `what` in memory that their copy is stale."""
    set_meta(db, what, os.urandom(8).hex())


def data_version(db: Connection) -> int:
    """Return a number that changes whenever another connection commits."""
    return int(db.execute("PRAGMA data_version").fetchone()[0])


def _require_version(db: Connection) -> None:
    if _version(db) != _VERSION:
        raise OutdatedIndex("another version wrote this index")


def _version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
