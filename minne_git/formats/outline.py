"""A markdown body as a tree of sections, list items and lines that renders back unchanged."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from minne_git.formats.text import fenced

MAX_DEPTH = 40  # Deeper list items are treated as siblings.

_HEADING = re.compile(r"(#{1,6})(?:[ \t]|$)")
_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)")
_DATE = re.compile(r"[#*+\s\[-]*(\d{4}-\d\d-\d\d)")


@dataclass(eq=False)
class Node:
    kind: Literal["root", "heading", "item", "line", "code"]
    text: str  # One line, or all the lines of a code block.
    line: int = 0
    children: list["Node"] = field(default_factory=list)
    # The blank lines before this node, and the text that they followed.
    gap: str = ""
    follows: str | None = None

    @property
    def level(self) -> int:
        return len(self.text) - len(self.text.lstrip("#")) if self.kind == "heading" else 0

    @property
    def content(self) -> str:
        """The text without its heading or list marker."""
        marker = {"heading": _HEADING, "item": _ITEM}.get(self.kind)
        found = marker.match(self.text) if marker else None
        return self.text[found.end() if found else 0 :].strip()

    @property
    def date(self) -> str | None:
        found = _DATE.match(self.text)
        return found[1] if found else None

    def walk(self) -> Iterator["Node"]:
        """Every descendant, in reading order."""
        for child in self.children:
            yield child
            yield from child.walk()


def parse_outline(body: str) -> Node:
    """The root's `gap` holds the blank lines at the end."""
    root = Node("root", "")
    path = [root]
    gap, previous = "", root
    for number, (line, in_fence) in enumerate(fenced(body.removesuffix("\n").split("\n")), 1):
        if in_fence and previous.kind == "code" and not gap:
            previous.text += "\n" + line
        elif not line.strip():
            gap += line + "\n"
        else:
            node = Node(_kind(line, in_fence), line, number, gap=gap, follows=previous.text)
            while not _contains(path[-1], node) or len(path) > MAX_DEPTH:
                path.pop()
            path[-1].children.append(node)
            path.append(node)
            gap, previous = "", node
    root.gap = gap if body else ""
    return root


def render_outline(root: Node) -> str:
    parts, previous = [], root
    for node in root.walk():
        parts.append(_gap(previous, node) + node.text + "\n")
        previous = node
    return "".join(parts) + root.gap


def insert(parent: Node, node: Node, *, start: int = 0, stop: int | None = None) -> None:
    """Add a child as late as possible between two positions, but ahead of anything older."""
    siblings = parent.children
    sections = bisect_left(siblings, True, key=lambda sibling: sibling.kind == "heading")
    # Text after a heading would belong to that heading, so lines stay ahead of sections.
    low, high = (sections, len(siblings)) if node.kind == "heading" else (0, sections)
    start = min(max(start, low), high)
    stop = high if stop is None else min(max(stop, start), high)
    date = node.date or ""
    older = (i for i in range(start, stop) if (siblings[i].date or date) < date)
    siblings.insert(next(older, stop), node)


def section_of(root: Node, headings: list[str]) -> Node:
    """Follow a chain of headings down from the title, making those that are missing."""
    section = next((node for node in root.children if node.level == 1), root)
    for title in headings:
        wanted = title.casefold()
        found = [n for n in section.children if n.level and n.content.casefold() == wanted]
        if not found:
            found = [Node("heading", f"{'#' * min(6, max(section.level, 1) + 1)} {title}")]
            insert(section, found[0])
        section = found[0]
    return section


def _kind(line: str, in_fence: bool) -> Literal["heading", "item", "line", "code"]:
    if in_fence:
        return "code"
    if _HEADING.match(line):
        return "heading"
    return "item" if _ITEM.match(line) else "line"


def _contains(parent: Node, node: Node) -> bool:
    if parent.kind == "heading":
        return node.kind != "heading" or node.level > parent.level
    if parent.kind == "item":
        return _indent(node.text) > _indent(parent.text)
    return parent.kind == "root"


def _indent(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip(" \t"))].expandtabs(4))


def _gap(previous: Node, node: Node) -> str:
    if (
        node.follows == previous.text
        or previous.text.endswith(f"\n{node.follows}")
        or (previous.kind == "root" and node.follows is not None)
    ):
        return node.gap
    in_list = previous.kind == "item" or _indent(previous.text) > 0
    if in_list and (node.kind == "item" or _indent(node.text) > 0):
        return ""
    if previous.kind == node.kind == "line":
        if previous.text.startswith("|") and node.text.startswith("|"):
            return ""
        return node.gap if node.follows else "\n"
    return "\n"
