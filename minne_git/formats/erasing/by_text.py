"""Masking a forgotten phrase, so that pages still parse and links and citations still resolve."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from minne_git.errors import MinneError
from minne_git.formats.citations import is_source
from minne_git.formats.erasing.eraser import Eraser, exact_bytes, exact_text
from minne_git.formats.erasing.phrase import DISTINCTIVE, Phrase, Span, squeezed
from minne_git.formats.pages import POLICY_FILE
from minne_git.formats.secrets import MASK
from minne_git.formats.snapshots import parse_source
from minne_git.text.strings import spliced

MAX_PHRASE = 100_000
# Masking an exclusion or an ignored name would let in what it keeps out.
_SETTINGS = (POLICY_FILE, ".gitignore", ".ignore", ".gitattributes")
# Words that hold a memory together. Masking one would make every file unreadable.
_FORMAT_WORDS = """
    sources, wiki, entries, archive, daily, style, index, log, SCHEMA, profile, MEMORY, person,
    project, topic, source, user, feedback, reference, title, type, summary, last_updated, date,
    aliases, status, active, retired, name, description, category, kind, visibility, private,
    applies_to, supersedes, expires, app, bundle_id, hour, started, Snapshot, yaml, text, time,
    window, url, truncated, true, null, redactions, page, sync, lint, chat, bootstrap, builtin,
    owner, forgotten, Minne-Proposal, Minne-Pass, Minne-Writer, Minne-Read, Minne-Tokens,
    Minne-Applied, Minne-Approved-By, Minne-Reverted
"""
# Numbers and names that Minne wrote itself, where a phrase such as `1400` is a coincidence.
_STRUCTURE = re.compile(
    r"""(?mx) sources/\d{4}-\d\d-\d\d/\d{4}-[^\s`/#]+\.md(?:\#[\d,]+)?
    | ^(?:time|started|date|hour|last_updated|expires|redactions|Minne-Tokens):[ ]*"?[\d:TZ+.-]+
    | ^\#\#[ ]Snapshot[ ]\d+(?:[ ]—[ ][\d:]+)? | ^\#\#[ ]\d{4}-[\d:TZ+.-]+[ ]—
    | (?:proposal/|^Minne-\w+:[ ])\d{8}-[0-9a-f]{5} | forgotten-[0-9a-f]{4}"""
)
# Between two words of a phrase, these are markup and stay.
_MARKUP = re.compile(r"""[\W_]*(?:[\n"'`\[\]|()<>{},\\#]|: )[\W_]*""")
_IN_A_LINK = re.compile(r"\[\[[^\]|#]*$|\]\((?![a-z]+:)[^)]*$")
_IN_A_NAME = re.compile(r"(?:title|name|id|aliases|supersedes):.*|[\w-]*")
_HEADER = re.compile(r"---\r?\n(?:.*\n)*?---")
_NEARBY = 300


def phrase_of(text: str) -> Phrase:
    letters = squeezed(text)
    if len(text) > MAX_PHRASE:
        problem, hint = "is longer than 100,000 characters", "forget its snapshot by citation"
    elif len(letters) < 3:
        problem, hint = "has fewer than three letters or digits", "give more of it"
    elif b"\x01" in letters or re.search(r"\n\s*\n", text.strip()):
        problem = "has a blank line, a mask or a control character in it"
        hint = "forget one paragraph at a time, or the snapshot by its citation"
    elif any(map((phrase := Phrase.of(text)).find, _FORMAT_WORDS.split(","))):
        problem, hint = "is part of the memory's own format", "give a longer phrase"
    else:
        return phrase
    raise MinneError(f"that text {problem}", hint=hint)


class TextEraser(Eraser):
    def __init__(self, phrase: Phrase) -> None:
        self.phrase = phrase

    def path(self, path: str) -> str:
        """A source file keeps its name, since a citation never changes its meaning."""
        if is_source(path) or path in _SETTINGS:
            return path
        stem, dot, suffix = (
            path.rpartition(".") if re.search(r"[^/.]\.\w+$", path) else (path, "", "")
        )
        return "/".join(map(self._name, stem.split("/"))) + dot + suffix

    def file(self, path: str, data: bytes) -> bytes:
        text = None if path in _SETTINGS else exact_text(data, path)
        if text is None or not (spans := self._spans(text, is_captured=is_source(path))):
            return data
        header = _HEADER.match(text)
        names_end = header.end() if header else 0
        edits = (
            (start, end, self.phrase.stand_in(text[start:end]) if is_name else MASK)
            for span in spans
            for start, end in _pieces(text, span)
            for is_name in [not is_source(path) and _is_name(text, start, names_end)]
        )
        return exact_bytes(spliced(text, edits), data)

    def message(self, text: str) -> str:
        pieces = (piece for span in self._spans(text) for piece in _pieces(text, span))
        return spliced(text, ((start, end, MASK) for start, end in pieces))

    def holds(self, data: bytes) -> bool:
        if (text := exact_text(data)) is not None:
            return bool(self._spans(text, is_captured="\n## Snapshot " in text))
        if self.phrase.length < DISTINCTIVE:  # It would turn up in any large file by chance.
            return False
        is_wide = data[:200].count(0) > len(data[:200]) // 3  # UTF-16 that does not say so.
        return bool(
            self._spans((data.replace(b"\0", b"") if is_wide else data).decode(errors="replace"))
        )

    def _name(self, name: str) -> str:
        pieces = (piece for span in self._spans(name) for piece in _pieces(name, span))
        return spliced(name, ((a, b, self.phrase.stand_in(name[a:b])) for a, b in pieces))

    def _spans(self, text: str, *, is_captured: bool = False) -> list[Span]:
        if not (spans := self.phrase.find(text)):
            return []
        # No structure spans lines, and the index has thousands that hold no match.
        lines = {_lines_around(text, span) for span in spans}
        structure = sorted(
            {found.span() for at in lines for found in _STRUCTURE.finditer(text, *at)}
        )
        captured = list(_captured(text)) if is_captured else []
        return [span for span in spans if _touches(span, captured) or not _touches(span, structure)]


def _lines_around(text: str, span: Span) -> Span:
    return text.rfind("\n", 0, span[0]) + 1, text.find("\n", span[1]) + 1 or len(text)


def _touches(span: Span, ordered: list[Span]) -> bool:
    at = bisect_right(ordered, (span[1], -1))
    return at > 0 and ordered[at - 1][1] > span[0]


def _captured(text: str) -> Iterator[Span]:
    """Where a source file has captured text, which is no structure whatever it looks like."""
    starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)))]
    parsed = parse_source("sources/1970-01-01/0000-a.md", text.encode(errors="replace"))
    for snapshot in parsed.snapshots.values():
        yield starts[snapshot.line - 1], starts[snapshot.line + snapshot.text.count("\n")]


def _pieces(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    for gap in _MARKUP.finditer(text, start, end):
        yield start, gap.start()
        start = gap.end()
    yield start, end


def _is_name(text: str, start: int, header_end: int) -> bool:
    line = text[max(start - _NEARBY, 0) : start].rpartition("\n")[2]
    return bool(_IN_A_LINK.search(line) or (start < header_end and _IN_A_NAME.fullmatch(line)))
