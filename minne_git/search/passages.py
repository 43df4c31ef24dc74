"""How a section's text falls into lines to score and passages to embed."""

import re

from minne_git.formats.citations import INLINE
from minne_git.markdown.links import unlinked
from minne_git.text.sentences import cut

_LINE_CHARACTERS = 500
_PASSAGE_CHARACTERS = 350
_COMMENT = re.compile(r"<!--[^\n>]{0,200}-->")


def readable(text: str) -> str:
    """A page as a reader sees it: links as their labels, and no citations or comments."""
    text = INLINE.sub("", text) if "`sources/" in text else text
    text = _COMMENT.sub("", text) if "<!--" in text else text
    return unlinked(text) if "[[" in text else text


def lines_of(text: str) -> list[str]:
    """Lines that are not blank. A paragraph on one long line counts as several."""
    lines = list(filter(str.strip, text.split("\n")))
    if max(map(len, lines), default=0) <= _LINE_CHARACTERS:
        return lines
    return [piece for line in lines for piece in cut(line, _LINE_CHARACTERS)]


def offsets_of(text: str) -> list[int]:
    """For each of `lines_of(text)`, how many line breaks come before it."""
    return [
        offset
        for offset, line in enumerate(text.split("\n"))
        if line.strip()
        for _ in (cut(line, _LINE_CHARACTERS) if len(line) > _LINE_CHARACTERS else [line])
    ]


def passages_of(lines: list[str]) -> list[range]:
    """Runs of whole lines, each short enough to be about one thing."""
    starts, size = [0], 0
    for place, line in enumerate(lines):
        if size and size + len(line) > _PASSAGE_CHARACTERS:
            starts.append(place)
            size = 0
        size += len(line) + 1
    return list(map(range, starts, [*starts[1:], len(lines)]))
