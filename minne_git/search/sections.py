"""A file as the index takes it in: masked, less private spans, and cut into sections."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from minne_git.errors import MinneError
from minne_git.formats import views
from minne_git.formats.citations import INLINE
from minne_git.formats.secrets import MASK, find_secrets
from minne_git.formats.snapshots import parse_source
from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, lines_in, parse_lines
from minne_git.markdown.links import file_stem, find_links, unlinked
from minne_git.markdown.quoting import without_private
from minne_git.text.dates import find_time, stamp
from minne_git.text.encoding import decode
from minne_git.text.folding import caseless
from minne_git.text.sentences import cut
from minne_git.text.strings import one_line, shorten

_SECTION_CHARACTERS = 8000
_LABEL_CHARACTERS = 300
_MARKER = re.compile(r"<!--\s{0,8}type:\s{0,8}([\w-]{1,40})\s{0,8}-->", re.IGNORECASE)
_PRIVATE_END = re.compile("</private>", re.IGNORECASE)

_Fields = dict[str, list[str]]

_LINE_CHARACTERS = 500
_PASSAGE_CHARACTERS = 350
_COMMENT = re.compile(r"<!--[^\n>]{0,200}-->")


class Section(NamedTuple):
    """What is indexed and ranked as one: a page's text under one heading, or a snapshot."""

    kind: str  # wiki, entries or sources
    number: int  # The snapshot's, or 0.
    line: int
    type: str
    marker: str  # From a comment such as <!-- type: decision -->.
    app: str
    time: str
    title: str
    heading: str
    about: str  # A page's summary and aliases, or a snapshot's address.
    text: str

    @property
    def label(self) -> str:
        return " ".join(filter(None, (self.title, self.heading, self.about)))

    @property
    def prose(self) -> str:
        return self.text if self.kind == "sources" else readable(self.text)


@dataclass(frozen=True)
class Note:
    """What a page or an entry declares about itself."""

    path: str
    title: str
    type: str = ""
    summary: str = ""
    aliases: list[str] = field(default_factory=list)
    id: str = ""
    knowledge_type: str = ""
    domains: list[str] = field(default_factory=list)
    entities: list[str] = field(default_factory=list)
    confidence: float | None = None
    expires: str = ""  # An entry's.
    links: list[tuple[str, str, str]] = field(default_factory=list)  # Relation, target, layer.


def without_hidden_text(text: str) -> str:
    """Remove secrets and private spans, and keep every line at its number."""
    if "<" in text:
        text = without_private(text)
        # A window that has scrolled may show only the end of a span.
        *hidden, rest = _PRIVATE_END.split(text)
        text = "\n" * sum(part.count("\n") for part in hidden) + rest
    kept, position = [], 0
    for _, start, end in find_secrets(text):
        kept += [text[position:start], MASK, "\n" * text.count("\n", start, end)]
        position = end
    return "".join([*kept, text[position:]])


def read_source(path: str, data: bytes) -> Iterator[Section]:
    for number, snapshot in parse_source(path, data).snapshots.items():
        labels = (snapshot.app, snapshot.window, snapshot.url or "")
        app, window, url = (without_hidden_text(label)[:_LABEL_CHARACTERS] for label in labels)
        time = stamp(snapshot.time)
        for line, text in _pieces(without_hidden_text(snapshot.text), snapshot.line):
            yield Section(
                "sources", number, line, "source", _marker(text), app, time, window, "", url, text
            )


def read_note(path: str, data: bytes) -> tuple[Note, list[Section]]:
    """Return what a page declares, and its sections. Broken frontmatter costs only itself."""
    text = without_hidden_text(decode(data))
    block, body = frontmatter.split(text)
    fields = _fields(block)
    note = _note(path, fields, block, body)
    changed = next(filter(None, (_day(_one(fields, k)) for k in ("date", "last_updated"))), "")
    about = " · ".join(filter(None, [note.summary, *note.aliases, *fields.get("tags", [])]))
    if marks := fields.get(views.KEY):
        body = _without_views(body, set(marks))
    kind, sections = path.partition("/")[0], list[Section]()
    for start, headings, lines in _under_headings(body, block.count("\n") + 1):
        heading = " › ".join(h for h in headings if caseless(h) != caseless(note.title))
        for line, piece in _pieces("\n".join(lines), start):
            if piece.strip() or not sections:
                labels = (_day(heading) or changed, note.title, heading, "" if sections else about)
                sections.append(
                    Section(kind, 0, line, note.type, _marker(piece), "", *labels, piece)
                )
    return note, sections


def _without_views(body: str, marks: set[str]) -> str:
    """Blank the lines that only repeat a claim, so that it is found once, under its own day."""
    derived = views.derived_lines(body, marks)
    return "\n".join("" if at in derived else line for at, line in enumerate(body.split("\n")))


