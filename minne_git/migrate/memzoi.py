"""Memzoi's `.memzoi/`, and a bare folder of OKF records such as it and Minne export."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.entries import SHARED, Entry, is_private
from minne_git.formats.okf import exported_entry
from minne_git.markdown import frontmatter
from minne_git.markdown.frontmatter import as_list
from minne_git.migrate.notes import (
    Fields,
    first_word,
    heading_of,
    lintable_entry,
    read_fields,
    take,
    take_time,
)
from minne_git.migrate.original import Note, ToolFolder, most_notes, names_in
from minne_git.text.strings import printable

NAME = "Memzoi"
# A record's type, and the entry's type and kind.
_TYPES = {
    "procedure": ("feedback", "procedure"),
    "decision": ("project", "decision"),
    "warning": ("project", "warning"),
    "failed_attempt": ("project", "warning"),
    "risk": ("project", "risk"),
    "preference": ("user", "fact"),
    "relationship": ("user", "fact"),
    **dict.fromkeys(("fact", "episode", "instruction_projection"), ("project", "fact")),
}
_ACTIVE = ("", "active", "current")


def recognises(folder: Path, names: dict[str, Path]) -> bool:
    if folder.name.lower() == ".memzoi" or folder.parent.name.lower() == ".memzoi":
        return True
    records = names_in(names["records"]) if "records" in names and len(names) < 7 else {}
    return most_notes(names, _is_record) or most_notes(records, _is_record)


def read(original: ToolFolder) -> Iterator[Note]:
    homes = (original.folder, original.folder.parent)
    project = next((home.parent.name for home in homes if home.name.lower() == ".memzoi"), "")
    for file in original.markdown():
        if file.lower().rpartition("/")[2] in ("index.md", "log.md"):
            original.remark(file, "it is Memzoi's own index or log")
        elif text := original.read(file):
            fields, body = read_fields(text)
            if (
                first_word(fields, "kind") == "proposal"
                or first_word(fields, "status") == "proposed"
            ):
                original.remark(file, "it is a proposal, and only records are moved in")
            elif not fields:
                original.fail(file, MinneError("it has no frontmatter", hint="import it by name"))
            else:
                name = re.sub(r"(?i)^records/|\.md$", "", file)
                names = (name, *as_list(fields.get("id")))
                yield Note(file, _entry(text, fields, body, name, project), names)


def _is_record(name: str, head: str) -> bool:
    fields = read_fields(head)[0]
    marks = [first_word(fields, key) for key in ("kind", "version", "profile")]
    has_okf_keys = bool(fields.keys() & {"lane", "content_hash", "visibility", "applies_to"})
    is_okf = has_okf_keys or any(mark.startswith(("memory", "okf", "memzoi")) for mark in marks)
    return is_okf and first_word(fields, "type") in _TYPES


def _entry(text: str, fields: Fields, body: str, name: str, project: str) -> Entry:
    is_retired, is_hidden = first_word(fields, "status") not in _ACTIVE, _is_hidden(text, fields)
    if own := exported_entry(text):
        visibility = "private" if is_hidden else own.visibility
        return replace(own, retired=is_retired, visibility=visibility)
    type, kind = _TYPES.get(first_word(fields, "type"), _TYPES["fact"])
    title = take(fields, "title") or heading_of(body)
    if heading_of(body) == title:
        body = re.sub(r"\A\s*# .*\n*", "", body)
    visibility = "private" if is_hidden else first_word(fields, "visibility")
    restated = {"kind": "memory", "status": "active", "type": kind, "visibility": visibility}
    fields = {key: value for key, value in fields.items() if restated.get(key) != value}
    entry = Entry(
        type=type,
        title=title,
        description=take(fields, "description"),
        body=body,
        kind=kind,
        project=printable(project),
        applies_to=tuple(as_list(fields.pop("applies_to", None))),
        visibility=visibility,
        expires=take_time(fields, "retention_explicit_expires_at", "expires", "expires_at"),
        supersedes=tuple(as_list(fields.pop("supersedes", None))),
        retired=is_retired,
    )
    return lintable_entry(entry, fields, NAME, name.rpartition("/")[2])


def _is_hidden(text: str, fields: Fields) -> bool:
    """Say whether Memzoi would keep the record from a repository or from an agent."""
    return (
        is_private(frontmatter.split(text)[0])
        or first_word(fields, "visibility") not in ("", *SHARED)
        or first_word(fields, "status") in ("redacted", "tombstoned")
        or first_word(fields, "scope", "scope_kind") in ("personal", "imported_untrusted")
        or first_word(fields, "sensitivity") not in ("", "repo-safe")
        or first_word(fields, "content_class") not in ("", "general_repo_knowledge")
    )
