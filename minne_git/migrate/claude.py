"""A Claude memory folder: Claude Code's own, or one of `<type>-<slug>.md` entries."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from minne_git.formats.entries import KINDS, TYPES, Entry
from minne_git.markdown.document import lines_in
from minne_git.markdown.frontmatter import as_list
from minne_git.migrate.notes import (
    Fields,
    first_word,
    first_words,
    heading_of,
    is_private_note,
    is_slug,
    lintable_entry,
    plain_note,
    read_fields,
    take,
    take_time,
)
from minne_git.migrate.original import Note, ToolFolder, head_of, most_notes, names_in
from minne_git.text.folding import caseless
from minne_git.text.strings import printable

NAME = "Claude"
_INDEXES = ("memory.md", "index.md", "catalog.md")
_LISTED = re.compile(
    r" *[-*+] +(?:\[(?P<title>.+?)\]\(<?(?:\./)?(?P<file>[^()<>]+?)\.md>?\)"
    r"|\[\[(?P<name>[^\[\]|]+)(?:\|(?P<label>[^\[\]]+))?\]\])(?: *[—–:-]+ *(?P<hint>.*))?"
)


def recognises(folder: Path, names: dict[str, Path]) -> bool:
    is_memory = folder.name.lower() == "memory"
    if is_memory and (
        folder.parent.name == ".claude"
        or (folder.parent.parent.name == "projects" and "memory.md" in names)
    ):
        return True
    index = head_of(names["memory.md"]) if "memory.md" in names else ""
    listed = filter(None, map(_LISTED.fullmatch, index.split("\n")))
    is_index = any(f"{found['file']}.md".lower() in names for found in listed)
    return is_index or most_notes(names, _is_entry)


def read(original: ToolFolder) -> Iterator[Note]:
    texts = {file: text for file in original.markdown() if (text := original.read(file))}
    indexes = {file: texts.pop(file) for file in list(texts) if file.lower() in _INDEXES}
    project, listed = _project(original.folder), dict[str, Fields]()
    for file, text in indexes.items():
        rest = _take_listed(text, {caseless(name[:-3]) for name in texts}, listed)
        if first_words(rest) or "<private>" in rest.lower() or "```" in rest or "\n|" in rest:
            if file.lower() != "memory.md":
                original.remark(file, "it is a generated catalog, and Minne generates its own")
            else:
                yield plain_note(original, file, rest)
    for file, text in texts.items():
        yield _note(original, file, text, listed.get(caseless(file[:-3]), {}), project)


def _is_entry(name: str, head: str) -> bool:
    fields = read_fields(head)[0]
    if "description" not in fields:
        return False
    if (category := first_word(fields, "category")) in TYPES:
        return name.startswith(f"{category}-")
    return "name" in fields and first_word(fields, "type", "metadata_type") in TYPES


def _take_listed(index: str, files: set[str], listed: dict[str, Fields]) -> str:
    """Note what the index says of each file, and return whatever else it holds."""
    rest, heading = [], ""
    for line, headings, is_heading, is_inside in lines_in(index):
        is_plain = not is_inside and "private>" not in line.lower() and len(line) < 2000
        found = _LISTED.fullmatch(line.rstrip()) if is_plain else None
        name = caseless(unquote(found["file"] or found["name"])) if found else ""
        if found and name in files and name not in listed:
            said = {"listed_as": found["title"] or found["label"], "hint": found["hint"]}
            listed[name] = {k: v for k, v in (said | {"listed_under": heading}).items() if v}
        else:
            if is_plain and is_heading and headings[-1].level > 1:
                heading = headings[-1].content
            rest.append(line)
    return "\n".join(rest).strip("\n")


def _note(original: ToolFolder, file: str, text: str, listed: Fields, project: str) -> Note:
    fields, body = read_fields(text)
    stem, names = file.rpartition("/")[2][:-3], tuple(as_list(fields.get("name")))
    keys = [
        key for key in ("category", "type", "metadata_type") if first_word(fields, key) in TYPES
    ]
    type = first_word(fields, *keys) or re.split("[-_]", stem.lower())[0]
    if type not in TYPES:
        return plain_note(original, file, text, more=listed)
    take(fields, *keys)
    fields |= listed
    titles = (take(dict(fields), key) for key in ("title", "listed_as", "name", "description"))
    title = next((title for title in titles if title and not is_slug(title)), heading_of(body))
    visibility = take(fields, "visibility").lower()
    entry = Entry(
        type=type,
        title=title,
        description=take(fields, "description", "hint"),
        body=body,
        kind=take(fields, "kind").lower() if first_word(fields, "kind") in KINDS else "",
        project=take(fields, "project") or ("" if type == "user" else project),
        applies_to=tuple(as_list(fields.pop("applies_to", None))),
        visibility="private" if is_private_note(text) else visibility,
        expires=take_time(fields, "expires", "expiry"),
        supersedes=tuple(as_list(fields.pop("supersedes", None))),
        retired=bool(re.match(r"(?i)(?:archived?|retired)/", file)),
    )
    return Note(file, lintable_entry(entry, fields, NAME, stem), names)


def _project(folder: Path) -> str:
    """Return the name of the project that a memory folder belongs to, if it can be told."""
    if folder.parent.name == ".claude" and folder.parent.parent != Path.home():
        return printable(folder.parent.parent.name)
    slug = folder.parent.name
    transcripts = (p for name, p in names_in(folder.parent).items() if name.endswith(".jsonl"))
    for transcript in transcripts if folder.parent.parent.name == "projects" else ():
        found = re.search(r'"cwd": *"([^"]+)"', head_of(transcript))
        if found and re.sub("[^A-Za-z0-9]", "-", cwd := found[1].replace("\\\\", "/")) == slug:
            return cwd.rstrip("/").rpartition("/")[2]
    return ""