def _fields(block: str) -> _Fields:
    values = frontmatter.read(block)
    return {key.lower(): frontmatter.as_list(value) for key, value in values.items()}


def _note(path: str, fields: _Fields, block: str, body: str) -> Note:
    headings = (b.content for b in parse_lines(body).children if b.level == 1 and b.content)
    title = _one(fields, "title", "name") or next(headings, file_stem(path))
    confidence = _one(fields, "confidence")
    return Note(
        path=path,
        title=shorten(one_line(title), _LABEL_CHARACTERS),
        type=_one(fields, "type", "category").lower(),
        summary=_one(fields, "summary", "description"),
        aliases=fields.get("aliases", []),
        id=_one(fields, "id"),
        knowledge_type=_one(fields, "knowledge_type").lower(),
        domains=fields.get("domain", []),
        entities=fields.get("entities", []),
        confidence=float(confidence) if re.fullmatch(r"[01]|[01]?\.[0-9]+", confidence) else None,
        expires=_one(fields, "expires", "expiry") if path.startswith("entries/") else "",
        links=list(dict.fromkeys(_links(fields, block, body))),
    )


def _links(fields: _Fields, block: str, body: str) -> Iterator[tuple[str, str, str]]:
    lines = {key.lower(): text for key, text in frontmatter.lines_by_key(block).items()}
    for key, items in fields.items():
        written = list(find_links(lines.get(key, "").rstrip()))
        if key not in ("title", "summary", "description"):
            yield from ((key, link.target, "") for link in written)
        if key in ("links", "supersedes") and not written:
            yield from (_typed_link(key, item) for item in items)
    yield from (("links", link.target, "") for link in find_links(body) if link.target)


def _typed_link(key: str, item: str) -> tuple[str, str, str]:
    """Parse `relation:target:layer`, `relation:target` or a target alone."""
    if ":" not in item:
        return key, item, ""
    relation, _, rest = item.partition(":")
    target, _, layer = rest.partition(":")
    return relation.strip(), target.strip(), layer.strip()


def _under_headings(body: str, first: int) -> Iterator[tuple[int, list[str], list[str]]]:
    """Yield each run of lines, after its first line's number and the headings above it.

    The last run is yielded even if it is blank, so that an empty page is found by its title.
    """
    runs = [list(run) for _, run in groupby(lines_in(body), key=attrgetter("headings"))]
    for run in runs:
        lines = [line.text for line in run if not line.is_heading]
        if any(map(str.strip, lines)) or run is runs[-1]:
            yield first + len(run) - len(lines), list(map(_label, run[0].headings)), lines
        first += len(run)


def _label(heading: Block) -> str:
    return shorten(one_line(readable(heading.content[:2000])), _LABEL_CHARACTERS)


def _pieces(text: str, line: int) -> Iterator[tuple[int, str]]:
    for piece in cut(text, _SECTION_CHARACTERS):
        yield line, piece
        line += piece.count("\n")


def _marker(text: str) -> str:
    found = _MARKER.search(text) if "<" in text else None
    return found[1].lower() if found else ""


def _day(text: str) -> str:
    with suppress(MinneError):
        if time := find_time(text):
            return f"{time:%Y-%m-%d}"
    return ""


def _one(fields: _Fields, *keys: str) -> str:
    return next((value for key in keys for value in fields.get(key, [])), "")


def readable(text: str) -> str:
    """Return a page as a reader sees it: links as labels, and no citations or comments."""
    text = INLINE.sub("", text) if "`sources/" in text else text
    text = _COMMENT.sub("", text) if "<!--" in text else text
    return unlinked(text) if "[[" in text else text


def lines_of(text: str) -> list[str]:
    """Return the lines that are not blank. A very long line counts as several."""
    lines = list(filter(str.strip, text.split("\n")))
    if max(map(len, lines), default=0) <= _LINE_CHARACTERS:
        return lines
    return [piece for line in lines for piece in cut(line, _LINE_CHARACTERS)]


def offsets_of(text: str) -> list[int]:
    """Return how many line breaks come before each of `lines_of(text)`."""
    return [
        offset
        for offset, line in enumerate(text.split("\n"))
        if line.strip()
        for _ in (cut(line, _LINE_CHARACTERS) if len(line) > _LINE_CHARACTERS else [line])
    ]


def passages_of(lines: list[str]) -> list[range]:
    """Group lines into runs that are short enough to be about one thing."""
    starts, size = [0], 0
    for place, line in enumerate(lines):
        if size and size + len(line) > _PASSAGE_CHARACTERS:
            starts.append(place)
            size = 0
        size += len(line) + 1
    return list(map(range, starts, [*starts[1:], len(lines)]))
