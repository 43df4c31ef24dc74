"""Pointing a link elsewhere while it reads as before."""

from collections.abc import Callable
from posixpath import relpath
from urllib.parse import quote

from minne_git.formats.pages import Resolver, folder_of
from minne_git.markdown import frontmatter
from minne_git.markdown.links import Placed, for_cell, place_links
from minne_git.text.encoding import decode, encode_edited
from minne_git.text.strings import spliced

# Given a link and how it is written, returns how it should be written.
Rewrite = Callable[[Placed, str], str]


def relinked(data: bytes, rewrite: Rewrite) -> bytes:
    """No other byte changes."""
    old = decode(data)
    text = spliced(old, _edits(old, place_links(old), rewrite))
    # index.md repeats each summary, so a link in one has to change along with its copy there.
    block, body = frontmatter.split(text)
    lines = block.split("\n")
    for number, line in enumerate(lines):
        if line.startswith("summary:") and "[[" in line:
            links = [placed for placed in place_links(line) if placed.form == "wikilink"]
            lines[number] = spliced(line, _edits(line, links, rewrite))
    return encode_edited("\n".join(lines) + body, data)


def respelled(
    placed: Placed, written: str, *, origin: str, target: str, anchor: str, resolver: Resolver
) -> str:
    link = placed.link
    if placed.form == "markdown":
        path = relpath(f"/{target}", f"/{folder_of(origin)}") if link.target else ""
        fragment = written.partition("#")[2] if anchor == link.anchor else _quoted(anchor)
        return _quoted(path) + (f"#{fragment}" if anchor else "")
    name = resolver.shortest(target) if link.target else ""
    destination = f"{name}#{anchor}" if anchor else name
    label = written[2:-2].partition("|")[2]
    if not label and placed.form == "wikilink" and link.target != name:
        label = link.target.removesuffix(".md").rpartition("/")[2]
    result = f"[[{destination}]]" if label in ("", destination) else f"[[{destination}|{label}]]"
    return for_cell(result) if placed.in_cell else result


def is_linkable(path: str) -> bool:
    return not any(mark in path for mark in "#|^[]\n")


def _edits(text: str, links: list[Placed], rewrite: Rewrite) -> list[tuple[int, int, str]]:
    return [(p.start, p.end, rewrite(p, text[p.start : p.end])) for p in links]


def _quoted(text: str) -> str:
    return "".join(c if c.isalnum() else quote(c, safe="/^") for c in text)
