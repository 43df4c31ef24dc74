"""Escaping somebody's words so that they stay words, and hiding `<private>` spans."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from minne_git.markdown import frontmatter
from minne_git.markdown.links import only_labels, unlinked
from minne_git.markdown.scan import fenced
from minne_git.text.sentences import cut
from minne_git.text.strings import lazy_pattern, one_line, printable

# Left alone: code spans, and links to the web or for mail. Escaped: whatever would become a
# link into the wiki, a citation, an image, HTML or an Obsidian comment.
_ACTIVE = re.compile(
    r"(?P<harmless>(?<![`\\])`(?!sources/)[^`]{1,200}`(?!`|sources/)|<https?://[^\s<>`]+>"
    r"|(?<![!\[])\[[^\[\]`<>\\]{1,200}\]"
    r"\((?:https?://|mailto:)(?:[^\s()`<>]|\([^\s()`<>]*\))++\))"
    r"|`|\[(?=\[)|(?<=[\[!])\[|\](?=[(\[])|<(?=[A-Za-z/!?])|%(?=%)|(?<=%)%"
    r"|\\(?=[`\[\]<%\\]|$)"
)
_LINE_MARKS = lazy_pattern(
    r"^\s*(?:(?:```|~~~).*|[-*_=]{3,}\s*$|(?:>\s?)*(?:\[!\w+\][+-]? ?|#{1,6} +)?"
    r"(?:\s*(?:[-*+]|\d{1,3}[.)]) +)?(?:\[.\] +)?)"
)
_INLINE_MARKS = lazy_pattern(
    r"(?<![\\\w])(?:\*\*(\S.{0,500}?)\*\*|\*([^\s*][^*]{0,500}?)\*(?!\w)|_([^\s_][^_]{0,500}?)_(?!\w)"
    r"|~~(\S.{0,2000}?)~~|==(\S.{0,500}?)==|``?([^`]{1,500})``?|<(https?://[^\s<>]{1,2000})>)"
)
_TAGS = lazy_pattern(
    r"(?<!\\)</?(?:br|b|i|u|em|strong|mark|sub|sup|kbd|span|details|summary)\b[^<>]{0,200}>|<!--.{0,500}?-->"
    r"|(?<!\\)%%.{0,500}?%%|\[\^[^\s\[\]]{1,50}\]:?|\s\^[A-Za-z0-9-]{1,50}$"
)
_PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.IGNORECASE | re.DOTALL)


def as_plain_text(text: str) -> str:
    """Escape the text into one line of markdown that shows it and does nothing else."""
    escaped = _ACTIVE.sub(lambda f: f["harmless"] or "\\" + f[0], one_line(printable(text)))
    # A backtick in front of `sources/` reads as a citation even when it is escaped.
    return escaped.replace("`sources/", "`sources\\/")


def unescaped(text: str) -> str:
    return re.sub(r"\\([`\[\]<%\\/])", r"\1", text)


def without_private(text: str) -> str:
    """Blank `<private>` spans and keep the line numbers. An unclosed one runs to the end."""
    return _PRIVATE.sub(lambda found: "\n" * found[0].count("\n"), text)


def blanking_private(text: str) -> str:
    """Put spaces in the place of `<private>` spans, so that all else keeps its position."""
    return _PRIVATE.sub(lambda found: " " * len(found[0]), text)


def all_private(text: str) -> str:
    return f"<private>{re.sub('(?i)</?private>', '', text)}</private>"


def is_marked_private(note: str) -> bool:
    """Say whether a note's frontmatter makes all of it private."""
    fields = frontmatter.read_texts(note)
    visibility, private = (fields.get(key, "").lower() for key in ("visibility", "private"))
    return visibility.startswith("private") or private.startswith(("true", "yes"))


def with_open_spans_closed(body: str) -> str:
    """Close a code fence or private span that is left open, and would take in what is added."""
    ends = ("", "</private>", *(f"\n{mark * n}" for n in range(3, 12) for mark in "`~"))
    for last in ("", "\n</private>"):
        for end in ends:
            if not _is_open(body + end + last):
                return body + end + last
    return body


def _is_open(body: str) -> bool:
    lines = [*body.split("\n"), ""]
    _, is_code = list(fenced(lines))[-1]
    return is_code or len(lines) - 1 in lines_in_private_spans(f"{body}\n")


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


def lines_in_private_spans(text: str) -> set[int]:
    """Return the indexes of the lines that start inside a `<private>` span."""
    inside, line, position = set[int](), 0, 0
    for span in _PRIVATE.finditer(text):
        line += text.count("\n", position, span.start())
        inside.update(range(line + 1, line + 1 + span[0].count("\n")))
        position = span.start()
    return inside


def without_comments(text: str) -> str:
    """Replace each HTML comment with a blank line. An unclosed one runs to the end."""
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", "\n\n", text)


def as_read(markdown: str) -> str:
    """Return a line as a reader sees it: links as their labels, and nothing escaped."""
    return only_labels(unescaped(unlinked(markdown)))


def without_markup(line: str) -> str:
    """Return a line's words for a snippet: no markers, emphasis, code ticks, tags or rules."""
    line = _LINE_MARKS().sub("", only_labels(line.replace("![", "[")))
    if line.startswith("|"):
        line = " · ".join(cell.strip() for cell in line.strip("| ").split("|") if cell.strip(" :-"))
    for _ in range(2):  # Emphasis may stand inside emphasis.
        line = _INLINE_MARKS().sub(lambda found: found[found.lastindex or 0], line)
    return one_line(unescaped(_TAGS().sub(" ", line)))
