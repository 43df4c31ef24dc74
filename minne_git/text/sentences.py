"""Splitting text into sentences, and a long text into pieces.

The splitter is our own because notes are markdown: no sentence ends inside a link or a code span.
"""

import re
from collections.abc import Iterator

from minne_git.text.dates import MONTH_NAME
from minne_git.text.strings import lazy_pattern

LINK_OR_CODE = (
    r"`[^`]{1,300}`|\[\[[^\[\]]{1,300}\]\]"
    r"|\[(?:[^\[\]]|\[[^\[\]]{0,80}\]){0,400}+\]\((?:[^()]|\([^()]{0,200}\)){0,2000}+\)"
)
# Words in brackets that are no sentence, or in brackets or quotation marks before more of one.
_ASIDE = (
    r"\([^()]{0,200}[^().!?]\)"
    r"""|(?:\([^()]{1,200}\)|(?<!\S)["“][^\s"“”][^"“”]{0,120}["”])(?=,? [a-z])"""
)
# Closing quotes, emphasis and footnote marks belong to the sentence before them.
_STOP = r"""[.!?]++["'”’)*_]*+(?: ?\[\^?\d[\d, ]{0,30}\])*+(?= ++[^a-z])|[。！？]++[」』”]?"""
_STOP_OR_SKIP = lazy_pattern(rf"(?P<stop>{_STOP})|{LINK_OR_CODE}|{_ASIDE}")
_ABBREVIATION = lazy_pattern(
    r"\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|[Vv]s|[Ee]\.g|[Ii]\.e|cf|ca|approx|incl)\Z"
)
# As in `No. 4`, `Sept. 5` and `5. September`. The bar stands for the full stop.
_BEFORE_A_NUMBER = rf"no|nr|sec|ch|fig|vol|art|pp?|mon|tues?|wed|thur?|fri|{MONTH_NAME}"
_NUMBERED = lazy_pattern(
    rf"(?i)\b(?:(?:{_BEFORE_A_NUMBER})(?<!\w{{5}})|thurs)\| \d|\d\| (?:{MONTH_NAME})\b"
)
# Where to cut a long text, the best place first.
_CUTS = (
    r"\n\n(?=\S)",  # A paragraph.
    r"\n(?=[-*+] |\d+[.)] )",  # A list item.
    r"\n\n|\n(?=[ \t]+(?:[-*+]|\d+[.)]) )",  # Either, nested in an item.
    r"[.!?]\n",  # A sentence that ends its line.
    r"\n(?![ \t>]*[a-z])",  # A line that does not plainly go on from the one above.
    r"[.!?] |[。！？]",
    r"\s",
)


def sentences_in(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each sentence starts and ends, without the space around it.

    A line break ends a sentence, so join wrapped lines first.
    """
    offset = 0
    for line in text.split("\n"):
        start = 0
        for end in (*_stops(line), len(line)):
            if sentence := line[start:end].strip():
                first = offset + line.index(sentence, start)
                yield first, first + len(sentence)
            start = end
        offset += len(line) + 1


def cut(text: str, limit: int) -> Iterator[str]:
    """Yield pieces of at most `limit` characters, which join to the whole text."""
    start = 0
    while len(text) - start > limit:
        size = _best_cut(text[start : start + limit])
        yield text[start : start + size]
        start += size
    yield text[start:]


def _stops(line: str) -> Iterator[int]:
    for found in _STOP_OR_SKIP().finditer(line):
        if found["stop"] and not is_inside_sentence(line, *found.span()):
            yield found.end()


def is_inside_sentence(line: str, start: int, end: int) -> bool:
    """Say whether this stop is an ellipsis, or marks an abbreviation or a number."""
    if line[start:end] != ".":
        return line[start:end] == "..."
    before, after = line[max(start - 8, 0) : start], line[end : end + 12]
    return bool(_ABBREVIATION().search(before) or _NUMBERED().search(f"{before}|{after}"))


def _best_cut(window: str) -> int:
    for place in _CUTS:
        end = max((found.end() for found in re.finditer(place, window)), default=0)
        if end > len(window) // 4:
            return end
    return len(window)
