"""Giving another tool's note the shape of a page or an entry, with all of its words and fields."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from minne_git.errors import MinneError
from minne_git.formats.entries import HOW, REASONED, WHY, Entry, free_name, is_private
from minne_git.formats.pages import MAX_TITLE
from minne_git.formats.views import title_as_summary
from minne_git.lint.entries import check_body
from minne_git.markdown import frontmatter
from minne_git.markdown.document import lines_in, parse_document, title_heading
from minne_git.markdown.frontmatter import Value, as_list, load_yaml
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import as_plain_text, with_open_spans_closed, without_comments
from minne_git.migrate.original import Note, PageContent, ToolFolder
from minne_git.search.sections import without_hidden_text
from minne_git.text.dates import UnclearDate, parse_time
from minne_git.text.strings import one_line, printable, shorten
from minne_git.writers.builtin.subjects import type_for

Fields = dict[str, Value]

_MAX_PARTS = 2000  # Of one key. YAML's aliases can make millions out of a few lines.

ORIGIN = "moved_from"
_PAGE_KEYS = ("title", "type", "summary", "sources", "last_updated", ORIGIN)
_ENTRY_KEYS = (
    *("title", "description", "category", "type", "kind", "project", "visibility", "expires"),
    *("expiry", "applies_to", "supersedes", "sources", ORIGIN),
)
_MARKER = re.compile(r"(?i)(?:^(?:[-*] )?(?:\*\*)?|\*\*)(why|how to apply)(?::\*\*|\*\*:|:) *")


def read_fields(text: str) -> tuple[Fields, str]:
    """Return flat fields and the body. `source: {origin: x}` becomes `source_origin: x`."""
    block, body = frontmatter.split(text)
    written = frontmatter.read(block)
    if not written:
        return {}, text  # What stands between two rules is then text.
    fields: Fields = {}
    for key, value in written.items():
        # YAML would cut `fixes issue #3` short, so it is asked only about what is nested.
        for name, flat in _nested(key, value, block) or [(_key(key), value)]:
            while name in fields:
                name += "_"
            fields[name] = flat
    return {key: value for key, value in fields.items() if value}, body.strip("\n")


def take(fields: Fields, *keys: str) -> str:
    """Remove the first of these keys that is there, and return its value as one line."""
    key = next((key for key in keys if key in fields), "")
    return one_line(", ".join(as_list(fields.pop(key, None))))


def take_time(fields: Fields, *keys: str) -> str:
    """As `take`, but a value that is no date is left where it is."""
    with suppress(UnclearDate):
        parse_time(take(dict(fields), *keys))
        return take(fields, *keys)
    return ""


def first_word(fields: Mapping[str, Value], *keys: str) -> str:
    """Return the first word of these keys' values, which a comment may follow."""
    found = re.search(r"\w[\w-]*", " ".join(v for k in keys for v in as_list(fields.get(k))))
    return found[0].lower() if found else ""


def rename_reserved(fields: Fields, reserved: Collection[str]) -> Fields:
    """Rename the keys that mean something else in Minne to `original_<key>`."""
    return {f"original_{key}" if key in reserved else key: value for key, value in fields.items()}


def _nested(key: str, written: Value, block: str) -> list[tuple[str, Value]]:
    """Flatten a nested value. Return nothing for one that is flat, or too odd to flatten."""
    if ":" not in "".join(as_list(written)):
        return []
    own = frontmatter.lines_by_key(block)[key]
    with suppress(MinneError):
        # By itself, so that another key's bad line does not matter.
        value = load_yaml(own)[0].get(key)
        parts = list(islice(_parts(value), _MAX_PARTS))
        if len(parts) < _MAX_PARTS and any(isinstance(part, dict) for part in parts):
            return list(_flattened(_key(key), value))
    return []


