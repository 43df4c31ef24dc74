"""What a masking rule is, and how it passes over the lines that cannot concern it.

A finder costs about 0.1 s a megabyte, and a clue a hundredth of that. Patterns are kept as strings,
so that a process compiles only those whose clue it meets.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

MASK = "▮▮▮"

Span = tuple[int, int]
# Is given the whole text, and the start and end of the lines in which to look.
Finder = Callable[[str, int, int], Iterator[Span]]

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def shape_of(text: str) -> bytes:
    """Return the text in lower case, with 0 for each digit and ? for all that is not ASCII."""
    return text.encode("ascii", "replace").lower().translate(_ZEROS)


class Rule(NamedTuple):
    kind: str
    find: Finder
    clues: tuple[bytes, ...]  # Patterns. The shape of each of the finder's matches holds one.
    margin: int | None = 0  # The lines that the finder needs on each side of a clue. None is all.

    def spans(self, text: str, shape: bytes) -> Iterator[Span]:
        for first, last in self._stretches(shape):
            yield from self.find(text, first, last)

    def _stretches(self, shape: bytes) -> list[Span]:
        """Return the runs of whole lines in which the finder has to look."""
        joined: list[Span] = []
        for start, end in sorted(self._lines_with_clues(shape)):
            if self.margin is None:
                return [(0, len(shape))]
            for _ in range(self.margin):
                start = shape.rfind(b"\n", 0, max(start - 1, 0)) + 1
                end = _line_end(shape, end)
            if joined and start <= joined[-1][1]:
                start = joined.pop()[0]
            joined.append((start, end))
        return joined

    def _lines_with_clues(self, shape: bytes) -> Iterator[Span]:
        for clue in map(re.compile, self.clues):
            end = 0
            while found := clue.search(shape, end):
                end = _line_end(shape, found.start())
                yield shape.rfind(b"\n", 0, found.start()) + 1, end


def _line_end(shape: bytes, position: int) -> int:
    return shape.find(b"\n", position) + 1 or len(shape)


def matching(*patterns: str, check: Callable[[re.Match[str]], bool] = bool) -> Finder:
    """Return a finder of the group `secret` in each match that passes the check."""

    def find(text: str, first: int, last: int) -> Iterator[Span]:
        for pattern in patterns:
            for found in compiled(pattern).finditer(text, first, last):
                if check(found):
                    yield found.span("secret")

    return find
