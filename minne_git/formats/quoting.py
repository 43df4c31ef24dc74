"""Putting somebody's words on a page so that they stay words."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from minne_git.formats.text import cut, fenced, one_line, printable

# Left alone: code spans, and links to the web. Escaped: whatever would become a link into the
# wiki, a citation, an image, HTML or an Obsidian comment.
_ACTIVE = re.compile(
    r"(?P<harmless>(?<![`\\])`(?!sources/)[^`]{1,200}`(?!`|sources/)|<https?://[^\s<>`]+>"
    r"|(?<![!\[])\[[^\[\]`<>\\]{1,200}\]\(https?://[^\s()`<>]+\))"
    r"|`|\[(?=\[)|(?<=[\[!])\[|\](?=[(\[])|<(?=[A-Za-z/!?])|%(?=%)|(?<=%)%"
    r"|\\(?=[`\[\]<%\\]|$)"
)
_PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.IGNORECASE | re.DOTALL)


def inert(text: str) -> str:
    """One line of markdown that shows `text` and does nothing else."""
    escaped = _ACTIVE.sub(lambda f: f["harmless"] or "\\" + f[0], one_line(printable(text)))
    # A backtick in front of `sources/` reads as a citation even when it is escaped.
    return escaped.replace("`sources/", "`sources\\/")


def unescaped(text: str) -> str:
    return re.sub(r"\\([`\[\]<%\\/])", r"\1", text)


def without_private(text: str) -> str:
    """Blank `<private>` spans and keep the line numbers. An unclosed one runs to the end."""
    return _PRIVATE.sub(lambda found: "\n" * found[0].count("\n"), text)


def all_private(text: str) -> str:
    return f"<private>{re.sub('(?i)</?private>', '', text)}</private>"


def unbreakable(text: str) -> Iterator[tuple[str, bool]]:
    """Pair each line with whether it goes on from a code fence or a private span above it."""
    inside, line, position = set[int](), 0, 0
    for span in _PRIVATE.finditer(text):
        line += text.count("\n", position, span.start())
        inside.update(range(line + 1, line + 1 + span[0].count("\n")))
        position = span.start()
    for number, (words, in_fence) in enumerate(fenced(text.split("\n"))):
        yield words, in_fence or number in inside


def closed(body: str) -> str:
    """An open code fence or private span would take in whatever is added below it."""
    ends = ("", "</private>", *(f"\n{mark * n}" for n in range(3, 12) for mark in "`~"))
    for end in (first + second for second in ("", "\n</private>") for first in ends):
        if not [*unbreakable(f"{body}{end}\n")][-1][1]:
            return body + end
    return body


def cut_privately(text: str, limit: int) -> Iterator[str]:
    """Cut as `cut` does, closing and reopening a private span that a cut falls in."""
    spans, start = [span.span() for span in _PRIVATE.finditer(text)], 0

    def is_inside(position: int) -> bool:
        at = bisect_left(spans, (position,))
        return at > 0 and position < spans[at - 1][1]

    for piece in cut(text, limit - len("<private></private>") if spans else limit):
        end = start + len(piece)
        opening = "<private>" if is_inside(start) else ""
        closing = "</private>" if is_inside(end) else ""
        yield opening + piece + closing
        start = end