def _parts(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _parts(child)


def _flattened(name: str, value: object) -> Iterator[tuple[str, Value]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _flattened(f"{name}_{_key(key)}", child)
    elif isinstance(value, list):
        yield name, [_item(name, child) for child in value]
    else:
        yield name, None if value in ("null", "~") else str(value).strip()


def _item(name: str, value: object) -> str:
    if name == "links" and isinstance(value, dict) and "target" in value:
        rest = {key: child for key, child in value.items() if key not in ("relation", "target")}
        layer = " ".join(filter(None, [str(rest.pop("layer", "")), _item("", rest)]))
        relation = str(value.get("relation") or "links").replace(":", " ")
        return ":".join(filter(None, [relation, str(value["target"]), layer]))
    if isinstance(value, dict):
        return ", ".join(f"{key}={_item(key, child)}" for key, child in value.items())
    return (
        ", ".join(_item(name, child) for child in value) if isinstance(value, list) else str(value)
    )


def _key(written: object) -> str:
    key = re.sub(r"\W+", "_", str(written).strip().lower())
    return key if re.match(r"[^\W\d]", key) else f"_{key}"


def plain_note(
    original: ToolFolder, file: str, text: str, *, type: str = "", more: Fields | None = None
) -> Note:
    """Make a page of a note, or an entry if it is private, since only an entry can be."""
    fields, body = read_fields(text)
    fields |= more or {}
    names = (*as_list(fields.get("id")), *as_list(fields.get("name")))
    title = _title(fields, body, file)
    if is_private_note(text):
        entry = Entry("reference", title, "", body, visibility="private")
        return Note(file, lintable_entry(entry, fields, original.tool, _stem(file)), names)
    if kind := take(fields, "type"):
        fields = {"knowledge_type": kind} | rename_reserved(fields, ["knowledge_type"])
    said = " ".join(as_list(fields.get("summary") or fields.get("description")))
    summary = as_plain_text(shorten(_visible(said) or first_words(body), 160)) or title_as_summary(
        title
    )
    type = type or ("person" if kind == "entity" and type_for(title) == "person" else "topic")
    body = with_open_spans_closed(
        body if title_heading(body) else f"# {as_plain_text(title)}\n\n{body}"
    )
    kept = rename_reserved(_other_than(fields, title, summary), _PAGE_KEYS)
    return Note(file, PageContent(type, title, summary, body, kept), names)


def lintable_entry(entry: Entry, fields: Fields, tool: str, name: str) -> Entry:
    """Make an entry that lint accepts. `fields` are kept as extra keys."""
    name = re.sub(rf"(?i)^{entry.type}[-_ ]", "", name)
    title = shorten(_visible(entry.title), MAX_TITLE) or _spelled(name)
    title = _spelled(title) if is_slug(title) else title
    description = entry.description or shorten(first_words(entry.body), 160) or title
    if entry.title not in ("", title, entry.description):
        fields = {"title": entry.title} | fields
    entry = replace(
        entry,
        name=free_name(entry.type, name, ()),
        title=title,
        description=description,
        extra=rename_reserved(_other_than(fields, title, description), _ENTRY_KEYS),
    )
    body = with_open_spans_closed(entry.body.strip("\n") or description)
    sound = (b for b in _bodies(entry, body, tool) if not any(check_body("", b, entry.type)))
    return replace(entry, body=next(sound, body))


def is_private_note(text: str) -> bool:
    """Say whether the note's frontmatter marks it as private."""
    return text.startswith("---") and is_private(text)


def is_slug(title: str) -> bool:
    return bool(re.fullmatch(r"[^\W_]+(?:[-_][^\W_]+)+", title))


def heading_of(body: str) -> str:
    """Return the title that the body opens with, or nothing."""
    heading = title_heading(body)
    return heading.prose if heading else ""


def first_words(body: str) -> str:
    """Return the first paragraph or list item that is not private."""
    for block in parse_document(without_comments(without_hidden_text(body[:20_000]))).walk():
        if block.is_prose and re.search(r"\w", block.prose):
            return _visible(block.prose)
    return ""


def _bodies(entry: Entry, body: str, tool: str) -> Iterator[str]:
    """Yield the body as it is, then with more and more mending."""
    yield body
    plain = re.sub(r"\*\*(Why|How to apply):\*\*", r"**\1**:", body)
    if entry.type not in REASONED:
        yield plain
        return
    lines = (
        line if inside else _MARKER.sub(_marker, line) for line, _, _, inside in lines_in(body)
    )
    usual = re.sub(r"\s*\0", "\n\n", "\n".join(lines)).strip("\n")
    usual = f"{entry.description}\n\n{usual}" if usual.startswith((WHY, HOW)) else usual
    places = ", ".join(f"`{path}`" for path in entry.applies_to)
    why = f"{WHY} It was moved in from {tool}."
    how = f"{HOW} When working on {places}." if places else f"{HOW} Whenever the subject comes up."
    yield usual
    yield f"{usual}\n\n{how}"
    yield usual.replace(HOW, f"{why}\n\n{HOW}", 1)
    yield f"{plain}\n\n{why}\n\n{how}"


def _marker(found: re.Match[str]) -> str:
    return f"\0{WHY if found[1].lower() == 'why' else HOW} "


def _title(fields: Fields, body: str, file: str) -> str:
    """Choose a note's title. It goes into the index and commits, so it has nothing private."""
    names = (n for key in ("listed_as", "name") for n in as_list(fields.get(key)) if not is_slug(n))
    written = (
        *as_list(fields.get("title")),
        heading_of(without_hidden_text(body[:20_000])),
        *names,
    )
    title = next(filter(None, map(_visible, written)), None) or _spelled(_stem(file))
    return shorten(title.capitalize() if title == "MEMORY" else title, MAX_TITLE - 20)


def _other_than(fields: Fields, *said: str) -> Fields:
    restating = ("title", "summary", "description", "name", "listed_as", "hint")
    return {k: v for k, v in fields.items() if k not in restating or v not in said}


def _visible(text: str) -> str:
    labelled = re.sub(r"!?\[([^\[\]\n]*)\]\([^()\s]*\)", r"\1", unlinked(without_hidden_text(text)))
    return one_line(printable(labelled))


def _stem(file: str) -> str:
    return re.sub(r"(?i)\.md$", "", file.rpartition("/")[2])


def _spelled(slug: str) -> str:
    words = one_line(printable(re.sub("[-_]", " ", slug))) or "Note"
    return words[0].upper() + words[1:]
