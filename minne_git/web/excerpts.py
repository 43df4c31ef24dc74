"""A part of a page's markdown, made ready for the renderer.

mistune does not tell where in the text a token came from. So the places that matter are marked
in the text beforehand, with noncharacters, which the renderer reads and then removes.
"""

import re
from collections.abc import Iterator
from itertools import count
from textwrap import dedent

from minne_git.formats.citations import INLINE
from minne_git.markdown import frontmatter
from minne_git.markdown.anchors import BLOCK_ID
from minne_git.markdown.scan import find_prose
from minne_git.text.strings import spliced

PLACE = "\ufdd0"  # Within a citation, before its offset in the page.
LANDING = "\ufdd1"  # At the end of the line that the reader was sent to.
MARKS = re.compile(rf"{PLACE}\d*| ?{LANDING}|%EF%B7%90\d*")
FOOTNOTE = re.compile(r"(?m)^ {0,3}\[\^([^\s\[\]]+)\]:.*(?:\n+ {2,}\S.*)*")

# Escapes and code spans are matched only to be passed over.
_INLINE = re.compile(
    r"(?s)\\.|(?<!`)(`++).*?(?<!`)\1(?!`)|(?P<comment>%%)"
    r"|\^\[(?P<note>(?:\[\[[^\[\]\n]*+\]\]|\[[^\[\]\n]*+\]|[^\[\]\n]){1,2000}+)\]"
)
_LINK_DEFINITION = re.compile(r"(?m)^ {0,3}\[(?!\^)([^\[\]\n]+)\]: *\S+[.:/]\S+$")
_NAME = re.compile(r"\[\^?([^\[\]\n]+)\]")
_AFTER_DEFINITIONS = f"[{PLACE}]: #"  # It shows nothing, and ends a footnote.
_CODE_LINE = re.compile(r"(?!.*(?:```|~~~)|\s*<).*\w.*")
_LINE_END = " \t|\\"

Edit = tuple[int, int, str]


class Excerpts:
    """Leaves out comments and block ids, and marks citations and the place to land on."""

    def __init__(self, text: str) -> None:
        self._text = text = re.sub(f"[{PLACE}{LANDING}]", "\ufffd", text)
        block, body = frontmatter.split(text)
        self._prose = [(p.start + len(block), p.end + len(block)) for p in find_prose(f"{body}\n")]
        self._inline_notes: list[str] = []
        self._edits = [*self._comments_and_notes(), *self._block_ids()]

    def part(self, start: int, end: int, landing: int | None = None) -> str:
        """Return the markdown between two offsets, with the definitions that it may refer to."""
        part = dedent(self._edited(start, end, self._landing(landing, start)))
        named = {name.lower() for name in _NAME.findall(part)}
        elsewhere = [
            self._edited(*found.span(), [])
            for pattern in (FOOTNOTE, _LINK_DEFINITION)
            for found in pattern.finditer(self._text)
            if found[1].lower() in named and not start <= found.start() < end
        ]
        # Definitions come first, where no open fence can take them in.
        return "\n\n".join([*elsewhere, *self._inline_notes, _AFTER_DEFINITIONS, part])

    def _edited(self, start: int, end: int, more: list[Edit]) -> str:
        edits, position = [], start
        for first, last, written in sorted([*self._edits, *self._citations(start, end), *more]):
            is_inside = first >= position or (first < start < last)
            if is_inside and first <= end:
                edits.append((max(first - start, 0), last - start, written))
                position = last
        return spliced(self._text[start:end], edits)

    def _citations(self, start: int, end: int) -> Iterator[Edit]:
        for found in INLINE.finditer(self._text, start, end):
            yield found.end(1), found.end(1), f"{PLACE}{found.start()}"

    def _landing(self, at: int | None, start: int) -> list[Edit]:
        """Mark the line that starts at this offset, or else the nearest prose above it."""
        if at is None or at < start:
            return []
        first, last = max((span for span in self._prose if span[0] <= at), default=(at, -1))
        if at > last and (code := _CODE_LINE.match(self._text, at)):
            return [(code.end(), code.end(), f" {LANDING}")]
        if last < start:
            return []
        line_start = max(at if at <= last else first, start)
        line = self._text[line_start:last].partition("\n")[0]
        if block_id := BLOCK_ID.search(line):
            line = line[: block_id.start()]
        end = line_start + len(line.rstrip(_LINE_END))
        return [(end, end, f" {LANDING}")]

    def _comments_and_notes(self) -> Iterator[Edit]:
        text, at, numbers = self._text, 0, count()
        for start, end in self._prose if "%%" in text or "^[" in text else ():
            while found := _INLINE.search(text, max(at, start), end):
                at = found.end()
                if found["comment"] and (closer := text.find("%%", at)) >= 0:
                    at = closer + 2
                    yield found.start(), at, ""
                elif found["note"]:
                    name, words = f"[^inline:{next(numbers)}]", found.span("note")
                    cited = self._citations(*words)
                    edits = [(a - words[0], b - words[0], mark) for a, b, mark in cited]
                    self._inline_notes.append(f"{name}: {spliced(found['note'], edits)}")
                    yield found.start(), at, name

    def _block_ids(self) -> Iterator[Edit]:
        for start, end in self._prose if "^" in self._text else ():
            for found in BLOCK_ID.finditer(self._text, start, end):
                yield *found.span(), ""
