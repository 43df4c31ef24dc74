"""Which lines of a markdown body are prose, by CommonMark's rules for blocks.

Code and HTML blocks are left out. Telling them from prose takes the quotes and list items
around them: four spaces start code in one place and a nested item in another.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from minne_git.text.strings import lazy_pattern

MAX_NESTING = 40  # Deeper quote and list markers are read as text.

_QUOTE = 0  # Among the open containers; a list item is the width of its marker.
_OPENERS = frozenset(">-+*_=#`~<|:0123456789")
_SPACES = lazy_pattern(" *")
_ITEM = lazy_pattern(r"([-+*]|[0-9]{1,9}[.)])( +|$)")
_RULE = lazy_pattern(r"([-_*]) *+(?:\1 *+){2,}+$")
_UNDERLINE = lazy_pattern(r"(?:=++|-++) *+$")
_FENCE = lazy_pattern(r"`{3,}+(?=[^`]*+$)|~{3,}+")
_HEADING = lazy_pattern(r"(#{1,6})(?: |$)")
_TABLE_RULE = lazy_pattern(r"(?=.*\|)\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|? *+$")
_HTML = lazy_pattern(
    r"(?i)<(?:(?P<comment>!--)|(?P<raw>pre|script|style|textarea)(?=[ >]|$)"
    r"|/?(?:address|article|aside|blockquote|center|details|div|d[dlt]|figcaption|figure|footer"
    r"|form|h[1-6]|header|hr|iframe|li|main|nav|[ou]l|p|section|summary|table|tbody|t[dhr]|thead)"
    r"(?=[ >]|/>|$))"
)
_WORDS = r"(?:[^\W\d_]|[\[“\"(@]|\*\*\w|~~[^\s~]|_\(|\d{4}-)[^\t\n]*+"
_ONE_BLOCK_A_LINE = lazy_pattern(rf"(?:(?:#{{1,6}} \S[^\t\n]*+|- {_WORDS}|(?<=\n\n){_WORDS}|)\n)*+")
_ANY_FENCE = lazy_pattern(r"[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")


class Prose(NamedTuple):
    """A paragraph, heading or table row. It spans whole lines, markers included."""

    kind: Literal["paragraph", "heading", "row"]
    start: int
    end: int
    level: int = 0
    title: str = ""


def find_prose(body: str) -> list[Prose]:
    """Return the parts of a body that are neither code nor HTML."""
    if "\n" not in body:
        # A line taken out of its page: its indent says nothing.
        line = body.lstrip(" \t")
        if line.startswith("|"):
            return [Prose("row", 0, len(body))]
        return [prose._replace(end=len(body)) for prose in read_prose(line)]
    return list(_prose_by_line(body)) if is_one_block_a_line(body) else read_prose(body)


def is_one_block_a_line(body: str) -> bool:
    """Say whether each line is blank, or a whole heading, list item or paragraph.

    Minne writes its pages so, and they are then read several times quicker.
    """
    return bool(_ONE_BLOCK_A_LINE().fullmatch(body + "\n"))


def _prose_by_line(body: str) -> Iterator[Prose]:
    start = 0
    for line in body.split("\n"):
        end = start + len(line)
        if line[:1] == "#":
            marks, _, title = line.partition(" ")
            yield Prose("heading", start, end, len(marks), title.strip())
        elif line:
            yield Prose("paragraph", start, end)
        start = end + 1


def read_prose(body: str) -> list[Prose]:
    return _Reader().read(body)


class _Reader:
    def __init__(self) -> None:
        self._found: list[Prose] = []
        self._containers: list[int] = []
        self._open = ""  # The kind of block that the next line may continue.
        self._closer = ""  # What ends the open fence or HTML block.
        self._last_line = (0, "")

    def read(self, body: str) -> list[Prose]:
        start = 0
        for line in body.split("\n"):
            end = start + len(line)
            self._take(line.expandtabs(4).rstrip(" "), start, end)
            start = end + 1
        return self._found

    def _take(self, line: str, start: int, end: int) -> None:
        at, depth = self._continued(line)
        inside = depth == len(self._containers)
        if inside and self._open in ("fence", "html"):
            self._continue_raw(line[at:])
            return
        at, opened = self._opened(line, at, depth, self._open == "paragraph" and inside)
        text = line[at:].lstrip(" ")
        indented = len(line) - at - len(text) >= 4
        was = "" if opened else self._open
        may_open = not indented and text[:1] in _OPENERS
        if may_open and self._leaf(text, start, end, was if inside else ""):
            pass
        elif text and was == "paragraph":
            self._found[-1] = Prose("paragraph", self._found[-1].start, end)
            self._last_line = start, text
            return  # It may have left its markers out, and stays in its containers.
        elif text and not indented:
            kind: Literal["paragraph", "row"] = "row" if was == "row" and inside else "paragraph"
            self._found.append(Prose(kind, start, end))
            self._open, self._last_line = kind, (start, text)
        else:
            self._open = ""
        self._containers[depth:] = opened

    def _continued(self, line: str) -> tuple[int, int]:
        """Return where the open containers' markers end, and how many the line continues."""
        at = 0
        for depth, width in enumerate(self._containers):
            first = _first_character(line, at)
            if width == _QUOTE and first - at < 4 and line.startswith(">", first):
                at = first + 1 + line.startswith(" ", first + 1)
            elif width != _QUOTE and (first - at >= width or first >= len(line)):
                at += width
            else:
                return at, depth
        return at, len(self._containers)

    @staticmethod
    def _opened(line: str, at: int, depth: int, in_paragraph: bool) -> tuple[int, list[int]]:
        opened: list[int] = []
        while depth + len(opened) < MAX_NESTING:
            first = _first_character(line, at)
            if first - at >= 4 or line[first : first + 1] not in _OPENERS:
                break
            if line[first] == ">":
                opened.append(_QUOTE)
                at = first + 1 + line.startswith(" ", first + 1)
                continue
            item = _ITEM().match(line, first)
            if not item or _RULE().match(line, first):
                break
            # Inside a sentence, `1984.` at the start of a line is not a list.
            if in_paragraph and not opened and (not item[2] or item[1][:-1] not in ("", "1")):
                break
            content = item.end() if 0 < len(item[2]) <= 4 else item.end(1) + 1
            opened.append(content - at)
            at = content
        return at, opened

    def _leaf(self, text: str, start: int, end: int, after: str) -> bool:
        """Take the line if it starts a block other than a paragraph."""
        if fence := _FENCE().match(text):
            self._open, self._closer = "fence", fence[0]
        elif html := text[0] == "<" and _HTML().match(text):
            raw = html["raw"] and f"</{html['raw'].lower()}>"
            self._open, self._closer = "html", "-->" if html["comment"] else raw or ""
            self._continue_raw(text)
        elif heading := _HEADING().match(text):
            title = text[heading.end() :].strip()
            self._found.append(Prose("heading", start, end, len(heading[1]), title))
            self._open = ""
        elif after == "paragraph" and _UNDERLINE().match(text):
            level, title = 1 if text[0] == "=" else 2, self._last_line[1]
            self._found[-1] = self._found[-1]._replace(kind="heading", level=level, title=title)
            self._open = ""
        elif after == "paragraph" and "|" in self._last_line[1] and _TABLE_RULE().match(text):
            above, header = self._found.pop(), self._last_line[0]
            if above.start < header:
                self._found.append(above._replace(end=header - 1))
            self._found.append(Prose("row", header, above.end))
            self._open = "row"
        elif _RULE().match(text):
            self._open = ""
        else:
            return False
        return True

    def _continue_raw(self, text: str) -> None:
        if self._open == "fence":
            bare = text.lstrip(" ")
            is_fence = bare.startswith(self._closer) and not bare.strip(self._closer[0])
            closed = is_fence and len(text) - len(bare) < 4
        else:
            closed = self._closer in text.lower() if self._closer else not text
        if closed:
            self._open = ""


def _first_character(line: str, at: int) -> int:
    if not line.startswith(" ", at):
        return at
    found: re.Match[str] | None = _SPACES().match(line, at)
    return found.end() if found else at


def fenced(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Pair each line with whether it belongs to a code fence, the fence's own lines included."""
    opening = ""
    for line in lines:
        was_open, opening = opening, _fence_after(line, opening)
        yield line, bool(was_open or opening)


def open_fence(text: str) -> str:
    """Return the indent and marks of a code fence that the text leaves open, if there is one."""
    opening = ""
    for line in text.split("\n"):
        opening = _fence_after(line, opening)
    return opening


def _fence_after(line: str, opening: str) -> str:
    found = _ANY_FENCE().match(line) if "```" in line or "~~~" in line else None
    if not found:
        return opening
    if not opening:
        return re.sub(r"[^>\t]", " ", line[: found.start(1)]) + found[1]
    closes = found[1].startswith(opening.lstrip("> \t")) and not found[2].strip()
    return "" if closes else opening
