"""The rules for links, which a wiki and a vault share, and guesses at what a broken one meant."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from posixpath import normpath
from typing import TYPE_CHECKING

from minne_git.formats.pages import Files, Resolver, folder_of, folders_in, is_hidden, read_page
from minne_git.formats.slugs import name_key
from minne_git.lint.files import text_of
from minne_git.lint.findings import Finding, finding
from minne_git.markdown.links import (
    Link,
    PlacedLink,
    file_stem,
    parse_link,
    place_links,
    possible_destinations,
)
from minne_git.text.strings import shorten

if TYPE_CHECKING:
    from minne_git.markdown.anchors import Anchors

_LONGEST = 80  # Longer names get no search for typos, whose cost is the square of the length.

# Whether something is at a path that is not among the linted files: hidden, or above the folder.
# A leading slash stands for the top of the repository.
Exists = Callable[[str], bool]

_MARKDOWN_LINK = re.compile(r"\](?:\((?!https?://)|:)")
_TABLE_RULE = re.compile(r"\|[ \t:]*+-")
_PLACEHOLDERS = ("{{", "{%", "<%", "${")
_MAX_ANCHOR_GUESSES = 200  # Each compares the anchor with every heading.


class Guesser:
    def __init__(self, files: Files) -> None:
        self._files = files

    def sure(self, target: str, origin: str) -> str | None:
        """Return the one file with this name, title or alias, spelled or filed differently."""
        key = _key(target)
        found = self._by_key.get(key) or self._by_key.get(_key(file_stem(target)), set())
        # What is left of `Q&A?` or `$5` says too little once the signs are gone.
        is_clear = len(found) == 1 and origin not in found and len(key) > 2
        return min(found) if is_clear else None

    def likely(self, target: str, origin: str) -> str | None:
        """Return a file that is at most a typo away. It is only a hint, and never a repair."""
        key = _key(file_stem(target))
        typos = {near for short in _shortened(key) for near in self._by_typo.get(short, ())}
        # The next day's page is no guess for a missing day.
        near = (other for other in sorted(typos) if _letters(other) != _letters(key))
        paths = (path for name in (key, *near) for path in sorted(self._by_key.get(name, ())))
        return self.sure(target, origin) or next((p for p in paths if p != origin), None)

    @cached_property
    def _by_key(self) -> dict[str, set[str]]:
        table: dict[str, set[str]] = {}
        for path in self._files:
            page = read_page(self._files[path]) if path.endswith(".md") else None
            for name in (file_stem(path), *((page.title, *page.aliases) if page else ())):
                if not is_hidden(path) and (key := _key(name)):
                    table.setdefault(key, set()).add(path)
        return table

    @cached_property
    def _by_typo(self) -> dict[str, list[str]]:
        """Index the names with one letter dropped, which makes two that are a typo apart meet."""
        table: dict[str, list[str]] = {}
        for key in self._by_key:
            for short in set(_shortened(key)):
                table.setdefault(short, []).append(key)
        return table


def _key(name: str) -> str:
    return name_key(name.removesuffix(".md")[:1000])


def _shortened(key: str) -> Iterator[str]:
    yield key
    if 4 <= len(key) <= _LONGEST:
        yield from (key[:at] + key[at + 1 :] for at in range(len(key)))


def _letters(key: str) -> str:
    return "".join(filter(str.isalpha, key))


def exists_above(path: str) -> bool:
    """Assume that whatever lies above the linted folder exists."""
    return path.startswith("../")


class LinkRules:
    """Checks links. Most are sound, so a page is parsed only if a quick look leaves a doubt."""

    def __init__(self, resolver: Resolver, exists: Exists = exists_above) -> None:
        self._resolver, self._exists = resolver, exists
        self._sound: dict[str, str] = {}  # Destinations that lead to one file from anywhere.
        self._text = cache(lambda path: text_of(resolver.files.get(path, b"")))
        self._anchors: dict[str, Anchors] = {}
        self._anchor_guesses = 0

    def check(self, path: str, text: str) -> list[Finding]:
        if self._quick_targets(text) is not None and not _has_table(text):
            return []
        return [found for placed in place_links(text) for found in self._judge(path, text, placed)]

    def unreachable(self, root: str, texts: Mapping[str, str]) -> list[str]:
        left, pending = set(texts) - {root}, [root]
        while pending and left:
            text = texts[path := pending.pop()]
            targets = self._quick_targets(text)
            if targets is None or (_may_hide_links(text) and not left.isdisjoint(targets)):
                targets = [self.target(placed, path) or path for placed in place_links(text)]
            pending += (found := left.intersection(targets))
            left -= found
        return sorted(left)

    def file_for(self, destination: str, origin: str) -> str | None:
        return self._sound.get(destination) or self._resolver.resolve(
            parse_link(destination), origin
        )

    def target(self, placed: PlacedLink, origin: str) -> str | None:
        if placed.form != "markdown":
            return self._resolver.resolve(placed.link, origin)
        return self._resolver.file(placed.link.target, origin, nearest_first=True)

    def is_broken(self, placed: PlacedLink, origin: str) -> bool:
        target = placed.link.target
        if self.target(placed, origin) or any(mark in target for mark in _PLACEHOLDERS):
            return False
        if placed.form == "markdown":
            target = target.partition("?")[0]
            is_route = target.endswith(("/", ".html")) or target.startswith("/")
            if is_route and not target.endswith(".md"):
                return False  # A site generator makes these.
        beside = target if target[:1] == "/" else normpath(folder_of(origin) + target)
        if placed.form == "markdown" and (
            beside in self._resolver.files or beside in self._folders
        ):
            return False
        places = [beside] if placed.form == "markdown" or beside.startswith("../") else []
        if target.startswith("sources/"):
            places.append(target)
        return not any(self._exists(place + end) for place in places for end in ("", ".md"))

    @cached_property
    def guesser(self) -> "Guesser":

        return Guesser(self._resolver.files)

    def _quick_targets(self, text: str) -> list[str] | None:
        """Return where the text's links lead, or None if one may be unsound."""
        if _MARKDOWN_LINK.search(text):
            return None
        sound = self._sound
        try:
            return [sound.get(d) or self._learn(d) for d in possible_destinations(text)]
        except LookupError:
            return None

    def _learn(self, destination: str) -> str:
        is_bare = "#" not in destination and destination[-1:].isalnum()
        target, anchor = (destination, "") if is_bare else parse_link(destination)[:2]
        found = self._resolver.candidates(target) if target[:1] not in ("", ".") else []
        if len(found) != 1 or (anchor and not self._has_anchor(found[0], anchor)):
            raise LookupError(destination)
        self._sound[destination] = found[0]
        return found[0]

    def _judge(self, path: str, text: str, placed: PlacedLink) -> Iterator[Finding]:
        link, written = placed.link, _written(placed)
        target = self.target(placed, path)
        if placed.in_cell and re.search(r"(?<!\\)\|", text[placed.start : placed.end]):
            message = f"the pipe in {written} ends its table cell; write it as \\|"
            yield finding("link_splits_cell", path, link.line, message)
        if target is None:
            if self.is_broken(placed, path):
                guess = self.guesser.likely(link.target, path)
                message = f"{written} matches no file"
                yield finding("broken_link", path, link.line, message, self._named(guess, placed))
            return
        if placed.form != "markdown" and not self._resolver.file(link.target, path):
            message = f"{written} is a title, and Obsidian follows only file names"
            yield finding("link_by_title", path, link.line, message, self._named(target, placed))
            if not self._resolver.titled(link.target):
                return
        if link.anchor and target.endswith(".md"):
            anchors = self._anchors_in(text if target == path else self._text(target))
            if not anchors.has(link.anchor) and not (
                placed.form == "markdown" and anchors.has_on_the_web(link.anchor)
            ):
                yield self._broken_anchor(path, link, target, anchors)

    def _broken_anchor(self, path: str, link: Link, target: str, anchors: "Anchors") -> Finding:
        from difflib import get_close_matches

        is_block = link.anchor.startswith("^")
        known = [f"^{name}" for name in sorted(anchors.blocks)] if is_block else anchors.headings
        self._anchor_guesses += 1
        choices = known[:200] if self._anchor_guesses <= _MAX_ANCHOR_GUESSES else []
        close = get_close_matches(link.anchor[:80], [c[:80] for c in choices], n=1, cutoff=0.75)
        page = "this page" if target == path else target.rpartition("/")[2]
        message = f"{page} has no {'block' if is_block else 'heading'} `{_short(link.anchor)}`"
        return finding("broken_anchor", path, link.line, message, f"`{close[0]}`" if close else "")

    def _has_anchor(self, path: str, anchor: str) -> bool:
        return not path.endswith(".md") or self._anchors_in(self._text(path)).has(anchor)

    def _anchors_in(self, text: str) -> "Anchors":
        from minne_git.markdown.anchors import Anchors

        if text not in self._anchors:
            self._anchors[text] = Anchors(text)
        return self._anchors[text]

    def _named(self, path: str | None, placed: PlacedLink) -> str:
        if path is None or placed.form == "markdown":
            return path or ""
        return f"[[{self._resolver.shortest(path)}]]"

    @cached_property
    def _folders(self) -> set[str]:
        return {".", *(folder[:-1] for folder in folders_in(self._resolver.files))}


def _has_table(text: str) -> bool:
    return bool(_TABLE_RULE.search(text))


def _may_hide_links(text: str) -> bool:
    """Say whether the text has markup in which something may only look like a link."""
    marks = ("`", "~~~", "%%", "<", "\\", "$", "    ", "\t", "](")
    return any(mark in text for mark in marks) or "[[" in text[: text.find("\n---") + 1]


def _written(placed: PlacedLink) -> str:
    target = _short(placed.link.target)
    return f"({target})" if placed.form == "markdown" else f"[[{target}]]"


def _short(text: str) -> str:
    return shorten(text, 200)
