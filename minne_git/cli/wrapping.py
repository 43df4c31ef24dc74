"""Where a line that is too long for the terminal breaks."""

import re
from collections.abc import Iterator

# A command in backticks stays whole, so that it can be copied.
_WORD = re.compile(r"(?:`[^`]*`|\S)+")
_MARGIN = re.compile(r" *(?:\w{8} [-+~] |\[\d+\] |error: |[Nn]ext: )?")
_COLUMN = re.compile(r"(?<=\S)  +")


def rows(text: str, width: int) -> Iterator[tuple[int, int, int]]:
    """Each row's indent, start and end. A word that is wider than a row is left to the terminal."""
    indent, start, end = 0, 0, 0
    hanging = _hanging(text, width)
    for word in _WORD.finditer(text):
        if end and indent + word.end() - start > width:
            yield indent, start, end
            indent, start = hanging, word.start()
        end = word.end()
    yield indent, start, end


def _hanging(text: str, width: int) -> int:
    """Under the last column that leaves room to read, or else under the line's first words."""
    margin = _MARGIN.match(text)
    columns = [found.end() for found in _COLUMN.finditer(text)]
    starts = [2 if columns else 0, margin.end() if margin else 0, *columns]
    return max(start for start in starts if start <= width * 2 // 5)
