"""When a window is read, and how its accessibility tree becomes text, on any platform."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Literal, Protocol

from minne_git import clock
from minne_git.capture.item import Item

# A `control` is a menu, toolbar or button. A `run` repeats a piece of its parent's own text.
Kind = Literal["content", "run", "document", "control", "password", "hidden"]
EMBEDDED = "\ufffc"  # Stands for a child in its parent's text.

# Past what a snapshot holds, so that a secret at the cut is masked whole before the cut is made.
MAX_CHARACTERS = 60_000
_MAX_NODES, _MAX_DEPTH, _MAX_SECONDS = 5000, 100, 5

SOONEST, LATEST = 15, 60  # Seconds between two reads of one window.
_REMEMBERED = 64


class Node(Protocol):
    """An element of a window. Its kind is asked first, so a password's text is never fetched."""

    def kind(self) -> Kind: ...
    def text(self) -> str: ...
    def url(self) -> str: ...
    def children(self) -> Sequence["Node"]: ...


@dataclass(frozen=True)
class Window:
    app: str
    bundle_id: str
    title: str
    root: Node


class Desktop(Protocol):
    def foreground(self) -> Window | None: ...


def read_window(window: Window, excluded: Callable[[Item], bool]) -> Item | None:
    item = Item(
        text="", app=window.app, bundle_id=window.bundle_id, window=window.title, time=clock.now()
    )
    if excluded(item):
        return None
    walk = _Walk(lambda url: excluded(replace(item, url=url)))
    try:
        text = walk.text(window.root, window.root.kind(), 0, in_document=False)
    except _Excluded:
        return None
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    unrepeated = (line for line, _ in groupby(lines))
    return replace(item, text="\n".join(unrepeated), url=walk.url or None) if lines else None


class _Excluded(Exception):
    pass


class _Walk:
    def __init__(self, is_excluded: Callable[[str], bool]) -> None:
        self.url = ""
        self._is_excluded = is_excluded
        self._nodes, self._characters = _MAX_NODES, MAX_CHARACTERS
        self._deadline = time.monotonic() + _MAX_SECONDS

    def text(self, node: Node, kind: Kind, depth: int, *, in_document: bool) -> str:
        if kind in ("control", "password", "hidden") or depth > _MAX_DEPTH:
            return ""
        if kind == "document" and (url := node.url()):
            # An excluded page costs the whole window, and an excluded frame only itself.
            if self._is_excluded(url):
                if in_document:
                    return ""
                raise _Excluded
            self.url, in_document = self.url or url, True
        own = node.text()[: max(self._characters, 0)]
        self._characters -= len(own)
        inside = []
        for child in node.children():
            if self._is_spent():
                break
            self._nodes -= 1
            if (its_kind := child.kind()) != "run" or not own:
                inside.append(self.text(child, its_kind, depth + 1, in_document=in_document))
        return _filled(own, inside)

    def _is_spent(self) -> bool:
        return min(self._nodes, self._characters) <= 0 or time.monotonic() > self._deadline


def _filled(own: str, inside: list[str]) -> str:
    """Put each child's text in its place: within a sentence, or else on lines of its own."""
    first, *pieces = own.split(EMBEDDED)
    is_sentence = bool(own.replace(EMBEDDED, "").strip())
    parts, children = [first], iter(inside)
    for piece in pieces:
        child = next(children, "")
        parts += [child.strip("\n") if is_sentence else f"\n{child}\n", piece]
    return "\n".join(["".join(parts), *children])


@dataclass
class _Read:
    at: datetime
    text_hash: int
    wait: int


class Cadence:
    """Decides when a window is read again. One that does not change is read ever less often."""

    def __init__(self) -> None:
        self._reads: dict[tuple[str, str], _Read] = {}
        self._in_front = ("", "")

    def is_due(self, app: str, title: str) -> bool:
        last = self._reads.get((app, title))
        if last and self._in_front != (app, title):
            last.wait = SOONEST
        self._in_front = (app, title)
        return last is None or not 0 <= (clock.now() - last.at).total_seconds() < last.wait

    def has_changed(self, app: str, title: str, text: str) -> bool:
        """Record a read."""
        last = self._reads.pop((app, title), None)
        wait = min(last.wait * 2, LATEST) if last and last.text_hash == hash(text) else SOONEST
        self._reads[app, title] = _Read(clock.now(), hash(text), wait)
        for oldest in list(self._reads)[:-_REMEMBERED]:
            del self._reads[oldest]
        return wait == SOONEST
