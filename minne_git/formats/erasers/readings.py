"""The ways to read a text in which a phrase may show, and the way back to the text as written."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from minne_git.text.escapes import escapes_in
from minne_git.text.strings import lazy_pattern, spliced

Span = tuple[int, int]

# What Minne or a markup puts between two words: a link's target, a tag, or the end of one snapshot
# and the start of the next, where a long text was split.
_INSERTED = lazy_pattern(
    r"\[\[[^\]|\n]{1,300}\||\]\([^()\s]{1,2000}\)|</?[a-z]{1,10}(?: [^<>\n]{1,2000})?/?>"
    r"|\n```+\n\n## Snapshot [^\n]*\n\n```yaml\n(?:[^`\n][^\n]*\n)*```\n\n```+text\n"
    r"(?:---\nauthor:[^\n]*\n---\n\n|```+\w*\n|(?P<speaker>[^\n:]{1,100}: ))?"
)


class Reading:
    """A text with some spans replaced."""

    def __init__(self, written: str, edits: Iterable[tuple[int, int, str]] = ()) -> None:
        self._edits = list(edits)
        self.text = spliced(written, self._edits)
        self._starts, self._ends = list[int](), list[int]()  # Of the replacements, in `text`.
        shift = 0
        for start, end, replacement in self._edits:
            self._starts.append(start + shift)
            shift += len(replacement) - (end - start)
            self._ends.append(end + shift)

    def as_written(self, span: Span) -> Span:
        """Return a span's place in the written text. A replacement counts whole or not at all."""
        start, end = span
        if (at := bisect_right(self._starts, start) - 1) >= 0:
            first, last, _ = self._edits[at]
            start = first if start < self._ends[at] else last + start - self._ends[at]
        if (at := bisect_left(self._starts, end) - 1) >= 0:
            end = self._edits[at][1] + max(end - self._ends[at], 0)
        return start, end


def readings(text: str) -> Iterator[Reading]:
    """Yield the text as written, with its escapes read, and without what stands between words."""
    yield Reading(text)
    if escapes := list(escapes_in(text)):
        yield Reading(text, escapes)
    inserted = list(_INSERTED().finditer(text))
    if inserted:
        yield Reading(text, ((*found.span(), "|") for found in inserted))
    # What looks like the name before a turn's second part may be the text itself.
    if any(found["speaker"] for found in inserted):
        ends = (found.start("speaker") if found["speaker"] else found.end() for found in inserted)
        yield Reading(text, ((f.start(), end, "|") for f, end in zip(inserted, ends, strict=True)))
