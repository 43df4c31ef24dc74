"""Keeping the links between moved notes, and making harmless what lint would refuse on a page."""

import re
from collections.abc import Callable
from posixpath import dirname, join, normpath

from minne_git.formats.citations import INLINE
from minne_git.formats.pages import Resolver, is_page
from minne_git.lint.links import LinkRules
from minne_git.lint.relinking import respelled
from minne_git.markdown.links import Placed, place_links
from minne_git.markdown.scan import fenced
from minne_git.text.folding import caseless
from minne_git.text.strings import printable, shorten, spliced


class Destinations:
    """Where one folder's notes have gone, by every name that a link may have for them."""

    def __init__(self) -> None:
        self._by_file: dict[str, str] = {}
        self._by_ending: dict[str, str] = {}
        self._by_name: dict[str, str] = {}

    def add(self, file: str, names: tuple[str, ...], path: str) -> None:
        self._by_file[_bare(file)] = path
        while file := file.partition("/")[2]:
            self._by_ending.setdefault(_bare(file), path)
        for name in names:
            self._by_name.setdefault(_bare(name), path)

    def find(self, name: str, file: str) -> str | None:
        places = (normpath(join(dirname(file), name)), name.lstrip("/"))
        found = (self._by_file.get(_bare(place)) for place in places)
        named = (known.get(_bare(name)) for known in (self._by_ending, self._by_name))
        return next(filter(None, (*found, *named)), None)


def relinked(
    text: str,
    path: str,
    find: Callable[[str], str | None],
    resolver: Resolver,
    remark: Callable[[str], None],
) -> str:
    """An entry may link to what is not written yet, and a page may not."""
    edits, rules = [], LinkRules(resolver)
    for placed in place_links(text):
        link, written = placed.link, text[placed.start : placed.end]
        if link.target and (target := find(link.target)):
            where = {"origin": path, "target": target, "anchor": link.anchor}
            edits.append(
                (placed.start, placed.end, respelled(placed, written, resolver=resolver, **where))
            )
        elif is_page(path) and rules.is_broken(placed, path):
            remark(
                f"its link to `{shorten(link.target, 80)}` leads nowhere here, so it is text now"
            )
            edits.append(_as_text(placed, text))
    return spliced(text, edits)


def lintable(text: str, path: str, remark: Callable[[str], None]) -> str:
    def uncited(found: re.Match[str]) -> str:
        if found[1] and is_page(path):
            remark(f"`{found[1][:80]}` would read as a citation, so it starts with ./ now")
        return f"`./{found[1]}`" if is_page(path) else found[0]

    lines = (
        f" {line}" if line.startswith(("<" * 7, ">" * 7)) and not in_fence else line
        for line, in_fence in fenced(INLINE.sub(uncited, text).split("\n"))
    )
    return printable("\n".join(lines))


def _as_text(placed: Placed, text: str) -> tuple[int, int, str]:
    if placed.form == "property":
        return placed.start, placed.end, text[placed.start + 2 : placed.end - 2]
    if placed.form != "markdown":
        return placed.start, placed.start + 2, "\\[\\["
    bracket = text.rfind("]", 0, placed.start)
    if text.startswith("]:", bracket):  # A definition, which only its opening bracket makes one.
        bracket = text.rfind("[", 0, bracket)
    return bracket, bracket, "\\"


def _bare(name: str) -> str:
    return caseless(name).removesuffix(".md")
