"""The repairs that cannot be wrong, and respelling links. Files go in, and changes come out."""

from collections.abc import Callable, Container, Iterable
from datetime import date
from functools import partial
from posixpath import relpath
from urllib.parse import quote

from minne_git.formats.entries import CATALOG, update_catalog
from minne_git.formats.index import EMPTY, HEADINGS, update_index
from minne_git.formats.pages import (
    INDEX,
    Changes,
    Files,
    Overlay,
    Resolver,
    folder_of,
    is_hidden,
    read_page,
)
from minne_git.lint import vault, wiki
from minne_git.lint.files import text_of
from minne_git.lint.index import ENTRY, stale_lines
from minne_git.lint.layouts import LintTarget
from minne_git.lint.links import LinkRules
from minne_git.lint.notes import add_frontmatter
from minne_git.lint.policy import Policy
from minne_git.markdown import frontmatter
from minne_git.markdown.links import PlacedLink, file_stem, for_cell, place_links
from minne_git.text.encoding import decode, encode_edited
from minne_git.text.strings import one_line, spliced

# Given a link and how it is written, returns how it should be written.
Rewrite = Callable[[PlacedLink, str], str]


def relinked(data: bytes, rewrite: Rewrite) -> bytes:
    """Rewrite each link in a file, and change no other byte."""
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


def respell_link(
    placed: PlacedLink, written: str, *, origin: str, target: str, anchor: str, resolver: Resolver
) -> str:
    """Spell a link so that it leads to `target`, and still reads as before."""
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


def _edits(text: str, links: list[PlacedLink], rewrite: Rewrite) -> list[tuple[int, int, str]]:
    return [(p.start, p.end, rewrite(p, text[p.start : p.end])) for p in links]


def _quoted(text: str) -> str:
    return "".join(c if c.isalnum() else quote(c, safe="/^") for c in text)


def safe_repairs(files: Files) -> Changes:
    """Mend a wiki's links that have one clear match, its orphans and its stale index lines."""
    return repair("wiki", LintTarget(files))


def repair(layout: str, subject: LintTarget, today: date | None = None) -> Changes:
    """Return the repairs. Given `today`, a wiki's hand-made notes get their frontmatter too."""
    if layout not in ("wiki", "vault"):
        return {}
    files, policy = Overlay(subject.files), subject.policy
    if today and layout == "wiki" and read_page(files.get(INDEX)):
        add_frontmatter(files, policy, today)
    resolver = Resolver(files, titles=layout == "wiki")
    links = LinkRules(resolver, subject.exists)
    is_checked = wiki.is_linked if layout == "wiki" else vault.is_note
    paths = [path for path in sorted(files) if is_checked(path) and not is_hidden(path)]
    for path in paths:
        if links.check(path, text_of(files[path])):
            files.put(path, relinked(files[path], partial(_mended, path, resolver, links, policy)))
    if layout == "wiki" and read_page(files.get(INDEX)):
        _mend_index(files, paths, links, policy)
        _list_orphans(files, paths, resolver, policy)
    if layout == "wiki" and CATALOG in files and policy.allows_repair(CATALOG, "catalog_stale"):
        update_catalog(files)
    return files.changes


def _mended(
    path: str,
    resolver: Resolver,
    links: LinkRules,
    policy: Policy,
    placed: PlacedLink,
    written: str,
) -> str:
    link, allows = placed.link, partial(policy.allows_repair, path)
    target, anchor = None, link.anchor
    if links.is_broken(placed, path):
        # A source may only have expired, whatever else has its name.
        if allows("broken_link") and not link.target.startswith("sources/"):
            target = links.guesser.sure(link.target, path)
    elif placed.form != "markdown" and not resolver.file(link.target, path):
        target = resolver.by_title(link) if allows("link_by_title") else None
        if target and not resolver.titled(link.target):
            whole = written[2:-2].partition("|")[0].removesuffix("\\")
            placed, anchor = placed._replace(link=link._replace(target=whole)), ""
    if target and is_linkable(target):
        return respell_link(
            placed, written, origin=path, target=target, anchor=anchor, resolver=resolver
        )
    return for_cell(written) if placed.in_cell and allows("link_splits_cell") else written


def _mend_index(files: Overlay, paths: list[str], links: LinkRules, policy: Policy) -> None:
    if not policy.allows_repair(INDEX, "index_stale"):
        return
    scans = wiki.scan_pages(files, paths)
    lines, dropped = files.text(INDEX).split("\n"), {}
    for number, page, is_misfiled in stale_lines(scans, links):
        entry = ENTRY.fullmatch(lines[number - 1])
        assert entry
        if page and not is_misfiled:
            summary = one_line(scans[page].field("summary"))
            lines[number - 1] = entry[0][: entry.start(2)] + summary
        # A line with the owner's notes nested under it is theirs to move.
        elif not "".join(lines[number : number + 1]).startswith((" ", "\t")) and (
            page or _is_gone(entry[1], links, policy)
        ):
            dropped[number - 1] = page
    files.put(INDEX, encode_edited("\n".join(lines), files[INDEX]))
    files.put_text(INDEX, _without(lines, dropped))
    update_index(files, {}, filter(None, dropped.values()), None)


def _is_gone(target: str, links: LinkRules, policy: Policy) -> bool:
    is_page = not target.startswith("sources/") and not links.guesser.likely(target, INDEX)
    return is_page and policy.allows_repair(INDEX, "broken_link")


def _without(lines: list[str], dropped: Container[int]) -> str:
    kept: list[str] = []
    for number, line in enumerate(lines):
        if number not in dropped:
            kept.append(line)
        elif _nearest_is_heading(reversed(kept)) and _nearest_is_heading(lines[number + 1 :]):
            kept.append(EMPTY)
    return "\n".join(kept)


def _nearest_is_heading(lines: Iterable[str]) -> bool:
    return next((line for line in lines if line.strip()), "#").startswith("#")


def _list_orphans(files: Overlay, paths: list[str], resolver: Resolver, policy: Policy) -> None:
    scans = wiki.scan_pages(files, paths)
    listable = [
        path
        for path in wiki.orphans(scans, LinkRules(resolver))
        if policy.allows_repair(path, "orphan")
        and scans[path].field("type") in HEADINGS
        and is_linkable(path)
        and resolver.file(file_stem(path), INDEX) == path
    ]
    update_index(files, {}, listable, None)
