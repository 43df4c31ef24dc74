"""Putting one file's sections into the index, and taking them out again."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable
from functools import lru_cache

from minne_git import clock
from minne_git.formats.entries import has_expired
from minne_git.search.database import Connection, get_meta, mark_changed, set_meta, writing
from minne_git.search.sections import Note, Section
from minne_git.text.words import searchable

_COLUMNS = ", ".join(Section._fields)
_PLACE = 7  # A section's fields up to here are in `sections`, and the rest in `texts`.


def store(db: Connection, path: str, sections: Iterable[Section]) -> None:
    """Make these the file's sections. Those that it had already are left alone."""
    rows = db.execute(
        f"SELECT id, {_COLUMNS} FROM sections JOIN texts USING (id) WHERE path = ?", (path,)
    )
    old = {Section(*row[1:]): row[0] for row in rows}
    new = dict.fromkeys(sections)
    for section, section_id in old.items():
        if section not in new:
            _remove(db, section_id, section)
    for section in new:
        if section not in old:
            _add(db, path, section)
    if old.keys() != new.keys():
        mark_changed(db, "sections")


def load(db: Connection, ids: Iterable[int]) -> dict[int, tuple[str, Section]]:
    """Return each section with its file's path."""
    rows = db.execute(
        f"SELECT id, path, {_COLUMNS} FROM sections JOIN texts USING (id) "
        "WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(ids)),),
    )
    return {row[0]: (row[1], Section(*row[2:])) for row in rows}


def digest_of(section: Section) -> bytes:
    """Hash a section's content. Vectors are stored under it, so they follow a moved text."""
    content = f"{section.kind}\0{section.label}\0{section.text}".encode()
    return hashlib.blake2b(content, digest_size=12).digest()


def notes(db: Connection, path: str | None = None) -> list[Note]:
    """Return every page and entry, or the one at `path`."""
    only, values = ("AND path = ?", [path]) if path else ("", [])
    rows = db.execute(f"SELECT note FROM files WHERE note IS NOT NULL {only} ORDER BY path", values)
    try:
        return [_stored_note(note) for (note,) in rows]
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError(error) from None


def expired(db: Connection) -> list[str]:
    """Return the paths of the entries that have expired."""
    rows = db.execute(
        "SELECT path, json_extract(note, '$.expires') AS expires FROM files "
        "WHERE folder = 'entries' AND expires != ''"
    )
    return [path for path, expires in rows if has_expired(expires, clock.now())]


def clear(db: Connection) -> None:
    """Forget every file. Vectors stay until `tidy` finds that nothing needs them."""
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("the index fails its check")
    with writing(db):
        db.execute("INSERT INTO words (words) VALUES ('delete-all')")
        for table in ("folders", "files", "sections", "texts"):
            db.execute(f"DELETE FROM {table}")
        set_meta(db, "untidy", "erase" if get_meta(db, "sections") else "")
        mark_changed(db, "sections")


def drop_unused(db: Connection) -> None:
    """Drop vectors whose text has gone. After a snapshot has gone, leave no byte of it."""
    if not (untidy := get_meta(db, "untidy")):
        return
    with writing(db):
        for table in ("vectors", "signs"):
            db.execute(
                f"DELETE FROM {table} WHERE (model, digest) IN (SELECT model, digest FROM signs "
                "WHERE digest NOT IN (SELECT digest FROM sections))"
            )
        if untidy == "erase":
            # FTS5 only notes a deletion, and keeps the word until its segments are merged.
            db.execute("INSERT INTO words (words) VALUES ('optimize')")
    if untidy == "erase":
        db.execute("VACUUM")
    set_meta(db, "untidy", "")


@lru_cache(maxsize=16384)
def _stored_note(stored: str) -> Note:
    """Parse a stored note. After an edit, all but one come from the cache."""
    return Note(**json.loads(stored))


def _add(db: Connection, path: str, section: Section) -> None:
    section_id = db.execute(
        "INSERT INTO sections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (path, digest_of(section), section.time[:10], *section[:_PLACE]),
    ).lastrowid
    db.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", (section_id, *section[_PLACE:]))
    db.execute(
        "INSERT INTO words (rowid, label, text) VALUES (?, ?, ?)", (section_id, *_words(section))
    )


def _remove(db: Connection, section_id: int, section: Section) -> None:
    db.execute(
        "INSERT INTO words (words, rowid, label, text) VALUES ('delete', ?, ?, ?)",
        (section_id, *_words(section)),
    )
    for table in ("sections", "texts"):
        db.execute(f"DELETE FROM {table} WHERE id = ?", (section_id,))
    set_meta(db, "untidy", "erase" if section.number else get_meta(db, "untidy") or "vectors")


def _words(section: Section) -> tuple[str, str]:
    return searchable(section.label), searchable(section.prose)
